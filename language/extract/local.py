"""The local extractor: the encoder, the trained heads, and rules for dates and numbers."""

import threading
from collections import OrderedDict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from ...schemas.event import Proposal
from ...schemas.findings import Candidate, Extraction
from ..facts import references
from ..model import heads
from ..model.encoder import Encoder
from ..model.heads import Scored
from .contract import Job, Turn
from .passages import answered, together
from .reading import Reading

_RULES_VERSION = 1
_WORTH_DIVIDING = 150
_CACHED_TEXTS, _CACHED_CHARS = 2048, 80


class LocalExtractor:
    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self._lock = threading.Lock()
        self._cache: OrderedDict[str, Scored] = OrderedDict()
        self.version = f"local-{_RULES_VERSION}-{heads.fingerprint()}"

    def read(
        self, jobs: Sequence[Job], proposed: Sequence[Sequence[Proposal]] | None = None
    ) -> list[Reading]:
        """`proposed` gives, for each job, what a language model proposed."""
        readers = [
            Reading(job.event, self._encoder.fits).read(extra)
            for job, extra in zip(jobs, proposed or [()] * len(jobs), strict=True)
        ]
        if len(readers) < _WORTH_DIVIDING:
            return answered(together(readers), self._score)
        # While one part is being split or read, the other keeps the encoder busy.
        cut = len(readers) // 3
        with ThreadPoolExecutor(1, thread_name_prefix="memweir-reader") as pool:
            rest = pool.submit(answered, together(readers[cut:]), self._score)
            return answered(together(readers[:cut]), self._score) + rest.result()

    def propose(self, reading: Reading, earlier: Sequence[Turn]) -> Extraction:
        candidates: list[Candidate] = []
        turns = [Turn(reading.event, candidates), *references.recent(reading.event, earlier)]
        for candidate, subject, corrects, wrong in reading.drafts:
            resolved: Candidate | None = candidate
            if corrects:
                resolved = references.corrected(candidate, wrong, turns)
            elif candidate.kind == "fact" and candidate.proposer == "local":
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

    def _score(self, texts: list[str]) -> list[Scored]:
        """Greetings and actions recur all day, and are encoded once."""
        with self._lock:
            known = {text: self._cache[text] for text in texts if text in self._cache}
        new = [text for text in dict.fromkeys(texts) if text not in known]
        known.update(zip(new, heads.shipped().read(self._encoder, new), strict=True))
        with self._lock:
            for text, scored in known.items():
                if len(text) <= _CACHED_CHARS:
                    self._cache[text] = scored
                    self._cache.move_to_end(text)
            while len(self._cache) > _CACHED_TEXTS:
                self._cache.popitem(last=False)
        return [known[text] for text in texts]
