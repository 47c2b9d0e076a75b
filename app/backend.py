"""What stands behind the client: anything that answers a call.

The engine answers calls itself. Other processes reach it through its socket or over HTTP, so every
call and result is JSON, and every call is safe to repeat.
"""

import uuid
from collections.abc import Mapping
from functools import cache
from typing import Any, ClassVar, Generic, NamedTuple, Protocol, Self, TypeVar

from pydantic import TypeAdapter, ValidationError

from ..schemas.base import Input
from ..schemas.errors import InvalidInputError, explain
from ..schemas.event import Event
from ..schemas.ids import owner_of
from ..schemas.topics import Position

Result = TypeVar("Result")
Checked = TypeVar("Checked", bound=Input)

_CALLS: dict[str, Any] = {}


def checked(model: type[Checked], arguments: Mapping[str, Any]) -> Checked:
    """Build a model from the arguments that are its fields, or say which one is invalid."""
    given = {name: value for name, value in arguments.items() if name in model.model_fields}
    try:
        return model.model_validate(given)
    except ValidationError as error:
        raise InvalidInputError(explain(error)) from None


class Call(Input, Generic[Result]):
    """One request with its arguments, and the type of its result. `calls.py` lists them."""

    route: ClassVar[str]
    """The method and path under /v1, such as "GET memories"."""

    @classmethod
    def of(cls, arguments: Mapping[str, Any], **more: Any) -> Self:
        """Build the call from a client method's arguments."""
        return checked(cls, {**arguments, **more})

    @staticmethod
    def named(name: str) -> "type[Call[Any]]":
        """The class of a call that crossed a socket by its name."""
        if name not in _CALLS:
            raise InvalidInputError(f"There is no call {name[:60]!r}. Run one release everywhere.")
        return _CALLS[name]

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if cls.__name__.isidentifier():
            _CALLS[cls.__name__] = cls

    @classmethod
    @cache
    def result_type(cls) -> Any:
        generics = (getattr(base, "__pydantic_generic_metadata__", {}) for base in cls.__mro__)
        return next(one["args"][0] for one in generics if one.get("origin") is Call)


@cache
def adapter(kind: Any) -> TypeAdapter[Any]:
    """Reads and writes a result's JSON."""
    return TypeAdapter(kind)


class Backend(Protocol):
    def call(self, call: Call[Result]) -> Result: ...

    def close(self) -> None: ...


class Line(NamedTuple):
    """One inbox message, valid or not."""

    owner: str
    value: str

    @classmethod
    def of(cls, event: Event) -> "Line":
        value = event.model_dump_json(exclude_defaults=True)
        return cls(owner_of(event.tenant_id, event.user_id), value)


class Ticket(NamedTuple):
    """Where a submission was logged, by which its answer is found."""

    owner: str
    origin: Position


def with_id(event: Event) -> Event:
    """Give an event an id if it has none, so that sending it again adds nothing."""
    return event if event.id else event.model_copy(update={"id": uuid.uuid4().hex})
