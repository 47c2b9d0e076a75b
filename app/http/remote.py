"""The client's backend over HTTP. It uses the public routes, and none of the server's packages."""

import tempfile
import zipfile
from pathlib import Path
from typing import Any, cast

from pydantic_core import to_json

from ...projections.files import keep_private
from ...schemas import topics
from ...schemas.errors import ConflictError, InvalidInputError, UnavailableError, WaitTimeoutError
from ...schemas.memory import Decision, Receipt
from ...schemas.topics import Position
from .. import calls
from ..backend import Call, Result, Ticket
from . import shapes
from .link import Link

_OPAQUE = Position(topics.INBOX, 0, 0)
"""A server's ticket is one sealed string, which travels in place of the owner."""
_DATABASE_SUFFIXES = ".duckdb", ".db"


class Remote:
    """A `Backend` behind a server. The token's name is the reviewer's."""

    def __init__(self, url: str, token: str | None) -> None:
        self._link = Link(url, token)

    def close(self) -> None:
        self._link.close()

    def call(self, call: Call[Result]) -> Result:
        return cast(Result, self._send(call))

    def _send(self, call: Call[Any]) -> object:
        link = self._link
        # Defaults are left out, because a server of an earlier release refuses unknown fields.
        known = type(call).model_fields
        fields = {name: value for name, value in call if value != known[name].default}
        waiting = {name: fields.pop(name) for name in calls.Waiting.model_fields if name in fields}
        fields.pop("reviewer", None)
        match call:
            case calls.Add():
                body = call.event.model_dump(exclude_defaults=True)
                receipt = link.post(Receipt, "events", body, **waiting)
                if call.wait and receipt.status == "queued":
                    within = "in time" if call.timeout is None else f"within {call.timeout:g} s"
                    raise WaitTimeoutError(f"Not decided {within}. The input is kept.")
                return receipt
            case calls.Publish():
                lines = "\n".join(line.value for line in call.lines).encode()
                sealed = link.post(shapes.Published, "bulk", lines).tickets
                return [Ticket(one, _OPAQUE) for one in sealed]
            case calls.Results():
                fields["tickets"] = [ticket.owner for ticket in call.tickets]
            case calls.Review():
                return link.post(Decision, fields.pop("verdict"), fields)
            case calls.Snapshot():
                return self._snapshot(call.path, call.tenant_id)
            case calls.Backup():
                return self._backup(call.path)
        method, path = call.route.split()
        if method == "GET":
            query = {name: _in_url(value) for name, value in fields.items()}
            return link.get(call.result_type(), path, **query)
        return link.post(call.result_type(), path, fields, **waiting)

    def _snapshot(self, path: str, tenant_id: str | None) -> None:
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

    def _backup(self, path: str) -> int:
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


def _in_url(value: object) -> object:
    return to_json(value).decode() if isinstance(value, dict) else value


def _only(tenant_id: str | None) -> dict[str, str]:
    return {"tenant_id": tenant_id} if tenant_id else {}
