"""An extractor that adds an LLM's proposals to the local ones. The same gate decides on both."""

from collections.abc import Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from typing import NamedTuple

from ...schemas.errors import UnavailableError
from ...schemas.event import Proposal
from ...schemas.findings import Extraction
from ...schemas.ids import derive
from ...schemas.settings import ExtractorSettings
from ..extract import local as local_extractor
from ..extract.contract import Job, Turn
from .endpoint import Endpoint
from .prompt import UnusableError, messages_for, proposals_in
from .urgency import erasure_waits

_MOST_KEPT = 10_000


class _Answer(NamedTuple):
    proposals: list[Proposal]
    note: str | None = None


class Reading(NamedTuple):
    local: local_extractor.Reading
    asked: bool
    note: str | None


class LlmExtractor:
    """Asks an OpenAI-compatible endpoint about each message, several at a time."""

    def __init__(self, local: local_extractor.LocalExtractor, settings: ExtractorSettings) -> None:
        self._local = local
        self._model = settings.model
        self._endpoint = Endpoint(settings)
        self._pool = ThreadPoolExecutor(settings.concurrency, "memweir-llm")
        # The answers of a batch that then failed, so that trying it again pays for none twice.
        self._kept: dict[str, _Answer] = {}
        self._failing = False

    def read(self, jobs: Sequence[Job]) -> list[Reading]:
        keys = [derive(messages_for(job)) if _worth_asking(job) else None for job in jobs]
        answers = self._answers({key: job for key, job in zip(keys, jobs, strict=True) if key})
        given = [answers[key] if key else _Answer([]) for key in keys]
        readings = self._local.read(jobs, [answer.proposals for answer in given])
        for key in answers:
            self._kept.pop(key, None)
        return [
            Reading(reading, key is not None, answer.note)
            for reading, key, answer in zip(readings, keys, given, strict=True)
        ]

    def propose(self, reading: Reading, earlier: Sequence[Turn]) -> Extraction:
        extraction = self._local.propose(reading.local, earlier)
        if reading.note:
            return extraction.model_copy(update={"note": reading.note})
        if not reading.asked:
            return extraction
        return extraction.model_copy(update={"extractor": f"{extraction.extractor}+{self._model}"})

    def forget(self) -> None:
        """Drop all that is held of any user's words."""
        self._kept.clear()
        self._local.forget()

    def close(self) -> None:
        self._endpoint.close()
        self._pool.shutdown(wait=False)
        self._local.close()

    def _answers(self, jobs: dict[str, Job]) -> dict[str, _Answer]:
        if len(self._kept) > _MOST_KEPT:
            self._kept.clear()
        is_urgent = erasure_waits.get()
        if not (self._failing and is_urgent()):
            try:
                answers, self._failing = self._ask(jobs), False
                return answers
            except UnavailableError:
                self._failing = True
                if not is_urgent():
                    raise
        unasked = _stand_in("the endpoint was failing, and an erasure could not wait for it")
        return {key: self._kept.get(key, unasked) for key in jobs}

    def _ask(self, jobs: dict[str, Job]) -> dict[str, _Answer]:
        answers = {key: kept for key in jobs if (kept := self._kept.get(key))}
        calls = {
            key: self._pool.submit(self._answer, key, job)
            for key, job in jobs.items()
            if key not in answers
        }
        wait(calls.values(), return_when=FIRST_EXCEPTION)
        # After a failure, start no more calls, but keep the answers of those under way.
        started = {key: call for key, call in reversed(calls.items()) if not call.cancel()}
        wait(started.values())
        return answers | {key: call.result() for key, call in started.items()}

    def _answer(self, key: str, job: Job) -> _Answer:
        try:
            answer = _Answer(proposals_in(self._endpoint.complete(messages_for(job)), job.event))
        except UnusableError as error:
            answer = _stand_in(str(error))
        self._kept[key] = answer
        return answer


def _stand_in(cause: str) -> _Answer:
    return _Answer([], f"The local extractor stood in for the LLM: {cause}.")


def _worth_asking(job: Job) -> bool:
    """Nothing from a system prompt is ever kept."""
    return bool(job.event.text) and job.event.role != "system" and not job.again
