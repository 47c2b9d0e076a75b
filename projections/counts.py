"""What one shard of DuckDB holds, in numbers. Those of the shards add up."""

from collections import Counter
from datetime import UTC, date, datetime

from .listing import OF_TENANT, current
from .stores.tables import TableStore


def totals(store: TableStore) -> Counter[str]:
    """`events`, `users` and `memories`, and the memories of each status."""
    [(events, users)] = store.fetch("SELECT count(*), count(DISTINCT owner) FROM events")
    by_status = dict(store.fetch(f"SELECT status, count(*) FROM ({current()}) GROUP BY status"))
    return Counter(events=events, users=users, memories=sum(by_status.values()), **by_status)


def outdated(store: TableStore, weights: str) -> int:
    """How many events were last read by other weights than these."""
    [(count,)] = store.fetch(
        """SELECT count(*) FROM (
            SELECT arg_max(weights, off) AS latest FROM extractions
            WHERE owner IN (SELECT owner FROM extractions WHERE weights <> $weights)
            GROUP BY owner, event_id)
        WHERE latest <> $weights""",
        weights=weights,
    )
    return count


def outcomes(
    store: TableStore, tenant_id: str | None, since: datetime | None, zone: str
) -> Counter[tuple[date, str, str]]:
    """Decisions by day, outcome and reason."""
    found = store.fetch(
        f"""SELECT timezone($zone, recorded_at)::DATE, outcome, reason, count(*) FROM rulings
        WHERE recorded_at >= $since AND ($tenant IS NULL OR {OF_TENANT}) GROUP BY ALL""",
        zone=zone,
        since=since or datetime.min.replace(tzinfo=UTC),
        tenant=tenant_id,
    )
    return Counter({(day, outcome, reason): count for day, outcome, reason, count in found})


def describe(store: TableStore, owner: str) -> str | None:
    """Whom an owner hash stands for."""
    sql = "SELECT user_id, tenant_id FROM events WHERE owner = $owner LIMIT 1"
    found = store.fetch(sql, owner=owner)
    return "user {!r} of tenant {!r}".format(*found[0]) if found else None
