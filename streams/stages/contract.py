"""The contract of the five stages between `events` and `decisions`."""

from collections.abc import Sequence, Sized
from typing import Protocol, TypeVar

from ...schemas.record import Record

State = TypeVar("State", bound=Sized)


class Stage(Protocol[State]):
    """One output record for each input record.

    A state belongs to one user, and is the fold of this stage's own output for that user and for
    everyone. Its length is its weight in the runner's cache. It is pickled for snapshots, and
    keeps whatever grows with the user's history in `Table`s.
    """

    def initial(self) -> State | None:
        """An empty state, or None for a stage that keeps none."""
        return None

    def fold(self, state: State, output: Record) -> None:
        """Take an output into the state. It never judges again, so upgrades leave history alone."""

    def derived(self, output: Record) -> Sequence[object]:
        """Long strings or bytes that `fold` makes from this output alone. Snapshots omit them."""
        return ()

    def prepare(self, batch: Sequence[tuple[State, Record]]) -> None:
        """Look ahead at a batch, to share costly work. No answer may depend on this call."""

    def step(self, state: State, record: Record) -> Record:
        """Answer one record, without changing the state."""
        ...
