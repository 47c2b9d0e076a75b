"""The project that a sentence is about, as in "For atlas, ..." or 在 atlas 项目里.

A name only keeps claims apart. So a leading "For emails," may count too: what is said of emails
should no more replace a general rule than what is said of one repository.
"""

import re

from ..languages import english
from .grammar import en, zh
from .terms import HAN, folded, terms

_LONGEST = 600
"""A project is named near the start or the end of a rule, so a long text is not searched whole."""
_NAME = r"[`'\"“]?(?<![a-z0-9_./-])(?P<name>[a-z][a-z0-9_]*(?:[-./][a-z0-9_]+)*)[`'\"”]?"
_THE = r"(?:(?:the|my|our) )?"
_OPENING = r"^(?:(?:and|but|also|so|note|remember|actually|ok|okay|from now on)[,:]? )*"
_NAMED = [
    re.compile(pattern)
    for pattern in (
        rf"\b{en.WITHIN} {_THE}{_NAME} {en.PROJECT}\b",
        rf"\b{en.WITHIN} {_THE}(?:project|repo|repository) (?:called |named )?{_NAME}",
        rf"{_OPENING}{_THE}{_NAME} {en.PROJECT}(?:'s|:|,| (?:should|must|needs|uses)\b)",
        rf"{_OPENING}(?:project|repo) {_NAME}",
        rf"{_OPENING}{en.WITHIN} {_NAME}(?:[,:]| (?:we|i|our|my|the|always|never|please|use)\b)",
        rf"\b{en.AT_WORK_ON} {_NAME}(?:[,:]|\.?$| (?:we|i|always|never|please|use)\b)",
        rf"{_NAME} ?(?:这个)?{zh.PROJECT}",
        rf"(?:项目|仓库) ?{_NAME} ?(?:{zh.INSIDE}|[,:])",
        rf"(?:^|{zh.WITHIN}) ?{_NAME} ?(?:{zh.INSIDE}(?![文午周])|,(?=[{HAN}]))",
        rf"(?:^|{zh.WITHIN})(?P<name>(?:(?![在{zh.NO_PROJECT}])[{HAN}]){{2,8}}?)(?:项目|仓库)"
        rf"(?:{zh.INSIDE}|[,:]|的|用)",
    )
]
_BEFORE_VERB = re.compile(rf"\b(?:in|for|on) {_NAME} (?:is|are)\b")
_SETTING = re.compile(rf"\b{en.WITHIN} {_NAME}(?=[.,;!]|$| {en.WITHIN}\b)")
_NO_NAME = frozenset((*en.NO_PROJECT.split(), *english.words.STOP_WORDS))
_DATE = re.compile(
    r"(?:mon|tues|wednes|thurs|fri|satur|sun)days?|january|february|march|april|may|june|july"
    r"|august|(?:septem|octo|novem|decem)ber|q[1-4]"
)


def _names(pattern: re.Pattern[str], text: str) -> tuple[str, ...]:
    found = (one["name"] for one in pattern.finditer(text))
    return tuple(name for name in found if name not in _NO_NAME and not _DATE.fullmatch(name))


def _searched(text: str) -> str:
    half = _LONGEST // 2
    return folded(text if len(text) <= _LONGEST else f"{text[:half]} {text[-half:]}").strip()


def named_in(text: str, *, of_fact: bool = False) -> str | None:
    """The project's name in lower case. A fact may also say "the database for atlas is"."""
    text = _searched(text)
    patterns = [*_NAMED, _BEFORE_VERB] if of_fact else _NAMED
    return next((name for pattern in patterns for name in _names(pattern, text)), None)


def settings_in(text: str) -> set[str]:
    """The words that may or may not be projects, as in "Use tabs in atlas"."""
    return set(_names(_SETTING, _searched(text)))


def mentions(text: str, name: str) -> bool:
    return name in folded(text) if not name.isascii() else set(terms(name)) <= set(terms(text))
