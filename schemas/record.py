"""The record that travels from `events` to `decisions`. Each stage adds its part."""

import json
from binascii import a2b_base64, b2a_base64
from collections.abc import Iterable
from datetime import datetime
from typing import Any, Self

from pydantic import ValidationError

from .base import FORMAT_VERSION, Logged, Span
from .command import Command
from .errors import IncompatibleError, MemweirError, explain
from .event import Event, is_misdated
from .findings import Candidate, Claim, Classification, Extraction, Match, Proof
from .ids import event_tag
from .packing import pack, packed_version, unpack
from .state import MemoryState, Ruling, Support
from .topics import Key, Position

EXPIRY = "expiry"


class Versioned(Logged):
    """A logged value that names its format version."""

    version: int

    def encode(self) -> bytes:
        """As plain JSON."""
        return self.__pydantic_serializer__.to_json(self, exclude_defaults=True)

    @classmethod
    def decode(cls, value: bytes) -> Self:
        """Read a value of any format version up to this one, plain or packed."""
        _require_known(packed_version(value) or FORMAT_VERSION)
        try:
            text, vectors = unpack(value)
            decoded: Self = cls.__pydantic_validator__.validate_json(text)
        except ValueError as error:
            _require_known(_version_in(value))
            cause = explain(error) if isinstance(error, ValidationError) else error
            raise MemweirError(
                f"The log holds a damaged record ({cause}). Restore it from a backup."
            ) from None
        _require_known(decoded.version)
        if vectors and isinstance(decoded, Record) and decoded.extraction:
            encoded = [b2a_base64(one, newline=False).decode() for one in vectors]
            return decoded.having(extraction=decoded.extraction.having(vectors=encoded))
        return decoded


def _version_in(value: bytes) -> int:
    try:
        return int(json.loads(value)["version"])
    except (ValueError, KeyError, TypeError):
        return FORMAT_VERSION


def _require_known(version: int) -> None:
    if version > FORMAT_VERSION:
        raise IncompatibleError(
            f"The log holds format version {version}, and this release reads up to "
            f"{FORMAT_VERSION}. Upgrade memweir."
        )


class Withdrawal(Logged):
    """Words of an event that were retracted, rejected by a reviewer or have expired."""

    span: Span | None = None
    status: str = "retracted"
    reason: str = "retracted"
    by: str | None = None


class Dependant(Logged):
    """A later event whose records hold words of an erased one, such as the name behind "she"."""

    event: str
    """Its tag."""
    hash: str
    time: datetime
    retracted: bool = False
    withdrawn: list[Withdrawal] = []
    """Decide adds these two, so that the event's new reading undoes nobody's decision."""


class Erasure(Logged):
    """The permanent marker of an erasure. The record's `owner` says whose.

    Intake sets `event` and the dead letters' hashes, and extract adds the rest.
    """

    event: str | None = None
    """The tag of the one event to erase; None for the whole user."""
    hashes: list[str] = []
    """Of the erased events, by which they are known when they are sent again."""
    through: datetime | None = None
    """Set when there were too many for `hashes`: any event dated up to then counts as erased."""
    dependants: list[Dependant] = []
    expired: list[str] = []
    """The tags of the events that have expired. `event` is then EXPIRY, which is no event's tag."""
    as_of: datetime | None = None
    """For an expiry, when the last command came that the choice of events took into account."""

    @property
    def tags(self) -> list[str | None]:
        """The events whose records are deleted. None stands for all."""
        return [self.event, *(one.event for one in self.dependants), *self.expired]


class Refusal(Logged):
    """Why a well-formed event or command had no effect."""

    reason: str
    detail: str


class Rereading(Logged):
    """How decide fitted a new reading of an event to the one before. The strings are claim ids."""

    kept: list[str] = []
    """New claims that repeat an old one exactly, and have its id."""
    withheld: list[str] = []
    """New claims that count for nothing, because they would undo what a person decided."""
    retained: list[str] = []
    """Old claims that stay as they were, for the same reason."""
    dropped: list[Candidate] = []
    """The other old claims."""


