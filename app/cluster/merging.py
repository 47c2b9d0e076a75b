"""Calls about many users: each is asked of servers that hold every partition once, and added up."""

import tempfile
from collections import Counter
from collections.abc import Callable, Generator
from contextlib import contextmanager
from itertools import chain, count
from pathlib import Path
from typing import Any

import duckdb

from ...projections.analytics.snapshots import Snapshots
from ...projections.analytics.views import TABLES
from ...projections.stores.tables import CONFIG, quoted
from ...replay.reread import notice
from ...schemas import reports
from ...schemas.errors import NotFoundError, UnavailableError
from ...schemas.ids import NOBODY
from ...schemas.memory import Memory
from ...schemas.record import DeadLetter
from ...schemas.retention import Expired
from ...schemas.topics import DEAD_LETTER
from .. import calls, desk_calls
from ..backend import Call, Result
from ..engine.engine import Engine
from .servers import Server, Servers


class Merger:
    def __init__(self, servers: Servers, engine: Engine, directory: Path) -> None:
        self._servers, self._engine, self._directory = servers, engine, directory
        self.handlers: dict[type, Callable[[Any], Any]] = {
            calls.Find: self.first,
            calls.Review: self.first,
            calls.Pending: self._pending,
            desk_calls.Queue: self._cases,
            desk_calls.Decisions: self._cases,
            desk_calls.Tenants: self._tenants,
            desk_calls.ReviewMany: self._review_many,
            desk_calls.Dismiss: self.first,
            calls.Users: self._users,
            calls.DeadLetters: self.dead_letters,
            calls.Outcomes: self._outcomes,
            calls.Erasures: self._erasures,
            calls.SetRetention: self._expire,
            calls.Expire: self._expire,
            calls.Status: self._status,
            calls.Digest: self.digest,
            calls.Sql: self._sql,
            calls.Snapshot: self._snapshot,
        }

    def _each(self, call: Call[Result]) -> list[Result]:
        return self._servers.every(lambda server: self._servers.call(server, call))

    def first(self, call: Call[Result]) -> Result:
        """For a call that names a memory or a dead letter: the answer of the server that has it."""
        unknown: list[NotFoundError] = []

        def ask(server: Server) -> list[Result]:
            try:
                return [self._servers.call(server, call)]
            except NotFoundError as error:
                unknown.append(error)
                return []

        answers, gap = self._servers.gather(ask)
        for answer in chain(*answers):
            return answer
        raise UnavailableError(gap) if gap else unknown[0]

    def _pending(self, call: calls.Pending) -> list[Memory]:
        def order(memory: Memory) -> Any:
            return memory.recorded_at, memory.id

        queue = sorted(chain(*self._each(calls.Pending(tenant_id=call.tenant_id))), key=order)
        if call.after is not None:  # It may have had its verdict since.
            last = order(self.first(calls.Find(tenant_id=call.tenant_id, id=call.after)))
            queue = [memory for memory in queue if order(memory) > last]
        return queue[: call.limit]

    def _cases(self, call: desk_calls.Queue | desk_calls.Decisions) -> desk_calls.Cases:
        limit = call.limit and min(call.offset + call.limit, 2**31)
        return call.merged(self._each(call.model_copy(update={"offset": 0, "limit": limit})))

    def _tenants(self, call: desk_calls.Tenants) -> list[desk_calls.Tenant]:
        return call.merged(chain(*self._each(call.model_copy(update={"limit": None}))))

    def _review_many(self, call: desk_calls.ReviewMany) -> list[desk_calls.Ruled]:
        """Each memory is on one server, and the others answer that they do not have it."""
        answers = zip(*self._each(call), strict=True)
        return [max(each, key=lambda ruled: ruled.result != "not_found") for each in answers]

    def _users(self, call: calls.Users) -> list[str]:
        return sorted(chain(*self._each(call)))[: call.limit]

    def dead_letters(self, call: calls.DeadLetters) -> list[DeadLetter]:
        """Every server has those that name no user."""
        found = chain(*self._each(calls.DeadLetters(tenant_id=call.tenant_id)))
        letters = {one.id: one for one in sorted(found, key=lambda one: (one.received_at, one.id))}
        if call.after is not None and call.after not in letters:
            raise NotFoundError(f"There is no dead letter {call.after!r}.")
        start = 0 if call.after is None else list(letters).index(call.after) + 1
        return list(letters.values())[start:][: call.limit]

    def _outcomes(self, call: calls.Outcomes) -> list[calls.OutcomeCount]:
        totals = Counter[Any]()
        for row in chain(*self._each(call)):
            totals[row.day, row.outcome, row.reason] += row.count
        return [
            calls.OutcomeCount(day=day, outcome=outcome, reason=reason, count=total)
            for (day, outcome, reason), total in sorted(totals.items())
        ]

    def _erasures(self, call: calls.Erasures) -> list[reports.ErasureMarker]:
        return sorted(chain(*self._each(call)), key=lambda marker: marker.erased_at)

    def _expire(self, call: Call[Expired]) -> Expired:
        found = self._each(call)
        return Expired(
            readings=sum(one.readings for one in found),
            small_talk=sum(one.small_talk for one in found),
        )

    def _status(self, call: calls.Status) -> reports.Status:
        """Partitions that cannot be reached are a problem that it reports, and not a failure."""
        found, gap = self._servers.gather(lambda server: self._servers.call(server, call))
        counts = Counter[str]()
        for status in found:
            counts.update(status.counts)
        unfiled = len(self._engine.journal.keys(DEAD_LETTER, NOBODY))
        outdated = sum(status.outdated_events for status in found)
        problems = chain([gap] if gap else [], *(status.problems for status in found))
        return found[0].having(
            counts=dict(counts),
            lag={name: max(s.lag.get(name, 0) for s in found) for name in found[0].lag},
            dead_letters=max(0, sum(status.dead_letters - unfiled for status in found) + unfiled),
            problems=list(dict.fromkeys(problems)),
            replaying=next((status.replaying for status in found if status.replaying), None),
            outdated_events=outdated,
            notices=[notice(outdated)] if outdated else [],
        )

    def digest(self, call: calls.Digest) -> calls.StoresDigest:
        return calls.StoresDigest(digest=_sum([one.digest for one in self._each(call)]))

    def replay(self, call: calls.Replay) -> reports.Replayed:
        """Rebuild or verify each server's stores."""
        found = self._each(call)
        mismatches = list(chain(*(one.mismatches for one in found)))
        return reports.Replayed(digest=_sum([one.digest for one in found]), mismatches=mismatches)

    def _sql(self, call: calls.Sql) -> reports.Table:
        with self._tables() as tables:
            zone = self._engine.settings.timezone
            return reports.Table.of(tables.query(call.query, call.params, zone, call.tenant_id))

    def _snapshot(self, call: calls.Snapshot) -> None:
        with self._tables() as tables:
            tables.save(Path(call.path), call.tenant_id)

    @contextmanager
    def _tables(self) -> Generator[Snapshots]:
        """A copy of every server's tables for one call. No erasure would reach one that stayed."""
        with tempfile.TemporaryDirectory(prefix="download-", dir=self._directory) as folder:
            yield Snapshots(Path(folder, "tables"), self._write_tables, lambda: True)

    def _write_tables(self, path: Path, tenant_id: str | None) -> None:
        numbers = count()

        def fetch(server: Server) -> Path:
            part = path.with_name(f"part-{next(numbers)}.duckdb")
            if server.peer:
                self._servers.peers.snapshot(server.peer, tenant_id, part)
            else:
                self._engine.projector.snapshot(part, tenant_id)
            return part

        first, *others = self._servers.every(fetch)
        with duckdb.connect(first, config=CONFIG) as db:
            for part in others:
                db.execute(f"ATTACH {quoted(part)} AS part (READ_ONLY)")
                for table in TABLES:
                    new = "WHERE id NOT IN (SELECT id FROM dead_letters)" * (
                        table == "dead_letters"
                    )
                    db.execute(f"INSERT INTO {table} BY NAME FROM part.{table} {new}")
                db.execute("DETACH part")
        first.rename(path)


def _sum(digests: list[str]) -> str:
    """A digest is a sum over users, so those of disjoint partitions add up to the log's."""
    return f"{sum(int(digest, 16) for digest in digests) % 2**256:064x}"
