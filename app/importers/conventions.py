"""Values that read two ways, such as 03/04/2025 and 1,234: the flag or the whole file decides."""

import math
import re
import unicodedata
from collections.abc import Mapping
from typing import TypeVar

from ...schemas.errors import InvalidInputError
from .options import Options, UnsettledError

T = TypeVar("T")

_LONGEST_NUMBER = 40
_UNIT = re.compile(r" ?(?:°C?|%)$")
_LEDGER_NEGATIVE = re.compile(r"^(?:\(([\d.,]+)\)|([\d.,]+)-)$")


def _numeral(decimal: str, group: str) -> re.Pattern[str]:
    whole = rf"0|[1-9]\d*|[1-9]\d{{0,2}}(?:[{group} '’]\d{{3}})+"
    return re.compile(rf"[-+]?(?:{whole}|(?=[{decimal}]\d))(?:[{decimal}]\d+)?(?:[eE][-+]?\d+)?")


_NUMERALS = {
    "point": (_numeral(".", ","), str.maketrans("", "", ", '’")),
    "comma": (_numeral(",", "."), str.maketrans(",", ".", ". '’")),
}


class SurveyNeededError(Exception):
    """The value in hand is ambiguous, and the rest of the file has not been looked at."""


class Conventions:
    """How one file writes dates and numbers. `dates` and `decimal` are named after their flags."""

    def __init__(self, options: Options) -> None:
        self._given = {"dates": options.dates, "decimal": options.decimal}
        self._possible: dict[str, set[str]] = {}
        self.surveying = False
        self.surveyed = False
        self.inferred: dict[str, str] = {}

    def choose(
        self, flag: str, written: str, readings: Mapping[str, T], usual: str | None = None
    ) -> T:
        """The reading under the file's convention, given the reading under each that fits."""
        if given := self._given[flag]:
            if given not in readings:
                raise InvalidInputError(f"{written!r} does not fit --{flag} {given}")
            return readings[given]
        if self.surveying:
            self._possible[flag] = self._possible.get(flag, set(readings)) & set(readings)
        if self.surveying or len(set(readings.values())) == 1:
            return next(iter(readings.values()))
        if not self.surveyed:
            raise SurveyNeededError
        possible = self._possible.get(flag, set()) & set(readings)
        if len({readings[name] for name in possible}) == 1:
            self.inferred[flag] = min(possible)
            return readings[min(possible)]
        if usual:
            return readings[usual]
        choices = " or ".join(f"--{flag} {name} ({value})" for name, value in readings.items())
        raise UnsettledError(f"{written!r} is ambiguous; pass {choices}")

    def number(self, written: str, usual: str | None) -> int | float | None:
        """The number in a cell, if it holds one. Codes such as 007 stay text."""
        if len(written) > _LONGEST_NUMBER:
            return None
        plain = unicodedata.normalize("NFKC", written).replace("−", "-")
        plain = _LEDGER_NEGATIVE.sub(r"-\1\2", _UNIT.sub("", plain))
        readings = {
            name: _value(plain.translate(marks))
            for name, (numeral, marks) in _NUMERALS.items()
            if numeral.fullmatch(plain)
        }
        if not readings or not all(map(math.isfinite, readings.values())):
            return None
        return self.choose("decimal", written, readings, usual)


def _value(numeral: str) -> int | float:
    return int(numeral) if numeral.lstrip("+-").isdigit() else whole(float(numeral))


def whole(number: float) -> int | float:
    """12.0 as 12, so that both spellings are the same event."""
    return int(number) if number.is_integer() and abs(number) < 2**53 else number
