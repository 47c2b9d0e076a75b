"""JSON lines as inbox messages of the token's tenant, and the tickets that follow them."""

import hmac
import json
from typing import Any, cast

from pydantic import ValidationError

from ...schemas.base import DEFAULT_TENANT
from ...schemas.errors import AccessError, InvalidInputError
from ...schemas.event import MAX_NAME_CHARS, Event
from ...schemas.ids import NOBODY, owner_of
from ...schemas.topics import Position
from ...streams.stages.attribution import named_in
from ...streams.stages.intake import UNREADABLE, Unreadable
from ..backend import Line, Ticket, with_id
from ..importers.spelling import explain_event
from .problems import TooLargeError
from .shapes import MAX_BULK_LINES, BadLine
from .tokens import Token


def read_lines(token: Token, body: bytes, most: int) -> tuple[list[Line], list[BadLine]]:
    """Every message is written afresh, so intake never reads a tenant that was not checked."""
    if body.rstrip().count(b"\n") >= MAX_BULK_LINES:
        raise TooLargeError(f"A request takes {MAX_BULK_LINES} lines at most. Send several.")
    lines, invalid = list[Line](), list[BadLine]()
    for number, raw in enumerate(body.removeprefix(b"\xef\xbb\xbf").rstrip().split(b"\n"), 1):
        if not raw.strip():
            continue
        try:
            line, problem = _read(token, raw, f"line {number}", most)
        except AccessError as error:
            raise AccessError(f"Line {number}: {error} No line was published.") from None
        lines.append(line)
        if problem is not None:
            invalid.append(BadLine(line=number, detail=problem.encode(errors="replace").decode()))
    return lines, invalid


def _read(token: Token, raw: bytes, where: str, most: int) -> tuple[Line, str | None]:
    try:
        line = Line.of(with_id(token.permit(Event.model_validate_json(raw))))
    except ValidationError as error:
        detail = explain_event(error)
    else:
        if (size := len(line.value.encode())) <= most:
            return line, None
        detail = f"the event has {size} bytes, and limits.event_bytes is {most}"
    fields, payload, cut = _fields(raw), raw.decode(errors="replace"), False
    tenant, user = fields.get("tenant_id") or named_in(payload).tenant_id, fields.get("user_id")
    match fields.get(UNREADABLE):  # What `memweir ingest --url` could not read.
        case [str(payload), str(detail), place, tenant, user, bool(cut)]:
            where = place[:MAX_NAME_CHARS] if isinstance(place, str) else where
        case _:
            pass
    tenant, user = token.tenant(_name(tenant) or DEFAULT_TENANT), _name(user) or token.user_id
    owner = owner_of(token.tenant_for(tenant, user), user) if user else NOBODY
    message = json.loads(Unreadable(payload, detail, where, tenant, user).encode(most))
    message[UNREADABLE][-1] |= cut
    return Line(owner, json.dumps(message)), detail


def _fields(raw: bytes) -> dict[str, Any]:
    try:
        parsed = json.loads(raw)
    except (ValueError, RecursionError):
        return {}
    return cast(dict[str, Any], parsed) if isinstance(parsed, dict) else {}


def _name(value: object) -> str | None:
    usable = isinstance(value, str | int) and 0 < len(str(value)) <= MAX_NAME_CHARS
    return str(value).encode(errors="replace").decode() if usable else None


def seal(token: Token, ticket: Ticket) -> str:
    """Signed, so that a caller can only ask after the lines that it sent."""
    return _signed(token, f"{ticket.owner}.{ticket.origin}")


def unseal(token: Token, sealed: str) -> Ticket:
    plain = sealed.rpartition(".")[0]
    if not hmac.compare_digest(_signed(token, plain).encode(), sealed.encode()):
        raise InvalidInputError("tickets: one of them was not given to this token.")
    owner, topic, partition, offset = plain.split(".")
    return Ticket(owner, Position(topic, int(partition), int(offset)))


def _signed(token: Token, plain: str) -> str:
    return f"{plain}.{hmac.digest(token.key, plain.encode(), 'sha256')[:12].hex()}"
