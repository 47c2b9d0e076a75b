"""Which shared memory replaces which, whoever wrote them.

Two authors may be on different partitions, so no stage sees both. The tenant's view does.
"""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from functools import reduce
from typing import NamedTuple

from ..language.facts import attributes
from ..language.policies.routines import target_of
from ..language.text import grammar
from ..language.text.terms import terms
from ..language.time.words import mentions
from ..schemas.findings import USER
from ..schemas.memory import Memory
from .index import is_character, with_characters
from .phrases import FUNCTION_CHARACTERS

_AMOUNT = re.compile(r"(?<![A-Za-z#\d-])\d+(?:[.,:]\d+)*")
_LEAST_FRAME = 2


class _Statement(NamedTuple):
    memory: Memory
    slot: Hashable
    value: object
    frame: frozenset[str]
    """Its words, less its amounts, its times and those that announce a change."""
    amounts: tuple[str, ...]
    announces: bool


def _statement(memory: Memory) -> _Statement:
    text, attribute = memory.text, memory.attribute or ""
    # Each author's "I live in ..." is about someone else.
    personal = grammar.ONESELF.search(text) is not None
    personal |= memory.subject == USER and attributes.is_known(attribute)
    slot, value = None, (memory.negated, attributes.value_key("", memory.value or ""))
    if memory.kind == "fact" and attribute:
        subject = attributes.entity_key(memory.subject or "")
        slot = subject, attributes.family(attribute), attributes.holds_many(attribute) and value[1]
    elif memory.kind == "policy" and (value := (memory.action or {}).get("params")):
        slot = memory.intent, memory.condition, *target_of(text)
    times = [text[slice(*one.span)] for one in mentions(text)]
    rest = reduce(lambda rest, time: rest.replace(time, " "), times, text)
    words = with_characters(terms(grammar.NEW_VALUE.sub(" ", _AMOUNT.sub(" ", rest))))
    frame = frozenset(word for word in words if word.isascii() or is_character(word))
    amounts = () if personal else (*_AMOUNT.findall(rest), *times)
    announces = grammar.NEW_VALUE.search(text) is not None
    slot = (memory.user_id, slot) if personal and slot else slot
    return _Statement(memory, slot, value, frame - FUNCTION_CHARACTERS, amounts, announces)


def _replaces(new: _Statement, old: _Statement) -> bool:
    one, other = new.memory, old.memory
    if one.scope != other.scope or (one.user_id, one.event_ids) == (other.user_id, other.event_ids):
        return False
    if new.slot and new.slot == old.slot:
        return (new.value != old.value and not (one.negated or other.negated)) or (
            one.negated != other.negated and one.value == other.value
        )
    # The same words with another amount. "Room 4 seats 8" and "Room 5 seats 8" are two rooms.
    gone, come = set(old.amounts) - set(new.amounts), set(new.amounts) - set(old.amounts)
    numbered = len(old.amounts) > 1 and old.amounts[0] in gone and not new.announces
    if not (gone and come) or numbered or min(len(new.frame), len(old.frame)) < _LEAST_FRAME:
        return False
    if new.announces:
        return new.frame <= old.frame or old.frame <= new.frame
    both_happened = (one.kind, other.kind) == ("episode", "episode")
    return len(gone) == 1 and new.frame == old.frame and not both_happened


def replacements(memories: Iterable[Memory]) -> Iterator[tuple[Memory, Memory]]:
    """Each pair of a memory and a later one that replaces it."""
    ordered = sorted(memories, key=lambda one: (one.valid_from or one.recorded_at, one.id))
    said = [_statement(memory) for memory in ordered]
    having: dict[Hashable, list[int]] = defaultdict(list)
    for at, one in enumerate(said):
        for key in (*(one.frame if one.amounts else ()), *filter(None, [one.slot])):
            having[key].append(at)
    pairs: set[tuple[int, int]] = set()
    for at, one in enumerate(said):
        # A frame that holds this one has its rarest word.
        rarest = min((having[word] for word in one.frame if one.amounts), key=len, default=[])
        others = (*rarest, *having.get(one.slot, ()))
        pairs.update((min(at, other), max(at, other)) for other in others if other != at)
    for old, new in sorted(pairs):
        if _replaces(said[new], said[old]):
            yield said[old].memory, said[new].memory
