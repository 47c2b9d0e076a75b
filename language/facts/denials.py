"""Whether a denial covers a whole fact, or only some times, places or ways of it."""

from ...schemas.base import Span, overlap
from ..text import grammar
from ..time.words import introduced, mentions

_NEAR = 120


def is_partial(text: str, value: Span) -> bool:
    """Whether the value may still hold: "I don't take it at night" does not say that I stopped."""
    if any(overlap(one.span(), value) for one in grammar.NEVER_BEFORE.finditer(text)):
        return True
    start, end = value
    if start < 0:
        return False
    sides = text[max(0, start - _NEAR) : start], text[end : end + _NEAR]
    lead, rest = (grammar.ASIDE.sub(",", side) for side in sides)
    (opening, before), after = _at_subject(lead), grammar.GAP.split(rest)[0]
    if not grammar.DENIAL.search(before) or grammar.FOR_GOOD.search(f"{opening} {before} {after}"):
        return False
    limited = grammar.LIMIT_BEFORE.search(before) or grammar.LIMIT_AFTER.match(after)
    return bool(limited or mentions(before) or mentions(after)) or _sets_scene(opening)


def _at_subject(lead: str) -> tuple[str, str]:
    """The phrase that opens the last clause, and the clause from its subject on."""
    *earlier, clause = grammar.GAP.split(lead)
    at = max((one.start() for one in grammar.SPEAKER.finditer(clause)), default=0)
    return clause[:at].strip() or "".join(earlier[-1:]).strip(), clause[at:]


def _sets_scene(opening: str) -> bool:
    """Whether it is a time or a place alone. "Today I heard" only dates the news."""
    whole = (0, len(opening))
    timed = any(whole in (one.span, introduced(opening, one)) for one in mentions(opening))
    return timed or grammar.SCENE.fullmatch(opening) is not None
