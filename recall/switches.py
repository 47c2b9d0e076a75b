"""A skill whose tool was given up since goes below the words that say so."""

from ..language.skills.tools import is_given_up
from ..language.text.terms import terms
from .index import Mask
from .ranking import Found
from .search import look_up

_DEMOTED = 0.3
_MOST_MENTIONS = 200


def demoted(finds: list[Found], holds: Mask) -> list[Found]:
    """ "We switched from pip to uv" names no task, so it is found by way of pip's skills."""
    kept: list[Found] = []
    for found in finds:
        claim, view = found.entry.claim, found.view
        if claim.kind == "skill" and claim.tool:
            words = look_up(view.index, dict.fromkeys(terms(claim.tool)[:1], 1.0), holds)
            rows = [row for word in words.values() for row in word.rows[-_MOST_MENTIONS:].tolist()]
            switches = [
                entry
                for entry in (view.entries[row] for row in rows if holds[row])
                if entry.turn.time > found.entry.turn.time
                and entry.turn.event.role == "user"
                and is_given_up(claim.tool, entry.claim.text)
            ]
            if switches:
                kept.append(Found(found.score, switches[-1], view))
                found = found._replace(score=found.score - _DEMOTED)
        kept.append(found)
    return sorted(kept, key=lambda one: -one.score)
