"""Finds JSON, key-value lines and tables in a text, as values that keep their place in it."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from ...schemas.base import Span
from ...schemas.event import MAX_NESTING
from .terms import HAN

MAX_VALUES = 2000

Path = tuple[str | int, ...]

_OPENS = re.compile(r"(?:```\w*\s*)?(?=[{\[])")
_CLOSES = re.compile(r"(?:\s*```(?!\w))?")
_TOKEN = re.compile(
    r"""\s*+([{}\[\],:]|"(?:[^"\\\0]|\\.)*+"|'(?:[^'\\\0]|\\.)*+'"""
    r"|-?\d[\d.eE+-]*+|[Tt]rue|[Ff]alse|null|None|NaN)"
)
_CHARACTER = re.compile(r"\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u[0-9a-fA-F]{4}|\\?.", re.DOTALL)
_KEY = r"[^\W\d][\w.#/-]{0,30}+"
_PAIR = re.compile(
    rf"(?:^[\s*•-]*+|[,;|，；]\s*+)({_KEY}(?: [^\W\d][\w.]*+| #){{0,3}})\**\s?[:：=](?!//)\**\s*"
    rf"|\s({_KEY}=|[{HAN}]{{2,6}}[:：])"
)
_HEADING = re.compile(r"[\s#*]*+([^\W\d]+) #?([A-Z-]*\d[\w-]*)[*:：\s]*")
_CELL = re.compile(r"\|([^|]*)(?=\|)")
_TABLE = re.compile(r"^(\|.*\|)\s*?\n\|[-:| ]+\r?\n((?:\|.*\|[ \r]*(?:\n|$))+)", re.MULTILINE)
_LINE = re.compile(r"^.*$", re.MULTILINE)


class TooMuchError(ValueError):
    """The data is past a limit."""


class Leaf(NamedTuple):
    path: Path
    value: str
    """Empty for null, and for an empty list or object."""
    span: Span
    """It takes in the keys that lead up to it, so that every word is in some leaf's span."""


class Block(NamedTuple):
    span: Span
    leaves: list[Leaf]


def blanked(text: str, spans: list[Span], mark: str = "\n") -> str:
    """The text without these spans, and with the same offsets."""
    characters = list(text) if spans else []
    for start, end in spans:
        characters[start:end] = mark * (end - start)
    return "".join(characters) or text


def json_blocks(text: str) -> list[Block]:
    """Python's way of printing a dict counts too. Of JSON that was cut short, the start counts."""
    blocks: list[Block] = []
    at = count = 0
    while opening := _OPENS.search(text, at):
        leaves, at, is_whole = _parse(text, opening.end())
        if any(isinstance(key, str) for leaf in leaves for key in leaf.path):
            closing = _CLOSES.match(text, at) if is_whole else None
            at = closing.end() if closing else leaves[-1].span[1]
            blocks.append(Block((opening.start(), at), leaves))
            if (count := count + len(leaves)) > MAX_VALUES:
                raise TooMuchError(f"holds more than {MAX_VALUES} values")
    return blocks


def _parse(text: str, at: int) -> tuple[list[Leaf], int, bool]:
    """The leaves, where they stop, and whether the JSON was closed there."""
    leaves: list[Leaf] = []
    keys: list[str | int | None] = []  # None while an object's next key is awaited.
    last, start = ":", None
    while (found := _TOKEN.match(text, at)) and len(leaves) <= MAX_VALUES:
        token, path = found[1], tuple(key for key in keys if key is not None)
        is_key = bool(keys) and keys[-1] is None
        if (token in ",:]}") == (last in ",:[{") and last + token not in ("[]", "{}"):
            break
        if (last == "key") != (token == ":") or (is_key and token in "[{"):
            break
        at = found.end()
        start = found.start(1) if start is None and token not in ",:]}" else start
        if token in "[{":
            keys.append(0 if token == "[" else None)
            if len(keys) > MAX_NESTING:
                raise TooMuchError(f"is nested more than {MAX_NESTING} levels deep")
        elif token in "]}":
            keys.pop()
            if start is not None:
                leaves.append(Leaf(path[: len(keys)], "", (start, at)))
            if not keys:
                return leaves, at, True
            start = None
        elif token == ",":
            keys[-1] = keys[-1] + 1 if isinstance(keys[-1], int) else None
        elif is_key:
            keys[-1], token = "".join(_decoded(token)), "key"
        elif token != ":":
            leaves += _values(Leaf(path, token, (start or 0, at)))
            start = None
        last = token
    return leaves, at, False


def _decoded(token: str) -> Iterator[str]:
    """One character for each that `_CHARACTER` finds."""
    for one in _CHARACTER.findall(token[1:-1] if token[0] in "\"'" else token):
        try:
            yield json.loads(f'"{one}"').encode(errors="replace").decode() if one[1:] else one
        except ValueError:
            yield one[-1]


def _values(raw: Leaf) -> list[Leaf]:
    """A value, or the values of the JSON that it holds as a string, as MCP results do."""
    path, token, (start, end) = raw
    value = "" if token in ("null", "None") else "".join(_decoded(token))
    inner, reached, is_whole = _parse(value, 0) if value[:1] in ("{", "[") else ([], 0, False)
    if not (inner and is_whole) or value[reached:].strip():
        return [Leaf(path, value.strip(), raw.span)]
    ends = [end - len(token) + one.end() for one in _CHARACTER.finditer(token, 1)]
    cuts = [start, *(ends[leaf.span[1] - 1] for leaf in inner)]
    return [
        Leaf(path + leaf.path, leaf.value, (cuts[at], cuts[at + 1]))
        for at, leaf in enumerate(inner)
    ]


def line_blocks(text: str) -> Iterator[Block]:
    """Markdown tables, and runs of `key: value` or `key=value`. A repeated key starts a record."""
    tables = list(_TABLE.finditer(text))
    for table in tables:
        names = [name.strip(" *") for name in _CELL.findall(table[1])]
        rows = [
            list(_CELL.finditer(text, *row.span())) for row in _LINE.finditer(text, *table.span(2))
        ]
        if all(len(cells) in (0, len(names)) for cells in rows):
            leaves = [
                Leaf((number, name), cell[1].strip(" *"), cell.span())
                for number, cells in enumerate(rows)
                for name, cell in zip(names, cells, strict=False)
            ]
            leaves[0] = leaves[0]._replace(span=(table.start(), leaves[0].span[1]))
            yield Block(table.span(), leaves)
    record: list[Leaf] = []
    for line in _LINE.finditer(blanked(text, [table.span() for table in tables]) + "\n"):
        pairs = _pairs(line[0], line.start())
        if not pairs or any(pairs[0].path == leaf.path for leaf in record[:MAX_VALUES]):
            if len(record) > 1:
                yield Block((record[0].span[0], record[-1].span[1]), record)
            record = []
        record += pairs


def _pairs(line: str, offset: int) -> list[Leaf]:
    if heading := _HEADING.fullmatch(line):
        return [Leaf((heading[1],), heading[2], (offset, offset + len(line)))]
    keys = list(_PAIR.finditer(line)) if _PAIR.match(line) and "\0" not in line else []
    ends = [*(key.start() for key in keys[1:]), len(line)]
    return [
        Leaf(
            (key[1] or key[2][:-1],),
            line[key.end() : end].strip(" \t\r\"'。"),
            (offset + key.start(), offset + end),
        )
        for key, end in zip(keys, ends, strict=False)
    ]
