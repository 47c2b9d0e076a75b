"""The words of a text, as they are compared in search and in evidence."""

import re
import threading
import unicodedata
from functools import lru_cache

import Stemmer

from ..languages import HAN, chinese, english

en, zh = english.words, chinese.words

_LETTERS = rf"[^\W_{HAN}]++"
_TOKEN = re.compile(rf"([{HAN}]+)|({_LETTERS}(?:[-.']{_LETTERS})*+)")
_ASCII_WORD = re.compile(r"[a-z0-9]++(?:[-.'][a-z0-9]++)*+")
"""What `_TOKEN` finds in ASCII, in half the time."""
_DECIMAL = re.compile(r"[\d.]+")
_LONGEST_CACHED = 40

_stemmer = Stemmer.Stemmer("en", 0)
_stemming = threading.Lock()


def terms(text: str) -> list[str]:
    """English stems without stop words, and Chinese character bigrams, in order.

    An identifier such as pump-7 gives itself and then its parts: it differs from pump-8, and is
    still found by "pump 7".
    """
    found: list[str] = []
    if text.isascii():
        for word in _ASCII_WORD.findall(text.lower()):
            found += _cached_terms(word) if len(word) <= _LONGEST_CACHED else _word_terms(word)
        return found
    for han, word in _TOKEN.findall(folded(text)):
        if word:
            found += _cached_terms(word) if len(word) <= _LONGEST_CACHED else _word_terms(word)
        else:
            pairs = (han[at : at + 2] for at in range(len(han) - 1 or 1))
            found += [pair for pair in pairs if pair not in zh.STOP_WORDS]
    return found


def folded(text: str) -> str:
    """The text with case, width and the kind of apostrophe evened out. Offsets may move."""
    return unicodedata.normalize("NFKC", text).casefold().replace("’", "'")


def _word_terms(word: str) -> tuple[str, ...]:
    if word in en.STOP_WORDS:
        return ()
    if _DECIMAL.fullmatch(word):
        return (word,)
    parts = re.split(r"[-.]", word)
    if len(parts) > 1:
        pieces = tuple(term for part in parts for term in _word_terms(part))
        is_identifier = any(map(str.isdigit, word)) or len(parts[-1]) == 1
        return (word.removesuffix("'s"), *pieces) if is_identifier else pieces
    word = re.sub(r"'(?:s|d|m|ll|re|ve)$", "", word)
    if word in en.STOP_WORDS:
        return ()
    with _stemming:
        return (_stemmer.stemWord(en.BASE_FORMS.get(word, word)),)


_cached_terms = lru_cache(maxsize=50_000)(_word_terms)
