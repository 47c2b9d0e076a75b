"""Expands a corpus line with choices in it, such as `{Hi|Hello} {@person}!`."""

import random
import re
from collections import defaultdict
from functools import cache
from pathlib import Path

VALUES = Path(__file__).parent / "values.txt"

_SLOT = re.compile(r"\{@(\w+)\}")
_CHOICE = re.compile(r"\{([^{}|]*(?:\|[^{}|]*)+)\}")
_NAMES = ("person", "relation", "lives_in", "job", "works_at", "ago")
"""Lists whose members teach the same thing, so that a few of them will do."""
_FEWEST, _MOST = 10, 48


@cache
def values() -> dict[tuple[bool, str], list[str]]:
    """The lists of `values.txt`, by whether they are Chinese and by name."""
    lists: dict[tuple[bool, str], list[str]] = defaultdict(list)
    for row in VALUES.read_text(encoding="utf-8").splitlines():
        heading, _, members = row.partition(": ")
        language, *names = heading.split()
        for name in names:
            lists[language == "zh", name] += members.split("|")
    return dict(lists)


def expand(markup: str, chinese: bool) -> list[str]:
    """A sample of its sentences, the same each time, and larger where there is more to choose."""
    slots = _SLOT.findall(markup)
    choices = _CHOICE.findall(_SLOT.sub("", markup))
    if not (slots or choices):
        return [markup]
    sizes = [len(values()[chinese, name]) for name in slots if name not in _NAMES]
    sizes += [2 * (choice.count("|") + 1) for choice in choices]
    draw = random.Random(markup)
    found: list[str] = []
    for _ in range(min(_MOST, max([_FEWEST, *sizes]))):
        text = _SLOT.sub(lambda slot: draw.choice(values()[chinese, slot[1]]), markup)
        while _CHOICE.search(text):
            text = _CHOICE.sub(lambda choice: draw.choice(choice[1].split("|")), text)
        found.append(
            re.sub(r"^(\[(?:v|likes) )?([a-z])", _capital, text) if draw.random() < 0.8 else text
        )
    return list(dict.fromkeys(found))


def _capital(start: re.Match[str]) -> str:
    return (start[1] or "") + start[2].upper()
