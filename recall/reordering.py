"""What words alone get wrong: a tool that was given up, and one record's field for another's."""

from ..language.skills.tools import is_given_up, programs
from ..language.text.terms import terms
from .index import Mask
from .question import Question
from .ranking import Found

_DEMOTED = 0.3
_MOST_MENTIONS = 200


def reordered(finds: list[Found], question: Question, holds: Mask) -> list[Found]:
    """`holds` marks the claims of the finds' view that may be shown."""
    kept: list[Found] = []
    for found in _of_named_records(finds, question):
        if switch := _switch(found, holds):
            kept.append(switch)
            found = found._replace(score=found.score - _DEMOTED)
        kept.append(found)
    return sorted(kept, key=lambda one: -one.score)


def _of_named_records(finds: list[Found], question: Question) -> list[Found]:
    """Asked about order 7001, the status of order 7002 is no answer, however alike they read."""
    fields = [one.entry for one in finds if one.entry.claim.data]
    numbers = {word for word in question.words if any(map(str.isdigit, word))}
    ids = {entry: terms((entry.claim.subject or "").rpartition(" ")[2])[:1] for entry in fields}
    named = {id for own in ids.values() for id in own if id in numbers}
    others = {entry for entry in fields if named and named.isdisjoint(terms(entry.claim.text))}
    return [one for one in finds if one.entry not in others]


def _switch(found: Found, holds: Mask) -> Found | None:
    """A switch names no task ("We moved from pip to uv"), so it is found by way of pip's skills."""
    claim, view = found.entry.claim, found.view
    tool = claim.tool if claim.kind == "skill" else next(iter(programs(claim.text)), None)
    if not (tool and (words := terms(tool))):
        return None
    for row in view.index.rows_with(words[0])[::-1][:_MOST_MENTIONS].tolist():
        entry = view.entries[row]
        is_later = holds[row] and entry.turn.time > found.entry.turn.time
        if is_later and entry.turn.event.role == "user" and is_given_up(tool, entry.claim.text):
            return Found(found.score, entry, view)
    return None
