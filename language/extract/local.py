"""The local extractor: the encoder, the reader, the verifier, and rules for dates and numbers."""

from collections.abc import Sequence
from functools import cache, partial
from typing import Any

from ...schemas.event import Proposal
from ...schemas.findings import Candidate, Extraction
from ..facts import corrections, references
from ..model import reader, runtime, screen, sorts, verifier
from ..model.encoder import Encoder
from ..model.inputs import Piece, PieceCache
from ..model.threads import each, new_pool
from ..model.window import Window
from ..text import sentences
from .asking import Request, answered, together
from .contract import Job, Turn
from .reading import Reading

_RULES_VERSION = 2
_JOBS_AT_ONCE = 48
_REQUESTS_AT_ONCE = 128
_WORTH_THREADS = 3


class LocalExtractor:
    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self._pieces = PieceCache(encoder)
        self._pool = new_pool()
        self.version = f"local-{_RULES_VERSION}-{runtime.fingerprint()}"

    def read(
        self, jobs: Sequence[Job], proposed: Sequence[Sequence[Proposal]] | None = None
    ) -> list[Reading]:
        """`proposed` gives, for each job, what a language model proposed."""
        split = cache(partial(sentences.split, fits=self._encoder.fits))
        readers = [
            Reading(job, split).read(extra)
            for job, extra in zip(jobs, proposed or [()] * len(jobs), strict=True)
        ]
        # A group is read to its end while its texts are still cached.
        starts = range(0, len(readers), _JOBS_AT_ONCE)
        groups = [together(readers[at : at + _JOBS_AT_ONCE]) for at in starts]
        finished = each(partial(answered, answer=self._answer), groups, pool=self._pool)
        readings = [reading for group in finished for reading in group]
        if len(groups) > 1:
            self._pieces.clear()  # A backlog fills it with texts that will not be asked for again.
        return readings

    def propose(self, reading: Reading, earlier: Sequence[Turn]) -> Extraction:
        candidates: list[Candidate] = []
        near = [turn for turn in earlier if references.is_near(reading.event, turn.event)]
        turns = [Turn(reading.event, candidates), *reversed(near)]
        for candidate, subject, corrects, wrong in reading.drafts:
            resolved: Candidate | None = candidate
            if corrects:
                candidates += corrections.corrected(candidate, wrong, turns)
                resolved = None
            elif candidate.kind == "episode" and corrections.has_moved(candidate, candidates):
                resolved = None
            elif candidate.kind == "fact" and candidate.proposer == "local" and not candidate.data:
                resolved = references.about(candidate, subject, turns)
            elif candidate.kind == "episode" and reading.event.role == "assistant":
                resolved = references.restated(candidate, turns) or candidate
            if resolved:
                candidates.append(resolved)
        return Extraction(
            extractor=self.version,
            encoder=self._encoder.name,
            clauses=reading.clauses,
            candidates=corrections.relisted(turns, reading.clauses),
            vectors=reading.vectors,
        )

    def forget(self) -> None:
        """Drop the users' words that are cached."""
        self._pieces.clear()

    def close(self) -> None:
        self.forget()
        self._pool = new_pool()  # The old one's threads end once any reading under way has.

    def _answer(self, requests: Sequence[Request]) -> list[Any]:
        """A few at a time, so that a long message's token vectors are never all in memory."""
        distinct = list(dict.fromkeys(requests))
        found: list[Any] = []
        for start in range(0, len(distinct), _REQUESTS_AT_ONCE):
            some = distinct[start : start + _REQUESTS_AT_ONCE]
            known = self._pieces.get([text for request in some for text in _texts(request)])
            found += each(partial(_run, known), some, _WORTH_THREADS, self._pool)
        given = dict(zip(distinct, found, strict=True))
        return [given[request] for request in requests]


def _texts(request: Request) -> list[str]:
    if isinstance(request, str):
        return [request]
    if isinstance(request, sorts.Sorted):
        return [request.words]
    return (
        request.texts() if isinstance(request, Window) else [*request[0].texts(), request[1].text]
    )


def _run(known: dict[str, Piece], request: Request) -> Any:
    if isinstance(request, str):
        return known[request].vector
    if isinstance(request, sorts.Sorted):
        return sorts.doubt(request, known)
    if isinstance(request, Window):
        return screen.plain(request, known) or reader.read(request, known)
    return verifier.verify(*request, known)
