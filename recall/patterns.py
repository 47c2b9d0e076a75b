"""Words as regular expressions over the `terms` column, which has a space around each term."""

import re
from collections.abc import Iterable

from . import areas
from .index import is_character

_NOTHING = "^$"


def pattern_of(words: Iterable[str]) -> str:
    """Matches the claims that the index would list under any of these words."""
    whole: list[str] = []
    characters = ""
    for word in words:
        for term in areas.terms_under(word) or [word]:
            if is_character(term):
                characters += term
            else:
                whole.append(f"0*{term}" if term.isdigit() else re.escape(term))
    found = [f" (?:{'|'.join(whole)}) "] if whole else []
    return "|".join([*found, *([f"[{characters}]"] if characters else [])]) or _NOTHING
