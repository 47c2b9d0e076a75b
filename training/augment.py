"""Further wordings of each line: other values, other surfaces, and two sentences run together.

Every choice depends on the line's own hash, so a small change to the corpus leaves most wordings,
and their cached encodings, as they were.
"""

import random
import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Sequence
from zlib import crc32

from memweir.language.facts.attributes import is_relation

from .lines import SPAN, Line
from .patterns import values

_OPENERS = {
    False: "By the way, |FYI, |Oh and |btw |Also, |Just so you know, |OK so |Well, |Hey, |Note: "
    "|Thanks! |Quick thing: |Honestly, |Yeah, |For the record, |One more thing, |Hi, |So ",
    True: "对了，|顺便说一下，|另外，|哦对，|嗯，|跟你说，|那个，|你好，|好的，|还有，|说实话，",
}
_TAILS = {
    "fact": ("question", "request", "event", "fact"),
    "event": ("question", "request", "event", "smalltalk"),
    "preference": ("question", "request", "preference"),
    "hypothetical": ("question", "request"),
    "question": ("question",),
    "request": ("question", "request"),
    "instruction": ("instruction",),
    "directive": ("excuse", "event", "request", "instruction"),
}
"""What can follow each label in one sentence and leave it as it is."""
_HEADS = {
    "fact": ("event", "smalltalk"),
    "event": ("smalltalk", "event"),
    "question": ("smalltalk",),
    "request": ("smalltalk",),
    "smalltalk": ("smalltalk",),
    "preference": ("smalltalk", "event"),
    "instruction": ("smalltalk", "event"),
    "directive": ("event", "fact", "instruction", "preference", "smalltalk"),
}
_NAME = re.compile(r"[A-Z][a-z]+$|[小老阿王李张刘陈杨黄赵周吴][\u3400-\u9fff]{1,2}$")
_PRONOUN = re.compile(r"(?i)(s?he|her|his|it|its|they|their)$")
_NOUN = re.compile(r"\[a ([^\]]+)\]( is |是|为)\[v ([^\]]+)\]")
_END = "。.!！ "


class _Ring:
    """Picks by nearest hash, so that a new member changes few picks."""

    def __init__(self, members: Sequence[str]) -> None:
        self._members = sorted((crc32(member.encode()), member) for member in set(members))

    def pick(self, draw: random.Random) -> str:
        return self._members[bisect(self._members, (draw.getrandbits(32), "")) - 1][1]


class Augmenter:
    def __init__(self, lines: Sequence[Line]) -> None:
        pools: dict[tuple[bool, str], list[str]] = defaultdict(list)
        pools.update((key, list(members)) for key, members in values().items())
        for line in (line for line in lines if not line.pattern):
            pools[line.chinese, f"## {line.label}"].append(line.markup)
            for found in SPAN.finditer(line.markup) if line.label == "fact" else ():
                if kind := _kind(found[2], found[3]):
                    pools[line.chinese, kind].append(found[3])
            for found in _NOUN.finditer(line.markup) if line.label == "fact" else ():
                pools[line.chinese, "pair"].append(f"{found[1]}={found[3]}")
        self._pools = {key: _Ring(members) for key, members in pools.items()}

    def wordings(self, line: Line) -> list[Line]:
        """The line itself comes first."""
        draws = (random.Random(f"{number} {line.markup}") for number in range(9))
        found = [line]
        if line.pattern:
            if line.label == "fact":
                found.append(_resurfaced(self.swapped(line, next(draws)), next(draws)))
            elif (draw := next(draws)).random() < 0.3:
                found.append(_resurfaced(line, draw))
        elif line.label == "fact":
            found += [self.swapped(line, next(draws)) for _ in range(2)]
            found.append(_resurfaced(self.swapped(line, next(draws)), next(draws)))
            found.append(self._joined(self.swapped(line, next(draws)), next(draws)))
        elif (draw := next(draws)).random() < 0.55 or line.label not in _HEADS:
            found.append(_resurfaced(line, draw))
        else:
            found.append(self._joined(line, draw))
        addressed = next(draws)
        # Directives run long, and length alone must not look like one.
        if line.label in ("event", "preference") and not line.pattern:
            found.append(self._joined(line, next(draws)))
        if addressed.random() < 0.08 and not line.chinese:
            found.append(self._addressed(line, addressed))
        return list(dict.fromkeys(found))

    def _addressed(self, line: Line, draw: random.Random) -> Line:
        """The name of whoever is spoken to is neither a subject nor a value."""
        name = self._pools[False, "person"].pick(draw)
        opener = draw.choice(("Hey {}, ", "{}, ", "Thanks {}, ", "Yeah {}, ", "Wow, {}, "))
        return line._replace(markup=opener.format(name) + _low(line.markup))

    def swapped(self, line: Line, draw: random.Random) -> Line:
        def value(found: re.Match[str]) -> str:
            pool = self._pools.get((line.chinese, _kind(found[2], found[3]) or ""))
            return f"[{found[1]}{found[2]} {pool.pick(draw)}]" if pool else found[0]

        def pair(found: re.Match[str]) -> str:
            attribute, _, value = self._pools[line.chinese, "pair"].pick(draw).partition("=")
            return f"[a {attribute}]{found[2]}[v {value}]"

        return line._replace(markup=_NOUN.sub(pair, SPAN.sub(value, line.markup)))

    def _joined(self, line: Line, draw: random.Random) -> Line:
        after = line.label in _TAILS and (line.label not in _HEADS or draw.random() < 0.55)
        label = draw.choice((_TAILS if after else _HEADS)[line.label])
        other = self._pools[line.chinese, f"## {label}"].pick(draw)
        if label != line.label:
            other = SPAN.sub(r"\3", other)
        first, second = (line.markup, other) if after else (other, line.markup)
        asks = first.endswith(("?", "？"))
        if (asks and line.label != "question") or len(first + second) > (
            90 if line.chinese else 240
        ):
            return _resurfaced(line, draw)
        joiners = ("，", "，", "，", " ") if line.chinese else (", ", ", ", " - ", ", and ", "; ")
        return line._replace(
            markup=first.rstrip(_END + "?？") + draw.choice(joiners) + _low(second)
        )


def _kind(tag: str, words: str) -> str | None:
    """Which values can stand in for these words."""
    if tag in ("s", "a") and is_relation(words) and " " not in words:
        return "relation"
    if tag in ("rel", "spouse", "partner", "name"):
        return "person"
    if tag == "s":
        return "person" if _NAME.match(words) and not _PRONOUN.match(words) else None
    return None if tag in ("a", "v", "likes", "me", "birthday", "marital_status") else tag


def _low(markup: str) -> str:
    return markup if re.match(r"I\b|\[|[A-Z]{2}", markup) else markup[:1].lower() + markup[1:]


def _resurfaced(line: Line, draw: random.Random) -> Line:
    """Neither case, a full stop nor an opening word says anything about the label."""
    markup, choice = line.markup, draw.random()
    if choice < 0.45 and line.label != "excuse":
        markup = draw.choice(_OPENERS[line.chinese].split("|")) + _low(markup)
    elif choice < 0.75:
        markup = markup.lower()
    if choice >= 0.45 or draw.random() < 0.3:
        bare = markup.rstrip(_END + "?？")
        stop = "?？" if line.label == "question" else draw.choice((".。", ".。", "!！"))
        markup = bare if bare != markup else markup + stop[line.chinese]
    return line._replace(markup=markup or line.markup)
