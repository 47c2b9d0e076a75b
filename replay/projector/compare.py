"""Reduce what a store set holds to a digest, or to its differences from another."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from typing import Any

from ...projections import catalog
from ...projections.contract import Tally
from ...projections.files import DamagedError
from ...projections.stores.buffered import Buffered
from .store_set import StoreSet

_USERS_NAMED = 10


def _totals(
    buffered: Buffered[Any], exact: bool, group: Callable[[Tally], Hashable]
) -> dict[Any, tuple[int, int]]:
    totals: dict[Any, tuple[int, int]] = {}
    with buffered.current() as store:
        for tally in store.tally(exact):
            rows, checksum = totals.get(key := group(tally), (0, 0))
            totals[key] = rows + tally.rows, checksum + tally.checksum
    return totals


def digest(store_set: StoreSet) -> str:
    def by_table(store: Buffered[Any]) -> list[Any]:
        return sorted(_totals(store, False, lambda tally: tally.table).items())

    with ThreadPoolExecutor(1) as pool:
        # DuckDB does its share without the interpreter, so the others go alongside.
        tables = pool.submit(by_table, store_set.tables)
        totals = by_table(store_set.vectors), by_table(store_set.graph), tables.result()
    return sha256(repr(totals).encode()).hexdigest()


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
                with replayed.tables.current() as tables:
                    yield f"{name}.{table}: {catalog.describe(tables, owner)}: {fault}"
            if len(owners) > _USERS_NAMED:
                yield f"{name}.{table}: {len(owners) - _USERS_NAMED} more users differ"
