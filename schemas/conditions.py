"""The condition under which a policy applies: tests joined by `and`.

    season = summer and outside_temp > 28 and hour in 6..12 and weekday in (sat, sun)
    location = "home office" and when "I leave home"

docs/policies.md describes the grammar. A test is true, false, or None when it cannot be told.
"""

import json
import math
import operator
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, cast

from .base import Signal
from .errors import InvalidInputError

SEASONS = ("spring", "summer", "autumn", "winter")
WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
BUILT_INS = ("season", "month", "weekday", "hour", "location")

_ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_SPELLINGS = {"==": "=", "eq": "=", "ne": "!=", "lt": "<", "lte": "<=", "gt": ">", "gte": ">="}
_SPELLINGS |= {"le": "<=", "ge": ">=", "min": ">=", "max": "<=", "above": ">", "below": "<"}
_KEYWORDS = {"and", "in", "not", "when", "true", "false"}
_TRUTHS = dict.fromkeys(("true", "on", "yes"), 1.0) | dict.fromkeys(("false", "off", "no"), 0.0)
_ALIASES = {
    "season": {"fall": ("autumn",)},
    "weekday": {"weekend": WEEKDAYS[5:], "weekday": WEEKDAYS[:5], "workday": WEEKDAYS[:5]},
}

_WORD = r"[^\W\d]\w*+(?:[-./]\w++)*+"
_TOKEN = re.compile(
    r'\s*+(?:(?P<string>"(?:[^"\\]|\\.)*+")'
    r"|(?P<clock>[0-9]{1,2}:[0-5][0-9])(?!\w)"
    r"|(?P<number>[-+]?[0-9]{1,300}+(?:\.[0-9]++)?(?:e[-+]?[0-9]{1,3})?)(?!\w)"
    rf"|(?P<word>{_WORD})|(?P<mark>[<>=!]=|\.\.|[<>=(),]))"
)


class Test(NamedTuple):
    """`op` is = != < <= > >=, `in` or `not in` a list, `between` two numbers, or `when`.

    A `when` has no name, and free text as its value.
    """

    name: str
    op: str
    value: Signal | tuple[Signal, ...]


def when(text: str) -> Test:
    return Test("", "when", text)


def parse(condition: str) -> list[Test]:
    """Raises InvalidInputError on text that is not in the grammar."""
    reader = _Reader(condition)
    tests = [reader.test()]
    while reader.skip("and"):
        tests.append(reader.test())
    reader.finish()
    return tests


def tests_of(condition: str) -> list[Test]:
    """Like `parse`, but text that is not in the grammar is one free-text test."""
    try:
        return parse(condition)
    except InvalidInputError:
        return [when(condition.strip())] if condition.strip() else []


def render(tests: Iterable[Test]) -> str:
    return " and ".join(_rendered(test) for test in tests)


def to_json(condition: str) -> str:
    """The condition as JSON text: `{"all": [{"signal", "op", "value"} or {"when"}, ...]}`."""
    tests = [
        {"when": value} if op == "when" else {"signal": name, "op": op, "value": value}
        for name, op, value in tests_of(condition)
    ]
    return json.dumps({"all": tests}, ensure_ascii=False)


def signals_in(condition: str) -> list[str]:
    """The names that the condition tests, built-in ones too, each once."""
    return list(dict.fromkeys(test.name for test in tests_of(condition) if test.op != "when"))


def from_proposal(condition: str | Mapping[str, Any]) -> str:
    """A proposer's condition in the grammar; what cannot be read is kept as free text.

    An object is what `to_json` writes, or maps names to a value, a list, a comparison such as
    "> 28", or an object such as {"gt": 28}.
    """
    if isinstance(condition, str):
        return render(tests_of(condition))
    try:
        return render(parse(render(_object_tests(condition)))) if condition else ""
    except InvalidInputError:
        return render([when(json.dumps(condition, ensure_ascii=False, default=str))])


def evaluate(tests: Iterable[Test], readings: Mapping[str, object]) -> bool | None:
    return all_of(holds(test, readings.get(test.name)) for test in tests)


def all_of(results: Iterable[bool | None]) -> bool | None:
    """False if any is false, else None if any is unknown."""
    seen = set(results)
    return False if False in seen else None if None in seen else True


def holds(test: Test, reading: object) -> bool | None:
    """Whether a reading passes the test. None if there is none, or it is of another type."""
    name, op, value = test
    if op == "when" or not isinstance(reading, Signal):
        return None
    values = value if isinstance(value, tuple) else (value,)
    if op in ("=", "!=", "in", "not in"):
        results = {_equal(name, reading, wanted) for wanted in values}
        if True not in results and None in results:
            return None
        return (True in results) == (op in ("=", "in"))
    numbers = [n for item in (reading, *values) if (n := _number(name, item)) is not None]
    if len(numbers) <= len(values):
        return None
    if op != "between":
        return _ORDERINGS[op](*numbers)
    number, low, high = numbers
    # The morning, 6..12, is over at noon.
    is_under = number < high if name == "hour" else number <= high
    return (number >= low and is_under) if low <= high else (number >= low or is_under)


def _equal(name: str, reading: Signal, wanted: Signal) -> bool | None:
    one, other = _number(name, reading), _number(name, wanted)
    if one is not None and other is not None:
        # Nobody asks on the stroke of the hour: `hour = 7` holds for an hour either side.
        return abs((one - other + 12) % 24 - 12) < 1 if name == "hour" else one == other
    if not (isinstance(reading, str) and isinstance(wanted, str)):
        return None
    return not _spellings(name, reading).isdisjoint(_spellings(name, wanted))


