"""The views in memory, kept up to date by the projector and bounded by a setting."""

import threading
from collections import OrderedDict, deque
from collections.abc import Callable, Generator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import fields
from datetime import datetime
from typing import Any, NamedTuple, Protocol

from ..projections.rows import Rows
from .view import View

_LISTS = [field.name for field in fields(Rows) if field.name != "rulings"]
_EMPTY_WEIGHT = 8
"""Even a view of nothing takes room, so asking for unknown users cannot fill the memory."""


class Listener(Protocol):
    def applied(self, rows: Rows) -> None: ...

    def dropped(self, owner: str | None) -> None: ...


class Source(Protocol):
    """The three stores. Under `lock`, `load` gives just what listeners have been told."""

    @property
    def lock(self) -> AbstractContextManager[Any]: ...

    @property
    def encoder(self) -> str: ...

    def load(self, owner: str) -> Rows: ...

    def load_shared(self, tenant_id: str) -> Rows: ...

    def subscribe(self, listener: Listener) -> None: ...


class Key(NamedTuple):
    shared: bool
    name: str
    """An owner, or the tenant whose shared memories these are."""


class _Slot:
    """The writer only queues rows. The next reader folds them in."""

    def __init__(self, key: Key, rows: Rows, encoder: str) -> None:
        self.view, self.encoder = View(key.shared), encoder
        self.lock = threading.Lock()
        self.queued = deque([rows])
        self.weight = _EMPTY_WEIGHT + _weight(rows)


class Views:
    def __init__(self, source: Source, capacity: int) -> None:
        self._source, self._capacity = source, capacity
        self._lock = threading.Lock()
        self._slots: OrderedDict[Key, _Slot] = OrderedDict()
        self._sharers: dict[Key, set[str]] = {}
        """The claims of each shared view that is in memory."""
        self._weight = 0
        source.subscribe(self)

    @contextmanager
    def reading(self, key: Key, known_at: datetime | None = None) -> Generator[tuple[View, str]]:
        """A view that nothing changes meanwhile, and the name of its vectors' encoder."""
        slot = self._slot(key) if known_at is None else self._past(key, known_at)
        with slot.lock:
            try:
                while slot.queued:
                    slot.view.fold(slot.queued.popleft())
            except BaseException:
                self.dropped(None)
                raise
            yield slot.view, slot.encoder

    def applied(self, rows: Rows) -> None:
        with self._lock:
            for owner, own in _by_owner(rows, lambda o: Key(False, o) in self._slots).items():
                slot, weight = self._slots[Key(False, owner)], _weight(own)
                slot.queued.append(own)
                slot.weight += weight
                self._weight += weight
            if any(row.state.tier == "shared" for row in rows.states):
                self._remove(*self._sharers)
            elif rows.supports and any(self._sharers.values()):
                touched = {row.support.claim_id for row in rows.supports}
                self._remove(*(key for key, ids in self._sharers.items() if ids & touched))
            self._trim(keep=0 if self._unread() else 2)

    def dropped(self, owner: str | None) -> None:
        with self._lock:
            self._remove(*(self._slots if owner is None else (Key(False, owner), *self._sharers)))

    def _slot(self, key: Key) -> _Slot:
        if slot := self._cached(key):
            return slot
        with self._source.lock:
            if slot := self._cached(key):
                return slot
            rows = self._load(key)
            slot = _Slot(key, rows, self._source.encoder)
            with self._lock:
                self._slots[key] = slot
                self._weight += slot.weight
                if key.shared:
                    self._sharers[key] = {row.candidate.id for row in rows.claims}
                self._trim(keep=2)
            return slot

    def _cached(self, key: Key) -> _Slot | None:
        with self._lock:
            if key in self._slots:
                self._slots.move_to_end(key)
            return self._slots.get(key)

    def _past(self, key: Key, known_at: datetime) -> _Slot:
        """Vectors and edges need no filter: a view ignores those of unknown claims."""
        with self._source.lock:
            rows, encoder = self._load(key), self._source.encoder
        known = Rows(vectors=rows.vectors, edges=rows.edges)
        for name in ("events", "states", "supports", "ends"):
            setattr(known, name, [r for r in getattr(rows, name) if r.recorded_at <= known_at])
        # A reread adds claims to an event later, in a record that also holds their supports.
        records = {row[:2] for row in (*known.events, *known.supports)}
        known.claims = [row for row in rows.claims if row[:2] in records]
        return _Slot(key, known, encoder)

    def _load(self, key: Key) -> Rows:
        return (self._source.load_shared if key.shared else self._source.load)(key.name)

    def _unread(self) -> bool:
        """Whether what is left over the bound has grown by a whole bound since it was read."""
        if self._weight <= self._capacity or len(self._slots) > 2:
            return False
        queued = (rows for slot in self._slots.values() for rows in slot.queued.copy())
        return sum(map(_weight, queued)) > self._capacity

    def _trim(self, keep: int) -> None:
        """The last recall's two views stay, even if they alone are over the bound."""
        while self._weight > self._capacity and len(self._slots) > keep:
            self._remove(next(iter(self._slots)))

    def _remove(self, *keys: Key) -> None:
        for key in keys:
            if slot := self._slots.pop(key, None):
                self._weight -= slot.weight
                self._sharers.pop(key, None)


def _weight(rows: Rows) -> int:
    return max(len(rows.claims), len(rows.events), len(rows.states))


def _by_owner(rows: Rows, wanted: Callable[[str], bool]) -> dict[str, Rows]:
    owners = {row.owner for name in _LISTS for row in getattr(rows, name)}
    split = {owner: Rows() for owner in owners if wanted(owner)}
    for name in _LISTS if split else ():
        for row in getattr(rows, name):
            if own := split.get(row.owner):
                getattr(own, name).append(row)
    return split
