"""Which shared memory replaces which, whoever wrote them.

Two authors may be on different partitions, so no stage sees both. The tenant's view does.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from ..language.facts import attributes
from ..language.text import grammar
from ..language.text.terms import terms
from ..schemas.findings import USER
from .index import is_character, with_characters
from .phrases import FUNCTION_CHARACTERS

if TYPE_CHECKING:
    from .view import Entry

_AMOUNT = re.compile(r"(?<![A-Za-z#-])\d+(?:[.,:]\d+)*")
_LEAST_FRAME = 2


class Statement(NamedTuple):
    entry: "Entry"
    slot: str | None
    value: object
    frame: frozenset[str]
    """Its words, less its amounts and those that announce a change."""
    amounts: tuple[str, ...]
    announces: bool


def statement(entry: "Entry") -> Statement:
    claim = entry.claim
    words = with_characters(terms(grammar.NEW_VALUE.sub(" ", _AMOUNT.sub(" ", claim.text))))
    frame = frozenset(word for word in words if word.isascii() or is_character(word))
    frame -= FUNCTION_CHARACTERS
    # Each author's "I live in ..." is about someone else.
    own = USER in (claim.subject, claim.subject_of) and (
        attributes.is_known(claim.attribute or "") or grammar.ONESELF.search(claim.text)
    )
    slot = entry.slots[0] if entry.slots and claim.kind in ("fact", "policy") and not own else None
    value = claim.negated, attributes.value_key("", claim.value or ""), claim.action
    announces = claim.revises or bool(grammar.NEW_VALUE.search(claim.text))
    frame = frozenset[str]() if own or grammar.ONESELF.search(claim.text) else frame
    return Statement(entry, slot, value, frame, tuple(_AMOUNT.findall(claim.text)), announces)


def _replaces(new: Statement, old: Statement) -> bool:
    one, other = new.entry, old.entry
    if one.turn is other.turn or one.turn.event.scope != other.turn.event.scope:
        return False
    if new.slot and new.slot == old.slot:
        return new.value != old.value and not one.claim.past
    # The same words with another amount. "Room 4 seats 8" and "Room 5 seats 12" differ in two.
    changed = len(set(old.amounts) - set(new.amounts)) == 1 and set(new.amounts) - set(old.amounts)
    lasting = new.announces or "episode" not in (one.state and one.state.kind, other.claim.kind)
    nested = new.announces and (new.frame < old.frame or old.frame < new.frame)
    is_enough = min(len(new.frame), len(old.frame)) >= _LEAST_FRAME
    numbered = len(old.amounts) > 1 and old.amounts[0] not in new.amounts and not new.announces
    alike = is_enough and (new.frame == old.frame or nested)
    return bool(changed and lasting and alike and not numbered)


def replacements(entries: Sequence["Entry"]) -> Iterator[tuple["Entry", "Entry"]]:
    """Each pair of a claim and a later one that replaces it."""
    said = [statement(entry) for entry in sorted(entries, key=_when)]
    having: dict[str, list[int]] = defaultdict(list)
    for at, one in enumerate(said):
        for key in (*(one.frame if one.amounts else ()), *filter(None, [one.slot])):
            having[key].append(at)
    pairs: set[tuple[int, int]] = set()
    for at, one in enumerate(said):
        # A frame that holds this one has its rarest word.
        rarest = min((having[word] for word in one.frame if one.amounts), key=len, default=[])
        others = (*rarest, *having.get(one.slot or "", ()))
        pairs.update((min(at, other), max(at, other)) for other in others if other != at)
    for old, new in sorted(pairs):
        if _replaces(said[new], said[old]):
            yield said[old].entry, said[new].entry


def _when(entry: "Entry") -> tuple[float, str]:
    return entry.turn.time.timestamp(), entry.claim.id