class Record(Versioned):
    """One submission, with all that has been found about it so far.

    It is an event, a command or an erasure. It holds the words of one event at most: a command
    that rules on claims carries their event and findings too, for readers of the outcome topics.
    """

    origin: Position
    """Where the submission arrived, on `inbox`, `commands` or `operations`."""
    source: Position
    """The input this answers. Readers take the first record per source."""
    owner: str
    received_at: datetime
    event: Event | None = None
    """Masked, and with its `id` and `time` always set."""
    timed: bool = True
    """False when the event's time is its arrival."""
    command: Command | None = None
    erasure: Erasure | None = None

    fingerprint: str | None = None
    repeats: Position | None = None
    """The origin of the first delivery, when this is a redelivery. `event` is then dropped."""
    erased: bool = False
    """It delivered an erased event again. `event` is then dropped, on `events` too."""
    refusal: Refusal | None = None
    extraction: Extraction | None = None
    classifications: list[Classification] = []
    matches: list[Match] = []
    proofs: list[Proof] = []

    rulings: list[Ruling] = []
    supports: list[Support] = []
    states: list[MemoryState] = []
    retracted_event: str | None = None
    rereading: Rereading | None = None

    references: dict[str, tuple[str, int]] = {}
    """On Kafka, the topic and offset of the earlier record that holds each of these fields."""

    def pack(self) -> bytes:
        """As the internal topics hold it. Markers, refusals and bare commands stay plain JSON."""
        record = self if self.version == FORMAT_VERSION else self.having(version=FORMAT_VERSION)
        if self.erasure or self.refusal or not (self.event or self.references):
            return record.encode()
        vectors = [a2b_base64(one) for one in self.extraction.vectors] if self.extraction else []
        if self.extraction and len({*map(len, vectors)}) == 1 and vectors[0]:
            record = record.having(extraction=self.extraction.having(vectors=[]))
        else:
            vectors = []
        words = (self.event and self.event.text) or ""
        return pack(record.encode(), words.encode(), vectors)

    def without(self, fields: Iterable[str]) -> Self:
        """A copy with these fields at their defaults."""
        return self.having(**{name: _DEFAULTS[name] for name in fields})

    @property
    def new_event(self) -> Event | None:
        """The event, if this record is its first delivery."""
        return None if self.command or self.refusal else self.event

    @property
    def reread_id(self) -> str | None:
        """The event that a `reread` command names, or a `refile`, which calls no model."""
        command = self.command
        return command.event_id if command and command.command in ("reread", "refile") else None

    @property
    def note(self) -> str | None:
        """Why a person gave this command or correction."""
        fix = self.new_event and self.new_event.corrects
        return fix.reason if fix else self.command and self.command.note

    @property
    def person(self) -> str | None:
        """Who gave this command or correction, if they are named."""
        fix = self.new_event and self.new_event.corrects
        return fix.by if fix else self.command and self.command.reviewer

    @property
    def is_reading(self) -> bool:
        """Whether extract read the event for this record: on its arrival, or again."""
        return bool(self.extraction and not self.refusal and (self.reread_id or not self.command))

    @property
    def event_id(self) -> str:
        """Empty when the record holds no event."""
        return (self.event and self.event.id) or ""

    @property
    def time(self) -> datetime:
        """When the event happened, or the command arrived."""
        return (self.event and self.event.time) or self.received_at

    @property
    def misdated(self) -> bool:
        return is_misdated(self.time, self.received_at)

    def claims(self) -> list[Claim]:
        candidates = self.extraction.candidates if self.extraction else []
        parts = zip(candidates, self.classifications, self.matches, self.proofs, strict=True)
        return [Claim(*part) for part in parts]

    def new_claims(self) -> list[Claim]:
        """The claims that this record adds to its user's."""
        if not self.is_reading:
            return []
        known = {*self.rereading.kept, *self.rereading.withheld} if self.rereading else ()
        return [claim for claim in self.claims() if claim.candidate.id not in known]

    def candidates(self) -> dict[str, Candidate]:
        """By id, every candidate that the record's rulings can name."""
        read = self.extraction.candidates if self.extraction else []
        return {one.id: one for one in (*read, *(self.rereading.dropped if self.rereading else ()))}

    def fresh_key(self) -> str:
        event_id = self.event_id or self.reread_id
        named = event_tag(self.owner, event_id) if event_id else None
        return str(Key.fresh(self.owner, self.origin, named))


_DEFAULTS: dict[str, Any] = {
    name: field.get_default(call_default_factory=True)
    for name, field in Record.model_fields.items()
}


class DeadLetter(Versioned):
    """Input that could not be used, as it appears on `dead-letter`."""

    id: str
    origin: Position
    received_at: datetime
    reason: str
    detail: str
    payload: str
    """The input with credentials masked, cut short if it was too large."""
    truncated: bool = False
    where: str | None = None
    """The file and line, for imported input."""
    tenant_id: str | None = None
    user_id: str | None = None
