"""The plans and reminders that a card shows because they are near, or are asked for."""

import re

from ..projections.rows import PLAN
from . import phrases
from .eligibility import DAY, Clock
from .question import Question
from .ranking import Found, Ranking

NEAR = 3 * DAY
MOST_NEAR, MOST_ASKED = 4, 12

_ASKS = re.compile(phrases.AGENDA, re.IGNORECASE)


def due(ranking: Ranking, question: Question, clock: Clock) -> list[Found]:
    """Soonest first. One with no date is shown only when asked for."""
    view, moment = ranking.view, clock.moment.timestamp()
    if view.shared or question.speakers or question.past_tense or question.idle:
        return []
    claims, period = view.index.claims, question.period
    asked = _ASKS.search(question.text) is not None
    first, last = moment, float("inf") if asked else moment + NEAR
    if period and period.end > clock.moment and (asked or question.only_time):
        first, last = period.start.timestamp(), period.end.timestamp()
    found: list[tuple[float, int]] = []
    for row in view.by_slot.get(PLAN, ()):
        start, end = claims["start"][row], claims["end"][row]
        if view.entries[row].claim.kind == "fact":
            start = end - DAY  # A fact holds from when it was said.
        dated = end != float("inf")
        if ranking.eligible.holds[row] and (start < last and end > first if dated else asked):
            found.append((end, row))
    rows = sorted(found)[: MOST_ASKED if asked else MOST_NEAR]
    return [Found(0.0, view.entries[row], view) for _, row in rows]
