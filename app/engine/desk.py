"""Handlers of the calls that list cases with their counts, and rule on many at once."""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import chain

from ...projections import listing
from ...projections.analytics import cases
from ...projections.stores.tables import TableStore
from ...replay import audit
from ...schemas.errors import ConflictError, NotFoundError
from ...schemas.ids import owner_of
from ...schemas.memory import Memory
from ...schemas.reasons import VERDICT_REASONS
from ...schemas.record import Record
from .. import desk_calls
from ..backend import Ticket
from ..desk_calls import Case, Cases, MemoryCount, MemoryPage, Ruled, Tenant
from .engine import Engine
from .review import verdict_on, with_conflicts

_EPOCH = datetime.fromtimestamp(0, UTC)


def queue(engine: Engine, call: desk_calls.Queue) -> Cases:
    found = _cases(engine, call, cases.queue, _filter(call)._replace(ids=(*call.ids,)), "pending")
    tenants = {case.memory.tenant_id for case in found.items}
    own = ([c.memory for c in found.items if c.memory.tenant_id == id] for id in tenants)
    memories = {one.id: one for held in own for one in with_conflicts(engine, held)}
    return found.having(items=[case.having(memory=memories[case.id]) for case in found.items])


def decisions(engine: Engine, call: desk_calls.Decisions) -> Cases:
    chosen = _filter(call)._replace(
        verdicts=call.verdicts, day=call.day, since=call.since, zone=engine.settings.timezone
    )
    return _cases(engine, call, cases.decisions, chosen, "pending" if call.verdicts else None)


def _filter(call: desk_calls.CaseFilter) -> cases.Filter:
    return cases.Filter(call.tenant_id, call.user_id, call.user.strip(), call.words, call.reason)


def _cases(
    engine: Engine,
    call: desk_calls.CaseFilter,
    source: Callable[[TableStore, cases.Filter, int], cases.Page],
    chosen: cases.Filter,
    mark: str | None,
) -> Cases:
    limit = call.limit and call.offset + call.limit
    pages = engine.projector.in_every_shard(lambda store: source(store, chosen, limit), mark=mark)
    return call.merged(
        Cases(total=0, reasons=page.reasons, items=[*map(_case, page.found)]) for page in pages
    )


def _case(found: cases.Found) -> Case:
    stands = found.latest and found.reason == found.memory.reason
    return Case(
        id=found.id,
        time=_EPOCH + timedelta(microseconds=found.micros),
        place=found.place,
        outcome=found.outcome,
        reason=found.reason,
        reviewer=found.reviewer,
        note=found.note,
        reopenable=stands and _is_open_to("reopen", found.memory),
        memory=found.memory,
    )


def tenants(engine: Engine, call: desk_calls.Tenants) -> list[Tenant]:
    chosen = cases.Filter(call.tenant_id, call.user_id)
    count = partial(cases.tenants, chosen=chosen)
    shards = engine.projector.in_every_shard(count, remember=("tenants", chosen))
    return call.merged(
        Tenant(tenant_id=id, users=users, waiting=waiting) for id, users, waiting in chain(*shards)
    )


def browse(engine: Engine, call: desk_calls.Browse) -> MemoryPage:
    engine.check_query(call.query or "")
    selection = engine.projector.selection(call.owner, call.query, None, None)

    def read(store: TableStore) -> MemoryPage:
        counted = listing.memory_counts(store, selection)
        counts = [MemoryCount(kind=k, status=s, count=n) for (k, s), n in counted.items()]
        statuses = call.status or [one.status for one in counts]
        chosen = (c for c in counts if call.kind in (None, c.kind) and c.status in statuses)
        page = call.kind, statuses, call.offset, call.limit
        items = cases.newest_memories(store, selection, *page)
        return MemoryPage(total=sum(one.count for one in chosen), counts=counts, items=items)

    return engine.projector.in_tables(call.owner, read)


def review_many(engine: Engine, call: desk_calls.ReviewMany) -> list[Ruled]:
    """Every verdict is logged before the first is waited for. One that fails stops no other."""
    ids = list(dict.fromkeys(call.ids))
    find = partial(cases.held_memories, chosen=cases.Filter(call.tenant_id, call.user_id), ids=ids)
    held = {one.id: one for one in chain(*engine.projector.in_every_shard(find, mark="pending"))}
    tickets = {
        id: engine.submit(verdict_on(held[id], call))
        for id in ids
        if id in held and _is_open_to(call.verdict, held[id])
    }
    return [
        _ruled(engine, held[id], tickets.get(id))
        if id in held
        else Ruled(id=id, result="not_found")
        for id in ids
    ]


def _is_open_to(verdict: str, memory: Memory) -> bool:
    if verdict == "reopen":
        return memory.reason in VERDICT_REASONS and memory.status != "expired"
    return memory.status == "pending"


def _ruled(engine: Engine, memory: Memory, ticket: Ticket | None) -> Ruled:
    try:
        decisions = engine.decided(ticket) if ticket else []
    except (ConflictError, NotFoundError):
        decisions = []
    if not (ticket and decisions):
        return _overtaken(engine, memory)
    record = engine.answer(ticket)
    states = record.states if isinstance(record, Record) else []
    return Ruled(
        id=memory.id,
        result="done",
        memory=decisions[0].memory,
        reviewer=decisions[0].reviewer,
        replaced=[state.id for state in states if state.superseded_by == memory.id],
    )


def _overtaken(engine: Engine, memory: Memory) -> Ruled:
    """Say who got there first."""
    try:
        trace = audit.trace(engine.journal, owner_of(memory.tenant_id, memory.user_id), memory.id)
    except NotFoundError:
        return Ruled(id=memory.id, result="not_found")
    named = (c.reviewer for c in reversed(trace.changes) if c.reason == trace.changes[-1].reason)
    reviewer = next(filter(None, named), None)
    return Ruled(id=memory.id, result="conflict", memory=trace.memory, reviewer=reviewer)
