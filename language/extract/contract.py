"""What the extract stage asks of an extractor."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol, TypeVar

from ...schemas.event import Event
from ...schemas.findings import Candidate, Extraction

Reading = TypeVar("Reading")


class Job(NamedTuple):
    event: Event
    earlier: Sequence[Event]
    """The session's last messages, oldest first."""
    again: bool = False
    """The event is a stored one, about which no LLM is asked."""
    tried: Sequence[Event] = ()
    """The failures that the event's action put right, and the steps since."""


class Turn(NamedTuple):
    """An earlier message of the session, with what was proposed for it."""

    event: Event
    candidates: Sequence[Candidate]


class Extractor(Protocol[Reading]):
    """Proposes candidates in two steps, so that model calls batch while context stays in order."""

    def read(self, jobs: Sequence[Job]) -> list[Reading]:
        """Do the costly work. A job's reading must not depend on the rest of the batch.

        Raises UnavailableError when a later try may succeed; the runner then tries again.
        """
        ...

    def propose(self, reading: Reading, earlier: Sequence[Turn]) -> Extraction:
        """Resolve pronouns and corrections against the session's last turns, oldest first.

        The extract stage fills in the candidates' ids and the readings.
        """
        ...

    def forget(self) -> None:
        """Drop any cached text, because someone was erased."""
        ...

    def close(self) -> None: ...
