"""Words as regular expressions over the `terms` column, which has a space around each term."""

import re
from collections.abc import Iterable

from . import areas
from .index import is_character

_NOTHING = "^$"
_LONGEST = 100
"""A longer term is matched by its start, because RE2 refuses a pattern that is too large."""


def pattern_of(words: Iterable[str]) -> str:
    """Matches the claims that the index would list under any of these words."""
    whole: list[str] = []
    characters = ""
    for word in words:
        for term in areas.terms_under(word) or [word]:
            if is_character(term):
                characters += term
            elif len(term) > _LONGEST:
                whole.append(f"{re.escape(term[:_LONGEST])}[^ ]+")
            else:
                whole.append(f"0*{term}" if term.isdigit() else re.escape(term))
    found = [f" (?:{'|'.join(whole)}) "] if whole else []
    return "|".join([*found, *([f"[{characters}]"] if characters else [])]) or _NOTHING
