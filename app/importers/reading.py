"""Stream a file's events, and the records that are not events with the cause of each."""

import json
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path
from typing import IO

from ...schemas.errors import InvalidInputError
from ...schemas.event import MAX_NAME_CHARS, Event
from ...streams.stages.attribution import named_in
from ...streams.stages.intake import Unreadable
from . import FORMATS
from .conventions import Conventions, SurveyNeededError, whole
from .decoding import decoded, encoding_of
from .diary import diary_pieces
from .events import event_from
from .json_records import JsonReader
from .layout import layout_of
from .mem0 import Mem0Event
from .options import Options, Piece, Skipped, UnsettledError
from .sources import READ_ERRORS, files_in, name_of
from .tables import TableReader
from .tally import Tally

Item = tuple[str, Event | Unreadable]
Note = Callable[[str], None]


def read(
    source: Path | IO[bytes],
    options: Options,
    note: Note = lambda _: None,
    skipped: Counter[str] | None = None,
) -> Iterator[Item]:
    """Each event or bad record, with its `file:line`. `note` is told how each file was read.

    `skipped` counts the messages that were left out on purpose, by reason.
    A file that cannot be read at all, or not without another option, raises InvalidInputError.
    """
    name = name_of(source)
    try:
        if options.format not in (None, *FORMATS):
            raise InvalidInputError(f"--format must be one of {', '.join(FORMATS)}")
        with closing(files_in(source, options.limits.archive_bytes)) as files:
            for name, file in files:
                opened = _File(name, file, options)
                yield from opened.items(note)
                if skipped is not None:
                    skipped.update(opened.skipped)
    except UnsettledError:
        raise
    except InvalidInputError as error:
        raise InvalidInputError(f"{name}: {error}") from None
    except READ_ERRORS as error:
        cause = getattr(error, "strerror", None) or error
        raise InvalidInputError(f"{name}: cannot be read: {cause}") from None


class _File:
    def __init__(self, name: str, file: IO[bytes], options: Options) -> None:
        self._name, self._file, self._options = name, file, options
        self._encoding = options.encoding or encoding_of(file)
        self._conventions = Conventions(options)
        with decoded(file, self._encoding) as text:
            self._layout = layout_of(text, options.format)
        self.skipped: Counter[str] = Counter()
        self._formats: set[str] = set()
        self._remarks: set[str] = set()
        if any(line.strip() for line in self._layout.title):
            start = len(self._layout.title) + 1
            self._remarks.add(f"what stands above line {start} is taken as a title")

    def items(self, note: Note) -> Iterator[Item]:
        given = 0
        try:
            for item in self._pass():
                yield item
                given += 1
        except SurveyNeededError:
            self._conventions.surveying = True
            for _ in self._pass():
                pass
            self._conventions.surveying, self._conventions.surveyed = False, True
            yield from islice(self._pass(), given, None)
        for flag, name in self._conventions.inferred.items():
            self._remarks.add(f"its other values imply --{flag} {name}")
        how = f"read as {', '.join(sorted(self._formats))} ({self._encoding})"
        remarks = [how if self._formats else "holds no events", *sorted(self._remarks)]
        note(f"{self._name}: {'; '.join(remarks)}")

    def _pass(self) -> Iterator[Item]:
        options = self._options
        self.skipped.clear()
        with closing(Tally()) as tally, decoded(self._file, self._encoding) as text:
            for number, piece in enumerate(self._unskipped(self._reader(text, tally))):
                where = f"{self._name}:{piece.line}"
                self._formats.add(piece.format)
                try:
                    if isinstance(piece.fields, InvalidInputError):
                        raise piece.fields
                    assert isinstance(piece.fields, dict)
                    event = event_from(piece.fields, options, self._conventions, tally)
                except InvalidInputError as error:
                    # Each line of an event file stands alone; other files are of one make.
                    if (
                        isinstance(error, UnsettledError)
                        and not number
                        and piece.format != "events"
                    ):
                        raise UnsettledError(f"{where}: {error}") from None
                    yield where, self._unreadable(where, piece, error)
                    continue
                if event.time is None:
                    self._remarks.add("events with no time are dated now, or by --time")
                if options.user not in (None, event.user_id):
                    self._remarks.add("records that name their user keep it, despite --user")
                yield where, Mem0Event(**dict(event)) if piece.format == "mem0" else event

    def _unskipped(self, pieces: Iterator[Piece]) -> Iterator[Piece]:
        for piece in pieces:
            if isinstance(piece.fields, Skipped):
                self.skipped[piece.fields.reason] += 1
            else:
                yield piece

    def _reader(self, text: IO[str], tally: Tally) -> Iterator[Piece]:
        layout, most = self._layout, self._options.limits.event_bytes
        if layout.header:
            return TableReader(layout.header, self._options, self._conventions).pieces(text)
        if layout.kind == "diary":
            return diary_pieces(text, len(layout.title) + 1, self._conventions, most)
        return JsonReader(self._options, tally).pieces(text)

    def _unreadable(self, where: str, piece: Piece, error: InvalidInputError) -> Unreadable:
        payload = "(nested too deeply)"
        with suppress(RecursionError):
            raw = piece.raw
            payload = raw if isinstance(raw, str) else json.dumps(raw, ensure_ascii=False)
        owner = {"user_id": piece.user, "tenant_id": piece.tenant}
        if isinstance(piece.fields, dict):
            owner = piece.fields
        named = named_in(payload, strict=self._options.user is not None)
        return Unreadable(
            _storable(payload[: self._options.limits.event_bytes]),
            _storable(str(error)),
            where,
            _name(owner.get("tenant_id")) or named.tenant_id or self._options.tenant,
            _name(owner.get("user_id")) or _name(named.user_id) or self._options.user,
        )


def _storable(text: str) -> str:
    return text.encode(errors="replace").decode()


def _name(value: object) -> str | None:
    value = whole(value) if isinstance(value, float) else value
    name = str(value).strip() if isinstance(value, str | int) else ""
    return _storable(name) if len(name) <= MAX_NAME_CHARS else None
