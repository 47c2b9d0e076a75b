"""What all records share."""

from typing import Any, NoReturn, Self

from pydantic import BaseModel, ConfigDict, Field, GetCoreSchemaHandler

FORMAT_VERSION = 2
DEFAULT_TENANT = "default"

Span = tuple[int, int]
"""Start and end, in code points, within an event's masked text."""

Signal = bool | int | float | str

_NO_FIELDS = set[str]()


class Model(BaseModel):
    """An immutable record.

    Logged records leave out fields that hold their default, so a default is part of the format:
    changing one needs a new FORMAT_VERSION.
    """

    model_config = ConfigDict(frozen=True)

    def __init_subclass__(cls, **options: Any) -> None:
        # Pydantic deep-copies a literal [] or {} for each instance, which costs more than parsing.
        for name in cls.__annotations__:
            if (default := cls.__dict__.get(name)) in ([], {}):
                setattr(cls, name, Field(default_factory=type(default)))
        super().__init_subclass__(**options)

    def having(self, **fields: Any) -> Self:
        """A copy with these fields changed, unchecked: `model_copy` at a third of the cost.

        It does not keep `model_fields_set` up to date.
        """
        copy = object.__new__(type(self))
        put = object.__setattr__
        put(copy, "__dict__", self.__dict__ | fields)
        put(copy, "__pydantic_fields_set__", self.__pydantic_fields_set__)
        put(copy, "__pydantic_extra__", None)
        put(copy, "__pydantic_private__", None)
        return copy


class _Empty(list[Any]):
    """Pydantic shares a default that has a hash, so this one must stay empty."""

    def __hash__(self) -> int:  # pyright: ignore[reportIncompatibleVariableOverride]
        return 0

    @classmethod
    def __get_pydantic_core_schema__(cls, _: object, handler: GetCoreSchemaHandler) -> Any:
        """So that a JSON schema can show it as a default."""
        return handler(list)

    def _refuse(self, *_: object) -> NoReturn:
        raise TypeError("a logged record cannot be changed")

    append = extend = insert = __iadd__ = __setitem__ = _refuse


class Logged(Model):
    """A record of the log, or a part of one. Its instances share their empty defaults.

    Those would be a quarter of the objects that the garbage collector has to visit.
    """

    def __init_subclass__(cls, **options: Any) -> None:
        for name in cls.__annotations__:
            if cls.__dict__.get(name) == []:
                setattr(cls, name, Field(default=_Empty()))
        super().__init_subclass__(**options)

    def slimmed(self) -> Self:
        """Itself, less pydantic's note of which fields were given, for holding many in memory."""
        object.__setattr__(self, "__pydantic_fields_set__", _NO_FIELDS)
        return self


class Input(BaseModel):
    """An immutable record that comes from outside, so a misspelt field is an error."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


def overlap(one: Span | None, other: Span | None) -> bool:
    return one is not None and other is not None and one[0] < other[1] and other[0] < one[1]
