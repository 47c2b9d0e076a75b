"""Runs one stage of the chain over batches, with its users' states in a bounded cache."""

import logging
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from ...schemas.ids import EVERYONE
from ...schemas.record import Erasure, Record
from ...schemas.topics import Key, Position
from ..log.history import history_from
from ..log.sqlite import SqliteLog
from ..stages.contract import Stage
from .snapshots import Snapshot, SnapshotError

Input = tuple[Position, Record]

FIRST_SAVE = 256
"""A shorter history is folded in about the time that a snapshot takes to load."""
SAVE_EVERY = 64

_log = logging.getLogger(__name__)


def is_barrier(record: Record) -> bool:
    """Whether a record changes states in a way that only folding again can follow."""
    return record.erasure is not None or record.owner == EVERYONE


def batches(inputs: Sequence[Input]) -> Iterator[Sequence[Input]]:
    """Cut a run of inputs so that each barrier is a batch of its own."""
    start = 0
    for index, (_, record) in enumerate(inputs):
        if is_barrier(record):
            if start < index:
                yield inputs[start:index]
            yield inputs[index : index + 1]
            start = index + 1
    if start < len(inputs):
        yield inputs[start:]


def erased_by(marker: Record, at: Position, log: SqliteLog, topic: str) -> dict[Position, str]:
    """The entries of a chain topic, with their keys, that the erase marker at `at` deletes.

    Earlier markers stay when only one event goes: they carry states, and no event's tag.
    """
    if marker.erasure is None:
        return {}
    keys = keys_naming(log, topic, marker.owner, marker.erasure)
    return {position: key for position, key in keys.items() if position.offset < at.offset}


def keys_naming(log: SqliteLog, topic: str, owner: str, erasure: Erasure) -> dict[Position, str]:
    """All of a topic's entries that name an event which the erasure reaches."""
    tags, keys = set(erasure.tags), log.keys(topic, owner)
    return keys if None in tags else {at: k for at, k in keys.items() if Key.parse(k).event in tags}


@dataclass
class _Held:
    """A user's state in the cache."""

    state: Any
    snapshot: Snapshot
    partition: int
    unsaved: int = 0
    """How many records have been folded since the snapshot."""
    records: list[Record] = field(default_factory=list[Record])
    """Those records, for the snapshot to refer to. An idle user who has none yet keeps none."""
    weight: int = 0

    def save(self, position: int) -> None:
        self.snapshot.save(self.state, position, self.records)
        self.unsaved, self.records = 0, []


class Driver:
    """`history` must hold the stage's earlier output, less doubles and what was erased.

    So the runner stores each batch's answers there, and deletes what a marker erases, before it
    calls again. If it cannot, it calls `reset`. Snapshots are kept in `history` too.
    """

    def __init__(self, stage: Stage[Any], history: SqliteLog, topic: str, capacity: int) -> None:
        self._stage, self._history, self._topic, self._capacity = stage, history, topic, capacity
        self._stateful = stage.initial() is not None
        self._held: OrderedDict[str, _Held] = OrderedDict()
        self._grown: set[str] = set()
        self._active: set[str] = set()
        self._weight = 0

    def answer(self, batch: Sequence[Input]) -> list[Record]:
        """One output for each input of a batch from `batches`."""
        if not self._stateful:
            return [self._stage.step(None, record).having(source=at) for at, record in batch]
        self.save()
        try:
            try:
                return self._answer(batch)
            except SnapshotError as error:
                self._discard({record.owner for _, record in batch}, error)
                return self._answer(batch)
        except BaseException:
            self.reset()
            raise

    def save(self) -> None:
        """Write the snapshots that are due, and trim the cache. `answer` begins with this too."""
        grown, self._grown = self._grown, set()
        idle, self._active = (self._active - grown, grown) if grown else (set[str](), self._active)
        for held in filter(None, map(self._held.get, idle)):
            if not held.snapshot.position:
                held.records = []
                self._weigh(held)
        try:
            for owner in grown:
                self._save(owner, self._held[owner])
        except SnapshotError as error:
            self._discard(grown, error)
        except BaseException:
            self.reset()
            raise
        while self._weight > self._capacity and len(self._held) > 1:
            self._drop(next(iter(self._held)))

    def _save(self, owner: str, held: _Held) -> None:
        if held.unsaved >= FIRST_SAVE and held.unsaved > len(held.records):
            self._drop(owner)
            held = self._hold(owner, held.partition)  # This folds it again, and saves it.
        if held.unsaved >= (SAVE_EVERY if held.snapshot.position else FIRST_SAVE):
            held.save(self._history.ends(self._topic)[held.partition])
        self._weigh(held)

    def _weigh(self, held: _Held) -> None:
        weight = int(len(held.state) * held.snapshot.share_loaded) + len(held.records) + 1
        self._weight, held.weight = self._weight + weight - held.weight, weight

    def reset(self) -> None:
        self._held.clear()
        self._grown.clear()
        self._weight = 0

    def _discard(self, owners: set[str], error: SnapshotError) -> None:
        _log.warning("A snapshot for %s is folded again from the log: %s", self._topic, error)
        self.reset()
        for owner in owners:
            self._history.drop_snapshot(self._topic, owner)

    def _answer(self, batch: Sequence[Input]) -> list[Record]:
        helds = [self._hold(record.owner, at.partition) for at, record in batch]
        self._stage.prepare(
            [(h.state, record) for h, (_, record) in zip(helds, batch, strict=True)]
        )
        outputs: list[Record] = []
        for (at, record), held in zip(batch, helds, strict=True):
            outputs.append(self._stage.step(held.state, record).having(source=at))
            self._fold(held, outputs[-1])
        self._grown = {record.owner for record in outputs}
        if EVERYONE in self._grown:
            self.reset()
        elif outputs and outputs[0].erasure:
            self._drop(outputs[0].owner)
        return outputs

    def _fold(self, held: _Held, record: Record) -> None:
        held.snapshot.folding = True
        self._stage.fold(held.state, record)
        held.snapshot.folding = False
        held.unsaved += 1
        held.records.append(record)

    def _drop(self, owner: str) -> None:
        self._weight -= self._held.pop(owner).weight
        self._grown.discard(owner)

    def _hold(self, owner: str, partition: int) -> _Held:
        if owner in self._held:
            self._held.move_to_end(owner)
            return self._held[owner]
        snapshot = Snapshot(self._history, self._topic, owner, self._stage.derived)
        saved = snapshot.load()
        state = self._stage.initial() if saved is None else saved
        held = self._held[owner] = _Held(state, snapshot, partition)
        later = history_from(self._history, self._topic, owner, partition, snapshot.position)
        for offset, record in later:
            self._fold(held, record)
            if held.unsaved >= FIRST_SAVE:
                held.save(offset + 1)
        return held
