"""The views in memory, kept up to date by the projector and bounded by a setting.

A small user is loaded at the first recall. A larger one is answered from the stores; if recalls
keep coming and the user fits, each of them also loads a part, until the view is whole. Loading
holds only the lock of the view that it fills.
"""

import threading
from collections import OrderedDict, deque
from collections.abc import Callable, Generator
from contextlib import contextmanager
from dataclasses import fields
from datetime import datetime
from typing import NamedTuple

from ..projections.rows import Rows
from .source import Source
from .view import View

LOADED_AT_ONCE = 2000
"""Claims. Loading this many takes about as long as answering from the stores."""
ASKS_BEFORE_LOADING = 2

_LISTS = [field.name for field in fields(Rows) if field.name != "rulings"]
_EMPTY_WEIGHT = 8
"""Even a view of nothing takes room, so asking for unknown users cannot fill the memory."""


class Key(NamedTuple):
    shared: bool
    name: str
    """An owner, or the tenant whose shared memories these are."""


class _Slot:
    """The writer only queues rows. The next reader folds them in."""

    def __init__(self, key: Key, encoder: str) -> None:
        self.view, self.encoder = View(key.shared), encoder
        self.lock = threading.Lock()
        self.weight, self.asks = _EMPTY_WEIGHT, 0
        self.loaded = 0
        """The offset up to which the view's rows come from the stores."""
        self.whole = False
        self.queued: deque[Rows] | None = None
        """None until the last part is being loaded."""
        self.claims: set[str] = set()
        """Of a shared view: its claims, or while it loads, the claims that change meanwhile."""


