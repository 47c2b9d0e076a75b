"""Whether words that name no owner are about someone other than the speaker."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from ..model.window import Window
from ..text import grammar
from . import attributes

_NEAR = 40


class Lost(NamedTuple):
    words: str
    """Without its owner: "dog", of "Kate's dog"."""
    owner: str
    """The words before it, if they end by naming someone other than the speaker."""


def lost(text: str, about: str, people: Iterable[str]) -> Lost:
    """`about` is what the reader marked in the text, and `people` are names that are known."""
    if (start := text.find(about)) < 0:
        return Lost(about, "")
    end, relations = start + len(about), attributes.relation_words(text)
    # The reader may mark the owner alone.
    end = next((high for low, high in relations if grammar.OWNS.fullmatch(text, end, low)), end)
    heads = [one.end() for one in grammar.OWNS.finditer(text, start, end) if one.end() < end]
    start = max([start, *heads, *(low for low, high in relations if high == end)])
    lead = text[max(0, start - _NEAR) : start]
    return Lost(text[start:end], lead if _ends_with_owner(lead, people) else "")


def talk_is_of_another(window: Window) -> bool:
    """Whether the turn that a sentence answers is about its speaker's relative or friend.

    One that names no one, such as "Oh, where to?", is about what the speaker had just said.
    """
    if not window.answers:
        return False
    if grammar.LISTENER.search(asked := window.previous_text):
        return _is_only_of_relatives(asked, grammar.YOURS_BEFORE, grammar.LISTENER)
    told = next((one.sentences[-1] for one in window.around if one.voice == "self"), "")
    return _is_only_of_relatives(told, grammar.OWN_BEFORE, grammar.FIRST_PERSON)


def _is_only_of_relatives(text: str, theirs: re.Pattern[str], person: re.Pattern[str]) -> bool:
    rest = text
    for start, end in reversed(attributes.relation_words(text)):
        if whose := theirs.search(text, max(0, start - _NEAR), start):
            rest = rest[: whose.start()] + rest[end:]
    return rest != text and not person.search(rest)


def _ends_with_owner(lead: str, people: Iterable[str]) -> bool:
    """Chinese marks a description as it marks an owner, so there the owner must be a person."""
    if grammar.ANOTHERS_BEFORE.search(lead):
        return True
    ends = [end for _, end in attributes.relation_words(lead)]
    ends += [one.end() for one in grammar.NAME.finditer(lead)]
    ends += [lead.rfind(name) + len(name) for name in people if name in lead]
    return any(re.fullmatch(grammar.zh.AFTER_OWNER, lead[end:]) for end in ends)
