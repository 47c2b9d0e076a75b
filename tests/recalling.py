"""Recall over stated memories, so that its tests do not hang on what the extractor reads."""

import threading
from datetime import UTC, datetime, timedelta
from itertools import count, product

from memweir.language.model.encoder import load_encoder
from memweir.language.model.vectors import quantize
from memweir.language.text.terms import terms
from memweir.projections.rows import (
    ClaimRow,
    EdgeRow,
    EventRow,
    Rows,
    StateRow,
    SupportRow,
    VectorRow,
)
from memweir.recall.recaller import Recaller
from memweir.recall.request import RecallRequest
from memweir.schemas.event import Event
from memweir.schemas.findings import Candidate
from memweir.schemas.ids import owner_of
from memweir.schemas.settings import DEFAULT_ENCODER, Settings
from memweir.schemas.state import MemoryState, Support

NOW = datetime(2025, 6, 11, 12, tzinfo=UTC)
CHATTER = [
    f"{did} {what} {when}."
    for did, what, when in product(
        ("Skimmed a leaflet on", "Overheard a chat about", "Doodled some notes on"),
        ("glaciers", "stamps", "lighthouses", "Roman roads"),
        ("in the queue", "at the library", "before bed"),
    )
]

_vectors = {}


def on(year, month, day):
    return datetime(year, month, day, 12, tzinfo=UTC)


def claim(kind, text, *, act=None, status="active", shown=True, until=None, **fields):
    """A claim in the words `text`, and what the gate made of it."""
    return Candidate(kind=kind, text=text, **fields), act or kind, status, shown, until


def fact(text, attribute, value, subject="user", **fields):
    return claim("fact", text, subject=subject, attribute=attribute, value=value, **fields)


def asking(text):
    return claim("episode", text, act="request", status="rejected")


class Remembered:
    """The three stores as recall sees them, with a recaller in front."""

    encoder = DEFAULT_ENCODER

    def __init__(self, settings=None):
        self.lock = threading.RLock()
        self.loads = 0
        self._rows, self._listeners, self._offsets = {}, [], count()
        self._settings = settings or Settings()
        self._recaller = Recaller(self, self._settings)

    def load(self, owner):
        self.loads += 1
        rows = Rows()
        rows.extend(self._rows.get(owner, Rows()))
        return rows

    def load_shared(self, tenant_id):
        return Rows()

    def subscribe(self, listener):
        self._listeners.append(listener)

    def recall(self, query, count_tokens=None, *, cold=False, **options):
        request = RecallRequest(**{"query": query, "user_id": "ana", "now": NOW} | options)
        recaller = Recaller(self, self._settings) if cold else self._recaller
        return recaller.recall(request, count_tokens)

    def chatter(self, **fields):
        for text in CHATTER:
            self.say(text, **fields)

    def say(self, *claims, text=None, user_id="ana", time=None, **fields):
        """One event, whose text is its claims' words unless it is given."""
        claims = [claim("episode", one) if isinstance(one, str) else one for one in claims]
        offset, owner = next(self._offsets), owner_of("default", user_id)
        text = text or " ".join(one[0].text for one in claims)
        time = time or NOW - timedelta(hours=2) + timedelta(seconds=offset)
        event = Event(user_id=user_id, id=f"e{offset}", text=text, time=time, **fields)
        rows = Rows(events=[EventRow(owner, offset, time, event, True)])
        for at, (candidate, act, status, shown, until) in enumerate(claims):
            name, start = f"{offset}-{at}", text.find(candidate.text)
            span = (start, start + len(candidate.text)) if start >= 0 else (0, len(text))
            candidate = candidate.having(id=name, span=candidate.span or span)
            state = MemoryState(
                id=f"m{name}",
                claim_id=name,
                kind=candidate.kind,
                status=status,
                reason="new",
                event_ids=[event.id],
                recorded_at=time,
                valid_from=candidate.valid_from or time,
                valid_to=until,
            )
            support = Support(claim_id=name, memory_id=state.id, shown=shown)
            words, vector = terms(candidate.text), self._vector(candidate.text)
            rows.claims.append(ClaimRow(owner, offset, event.id, candidate, act, "describe"))
            rows.states.append(StateRow(owner, offset, time, state))
            rows.supports.append(SupportRow(owner, offset, time, support))
            rows.vectors.append(VectorRow(owner, offset, name, words, vector, self.encoder))
            if candidate.kind == "fact":
                source, target = candidate.subject, candidate.value
                link = source.lower(), source, candidate.attribute, target.lower(), target
                rows.edges.append(EdgeRow(owner, offset, name, *link))
        self._rows.setdefault(owner, Rows()).extend(rows)
        for listener in self._listeners:
            listener.applied(rows)

    def _vector(self, text):
        if text not in _vectors:
            _vectors[text] = quantize(load_encoder(self._settings.embedder).embed([text])[0])
        return _vectors[text]
