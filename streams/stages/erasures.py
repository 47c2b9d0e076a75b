"""What extract knows about one user's erasures: what each must reach, and what must not return."""

import json
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime

from ...language.extract.actions import is_turn
from ...language.extract.contract import Turn
from ...language.text.terms import terms
from ...schemas.base import Signal
from ...schemas.event import Event
from ...schemas.findings import USER, Candidate
from ...schemas.ids import derive, event_tag
from ...schemas.record import EXPIRY, Dependant, Erasure, Record
from .table import Table

MAX_HASHES = 300_000
"""What fits in one marker, with room to spare in a Kafka message."""


class Erasures:
    """Dicts stand for ordered sets here: a marker's content must not depend on hashing."""

    def __init__(self) -> None:
        self._hashes: Table[str, list[str]] = Table()
        """For each event id, the hashes of all that was sent under it."""
        self._borrowers: Table[str, tuple[set[str], Dependant]] = Table()
        """The events whose records hold words of earlier ones, with the ids of those."""
        self._reporters: Table[tuple[str, str], str] = Table()
        """For each signal and reading in words, the event that last reported it."""
        self._latest: datetime | None = None
        self._erased: Table[str, None] = Table()
        self._through: datetime | None = None
        self._unlinked: dict[str, Dependant] = {}
        """By hash, the dependants that erasures took out."""
        self._rejudged_at: datetime | None = None
        """When the last command came that may have made a memory of refused words."""

    def fold(self, record: Record, earlier: Sequence[Turn]) -> None:
        """`earlier` are the turns that the record's event was read with."""
        if erasure := record.erasure:
            self._erased |= dict.fromkeys(erasure.hashes)
            self._through = _last(self._through, erasure.through)
            self._unlinked |= {one.hash: one for one in erasure.dependants}
        if (
            record.command
            and record.command.command in ("rejudge", "reread", "refile")
            and not record.refusal
        ):
            self._rejudged_at = _last(self._rejudged_at, record.received_at)
        if record.command or not record.event:
            return
        hashes = _hashes(record)
        self._hashes.setdefault(record.event_id, []).extend(hashes)
        if not record.misdated:
            self._latest = _last(self._latest, record.time)
        if record.refusal:
            return
        own = _worded(record.event.signals or {})
        self._reporters |= dict.fromkeys(own, record.event_id)
        stamped = _worded(record.extraction.readings if record.extraction else {}) - own
        lenders = {self._reporters[one] for one in stamped if one in self._reporters}
        self._note_loans(record, lenders | _lenders(record, earlier))

    def fold_reread(self, record: Record, earlier: Sequence[Turn]) -> None:
        """The earlier readings' records stay on the log, so their lenders still count."""
        self._note_loans(record, _lenders(record, earlier))

    def _note_loans(self, record: Record, lenders: set[str]) -> None:
        if lenders:
            tag = event_tag(record.owner, record.event_id)
            dependant = Dependant(event=tag, hash=_hashes(record)[0], time=record.time)
            self._borrowers.setdefault(record.event_id, (set(), dependant))[0].update(lenders)

    def is_erased(self, record: Record) -> bool:
        """Whether the record's event is one that was erased, sent again."""
        if self._through and record.timed and record.time <= self._through:
            return True
        return bool(self._erased) and any(one in self._erased for one in _hashes(record))

    def unlinked_time(self, record: Record) -> datetime | None:
        """When the event first happened, if it is a dependant that is being filed again."""
        dependant = self._unlinked.get(_hashes(record)[0]) if self._unlinked else None
        return dependant and dependant.time

    def lenders(self) -> set[str]:
        """The events whose words a later event's records hold."""
        return {id for lenders, _ in self._borrowers.values() for id in lenders}

    def _expiry(self, owner: str, marker: Erasure) -> Erasure:
        """Keep whatever a memory may have come to rest on since the events were chosen."""
        if self._rejudged_at and not (marker.as_of and marker.as_of >= self._rejudged_at):
            return Erasure(event=EXPIRY)
        tags, lenders = set(marker.expired), self.lenders()
        held = {event_tag(owner, id): id for id in self._hashes if id not in lenders}
        gone = [tag for tag in held if tag in tags]
        hashes = [one for tag in gone for one in self._hashes[held[tag]]]
        return Erasure(event=EXPIRY, expired=gone, hashes=hashes)

    def completed(self, owner: str, marker: Erasure) -> Erasure:
        """The marker with all that it erases. One from a restore brings hashes of its own."""
        if marker.event == EXPIRY:
            return self._expiry(owner, marker)
        if marker.event is None:
            # The user's earlier markers go too, so this one takes over what they held.
            sent = (one for hashes in self._hashes.values() for one in hashes)
            hashes = [*dict.fromkeys([*self._erased, *self._unlinked, *sent, *marker.hashes])]
            overflow = self._latest if len(hashes) > MAX_HASHES else None
            through = _last(self._through, marker.through, overflow)
            return Erasure(hashes=hashes[-MAX_HASHES:], through=through)
        gone = {id for id in self._hashes if event_tag(owner, id) == marker.event}
        sent = (one for id in gone for one in self._hashes[id])
        # An earlier marker may have queued the event again, behind this one.
        queued = (one.hash for one in self._unlinked.values() if one.event == marker.event)
        hashes = [*dict.fromkeys([*sent, *queued, *marker.hashes])]
        dependants: list[Dependant] = []
        for id in filter(self._borrowers.__contains__, self._hashes):  # In order of arrival.
            lenders, dependant = self._borrowers[id]
            if id not in gone and not lenders.isdisjoint(gone):
                gone.add(id)
                dependants.append(dependant)
        return Erasure(event=marker.event, hashes=hashes[-MAX_HASHES:], dependants=dependants)


