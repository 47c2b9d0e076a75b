"""Whether two rules make one choice differently: "prices in euros" and "prices in dollars".

This is too loose to end a rule by. It only decides which of two scopes' rules a card shows.
"""

import re
from difflib import SequenceMatcher

from ..languages import HAN, chinese, english
from ..skills.tools import rivals_of
from ..text.terms import folded, terms
from . import tastes

en, zh = english.choices, chinese.choices

_FILLER = re.compile("|".join((en.HERE, zh.HERE, english.tastes.MANNER, chinese.tastes.MANNER)))
_REPLIES = re.compile(f"{en.REPLIES}|{zh.REPLIES}")
_CHOOSES = re.compile(rf"(?:{en.CHOOSES}|{zh.CHOOSES})$")
_TOKEN = re.compile(rf"[{HAN}]|\d+(?:\.\d+)*|[^\W{HAN}]+[+#]*")
_LONGEST_RULE, _LONGEST_VALUE = 200, 5


def are_alternatives(one: str, other: str) -> bool:
    if max(len(one), len(other)) > _LONGEST_RULE or tastes.forbids(one) != tastes.forbids(other):
        return False
    sides = tastes.options(one), tastes.options(other)
    opposed = any(own.isdisjoint(sides[1].get(choice, own)) for choice, own in sides[0].items())
    if opposed and _subject(one) == _subject(other):
        return True
    old, new = _tokens(one), _tokens(other)
    if len(changes := _changes(old, new)) != 1:
        return False
    start, end, low, high = changes[0]
    values = " ".join(old[start:end]), " ".join(new[low:high])
    if not all(values) or max(end - start, high - low) > _LONGEST_VALUE:
        return False
    has_frame = _says(old[: max(0, start - 1)] + old[end:])
    if all(value[0].isdigit() for value in values):
        return has_frame
    if tastes.forbids(one):
        return False  # Two things can both be forbidden.
    is_chosen = has_frame and _CHOOSES.search(" ".join(old[:start])) is not None
    return is_chosen or values[1] in rivals_of(values[0])


def _changes(old: list[str], new: list[str]) -> list[tuple[int, int, int, int]]:
    """Where they differ, in each. Words that only change places are one change."""
    edits = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    edits = [edit for edit in edits if edit[0] != "equal"]
    if edits and sorted(old) == sorted(new):
        return [(edits[0][1], edits[-1][2], edits[0][3], edits[-1][4])]
    return [
        (start, end, low, high)
        for kind, start, end, low, high in edits
        if kind == "replace" or _says(old[start:end] + new[low:high])
    ]


def _tokens(rule: str) -> list[str]:
    return _TOKEN.findall(_FILLER.sub(" ", folded(rule)))


def _says(tokens: list[str]) -> bool:
    """Whether they are more than stop words, or than one Chinese character."""
    words = [token for token in tokens if token.isascii()]
    return bool(terms(" ".join(words))) or len(tokens) - len(words) > 1


def _subject(rule: str) -> set[str]:
    """What it is about. Empty if that is replies as such."""
    rest = _REPLIES.sub(" ", _FILLER.sub(" ", tastes.without_options(rule)))
    return {term for term in terms(rest) if term.isascii() or len(term) > 1}
