"""Save a snapshot's page without the parts of records that it holds, which the log has already.

Most of a state is such parts: events, claims, rulings and their ids. Each is written as the origin
of its record and its path within it, and the records are read again when the page is loaded.
"""

from collections.abc import Callable, Container, Iterable, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from pydantic import BaseModel

from ...schemas.record import Record
from ...schemas.topics import Position
from . import pickling

Path = tuple[str | int, ...]
Derive = Callable[[Record], Sequence[object]]
"""Gives the further values that a stage makes from a record alone."""

_DERIVED = ""
_SHORTEST = 12
_SKIPPED = ("source", "references", "clauses")
"""The first two can differ between a record as it was folded and as it is stored."""
_PATHS = 1 << 24


class Part(NamedTuple):
    origin: Position
    path: Path
    value: object
    """It is kept alive, so that no other object takes its id."""


Parts = dict[object, Part]


def _key(value: object) -> object:
    return value if type(value) is str or type(value) is bytes else id(value)


def parts_of(records: Iterable[Record], derive: Derive) -> Parts:
    parts: Parts = {}

    def walk(items: Iterable[tuple[str | int, Any]], origin: Position, path: Path) -> None:
        for step, value in items:
            if not value or step in _SKIPPED:
                continue
            kind: type = type(value)  # pyright: ignore[reportUnknownVariableType]
            if kind is str or kind is bytes:
                if len(value) >= _SHORTEST and value not in parts:
                    parts[value] = Part(origin, (*path, step), value)
            elif kind is list or kind is datetime or BaseModel in kind.__mro__:
                parts[id(value)] = Part(origin, own := (*path, step), value)
                if kind is not datetime:
                    walk(enumerate(value) if kind is list else vars(value).items(), origin, own)

    for record in records:
        walk(vars(record).items(), record.origin, ())
        walk(enumerate(derive(record)), record.origin, (_DERIVED,))
    return parts


def dump(page: object, parts: Parts, origins: Container[Position] | None = None) -> bytes:
    """With `origins`, only those records are referred to, so that loading reads few."""
    records: dict[Position, int] = {}
    paths: dict[Path, int] = {}
    last = 0

    def reference(value: object) -> int | None:
        nonlocal last
        part = parts.get(_key(value))
        if part is None or (origins is not None and part.origin not in origins):
            return None
        # A step from the record before repeats itself, so it deflates well.
        number = records.setdefault(part.origin, len(records))
        step, last = number - last, number
        return step * _PATHS + paths.setdefault(part.path, len(paths))

    pickled = pickling.pickled(page, reference=reference)
    return pickling.dump(([*map(tuple, records)], list(paths), pickled))


def load(data: bytes, read: Callable[[Position], Record], derive: Derive) -> tuple[Any, Parts]:
    """The page, and the parts that it refers to."""
    origins, paths, pickled = pickling.load(data)
    records = [read(Position(*origin)) for origin in origins]
    parts: Parts = {}
    last = 0

    def resolve(reference: int) -> object:
        nonlocal last
        step, number = divmod(reference, _PATHS)
        last += step
        value: Any = records[last]
        for name in paths[number]:
            if name == _DERIVED:
                value = derive(value)
            else:
                value = value[name] if isinstance(name, int) else getattr(value, name)
        parts[_key(value)] = Part(records[last].origin, paths[number], value)
        return value

    return pickling.unpickled(pickled, resolve=resolve), parts
