"""The client's backend over HTTP. It uses the public routes, and none of the server's packages."""

import tempfile
import zipfile
from datetime import datetime
from pathlib import Path
from typing import Any

from ...projections.files import keep_private
from ...recall.request import RecallRequest
from ...schemas import topics
from ...schemas.command import Command
from ...schemas.errors import (
    ConflictError,
    InvalidInputError,
    NotFoundError,
    UnavailableError,
    WaitTimeoutError,
)
from ...schemas.event import Event
from ...schemas.memory import Card, Decision, Memory, Receipt
from ...schemas.policy import GatePolicy
from ...schemas.record import DeadLetter
from ...schemas.reports import Erased, ErasureMarker, Export, Replayed, Status, Table, Trace
from ...schemas.topics import Position
from ..backend import Line, Tally, Ticket, Who
from . import shapes
from .link import Link

_OPAQUE = Position(topics.INBOX, 0, 0)
"""A server's ticket is one sealed string, which travels in place of the owner."""
_DATABASE_SUFFIXES = ".duckdb", ".db"


class Remote:
    """A `Backend` behind a server. The token's name is the reviewer's."""

    def __init__(self, url: str, token: str | None) -> None:
        self._link = Link(url, token)
        self._get, self._post = self._link.get, self._link.post

    def close(self) -> None:
        self._link.close()

    def add(self, events: list[Event], wait: bool, timeout: float | None) -> list[Receipt]:
        bodies = (event.model_dump(exclude_defaults=True) for event in events)
        receipts = [self._post(Receipt, "events", b, wait=wait, timeout=timeout) for b in bodies]
        if wait and any(receipt.status == "queued" for receipt in receipts):
            within = "in time" if timeout is None else f"within {timeout:g} s"
            raise WaitTimeoutError(f"Not decided {within}. The input is kept.")
        return receipts

    def add_messages(
        self, messages: list[Any], base: dict[str, Any], wait: bool, timeout: float | None
    ) -> list[Receipt]:
        body = base | {"messages": messages, "time": base.get("time") or None}
        return self._post(list[Receipt], "messages", body, wait=wait, timeout=timeout)

    def publish(self, lines: list[Line]) -> list[Ticket]:
        body = "\n".join(line.value for line in lines).encode()
        published = self._post(shapes.Published, "bulk", body)
        return [Ticket(sealed, _OPAQUE) for sealed in published.tickets]

    def tally(self, tickets: list[Ticket]) -> list[Tally]:
        body = {"tickets": [ticket.owner for ticket in tickets]}
        results = self._post(list[shapes.LineResult], "bulk/results", body)
        return [Tally(**dict(result)) for result in results]

    def wait(self, timeout: float | None) -> None:
        self._post(type(None), "wait", {}, timeout=timeout)

    def recall(self, request: RecallRequest) -> Card:
        return self._post(Card, "recall", request)

    def memories(
        self, who: Who, kind: str | None, status: str | None, limit: int | None, after: str | None
    ) -> list[Memory]:
        query = {"kind": kind, "status": status or shapes.ALL_STATUSES, **who._asdict()}
        return self._get(list[Memory], "memories", **query, limit=limit, after=after)

    def trace(self, who: Who, id: str) -> Trace:
        return self._get(Trace, "trace", **who._asdict(), id=id)

    def pending(self, tenant_id: str, limit: int | None, after: str | None) -> list[Memory]:
        return self._get(list[Memory], "pending", tenant_id=tenant_id, limit=limit, after=after)

    def review(
        self, tenant_id: str, id: str, approve: bool, reviewer: str, note: str | None
    ) -> Decision:
        body = {"tenant_id": tenant_id, "id": id, "note": note}
        return self._post(Decision, "approve" if approve else "reject", body)

    def command(self, command: Command) -> list[Decision]:
        who = {"tenant_id": command.tenant_id, "user_id": command.user_id}
        if command.command == "retract":
            body = who | {"id": command.id, "reason": command.note}
            return self._post(list[Decision], "retract", body)
        self._post(type(None), "end-session", who | {"session_id": command.session_id})
        return []

    def export(self, who: Who) -> Export:
        return self._get(Export, "export", **who._asdict())

    def erase(self, who: Who, event_id: str | None) -> Erased:
        return self._post(Erased, "erase", who._asdict() | {"event_id": event_id})

    def erasures(self) -> list[ErasureMarker]:
        return self._get(list[ErasureMarker], "erasures")

    def replay(
        self,
        verify: bool,
        policy: GatePolicy | None,
        apply: bool,
        reembed: str | None,
        reread: bool,
    ) -> Replayed:
        body = {"verify": verify, "policy": policy, "apply": apply, "reembed": reembed or False}
        # A server of an earlier release refuses a field that it does not know.
        return self._post(Replayed, "replay", body | ({"reread": True} if reread else {}))

    def status(self) -> Status:
        return self._get(Status, "status")

    def policy(self) -> GatePolicy:
        return self._get(GatePolicy, "policy")

    def digest(self) -> str:
        return self._get(shapes.Digest, "digest").digest

    def sql(
        self, query: str, params: list[Any] | dict[str, Any] | None, tenant_id: str | None
    ) -> Table:
        return self._post(Table, "sql", {"query": query, "params": params, **_only(tenant_id)})

    def snapshot(self, path: str, tenant_id: str | None) -> None:
        target = Path(path)
        database = target.suffix.lower() in _DATABASE_SUFFIXES
        vacant = not database and target.is_dir() and not any(target.iterdir())
        if target.exists() and not vacant:
            raise InvalidInputError(f"{target} exists already. Remove it, or name a new path.")
        if not target.parent.is_dir():
            raise InvalidInputError(f"There is no folder {target.parent}. Create it first.")
        self._fetch(
            target, "snapshot", format="duckdb" if database else "parquet", **_only(tenant_id)
        )

    def backup(self, path: str) -> int:
        if Path(path).exists():
            raise ConflictError(f"{path} already exists. Name a new file.")
        return int(self._fetch(Path(path), "backup")[shapes.RECORDS_HEADER])

    def _fetch(self, target: Path, route: str, **query: str) -> Any:
        """Download to a path, where it appears whole or not at all. Returns the headers."""
        try:
            with tempfile.TemporaryDirectory(dir=target.parent, prefix=".memweir-") as scratch:
                draft = Path(scratch, "download")
                headers = self._link.download(route, draft, **query)
                if query.get("format") == "parquet":
                    with zipfile.ZipFile(draft) as tables:
                        tables.extractall(draft := Path(scratch, "tables"))
                    if target.is_dir():
                        target.rmdir()
                keep_private(draft)
                draft.replace(target)
        except OSError as error:
            if isinstance(error, UnavailableError):
                raise
            raise UnavailableError(f"Cannot write {target}: {error.strerror}.") from error
        return headers

    def dead_letters(
        self, tenant_id: str | None, limit: int | None, after: str | None
    ) -> list[DeadLetter]:
        query = {"tenant_id": tenant_id, "limit": limit, "after": after}
        return self._get(list[DeadLetter], "dead-letters", **query)

    def retry(self, id: str, replacement: Event | None) -> list[Decision]:
        return self._post(list[Decision], "retry", {"id": id, "event": replacement})

    def find(self, tenant_id: str, id: str) -> Memory | None:
        try:
            return self._get(Memory, "memory", tenant_id=tenant_id, id=id)
        except NotFoundError:
            return None

    def users(self, tenant_id: str) -> list[str]:
        return self._get(list[str], "users", tenant_id=tenant_id)

    def conversation(self, who: Who, session_id: str | None) -> list[Event]:
        return self._get(list[Event], "conversation", **who._asdict(), session_id=session_id)

    def outcomes(self, tenant_id: str | None, since: datetime) -> list[dict[str, Any]]:
        query = {"tenant_id": tenant_id, "since": since.isoformat()}
        return self._get(list[dict[str, Any]], "outcomes", **query)


def _only(tenant_id: str | None) -> dict[str, str]:
    return {"tenant_id": tenant_id} if tenant_id else {}
