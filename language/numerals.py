"""Numbers written in digits, English words or Chinese characters."""

import re

from .chinese.words import DIGITS, MULTIPLES
from .english.words import NUMERALS

_UNITS = "|".join(word for word, number in NUMERALS.items() if 0 < number < 10)
_TENS = "|".join(word for word, number in NUMERALS.items() if number >= 20)
_SMALL = "|".join(sorted((w for w, n in NUMERALS.items() if n < 20), key=len, reverse=True))

ENGLISH = rf"\b(?:(?:{_TENS})(?:[ -](?:{_UNITS}))?|{_SMALL})\b"
CHINESE = f"[{''.join(DIGITS)}{''.join(MULTIPLES)}]"
"""One character of a numeral."""
NUMBER = (
    r"(?:(?:(?<![A-Za-z\d.])-|minus |零下|负)?"
    rf"(?:(?<![\d.])\d{{1,12}}(?:,\d{{3}}){{0,4}}(?:\.\d{{1,6}})?(?!\d)"
    rf"|{ENGLISH}|(?<!{CHINESE}){CHINESE}{{1,8}}+))"
)
"""A pattern for whatever `number_of` reads."""


def number_of(words: str) -> float:
    """The value of text that matches NUMBER. Raises ValueError on anything else."""
    words = words.lower()
    if sign := re.match("-|minus |零下|负", words):
        return -number_of(words[sign.end() :])
    if re.fullmatch(ENGLISH, words):
        return sum(NUMERALS[word] for word in re.split("[ -]", words))
    if re.fullmatch(f"{CHINESE}+", words):
        return _chinese(words)
    digits = words.replace(",", "")
    return float(digits) if "." in digits else int(digits)


def _chinese(numeral: str) -> int:
    total = digits = 0
    for character in numeral:
        if character in MULTIPLES:
            total, digits = total + (digits or 1) * MULTIPLES[character], 0
        else:
            digits = digits * 10 + DIGITS[character]
    # 一百五 is 150: a last digit straight after a multiple takes the next place down.
    place = MULTIPLES.get(numeral[-2:-1], 10) // 10
    return total + digits * place
