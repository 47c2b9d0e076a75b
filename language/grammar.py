"""Both languages' function words, compiled. A text may mix the two."""

import re
from types import ModuleType

from .chinese import grammar as chinese
from .english import grammar as english
from .terms import HAN


def _either(*patterns: str, then: str = "") -> re.Pattern[str]:
    return re.compile(f"(?:{'|'.join(patterns)}){then}", re.IGNORECASE)


JOINER = _either(english.JOINER, chinese.JOINER)
ADDITIVE = _either(english.ADDITIVE, chinese.ADDITIVE)
CAUSAL = _either(english.CAUSAL, chinese.CAUSAL)
LIST_GAP = _either(english.LIST_JOINER, chinese.LIST_JOINER, r"[\s,，、/&]", then="+")
SPEAKER = _either(english.SPEAKER, chinese.SPEAKER)
FIRST_PERSON = _either(english.SPEAKER, english.SPEAKER_OBJECT, chinese.SPEAKER)
SPEAKER_NAMES = _either(english.SPEAKER_NAMES, chinese.SPEAKER_NAMES)
LISTENER = _either(english.LISTENER, chinese.LISTENER)
SOMEONE_ELSE = _either(english.SOMEONE_ELSE, chinese.SOMEONE_ELSE)
DENIES_NEXT = _either(english.DENIES, chinese.DENIES, then="$")
OWN_BEFORE = _either(english.OWN, chinese.OWN, then="$")
POSSESSIVE = _either(english.POSSESSIVE, chinese.POSSESSIVE)
COPULA = _either(english.COPULA, chinese.COPULA)
OPENS_CLAUSE = _either(english.OPENS_CLAUSE, chinese.OPENS_CLAUSE)
REFERS_BACK = _either(english.REFERS_BACK, chinese.REFERS_BACK)
CONCLUDES = _either(english.CONCLUDES, chinese.CONCLUDES)
CHANGES_SUBJECT = _either(english.CHANGES_SUBJECT, chinese.CHANGES_SUBJECT)
COLON = re.compile(r"(?::\s|：)\s*(?=\S)")
NUMBER = _either(r"\d", english.NUMBER, chinese.NUMBER)
THE_USER = _either(r"\buser\b", "用户")
NAME = _either(english.NAME, chinese.NAME)
NOT_A_PERSON = _either(english.NOT_A_PERSON)
CHANGE = _either(english.CHANGE, chinese.CHANGE)
BEGINS_NEXT = _either(english.BEGINS, chinese.BEGINS, then="$")
ENDS = _either(english.ENDS, chinese.ENDS)
POSSESSOR = _either(english.POSSESSOR, chinese.POSSESSOR)
REVERTS = _either(english.REVERTS, chinese.REVERTS)
WAIVES = _either(english.WAIVES, chinese.WAIVES)
PRONOUNS = english.PRONOUNS | chinese.PRONOUNS

_HAN = re.compile(f"[{HAN}]")


def language_of(text: str) -> ModuleType:
    """The grammar to word an addition to this text in."""
    return chinese if _HAN.search(text) else english


def glued(first: str, second: str) -> str:
    return first + second if _HAN.match(second) else f"{first} {second}"
