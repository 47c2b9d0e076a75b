"""Recall over stated memories, so that its tests do not hang on what the extractor reads."""

from datetime import UTC, datetime, timedelta
from itertools import product

from memweir.language.model.encoder import load_encoder
from memweir.language.model.vectors import quantize
from memweir.projections.packing import pack
from memweir.projections.rows import (
    ClaimRow,
    EdgeRow,
    EventRow,
    Rows,
    StateRow,
    SupportRow,
    VectorRow,
)
from memweir.projections.stores import kinds
from memweir.projections.stores.cypher import engine_for
from memweir.projections.stores.sharded import Sharded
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
        self.loads = 0
        self._rows, self._listeners, self._offset = {}, [], 0
        self._settings = settings or Settings()
        self._recaller = Recaller(self, self._settings)

    def position(self, owner):
        return self._offset

    def extent(self, owner, start, most):
        claims = self._rows.get(owner, Rows()).claims
        rest = [row.offset for row in claims if row.offset >= start]
        return len(claims), rest[most - 1] + 1 if len(rest) > most else None

    def load(self, owner, start, end):
        self.loads += 1
        lists = vars(self._rows.get(owner, Rows())).items()
        return Rows(**{name: [r for r in rows if start <= r.offset < end] for name, rows in lists})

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

    def say(self, *claims, text=None, user_id="ana", time=None, repeats=None, **fields):
        """One event, whose text is its claims' words unless it is given.

        With `repeats`, they support the memory that the claim of that id is worded by.
        """
        claims = [claim("episode", one) if isinstance(one, str) else one for one in claims]
        offset, owner = self._offset, owner_of("default", user_id)
        text = text or " ".join(one[0].text for one in claims)
        time = time or NOW - timedelta(hours=2) + timedelta(seconds=offset)
        event = Event(user_id=user_id, id=f"e{offset}", text=text, time=time, **fields)
        rows = Rows(events=[EventRow(owner, offset, time, event, True)])
        for at, (candidate, act, status, shown, until) in enumerate(claims):
            name, start = f"{offset}-{at}", text.find(candidate.text)
            span = (start, start + len(candidate.text)) if start >= 0 else (0, len(text))
            candidate = candidate.having(id=name, span=candidate.span or span)
            state = MemoryState(
                id=f"m{repeats or name}",
                claim_id=repeats or name,
                kind=candidate.kind,
                status=status,
                reason="new",
                event_ids=[event.id],
                recorded_at=time,
                valid_from=candidate.valid_from or time,
                valid_to=until,
            )
            support = Support(claim_id=name, memory_id=state.id, shown=shown)
            vector = self._vector(candidate.text)
            slots = () if candidate.kind == "episode" else (candidate.attribute or name,)
            rows.claims.append(ClaimRow(owner, offset, event.id, candidate, act, "describe", slots))
            rows.states.append(StateRow(owner, offset, time, state))
            rows.supports.append(SupportRow(owner, offset, time, support))
            rows.vectors.append(VectorRow(owner, offset, name, vector, self.encoder))
            if candidate.kind == "fact":
                source, target = candidate.subject, candidate.value
                link = source.lower(), source, candidate.attribute, target.lower(), target
                rows.edges.append(EdgeRow(owner, offset, name, *link))
        self._keep(owner, rows)
        self._offset += 1
        for listener in self._listeners:
            listener.applied(rows)

    def _keep(self, owner, rows):
        self._rows.setdefault(owner, Rows()).extend(rows)

    def _vector(self, text):
        if text not in _vectors:
            _vectors[text] = quantize(load_encoder(self._settings.embedder).embed([text])[0])
        return _vectors[text]


class Stored(Remembered):
    """The same in the real stores. With `large`, each user counts as too large to load."""

    def __init__(self, folder, settings=None, large=True):
        super().__init__(settings)
        self._large = large
        chosen = kinds.TABLES, kinds.VECTORS, kinds.graph(engine_for("auto", folder))
        self._stores = [Sharded(folder / kind.tables[0], kind) for kind in chosen]
        for store in self._stores:
            store.create()
        self.in_tables, self.in_vectors, self.in_graph = (store.read for store in self._stores)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for store in self._stores:
            store.shards.close(discard=True)

    def extent(self, owner, start, most):
        claims, end = super().extent(owner, start, most)
        return (10**6, start) if self._large and claims else (claims, end)

    def _keep(self, owner, rows):
        super()._keep(owner, rows)
        for store in self._stores:
            store.offer(pack(rows), {}, 0)
