"""The local extractor: the encoder, the reader, the verifier, and rules for dates and numbers."""

import threading
from collections import OrderedDict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from typing import Any

from ...schemas.event import Proposal
from ...schemas.findings import Candidate, Extraction
from ..facts import references
from ..model import reader, runtime, verifier
from ..model.encoder import Encoder
from ..model.inputs import Piece, pieces
from ..model.window import Window
from ..text import sentences
from .contract import Job, Turn
from .passages import Request, answered, together
from .reading import Reading

_RULES_VERSION = 2
_WORTH_DIVIDING = 150
_REQUESTS_AT_ONCE = 256
_CACHED_TEXTS = 256


class LocalExtractor:
    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self._lock = threading.Lock()
        self._cache: OrderedDict[str, Piece] = OrderedDict()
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
        if len(readers) < _WORTH_DIVIDING:
            return answered(together(readers), self._answer)
        # While one part is being split or decoded, the other keeps the models busy.
        cut = len(readers) // 2
        with ThreadPoolExecutor(1, thread_name_prefix="memweir-reader") as pool:
            rest = pool.submit(answered, together(readers[cut:]), self._answer)
            return answered(together(readers[:cut]), self._answer) + rest.result()

    def propose(self, reading: Reading, earlier: Sequence[Turn]) -> Extraction:
        candidates: list[Candidate] = []
        near = [turn for turn in earlier if references.is_near(reading.event, turn.event)]
        turns = [Turn(reading.event, candidates), *reversed(near)]
        for candidate, subject, corrects, wrong in reading.drafts:
            resolved: Candidate | None = candidate
            if corrects:
                resolved = references.corrected(candidate, wrong, turns)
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
            candidates=candidates,
            vectors=reading.vectors,
        )

    def forget(self) -> None:
        """Drop the users' words that are cached."""
        with self._lock:
            self._cache.clear()

    def close(self) -> None:
        self.forget()

    def _answer(self, requests: Sequence[Request]) -> list[Any]:
        """A few at a time, so that a long message's token vectors are never all in memory."""
        distinct = list(dict.fromkeys(requests))
        found: list[Any] = []
        for start in range(0, len(distinct), _REQUESTS_AT_ONCE):
            some = distinct[start : start + _REQUESTS_AT_ONCE]
            known = self._encoded([text for request in some for text in _texts(request)])
            found += runtime.each(partial(_run, known), some)
        given = dict(zip(distinct, found, strict=True))
        return [given[request] for request in requests]

    def _encoded(self, texts: Sequence[str]) -> dict[str, Piece]:
        """A sentence is needed again as the context of the next few, so the latest are kept."""
        with self._lock:
            known = {text: self._cache[text] for text in texts if text in self._cache}
        known |= pieces(self._encoder, (text for text in texts if text not in known))
        with self._lock:
            for text in texts:
                self._cache[text] = known[text]
                self._cache.move_to_end(text)
            while len(self._cache) > _CACHED_TEXTS:
                self._cache.popitem(last=False)
        return known


def _texts(request: Request) -> list[str]:
    if isinstance(request, str):
        return [request]
    return (
        request.texts() if isinstance(request, Window) else [*request[0].texts(), request[1].text]
    )


def _run(known: dict[str, Piece], request: Request) -> Any:
    if isinstance(request, str):
        return known[request].vector
    if isinstance(request, Window):
        return reader.read(request, known)
    return verifier.verify(*request, known)
