"""Runs one stage of the chain over batches, with its users' states in a bounded cache."""

from collections import OrderedDict
from collections.abc import Iterator, Sequence
from typing import Any

from ...schemas.ids import EVERYONE
from ...schemas.record import Erasure, Record
from ...schemas.topics import Key, Position
from ..log.history import history_of
from ..log.sqlite import SqliteLog
from ..stages.contract import Stage

Input = tuple[Position, Record]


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


class Driver:
    """`history` must hold the stage's earlier output, less doubles and what was erased.

    So the runner stores each batch's answers there, and deletes what a marker erases, before it
    gives the next batch. If it cannot, it calls `reset`.
    """

    def __init__(self, stage: Stage[Any], history: SqliteLog, topic: str, capacity: int) -> None:
        self._stage, self._history, self._topic, self._capacity = stage, history, topic, capacity
        self._stateful = stage.initial() is not None
        self._states: OrderedDict[str, Any] = OrderedDict()
        self._weights: dict[str, int] = {}
        self._weight = 0

    def answer(self, batch: Sequence[Input]) -> list[Record]:
        """One output for each input of a batch from `batches`."""
        if not self._stateful:
            return [self._stage.step(None, record).having(source=at) for at, record in batch]
        try:
            return self._answer(batch)
        except BaseException:
            self.reset()
            raise

    def reset(self) -> None:
        self._states.clear()
        self._weights.clear()
        self._weight = 0

    def _answer(self, batch: Sequence[Input]) -> list[Record]:
        held = [(self._state(record.owner, at.partition), record) for at, record in batch]
        self._stage.prepare(held)
        outputs: list[Record] = []
        for (at, _), (state, record) in zip(batch, held, strict=True):
            outputs.append(self._stage.step(state, record).having(source=at))
            self._stage.fold(state, outputs[-1])
        owners = {record.owner for record in outputs}
        for owner in owners:
            weight = len(self._states[owner]) + 1
            self._weight += weight - self._weights.get(owner, 0)
            self._weights[owner] = weight
        if EVERYONE in owners:
            self.reset()
        elif outputs and outputs[0].erasure:
            self._drop(outputs[0].owner)
        while self._weight > self._capacity and len(self._states) > 1:
            self._drop(next(iter(self._states)))
        return outputs

    def _drop(self, owner: str) -> None:
        del self._states[owner]
        self._weight -= self._weights.pop(owner)

    def _state(self, owner: str, partition: int) -> Any:
        if owner in self._states:
            self._states.move_to_end(owner)
            return self._states[owner]
        state = self._states[owner] = self._stage.initial()
        for record in history_of(self._history, self._topic, owner, partition):
            self._stage.fold(state, record)
        return state
