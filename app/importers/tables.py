"""Chat and sensor logs in columns. No column is dropped: an unknown one is a signal or metadata."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import IO, Any

from ...schemas.base import Signal
from ...schemas.errors import InvalidInputError
from .conventions import Conventions
from .decoding import lines_in
from .options import Fields, Options, Piece, UnsettledError
from .spelling import normal
from .table_rows import Header, column_meant, column_name, rows_in
from .times import leading_stamp, time_of
from .vocabulary import COLUMNS, NO_READING, ROLES

_NESTED = re.compile(r"(signals|metadata|scope|params|action)\.(?:(params)\.)?(.+)")
_LABEL = re.compile(r"(?:^|_)(?:id|index|no|number|column|unnamed)(?:$|[_:])|序号|编号")
_TIME_WORD = re.compile(r"(?:^|_)(?:time|timestamp|datetime|date)(?:$|_)|_at$|时间$")
_CLOCK = re.compile(r"\D{0,3}\d\d?(?::\d\d|[点时]|\s?[ap]m)", re.IGNORECASE)
_ACTION = ("intent", "tool", "params", "outcome")
_HOME_ASSISTANT = frozenset(("entity_id", "state", "last_changed"))
_SPREADSHEET_ERROR = re.compile(r"#[A-Z/0]+[!?]")
_SENTENCE = re.compile(r"\w \w+ \w|[\u4e00-\u9fff]{6}")
_ROUNDED_ID = re.compile(r"\d[.,]\d+E\+\d+", re.IGNORECASE)
_TRUTH = {"true": True, "false": False}


class TableReader:
    def __init__(self, header: Header, options: Options, conventions: Conventions) -> None:
        self._header = header
        self._most = options.limits.event_bytes
        self._conventions = conventions
        # Semicolons are what a spreadsheet writes where the decimal mark may be a comma.
        self._usual_decimal = None if header.separator == ";" else "point"
        self._names = [
            column_name(cell) or f"column_{at}" for at, cell in enumerate(header.names, 1)
        ]
        self._fields = self._meanings()
        self._in_utc = any(
            field in ("time", "date") and "utc" in header.names[at].lower()
            for at, field in self._fields.items()
        )
        self._format = "homeassistant" if {"entity_id", "state"} <= set(self._names) else "csv"

    def _meanings(self) -> dict[int, str]:
        """The field of each column that has one. A field's own name outranks another for it."""
        columns: dict[str, int] = {}
        for at, name in sorted(enumerate(self._names), key=lambda c: COLUMNS.get(c[1]) != c[1]):
            if field := COLUMNS.get(name.removeprefix("action.")):
                columns.setdefault(field, at)
        for field, needs in (("signal", "reading"), ("reading", "signal")):
            if needs not in columns:
                columns.pop(field, None)
        if _HOME_ASSISTANT.issubset(self._names):
            # Its `action` is what a humidifier is doing: a reading, and nobody's action.
            columns.pop("action", None)
        if not columns.keys() & {"intent", "action"}:
            columns = {field: at for field, at in columns.items() if field not in _ACTION}
        if "text" in columns and "name" in self._names:
            columns.setdefault("speaker", self._names.index("name"))
        unknown = [c for c in enumerate(self._names) if c[1] not in COLUMNS and "." not in c[1]]
        for at, name in unknown:
            better = column_meant(name)
            field = COLUMNS.get(better or "")
            if field and field not in {*columns, "signal", "reading", "tool", "params", "outcome"}:
                raise InvalidInputError(
                    f"line {self._header.line}: unknown column {self._header.names[at]!r:.60} (did "
                    f"you mean {better!r}?); to keep it, name it signals.{name} or metadata.{name}"
                )
        if not columns.keys() & {"time", "date"}:
            columns |= [("time", at) for at, name in unknown if _TIME_WORD.search(name)][:1]
        if not columns.keys() & {"time", "date", "text", "action", "intent", "signals"}:
            raise InvalidInputError(
                f"line {self._header.line}: the header has neither a text nor a time column"
            )
        return {at: field for field, at in columns.items()}

    def pieces(self, text: IO[str]) -> Iterator[Piece]:
        for line, raw, row in rows_in(lines_in(text, self._most), self._header, self._most):
            known: Fields = {}
            try:
                if isinstance(row, InvalidInputError):
                    raise row
                cells = [cell.strip() for cell in row]
                if not any(cells) or cells == self._header.names:
                    continue
                known = {f: cells[at] for at, f in self._fields.items() if any(cells[at : at + 1])}
                if any(cells[len(self._names) :]):
                    raise InvalidInputError(
                        f"the row has {len(cells)} cells and the header {len(self._names)}; "
                        f"put quotes round a cell that holds {self._header.separator!r}"
                    )
                fields = self._row(dict(known), cells)
            except InvalidInputError as error:
                fields = error
            if fields:
                owner = _plain_id(known.get("user_id")), known.get("tenant_id")
                yield Piece(str(line), raw, fields, self._format, *owner)

    def _row(self, fields: Fields, cells: list[str]) -> Fields | None:
        """None for a row that only says that a sensor gave no reading."""
        self._merge_time(fields)
        for name in fields.keys() & {"user_id", "tenant_id", "session_id", "id"}:
            fields[name] = _plain_id(fields[name])
            if _ROUNDED_ID.fullmatch(fields[name]):
                cause = "was rounded by a spreadsheet; save its column as text"
                raise InvalidInputError(f"the {name} {fields[name]!r:.60} {cause}")
        if "role" not in fields and normal(fields.get("speaker", "")) in ROLES:
            fields["role"] = fields.pop("speaker")
        if fields.get("action", "{")[0] != "{":
            fields.setdefault("intent", fields.pop("action"))
        for name in fields.keys() & {"signals", "metadata", "params", "action", "proposals"}:
            fields[name] = _json_cell(name, fields[name])
        self._spread(fields, cells)
        if action := {name: fields.pop(name) for name in _ACTION if name in fields}:
            fields["action"] = fields.get("action", {}) | action
        if fields.keys() & {"text", "action"}:
            return fields
        if (
            "text" in self._fields.values()
            and fields.get("role") != "sensor"
            and "signals" not in fields
        ):
            raise InvalidInputError("the row has no text")
        if "time" not in fields:
            raise InvalidInputError("the row has readings and no time")
        if not fields.get("signals"):
            return None
        if not {"signal", "signals", "text"} & set(self._fields.values()):
            self._refuse_talk(fields)
        return {"role": "sensor"} | fields

    def _refuse_talk(self, fields: Fields) -> None:
        """What people said, in a column whose name we do not know, must not pass as readings."""
        words = {name: value for name, value in fields["signals"].items() if isinstance(value, str)}
        if len(words) < len(fields["signals"]):
            return
        name = max(words, key=lambda name: len(words[name]))
        spoken = "speaker" in fields or normal(fields.get("role", "sensor")) != "sensor"
        if (spoken or _SENTENCE.search(words[name])) and f"signals.{name}" not in self._names:
            raise UnsettledError(
                f"no column is named text; rename {name!r} to text, or to signals.{name} if it "
                "holds readings"
            )

    def _merge_time(self, fields: Fields) -> None:
        day, clock = fields.pop("date", None), fields.pop("time", None)
        if day and clock and _CLOCK.match(clock):
            dated = leading_stamp(day) or day.isdigit()
            written = f"{time_of(day, self._conventions).date() if dated else day} {clock}"
        else:
            written = clock or day
            if day and clock:
                fields["day"] = day
        if written:
            time = time_of(written, self._conventions)
            in_utc = self._in_utc and not time.tzinfo
            fields["time"] = time_of(f"{time.isoformat()}Z", self._conventions) if in_utc else time

    def _spread(self, fields: Fields, cells: list[str]) -> None:
        """Put each remaining cell under signals, metadata or the action's params."""
        spoken = "text" in self._fields.values()
        entity, reading = fields.pop("signal", None), fields.pop("reading", "")
        if reading and not entity:
            raise InvalidInputError("the row has a reading and does not name its sensor")
        if day := fields.pop("day", None):
            fields.setdefault("metadata", {})["date"] = day
        if entity and (value := self._reading(reading)) is not None:
            fields.setdefault("signals", {})[entity] = value
        seen: Counter[str] = Counter()
        for at, (name, cell) in enumerate(zip(self._names, cells, strict=False)):
            if at in self._fields or not cell:
                continue
            if name == "scope" and cell.startswith("{"):
                fields["scope"] = fields.get("scope", {}) | _json_cell(name, cell)
                continue
            home, value = "metadata", cell
            if nested := _NESTED.fullmatch(name):
                home, name = nested[2] or nested[1].replace("action", "params"), nested[3]
                value = cell if home in ("metadata", "scope") else self._reading(cell)
            elif not _LABEL.search(name) and name != "unit":
                measured = self._reading(cell)
                if not (spoken and isinstance(measured, str | None)):
                    home, value = "signals", measured
                    name = f"{entity}.{name}" if entity else name
            if value is not None:
                seen[name] += 1
                fields.setdefault(home, {})[f"{name}_{seen[name]}" if seen[name] > 1 else name] = (
                    value
                )

    def _reading(self, cell: str) -> Signal | None:
        if not cell or cell.casefold() in NO_READING or _SPREADSHEET_ERROR.fullmatch(cell):
            return None
        # "1,234" is ambiguous whatever the separator.
        number = self._conventions.number(cell, None if "," in cell else self._usual_decimal)
        return _TRUTH.get(cell.casefold(), cell) if number is None else number


def _plain_id(cell: str | None) -> str | None:
    """A data frame with a gap in a column of numeric ids writes 1001 as 1001.0."""
    return cell and re.sub(r"^(\d+)\.0$", r"\1", cell)


def _json_cell(name: str, cell: str) -> Any:
    try:
        value = json.loads(cell)
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, list if name == "proposals" else dict):
        raise InvalidInputError(f"the {name} cell must hold JSON, as in an event")
    return value