def _spellings(name: str, word: str) -> set[str]:
    word = word.strip().casefold()
    if aliases := _ALIASES.get(name, {}).get(word.removesuffix("s")):
        return set(aliases)
    return {word[:3] if name == "weekday" else word}


def _number(name: str, value: Signal) -> float | None:
    if isinstance(value, str):
        value = value.strip().casefold()
        if name == "month" and value[:3] in MONTHS:
            return MONTHS.index(value[:3]) + 1
        if value in _TRUTHS:
            return _TRUTHS[value]
    try:
        number = float(value)
    except (ValueError, OverflowError):
        return None
    return number if math.isfinite(number) else None


def _object_tests(condition: Mapping[str, Any]) -> list[Test]:
    if "signal" in condition and "value" in condition:
        return [_object_test(condition["signal"], condition.get("op", "="), condition["value"])]
    tests: list[Test] = []
    for name, value in condition.items():
        if name in ("all", "and") and isinstance(value, list):
            for part in cast(list[Any], value):
                tests += _object_tests(part) if isinstance(part, dict) else tests_of(str(part))
        elif name == "when" and isinstance(value, str):
            tests.append(when(value))
        elif isinstance(value, dict):
            tests += [_object_test(name, *pair) for pair in cast(dict[str, Any], value).items()]
        elif isinstance(value, str) and value.lstrip().startswith(("<", ">", "=", "!=")):
            tests += parse(f"{_written(name)} {value}")
        else:
            tests.append(_object_test(name, "in" if isinstance(value, list) else "=", value))
    return tests


def _object_test(name: object, op: object, value: Any) -> Test:
    op = str(op).lstrip("$")
    op = _SPELLINGS.get(op, op)
    values = tuple(cast(list[Any], value)) if isinstance(value, list) else (value,)
    size = {"in": len(values), "not in": len(values), "between": 2, "=": 1, "!=": 1}
    size |= dict.fromkeys(_ORDERINGS, 1)
    if size.get(op) != len(values) or not all(isinstance(item, Signal) for item in values):
        raise InvalidInputError(f"{name} {op} is not a test")
    return Test(str(name), op, values if op in ("in", "not in", "between") else values[0])


def _rendered(test: Test) -> str:
    name, op, value = test
    if op == "when":
        return f"when {json.dumps(value, ensure_ascii=False)}"
    values = [_written(item, name) for item in (value if isinstance(value, tuple) else (value,))]
    if op == "between":
        return f"{_written(name)} in {'..'.join(values)}"
    listed = ", ".join(values)
    return f"{_written(name)} {op} {f'({listed})' if op in ('in', 'not in') else listed}"


def _written(value: Signal, name: str = "") -> str:
    if isinstance(value, str) and re.fullmatch(_WORD, value) and value.lower() not in _KEYWORDS:
        return value
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return str(int(value))
    if name == "hour" and isinstance(value, float) and 0 < value < 24:
        hours, minutes = divmod(round(value * 60), 60)
        if hours + minutes / 60 == value:
            return f"{hours}:{minutes:02}"
    return json.dumps(value, ensure_ascii=False)


class _Reader:
    """Reads tests from the front of a condition."""

    def __init__(self, text: str) -> None:
        self._text, self._at = text.rstrip(), 0

    def test(self) -> Test:
        if self.skip("when"):
            return when(str(self._value("a quoted text after `when`", ("string",))))
        name = str(self._value("a name", ("word", "string")))
        if self.skip("not"):
            self._expect("in", "(")
            return Test(name, "not in", self._list())
        if self.skip("in"):
            if self.skip("("):
                return Test(name, "in", self._list())
            low = self._value("a list or a range", ("number", "clock"))
            self._expect("..")
            return Test(name, "between", (low, self._value("a number", ("number", "clock"))))
        for op in ("=", "==", "!=", *_ORDERINGS):
            if self.skip(op):
                return Test(name, _SPELLINGS.get(op, op), self._value("a value"))
        raise self._error("one of = != < <= > >= in")

    def skip(self, wanted: str) -> bool:
        token = _TOKEN.match(self._text, self._at)
        if token is None or token[0].strip().lower() != wanted:
            return False
        self._at = token.end()
        return True

    def finish(self) -> None:
        if self._at < len(self._text):
            raise self._error("`and`")

    def _expect(self, *wanted: str) -> None:
        for token in wanted:
            if not self.skip(token):
                raise self._error(f"`{token}`")

    def _list(self) -> tuple[Signal, ...]:
        values = [self._value("a value")]
        while self.skip(","):
            values.append(self._value("a value"))
        self._expect(")")
        return tuple(values)

    def _value(
        self, wanted: str, kinds: Sequence[str] = ("string", "clock", "number", "word")
    ) -> Signal:
        token = _TOKEN.match(self._text, self._at)
        if token is None or token.lastgroup not in kinds:
            raise self._error(wanted)
        try:
            value = _literal(str(token.lastgroup), token[0].strip(), "number" in kinds)
        except ValueError:
            raise self._error(wanted) from None
        self._at = token.end()
        return value

    def _error(self, wanted: str) -> InvalidInputError:
        return InvalidInputError(f"the condition needs {wanted} at character {self._at + 1}")


def _literal(kind: str, text: str, is_value: bool) -> Signal:
    if kind == "string":
        # An escape can spell half a surrogate pair, which no store can hold.
        return json.loads(text, strict=False).encode().decode()
    if kind == "clock":
        return int(text[:-3]) + int(text[-2:]) / 60
    if kind == "word":
        return {"true": True, "false": False}.get(text.lower(), text) if is_value else text
    if not math.isfinite(float(text)):
        raise ValueError(text)
    return float(text) if "." in text or "e" in text else int(text)
