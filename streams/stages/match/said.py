"""What match keeps of every claim, so that later words can point at it."""

from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from typing import NamedTuple

import numpy as np

from ....language.model.vectors import Vector, unpack
from ....language.text import grammar
from ....schemas.base import Span
from ....schemas.findings import USER, Candidate, Classification, Match
from ....schemas.record import Record
from ....schemas.scope import applies
from ..table import Table

NEAR = timedelta(hours=12)
"""Turns further apart than this are not one conversation."""
_RECENT, _LASTING = 200, 1000
"""How many of the latest events, and of those with a lasting claim, can be cancelled or ended."""
_SIGNS_KEEP = 0.8
"""The share of a cosine that is left when one vector keeps only its signs."""


class Said(NamedTuple):
    slot: str
    value: str
    kind: str
    """The claim's kind; or `plan` or `passing`; or what it does, if it is an act."""
    label: str
    text: str
    span: Span
    signs: bytes = b""
    """Its vector at a bit a dimension."""
    fact: Candidate | None = None
    """The fields of a fact, a preference, a policy, or an act that points with words."""
    entities: tuple[str | None, str | None] = (None, None)
    """A fact's subject and value."""

    @property
    def key(self) -> tuple[str, str]:
        return self.slot, self.value

    @property
    def stated(self) -> str | None:
        """The value of a fact or a preference, as it was said."""
        return self.fact.value if self.fact and self.fact.kind != "policy" else None

    def closeness(self, vector: Vector | None) -> float:
        """An estimate of the cosine, the same on every machine."""
        if vector is None or len(self.signs) * 8 != len(vector):
            return 0.0
        signs = np.unpackbits(np.frombuffer(self.signs, np.uint8)).astype(np.int64) * 2 - 1
        wide = vector.astype(np.int64)
        length = (int(wide @ wide) * len(wide)) ** 0.5 or 1.0
        return min(1.0, max(0.0, int(wide @ signs) / length / _SIGNS_KEEP))


Placed = tuple[int, Said]
"""A claim, after the place of its event."""


class Spoken(NamedTuple):
    """An event's claims."""

    role: str
    speaker: str
    session_id: str | None
    scope: tuple[tuple[str, str], ...]
    time: datetime
    claims: list[Said]

    def talks_with(self, other: "Spoken") -> bool:
        return self[2:4] == other[2:4] and abs(self.time - other.time) <= NEAR


def spoken(record: Record, matches: Iterable[Match]) -> Spoken:
    """The event with as many of its claims as there are matches."""
    event, extraction = record.event, record.extraction
    assert event and extraction

    def said(claim: Candidate, found: Classification, match: Match) -> Said:
        ahead = found.kind == "episode" and (claim.valid_from or record.time) > record.time
        kind = claim.acts or claim.lapses or ("plan" if ahead else found.kind)
        signs = b""
        if claim.vector is not None and (event.role == "user" or claim.observed):
            signs = np.packbits(unpack(extraction.vectors[claim.vector]) > 0).tobytes()
        head = match.slot, match.value, kind, found.act, claim.text, claim.span or (0, 0), signs
        fields = claim if found.kind != "episode" or (claim.acts and claim.about) else None
        return Said(*head, fields, (match.subject_id, match.value_id))

    parts = zip(extraction.candidates, record.classifications, matches, strict=False)
    claims = [said(*part) for part in parts if part[1].tier != "shared"]
    scope, time = tuple((event.scope or {}).items()), min(record.time, record.received_at)
    return Spoken(event.role, event.speaker or USER, event.session_id, scope, time, claims)


class Transcript:
    """A user's events by their place in order of arrival."""

    def __init__(self) -> None:
        self._events: Table[int, Spoken] = Table()
        self._lasting: Table[int, int] = Table()
        """The places of the events with more than episodes, numbered from 0."""
        self._hushed: Table[str | None, tuple[int, ...]] = Table()
        """For each session, the places of the requests to forget or not to remember."""

    def __getitem__(self, place: int) -> Spoken:
        return self._events[place]

    def put(self, place: int, event: Spoken, is_lasting: bool) -> None:
        self._events[place] = event
        if is_lasting:
            self._lasting[len(self._lasting)] = place
        if any(one.kind in ("forget", "private") for one in event.claims):
            places = {*self._hushed.get(event.session_id, ()), place}
            self._hushed[event.session_id] = tuple(sorted(places))

    def before(self, place: int, act: Spoken, *, whole: bool) -> Iterator[int]:
        """The places of what the act's speaker may act on, latest first.

        `whole` is for forgetting, which reaches all that a card in the act's scope could show.
        """
        places: Iterable[int] = range(place - 1, -1 if whole else max(-1, place - _RECENT), -1)
        if not whole:
            count = len(self._lasting)
            lasting = map(self._lasting.__getitem__, range(max(0, count - _LASTING), count))
            places = sorted({*places, *(one for one in lasting if one < place)}, reverse=True)
        for at in places:
            one = self._events[at]
            own = one.role != "user" or USER in (one.speaker, act.speaker)
            own = own or one.speaker == act.speaker
            reaches = applies(dict(one.scope), dict(act.scope)) if whole else one.scope == act.scope
            if own and reaches and one.time <= act.time:
                yield at

    def following(self, place: int, end: int) -> Iterator[Spoken]:
        """The conversation's next turns, up to the event at `end`."""
        first = self._events[place]
        later = map(self._events.__getitem__, range(place + 1, min(end, place + _RECENT)))
        return filter(first.talks_with, later)

    def covering(self, place: int, event: Spoken) -> list[str]:
        """The slots of the earlier requests that keep this event off the record.

        That is the reply to one and its tools' output, which often repeat it, and what a bare
        "don't remember this" announces: the next message, or the whole conversation if it says so.
        """
        found: list[str] = []
        hushed = self._hushed.get(event.session_id, ()) if event.role != "sensor" else ()
        for at in [at for at in hushed if at < place][-8:]:
            if not (request := self._events[at]).talks_with(event):
                continue
            turns = sum(one.role == "user" for one in self.following(at, place))
            bare = all(one.label in ("request", "smalltalk") for one in request.claims)
            for act in (one for one in request.claims if one.kind in ("forget", "private")):
                announces = act.kind == "private" and bare and not act.fact
                if event.role == "user":
                    covers = announces and not turns and event.speaker == request.speaker
                else:
                    # Outside a session, a tool's output need not be part of the reply.
                    replies = event.role == "assistant" or event.session_id is not None
                    covers = replies and turns <= announces
                if covers or (act.kind == "private" and grammar.WHOLE_TALK.search(act.text)):
                    found.append(act.slot)
        return found
