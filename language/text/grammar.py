"""Both languages' function words, compiled. A text may mix the two."""

import re
from types import ModuleType

from ..languages import chinese, english
from .terms import HAN

en, zh = english.grammar, chinese.grammar


def _either(*patterns: str, then: str = "") -> re.Pattern[str]:
    return re.compile(f"(?:{'|'.join(patterns)}){then}", re.IGNORECASE)


JOINER = _either(en.JOINER, zh.JOINER)
ADDITIVE = _either(en.ADDITIVE, zh.ADDITIVE)
CAUSAL = _either(en.CAUSAL, zh.CAUSAL)
LIST_GAP = _either(en.LIST_JOINER, zh.LIST_JOINER, r"[\s,，、/&]", then="+")
SPEAKER = _either(en.SPEAKER, zh.SPEAKER)
FIRST_PERSON = _either(en.SPEAKER, en.SPEAKER_OBJECT, zh.SPEAKER)
SPEAKER_NAMES = _either(en.SPEAKER_NAMES, zh.SPEAKER_NAMES)
LISTENER = _either(en.LISTENER, zh.LISTENER)
SOMEONE_ELSE = _either(en.SOMEONE_ELSE, zh.SOMEONE_ELSE)
DENIES_NEXT = _either(en.DENIES, zh.DENIES, then="$")
OWN_BEFORE = _either(en.OWN, zh.OWN, then="$")
POSSESSIVE = _either(en.POSSESSIVE, zh.POSSESSIVE)
COPULA = _either(en.COPULA, zh.COPULA)
OPENS_CLAUSE = _either(en.OPENS_CLAUSE, zh.OPENS_CLAUSE)
REFERS_BACK = _either(en.REFERS_BACK, zh.REFERS_BACK)
CONCLUDES = _either(en.CONCLUDES, zh.CONCLUDES)
CHANGES_SUBJECT = _either(en.CHANGES_SUBJECT, zh.CHANGES_SUBJECT)
COLON = re.compile(r"(?::\s|：)\s*(?=\S)")
NUMBER = _either(r"\d", en.NUMBER, zh.NUMBER)
THE_USER = _either(r"\buser\b", "用户")
NAME = _either(en.NAME, zh.NAME)
NOT_A_PERSON = _either(en.NOT_A_PERSON)
CHANGE = _either(en.CHANGE, zh.CHANGE)
BEGINS_NEXT = _either(en.BEGINS, zh.BEGINS, then="$")
ENDS = _either(en.ENDS, zh.ENDS)
POSSESSOR = _either(en.POSSESSOR, zh.POSSESSOR)
REVERTS = _either(en.REVERTS, zh.REVERTS)
WAIVES = _either(en.WAIVES, zh.WAIVES)
PRONOUNS = en.PRONOUNS | zh.PRONOUNS

_HAN = re.compile(f"[{HAN}]")


def language_of(text: str) -> ModuleType:
    """The grammar to word an addition to this text in."""
    return zh if _HAN.search(text) else en


def glued(first: str, second: str) -> str:
    return first + second if _HAN.match(second) else f"{first} {second}"
