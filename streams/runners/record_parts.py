"""Save a snapshot's page without the parts of records that it holds, which the log has already.

Most of a state is such parts: events, claims, rulings and their ids. Each is written as the origin
of its record and its path within it, and the records are read again when the page is loaded.
"""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Sequence
from datetime import datetime
from itertools import starmap
from typing import Any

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


class Parts:
    """Where each part is. A place is one number, so the garbage collector has none to look at."""

    def __init__(self, origins: Iterable[Position], paths: Iterable[Path] = ((),)) -> None:
        self.origins, self.paths = list(origins), list(paths)
        self.places: dict[object, int] = {}
        """By `_key`: the number of the origin times `_PATHS`, plus the number of the path."""
        self.kept: list[object] = []
        """The parts stay alive, so that no other object takes an id."""
        self._steps: defaultdict[int, dict[str | int, int]] = defaultdict(dict)

    def add(self, items: Iterable[tuple[str | int, Any]], base: int, path: int = 0) -> None:
        """Take in these values and all inside them. `base` is the first place of their record."""
        places, steps = self.places, self._steps[path]
        for step, value in items:
            if not value or step in _SKIPPED:
                continue
            kind: type = type(value)  # pyright: ignore[reportUnknownVariableType]
            if (own := steps.get(step)) is None:
                own = steps[step] = len(self.paths)
                self.paths.append((*self.paths[path], step))
            if kind is str or kind is bytes:
                if len(value) >= _SHORTEST:
                    places.setdefault(value, base + own)
            elif kind is list or kind is datetime or BaseModel in kind.__mro__:
                places[id(value)] = base + own
                self.kept.append(value)
                if kind is not datetime:
                    self.add(enumerate(value) if kind is list else vars(value).items(), base, own)


def _key(value: object) -> object:
    return value if type(value) is str or type(value) is bytes else id(value)


def parts_of(records: Sequence[Record], derive: Derive) -> Parts:
    parts = Parts(record.origin for record in records)
    for number, record in enumerate(records):
        parts.add([*vars(record).items(), (_DERIVED, list(derive(record)))], number * _PATHS)
    return parts


def dump(page: object, parts: Parts, near: Container[int] | None = None) -> bytes:
    """With `near`, only the records of those numbers are referred to, so that loading reads few."""
    records: dict[int, int] = {}
    paths: dict[int, int] = {}
    last = 0

    def reference(value: object) -> int | None:
        nonlocal last
        if (place := parts.places.get(_key(value))) is None:
            return None
        record, path = divmod(place, _PATHS)
        if near is not None and record not in near:
            return None
        # A step from the record before repeats itself, so it deflates well.
        number = records.setdefault(record, len(records))
        step, last = number - last, number
        return step * _PATHS + paths.setdefault(path, len(paths))

    pickled = pickling.pickled(page, reference=reference)
    origins = [tuple(parts.origins[number]) for number in records]
    return pickling.dump((origins, [parts.paths[number] for number in paths], pickled))


def load(data: bytes, read: Callable[[Position], Record], derive: Derive) -> tuple[Any, Parts]:
    """The page, and the parts that it refers to."""
    origins, paths, pickled = pickling.load(data)
    parts = Parts(starmap(Position, origins), paths)
    records = [read(origin) for origin in parts.origins]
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
        parts.places[_key(value)] = last * _PATHS + number
        parts.kept.append(value)
        return value

    return pickling.unpickled(pickled, resolve=resolve), parts
