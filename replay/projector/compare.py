"""Reduce what a store set holds to a digest, or to its differences from another."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from functools import partial
from hashlib import sha256
from typing import Any

from ...projections import counts
from ...projections.contract import Tally
from ...projections.files import DamagedError
from ...projections.side_by_side import both
from ...projections.stores.sharded import Sharded
from .store_set import StoreSet

_USERS_NAMED = 10


def _totals(
    sharded: Sharded[Any], exact: bool, group: Callable[[Tally], Hashable]
) -> dict[Any, tuple[int, int]]:
    totals: dict[Any, tuple[int, int]] = {}
    for tallies in sharded.read_all(lambda store: list(store.tally(exact))):
        for tally in tallies:
            rows, checksum = totals.get(key := group(tally), (0, 0))
            totals[key] = rows + tally.rows, checksum + tally.checksum
    return totals


def digest(store_set: StoreSet) -> str:
    """A sum over the rows, so that the digests of two sets with no user in common add up."""

    def summed(store: Sharded[Any]) -> int:
        totals = _totals(store, False, lambda tally: tally.table).items()
        return sum(
            rows * _factor(f"{table} rows") + checksum * _factor(table)
            for table, (rows, checksum) in ((f"{store.folder.name}.{t}", v) for t, v in totals)
        )

    # DuckDB does its share without the interpreter, so the others go alongside.
    shares = both(
        lambda: summed(store_set.vectors) + summed(store_set.graph),
        lambda: summed(store_set.tables),
    )
    return f"{sum(shares) % 2**256:064x}"


def _factor(name: str) -> int:
    return int(sha256(name.encode()).hexdigest(), 16) | 1


def differences(live: StoreSet, replayed: StoreSet) -> Iterator[str]:
    """A sentence for each user and table in which the two differ."""
    for name, store in live.stores.items():
        try:
            held = _totals(store, True, lambda tally: tally[:2])
        except DamagedError as error:
            yield f"{name}: {error}"
            continue
        due = _totals(replayed.stores[name], True, lambda tally: tally[:2])
        differing: dict[str, list[str]] = defaultdict(list)
        for table, owner in sorted({key for key, _ in held.items() ^ due.items()}, key=str):
            differing[table].append(owner)
        for table, owners in differing.items():
            for owner in owners[:_USERS_NAMED]:
                has, needs = (side.get((table, owner), (0, 0))[0] for side in (held, due))
                fault = "rows differ from the log's"
                if has != needs:
                    fault = f"has {has} rows, and the log gives {needs}"
                who = replayed.tables.read(owner, partial(counts.describe, owner=owner))
                yield f"{name}.{table}: {who or f'unknown user {owner}'}: {fault}"
            if len(owners) > _USERS_NAMED:
                yield f"{name}.{table}: {len(owners) - _USERS_NAMED} more users differ"
