"""An organisation that is named with a role is an employer just when the role is a job."""

from collections.abc import Mapping

from ...schemas.base import Span
from ..extract.asking import Asking, Sentence, answers
from ..text import grammar
from .statements import Statement

_NEAR = 40
_MOST_BETWEEN = len(" with the ")


def is_no_employment(text: str, attribute: str, value: Span) -> bool:
    """Whether a job or an employer is read into a role such as customer, tenant or patient."""
    start, end = value
    if start < 0 or attribute not in ("job", "works_at"):
        return False
    if attribute == "job":
        return grammar.UNPAID_ROLE.fullmatch(text[start:end]) is not None
    before = grammar.UNPAID_BEFORE.search(text, max(0, start - _NEAR), start)
    return bool(before or grammar.UNPAID_AFTER.match(text, end))


def scored_as_their_jobs(
    sentence: Sentence, verified: Mapping[Statement, float]
) -> Asking[dict[Statement, float]]:
    """Employers that were doubted more than the job beside them, with that doubt taken off.

    Otherwise a new job would be kept with the old employer.
    """
    sure = {
        employer: score
        for employer, own in verified.items()
        for job, score in verified.items()
        if score > own and _is_job_at(sentence.text, job, employer)
    }
    scores = yield from answers([(sentence.window, one.assertion) for one in sure])
    return {one: min(sure[one], score) for one, score in zip(sure, scores, strict=True)}


def _is_job_at(text: str, job: Statement, employer: Statement) -> bool:
    if (job.attribute, employer.attribute) != ("job", "works_at"):
        return False
    if job.subject != employer.subject or job.value.mark or employer.value.mark:
        return False
    first, second = sorted((job.value, employer.value))
    between = text[first.end : second.start]
    if first.start < 0 or len(between) > _MOST_BETWEEN or grammar.GAP.search(between):
        return False
    return not is_no_employment(text, "works_at", employer.value[:2])
