"""Numbers written in digits, English words or Chinese characters."""

import re

from ..languages import chinese, english

NUMBER = (
    r"(?:(?:(?<![A-Za-z\d.])-|minus |零下|负)?"
    rf"(?:(?<![\d.])\d{{1,12}}(?:,\d{{3}}){{0,4}}(?:\.\d{{1,6}})?(?!\d)"
    rf"|{english.words.NUMERAL}|(?<!{chinese.words.NUMERAL}){chinese.words.NUMERAL}{{1,8}}+))"
)
"""A pattern for whatever `number_of` reads."""


def number_of(words: str) -> float:
    """The value of text that matches NUMBER. Raises ValueError on anything else."""
    words = words.lower()
    if sign := re.match("-|minus |零下|负", words):
        return -number_of(words[sign.end() :])
    if re.fullmatch(english.words.NUMERAL, words):
        return sum(english.words.NUMERALS[word] for word in re.split("[ -]", words))
    if re.fullmatch(f"{chinese.words.NUMERAL}+", words):
        return _chinese(words)
    digits = words.replace(",", "")
    return float(digits) if "." in digits else int(digits)


def _chinese(numeral: str) -> int:
    total = digits = 0
    for character in numeral:
        if character in chinese.words.MULTIPLES:
            total, digits = total + (digits or 1) * chinese.words.MULTIPLES[character], 0
        else:
            digits = digits * 10 + chinese.words.DIGITS[character]
    # 一百五 is 150: a last digit straight after a multiple takes the next place down.
    place = chinese.words.MULTIPLES.get(numeral[-2:-1], 10) // 10
    return total + digits * place
