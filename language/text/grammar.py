"""Both languages' function words, compiled. A text may mix the two."""

import re
from types import ModuleType

from ..languages import chinese, english
from .terms import HAN

en, zh = english.grammar, chinese.grammar


def _either(*patterns: str, then: str = "") -> re.Pattern[str]:
    return re.compile(f"(?:{'|'.join(patterns)}){then}", re.IGNORECASE)


JOINER = _either(en.JOINER, zh.JOINER)
GAP = re.compile(
    rf"(?:[,;](?!\d)|[，；—]|\s[-–]\s|(?<=[{HAN}]) (?=[{HAN}])|{JOINER.pattern})"
    rf"(?:\s|{JOINER.pattern})*",
    re.IGNORECASE,
)
"""What stands between two parts of a sentence."""
ADDITIVE = _either(en.ADDITIVE, zh.ADDITIVE)
CAUSAL = _either(en.CAUSAL, zh.CAUSAL)
LIST_GAP = _either(en.LIST_JOINER, zh.LIST_JOINER, r"[\s,，、/&]", then="+")
ARTICLE = _either(en.ARTICLE)
AMOUNT_BEFORE = _either(en.AMOUNT, zh.AMOUNT, then="$")
HAS = _either(en.HAS + en.THINGS, zh.HAS + zh.THINGS, then=r"(?:no\s+)?")
"""What stands between someone and a thing that they have, less the thing's amount."""
SPEAKER = _either(en.SPEAKER, zh.SPEAKER)
FIRST_PERSON = _either(en.SPEAKER, en.SPEAKER_OBJECT, zh.SPEAKER)
SPEAKER_NAMES = _either(en.SPEAKER_NAMES, zh.SPEAKER_NAMES)
LISTENER = _either(en.LISTENER, zh.LISTENER)
OWN_BEFORE = _either(en.OWN, zh.OWN, then="$")
YOURS_BEFORE = _either(en.YOURS, zh.YOURS, then="$")
POSSESSIVE = _either(en.POSSESSIVE, zh.POSSESSIVE)
OWNS = _either(en.OWNS, zh.OWNS)
ANOTHERS_BEFORE = _either(en.ANOTHERS, zh.ANOTHERS, then="$")
OPENS_CLAUSE = _either(en.OPENS_CLAUSE, zh.OPENS_CLAUSE)
REFERS_BACK = _either(en.REFERS_BACK, zh.REFERS_BACK)
CONCLUDES = _either(en.CONCLUDES, zh.CONCLUDES)
CHANGES_SUBJECT = _either(en.CHANGES_SUBJECT, zh.CHANGES_SUBJECT)
COLON = re.compile(r"(?::\s|：)\s*(?=\S)")
THE_USER = _either(r"\buser\b", "用户")
NAME = _either(en.NAME, zh.NAME)
NOT_A_PERSON = _either(en.NOT_A_PERSON)
CHANGE = _either(en.CHANGE, zh.CHANGE)
UNTIL = _either(en.UNTIL, zh.UNTIL)
DENIAL = _either(english.statements.DENIAL, chinese.statements.DENIAL)
NEVER_BEFORE = _either(en.NEVER_BEFORE, zh.NEVER_BEFORE)
FOR_GOOD = _either(en.FOR_GOOD, zh.FOR_GOOD)
ASIDE = _either(en.ASIDE)
SCENE = _either(en.SCENE, zh.SCENE)
LIMIT_BEFORE = _either(en.LIMIT_BEFORE, zh.LIMIT_BEFORE)
LIMIT_AFTER = _either(en.LIMIT_AFTER, zh.LIMIT_AFTER)
UNPAID_ROLE = _either(en.UNPAID_ROLE, zh.UNPAID_ROLE)
UNPAID_BEFORE = _either(en.UNPAID_BEFORE)
UNPAID_AFTER = _either(en.UNPAID_AFTER, zh.UNPAID_AFTER)
NEXT_WEEKDAY = _either(en.NEXT_WEEKDAY)
NEW_SUBJECT = _either(en.NEW_SUBJECT)
POINTS_BACK = _either(en.POINTS_BACK, zh.POINTS_BACK)
LONG_AGO = _either(en.LONG_AGO, zh.LONG_AGO)
OPENS_WITH_PERSON = _either(en.OPENS_WITH_PERSON, zh.OPENS_WITH_PERSON)
WHOLE_TALK = _either(en.WHOLE_TALK, zh.WHOLE_TALK)
ALL_OF_THEM = _either(en.ALL_OF_THEM, zh.ALL_OF_THEM)
A_PLAN = _either(en.A_PLAN, zh.A_PLAN)
A_MEMORY = _either(WHOLE_TALK.pattern, A_PLAN.pattern, en.A_MEMORY, zh.A_MEMORY)
IDLE = _either(zh.IDLE)
DIED = _either(en.DIED, zh.DIED)
PARTED = _either(en.PARTED, zh.PARTED)
HANDED_OVER = _either(en.HANDED_OVER, zh.HANDED_OVER)
GIVEN_UP = _either(PARTED.pattern, HANDED_OVER.pattern, en.GIVEN_UP, zh.GIVEN_UP)
NEW_VALUE = _either(en.NEW_VALUE, zh.NEW_VALUE)
ONESELF = _either(en.ONESELF, zh.ONESELF)
PRONOUNS = en.PRONOUNS | zh.PRONOUNS

_FRAGMENT = 18
"""In bytes, which weighs a Chinese character about as much as its meaning."""
_HAN = re.compile(f"[{HAN}]")


def language_of(text: str) -> ModuleType:
    """The grammar to word an addition to this text in."""
    return zh if _HAN.search(text) else en


def is_fragment(text: str, value: str) -> bool:
    """Whether the text is little more than the value, as in "in Leeds, mostly"."""
    return not FIRST_PERSON.search(text) and len(text.replace(value, "").encode()) <= _FRAGMENT


def glued(first: str, second: str) -> str:
    return first + second if _HAN.match(second) else f"{first} {second}"