def _last(*times: datetime | None) -> datetime | None:
    return max(filter(None, times), default=None)


def _worded(readings: Mapping[str, Signal]) -> set[tuple[str, str]]:
    return {(name, value) for name, value in readings.items() if isinstance(value, str)}


def content_hash(owner: str, event: Event) -> str:
    """Of what a masked event says, whatever id, time and metadata it is sent with."""
    action = event.action and event.action.model_dump(mode="json", exclude_defaults=True)
    if is_turn(event) and action:
        # A result is the same turn, whether or not it was sent along with its call.
        action = None if event.text else {k: v for k, v in action.items() if k != "outcome"}
    data = json.dumps([event.signals, action], sort_keys=True) if event.signals or action else ""
    return derive(owner, event.role, event.speaker, event.location, event.text, data)


def hash_with_id(content: str, event_id: str) -> str:
    return derive(content, "id", event_id, size=6)


def _hashes(record: Record) -> list[str]:
    """An event is the same one if it has the same content, and either the same id or time."""
    assert record.event is not None
    content = content_hash(record.owner, record.event)
    by_time = [derive(content, "time", record.time.timestamp(), size=6)] if record.timed else []
    return [hash_with_id(content, record.event_id), *by_time]


def _lenders(record: Record, earlier: Sequence[Turn]) -> set[str]:
    """The earlier events whose words are in this one's candidates.

    Not every proposer names them in `draws_on`. So a word that the event itself lacks is also
    traced to the latest turn that has it.
    """
    event, lenders = record.event, set[str]()
    if not (event and record.extraction):
        return lenders
    own = f"{event.text or ''} {event.speaker or ''} {event.role} {USER}".casefold()
    for candidate in record.extraction.candidates:
        lenders.update(candidate.draws_on)
        for word in _borrowed(candidate, own) if earlier else ():
            holders = [turn.event.id or "" for turn in earlier if _has(turn, word)]
            if set(holders).isdisjoint(candidate.draws_on):
                lenders.update(holders[-1:])
    return lenders


def _borrowed(candidate: Candidate, own: str) -> Iterator[str]:
    if candidate.proposer == "caller" or candidate.observed:
        return  # These came with the event.
    implied = candidate.attribute == "marital_status" and candidate.proposer == "local"
    for name in (candidate.subject, candidate.subject_of, None if implied else candidate.value):
        if name and name.casefold() not in own:
            yield name.casefold()
    if candidate.proposer == "llm":
        yield from set(terms(candidate.text)).difference(terms(own))


def _has(turn: Turn, word: str) -> bool:
    names = (name for one in turn.candidates for name in (one.subject, one.subject_of, one.value))
    text = " ".join(filter(None, (turn.event.text, turn.event.speaker, *names)))
    return word in text.casefold() or word in terms(text)
