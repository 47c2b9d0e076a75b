"""The period that a question asks about, which may be open at one end."""

from datetime import datetime, timedelta

from ...schemas.event import YEARS
from ..languages import chinese, english
from .dates import Period, first_period, tense
from .words import Context, mentions, simplified

en, zh = english.calendar, chinese.calendar

_SINCE, _LATER = Context.of(en.SINCE, zh.SINCE), Context.of(en.LATER, zh.LATER)
_EARLIER, _UP_TO = Context.of(en.EARLIER, zh.EARLIER), Context.of(en.UP_TO, zh.UP_TO)
_WEEK_OF = Context.of(en.WEEK_OF, zh.WEEK_OF)


def period_asked(text: str, now: datetime) -> Period | None:
    """A question looks back, unless its tense looks ahead: "What do I have on Friday?"."""
    text = simplified(text)
    # "In summer" is every summer in a rule, and the last one in a question about the past.
    found = [
        one
        for one in mentions(text)
        if not one.every or (one.season is not None and tense(text, one) == "past")
    ]
    ahead = bool(found) and tense(text, found[0]) == "future"
    period = first_period(text, found, now, "future" if ahead else "past", lists=True)
    if period is None or period.grain in ("minute", "hour"):
        return period
    start, end = period.start, period.end
    first = now if start > now else now.replace(YEARS[0], 1, 2, 0, 0, 0, 0)
    last = now if end <= now else now.replace(YEARS[-1], 1, 1)
    monday = start - timedelta(start.weekday())
    for words, bounds in (
        (_WEEK_OF, (monday, monday + timedelta(7))),
        (_SINCE, (start, now if start < now else last)),
        (_LATER, (end, last)),
        (_EARLIER, (first, start)),
        (_UP_TO, (first, end)),
    ):
        if bounds[0] < bounds[1] and (span := words.around(text, period.span)):
            return Period(*bounds, period.grain, span)
    return period
