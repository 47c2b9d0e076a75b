"""Turn a stage's state into bytes and back, for snapshots."""

import dataclasses
import io
import pickle
import sys
import zlib
from collections.abc import Callable
from functools import cache
from hashlib import blake2b
from pathlib import Path
from typing import Any

import pydantic

from ...schemas.base import FORMAT_VERSION
from ..stages.table import Table

_PACKAGE = __name__.partition(".")[0]
_FOLDED_BY = ("schemas", "streams/stages", "streams/runners", "language")
_PLAIN = {
    "builtins": ("dict", "list", "set", "frozenset", "tuple", "int"),
    "collections": ("Counter", "OrderedDict", "defaultdict", "deque"),
    "datetime": ("date", "datetime", "timedelta", "timezone"),
    "pydantic_core._pydantic_core": ("TzInfo",),
}


@cache
def code_version() -> bytes:
    """A hash of the code that states are folded by. A snapshot made by other code is not used."""
    digest = blake2b(f"{FORMAT_VERSION} {sys.version} {pydantic.VERSION}".encode(), digest_size=16)
    for folder in _FOLDED_BY:
        for file in sorted((Path(__file__).parents[2] / folder).rglob("*.py")):
            digest.update(file.read_bytes())
    return digest.digest()


def pickled(
    value: object,
    number_of: Callable[[Table[Any, Any]], int] | None = None,
    reference: Callable[[object], int | None] | None = None,
) -> bytes:
    """A table is written as its `number_of`, and any object that has a `reference` as that."""
    file = io.BytesIO()
    pickler = _Pickler(file, pickle.HIGHEST_PROTOCOL)
    pickler.number_of, pickler.reference = number_of, reference
    pickler.dump(value)
    return file.getvalue()


def unpickled(
    data: bytes,
    table_at: Callable[[int, Any], Table[Any, Any]] | None = None,
    resolve: Callable[[int], object] | None = None,
) -> Any:
    unpickler = _Unpickler(io.BytesIO(data))
    unpickler.table_at, unpickler.resolve = table_at, resolve
    return unpickler.load()


def dump(value: object) -> bytes:
    """Deflated, which also gives it a checksum."""
    return zlib.compress(pickled(value), 6)


def load(data: bytes) -> Any:
    return unpickled(zlib.decompress(data))


@cache
def _defaults(model: type[pydantic.BaseModel]) -> dict[str, Any]:
    return {
        name: one.get_default(call_default_factory=True) for name, one in model.model_fields.items()
    }


def _model(model: type[pydantic.BaseModel], fields: dict[str, Any]) -> pydantic.BaseModel:
    """Records are immutable, so they can share their empty defaults."""
    made = object.__new__(model)
    put = object.__setattr__
    put(made, "__dict__", _defaults(model) | fields)
    put(made, "__pydantic_fields_set__", set(fields))
    put(made, "__pydantic_extra__", None)
    put(made, "__pydantic_private__", None)
    return made


def _table(number: int, default: Any) -> None:
    """Stands for the `table_at` that `unpickled` is given."""
    raise NotImplementedError


class _Pickler(pickle.Pickler):
    number_of: Callable[[Table[Any, Any]], int] | None
    reference: Callable[[object], int | None] | None

    def persistent_id(self, obj: Any) -> Any:
        return self.reference(obj) if self.reference else None

    def reducer_override(self, obj: Any) -> Any:
        kind: Any = type(obj)  # pyright: ignore[reportUnknownVariableType]
        if kind is Table and self.number_of:
            return _table, (self.number_of(obj), obj.default)
        if hasattr(kind, "__pydantic_validator__"):
            defaults = _defaults(kind)
            return _model, (kind, {n: v for n, v in vars(obj).items() if v != defaults[n]})
        return NotImplemented


class _Unpickler(pickle.Unpickler):
    """It builds only data, so that a data directory from elsewhere cannot run code."""

    table_at: Callable[[int, Any], Table[Any, Any]] | None
    resolve: Callable[[int], object] | None

    def persistent_load(self, pid: Any) -> Any:
        if self.resolve is None:
            raise pickle.UnpicklingError("it has a reference where none belongs")
        return self.resolve(pid)

    def find_class(self, module_name: str, global_name: str) -> Any:
        if module_name == __name__ and global_name in ("_model", "_table"):
            return _model if global_name == "_model" else self.table_at
        found: Any = getattr(sys.modules.get(module_name), global_name, None)
        if global_name in _PLAIN.get(module_name, ()) or _is_state(found):
            return found
        raise pickle.UnpicklingError(f"{module_name}.{global_name} is no part of a state")


def _is_state(found: object) -> bool:
    if not (isinstance(found, type) and found.__module__.startswith(f"{_PACKAGE}.")):
        return False
    module = found.__module__.removeprefix(f"{_PACKAGE}.")
    plain = issubclass(found, tuple) or dataclasses.is_dataclass(found)
    return module.startswith(("schemas.", "streams.stages.")) or (
        plain and module.startswith("language.")
    )