class Views:
    def __init__(self, source: Source, capacity: int) -> None:
        self._source, self._capacity = source, capacity
        self._lock = threading.Lock()
        self._slots: OrderedDict[Key, _Slot] = OrderedDict()
        self._shared: dict[Key, _Slot] = {}
        self._weight = 0
        source.subscribe(self)

    def shared(self, tenant_id: str, known_at: datetime | None) -> tuple[View, str]:
        """A tenant's shared memories and their encoder. That view is replaced, never changed."""
        key = Key(True, tenant_id)
        if known_at:
            return self._past(key, known_at, lambda: self._source.load_shared(tenant_id))
        slot = self._slot(key)
        with slot.lock:
            while not slot.whole:
                rows = self._source.load_shared(tenant_id)
                claims = {row.candidate.id for row in rows.claims}
                (view := View(shared=True)).fold(rows)
                with self._lock:
                    slot.whole = slot.claims.isdisjoint(claims)
                    slot.view, slot.claims = view, claims if slot.whole else set()
                    self._weigh(key, slot, _weight(rows) if slot.whole else 0)
            return slot.view, slot.encoder

    @contextmanager
    def own(self, owner: str, known_at: datetime | None) -> Generator[tuple[View | None, str]]:
        """A user's view, which nothing changes meanwhile, and its encoder. None if not loaded."""
        key, source = Key(False, owner), self._source
        if known_at:
            end = source.position(owner)
            small = source.extent(owner, 0, self._at_once)[1] is None
            load = lambda: source.load(owner, 0, end)  # noqa: E731
            yield self._past(key, known_at, load) if small else (None, source.encoder)
            return
        slot = self._slot(key)
        with slot.lock:
            try:
                if not slot.whole:
                    self._load(key, slot)
                while slot.whole and slot.queued:
                    slot.view.fold(_since(slot.queued.popleft(), slot.loaded))
            except BaseException:
                self.dropped(owner)
                raise
            if slot.whole:
                yield slot.view, slot.encoder
                return
        yield None, slot.encoder

    @property
    def _at_once(self) -> int:
        return min(LOADED_AT_ONCE, self._capacity)

    def _load(self, key: Key, slot: _Slot) -> None:
        """Load a small user whole, and a part of a larger one who is worth it."""
        slot.asks += 1
        claims, end = self._source.extent(key.name, slot.loaded, self._at_once)
        if end is None:
            # In this order, a row that comes meanwhile is queued or loaded, and maybe both.
            slot.queued = deque()
        elif slot.asks <= ASKS_BEFORE_LOADING or claims > self._capacity // 2:
            return
        position = self._source.position(key.name)
        end = position if end is None else min(end, position)
        rows = self._source.load(key.name, slot.loaded, end)
        rows.vectors = [row for row in rows.vectors if row.encoder == slot.encoder]
        slot.view.fold(rows)
        slot.loaded, slot.whole = end, slot.queued is not None
        with self._lock:
            self._weigh(key, slot, _weight(rows))

    def applied(self, rows: Rows) -> None:
        with self._lock:
            for owner, own in _by_owner(rows, lambda o: Key(False, o) in self._slots).items():
                if (slot := self._slots[Key(False, owner)]).queued is not None:
                    slot.queued.append(own)
                    slot.weight += (weight := _weight(own))
                    self._weight += weight
            if any(row.state.tier == "shared" for row in rows.states):
                self._remove(*self._shared)
            touched = {row.support.claim_id for row in rows.supports}
            for key, slot in list(self._shared.items()) if touched else ():
                if not slot.whole:
                    slot.claims |= touched
                elif not slot.claims.isdisjoint(touched):
                    self._remove(key)
            self._trim(keep=0 if self._unread() else 2)

    def dropped(self, owner: str | None) -> None:
        with self._lock:
            self._remove(*(self._slots if owner is None else (Key(False, owner), *self._shared)))

    def _slot(self, key: Key) -> _Slot:
        with self._lock:
            if (slot := self._slots.get(key)) is None:
                slot = self._slots[key] = _Slot(key, self._source.encoder)
                self._weight += slot.weight
                if key.shared:
                    self._shared[key] = slot
            self._slots.move_to_end(key)
            self._trim(keep=2)
            return slot

    def _past(self, key: Key, known_at: datetime, load: Callable[[], Rows]) -> tuple[View, str]:
        """Vectors and edges need no filter: a view ignores those of unknown claims."""
        encoder, rows = self._source.encoder, load()
        vectors = [row for row in rows.vectors if row.encoder == encoder]
        known = Rows(vectors=vectors, edges=rows.edges)
        for name in ("events", "states", "supports", "ends"):
            setattr(known, name, [r for r in getattr(rows, name) if r.recorded_at <= known_at])
        # A reread adds claims to an event later, in a record that also holds their supports.
        records = {row[:2] for row in (*known.events, *known.supports)}
        known.claims = [row for row in rows.claims if row[:2] in records]
        (view := View(key.shared)).fold(known)
        return view, encoder

    def _weigh(self, key: Key, slot: _Slot, more: int) -> None:
        if self._slots.get(key) is slot:
            slot.weight += more
            self._weight += more
            self._trim(keep=2)

    def _unread(self) -> bool:
        """Whether what is left over the bound has grown by a whole bound since it was read."""
        if self._weight <= self._capacity or len(self._slots) > 2:
            return False
        queued = (slot.queued.copy() for slot in self._slots.values() if slot.queued)
        return sum(_weight(rows) for queue in queued for rows in queue) > self._capacity

    def _trim(self, keep: int) -> None:
        """The last recall's two views stay, even if they alone are over the bound."""
        while self._weight > self._capacity and len(self._slots) > keep:
            self._remove(next(iter(self._slots)))

    def _remove(self, *keys: Key) -> None:
        for key in keys:
            if slot := self._slots.pop(key, None):
                self._weight -= slot.weight
                self._shared.pop(key, None)


def _weight(rows: Rows) -> int:
    return max(len(rows.claims), len(rows.events), len(rows.states))


def _since(rows: Rows, start: int) -> Rows:
    return Rows(**{name: [r for r in getattr(rows, name) if r.offset >= start] for name in _LISTS})


def _by_owner(rows: Rows, wanted: Callable[[str], bool]) -> dict[str, Rows]:
    owners = {row.owner for name in _LISTS for row in getattr(rows, name)}
    split = {owner: Rows() for owner in owners if wanted(owner)}
    for name in _LISTS if split else ():
        for row in getattr(rows, name):
            if own := split.get(row.owner):
                getattr(own, name).append(row)
    return split
