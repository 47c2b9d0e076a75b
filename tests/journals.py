"""Decisions records with stated findings, and a journal that erases as the real ones do."""

import random
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import numpy as np

from memweir.language.model.vectors import pack
from memweir.projections.rows import Rows
from memweir.replay.projector import Projector
from memweir.schemas.command import Command
from memweir.schemas.event import Event
from memweir.schemas.findings import Candidate, Classification, Clause, Extraction, Match, Proof
from memweir.schemas.ids import EVERYONE, derive, event_tag, owner_of, partition_of
from memweir.schemas.record import Erasure, Record
from memweir.schemas.settings import Settings
from memweir.schemas.state import MemoryState, Ruling, Support
from memweir.schemas.topics import DECISIONS, INBOX, Position
from memweir.streams.log.contract import Write
from memweir.streams.log.sqlite import SqliteLog

START = datetime(2025, 3, 1, 9, tzinfo=UTC)
OUTCOMES = {"active": "accepted", "pending": "pending", "rejected": "rejected"}
REASONS = {"active": "new", "pending": "needs_review_to_share", "rejected": "small_talk"}


def owner(user, tenant="default"):
    return owner_of(tenant, user)


def record(who, at=START, **fields):
    origin = Position(INBOX, 0, 0)
    return Record(version=1, origin=origin, source=origin, owner=who, received_at=at, **fields)


def episode(text):
    return Candidate(kind="episode", text=text)


def fact(attribute, value):
    text = f"{attribute}: {value}"
    return Candidate(kind="fact", text=text, subject="user", attribute=attribute, value=value)


def policy(condition, text="Set the air conditioner to 16 degrees"):
    action = {"text": text}
    return Candidate(kind="policy", text=text, intent="cool", condition=condition, action=action)


def said(
    user,
    id,
    *candidates,
    status="active",
    tier="long_term",
    at=START,
    timed=True,
    encoder="stand-in",
    dimensions=8,
    **fields,
):
    """An event whose every candidate became a memory of its own."""
    fields.setdefault("text", " ".join(candidate.text for candidate in candidates) or None)
    fields.setdefault("time", START if timed else at)
    event = Event(user_id=user, id=id, **fields)
    who = owner(user, event.tenant_id)
    dated = {} if timed else {"valid_from": at}
    claims = [
        candidate.model_copy(update={"id": derive(who, id, n), "vector": n, **dated})
        for n, candidate in enumerate(candidates)
    ]
    seeds = [np.random.default_rng(int(claim.id, 16)) for claim in claims]
    states = [
        MemoryState(
            id=f"m{claim.id}",
            claim_id=claim.id,
            kind=claim.kind,
            tier=tier,
            status=status,
            reason=REASONS[status],
            event_ids=[id],
            recorded_at=at,
            valid_from=event.time,
            by_arrival=not timed,
        )
        for claim in claims
    ]
    return record(
        who,
        at,
        event=event,
        timed=timed,
        extraction=Extraction(
            extractor="stated",
            encoder=encoder,
            clauses=[Clause(scores={claim.kind: 0.9}) for claim in claims],
            candidates=claims,
            vectors=[pack(seed.normal(size=dimensions)) for seed in seeds],
        ),
        classifications=[Classification(kind=c.kind, act=c.kind, confidence=1) for c in claims],
        matches=[
            Match(slot="s", value="v", subject_id="user", value_id=derive((c.value or "").lower()))
            for c in claims
        ],
        proofs=[Proof() for _ in claims],
        states=states,
        supports=[Support(claim_id=s.claim_id, memory_id=s.id) for s in states],
        rulings=[
            Ruling(
                id=f"r{s.id}",
                claim_id=s.claim_id,
                memory_id=s.id,
                outcome=OUTCOMES[status],
                reason=s.reason,
                policy_version="1",
            )
            for s in states
        ],
    )


def changed(earlier, at=START, **fields):
    """A later record that gives an event's memories new states."""
    states = [state.model_copy(update=fields) for state in earlier.states]
    return record(earlier.owner, at, states=states)


def erasure(user, event_id=None, **fields):
    who = owner(user)
    return record(who, erasure=Erasure(event=event_id and event_tag(who, event_id)), **fields)


def reembedding(encoder):
    return record(EVERYONE, command=Command(command="reembed", encoder=encoder))


def history(events, users=3, seed=0, at=START):
    """A mixed history, the same for the same seed but for its arrival times."""
    rng = random.Random(seed)
    records = []
    for n in range(events):
        user, now = f"u{rng.randrange(users)}", at + timedelta(minutes=n)
        pool = [
            episode(f"Walked {n} miles with 张伟"),
            fact("home", rng.choice(["Paris", "paris", "北京", f"Town {n}"])),
            policy("outside_temp > 28"),
        ]
        status = rng.choice(["active", "active", "pending", "rejected"])
        claims = rng.sample(pool, rng.randint(1, 3))
        records.append(said(user, f"e{n}", *claims, status=status, at=now, timed=n % 3 > 0))
        if n % 4 == 3:
            records.append(changed(rng.choice(records), now, status="superseded"))
    return records


class Journal(SqliteLog):
    def add(self, *records):
        for each in records:
            everywhere = each.owner == EVERYONE
            count = self.partitions
            with self.transaction():
                if each.erasure:
                    self.delete(self.keys(DECISIONS, each.owner, each.erasure.event))
                for part in range(count) if everywhere else [partition_of(each.owner, count)]:
                    self.append([Write(DECISIONS, part, each.fresh_key(), each.encode())])

    def extend(self, records):
        with self.transaction():
            self.add(*records)


class Bench:
    """A journal and a projector on it, which can be closed and opened again."""

    def __init__(self, folder, records=(), partitions=1, settings=None):
        folder.mkdir(exist_ok=True)
        self.folder, self.settings = folder / "stores", settings or Settings()
        self.journal = Journal(folder / "journal.sqlite", partitions)
        self.journal.extend(records)
        self.open()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.projector.close()
        self.journal.close()

    def open(self):
        self.projector = Projector(self.folder, self.journal, self.settings)
        return self.projector

    def add(self, *records):
        self.journal.extend(records)
        self.projector.catch_up()

    def store(self, name):
        """The folder of one of the live stores."""
        return self.folder / (self.folder / "current").read_text() / name

    def shards(self, name):
        """The folders of the shards of one of the live stores."""
        return sorted(self.store(name).glob("*/"))

    def holding(self, word):
        while True:
            with suppress(FileNotFoundError):  # The stores replace files in the background.
                files = (path for path in self.folder.rglob("*") if path.is_file())
                return [path for path in files if word.encode() in path.read_bytes()]

    def expected(self, who):
        """What `load` owes: the rows of the user's records that the journal holds now."""
        rows = Rows()
        for entry in self.journal.owned(DECISIONS, who):
            rows.add(entry.position.offset, Record.decode(entry.value))
        rows.rulings.clear()
        rows.extractions.clear()
        return comparable(rows)


def comparable(rows):
    vectors = [row._replace(vector=row.vector.tolist()) for row in rows.vectors]
    return {**vars(rows), "vectors": vectors}
