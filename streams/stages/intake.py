"""Intake: validate, stamp, mask, and put each submission on its user's partition."""

import json
from datetime import UTC, datetime
from typing import Any, NamedTuple, cast

from pydantic import ValidationError

from ...language.secrets.credentials import mask, mask_event, mask_payload
from ...language.secrets.names import alias, is_credential
from ...language.secrets.spans import SHORT_MASK
from ...schemas import topics
from ...schemas.base import DEFAULT_TENANT, FORMAT_VERSION
from ...schemas.command import MAX_COMMAND_BYTES, VERDICTS, Command
from ...schemas.errors import explain
from ...schemas.event import MAX_NAME_CHARS, Event
from ...schemas.ids import EVERYONE, NOBODY, derive, event_tag, owner_of, partition_of
from ...schemas.record import EXPIRY, DeadLetter, Erasure, Record, Refusal
from ...schemas.settings import Settings
from ..log.contract import Entry, Write
from .attribution import as_name, named_in
from .questions import OpenQuestions

UNREADABLE = "$unreadable"
"""The only field of an inbox message by which an importer hands over a line it could not read."""


class Unreadable(NamedTuple):
    """Input that an importer could not turn into an event, to be kept as a dead letter."""

    payload: str
    detail: str
    where: str | None = None
    tenant_id: str | None = None
    user_id: str | None = None

    def encode(self, most: int) -> bytes:
        """As an inbox message. JSON spends up to 12 bytes on a character, so it may be cut."""
        whole = json.dumps({UNREADABLE: [*self, False]}).encode()
        if len(whole) <= most:
            return whole
        short = self._replace(payload=self.payload[: most // 16], detail=self.detail[:500])
        return json.dumps({UNREADABLE: [*short, True]}).encode()


class Intake:
    """Its only state is `questions`, which the runner saves beside its position."""

    def __init__(self, settings: Settings, partitions: int, questions: str | None = None) -> None:
        self.questions = OpenQuestions(questions)
        self._zone = settings.zone
        self._most = settings.limits.event_bytes
        self._partitions = partitions

    def step(self, entry: Entry) -> list[Write]:
        """One write, except that a command for everyone goes to every partition."""
        answer = self._read(entry)
        if isinstance(answer, Refusal):
            return [self._dead_letter(entry, answer)]
        homes = (
            range(self._partitions)
            if answer.owner == EVERYONE
            else [partition_of(answer.owner, self._partitions)]
        )
        return [Write(topics.EVENTS, home, answer.fresh_key(), answer.encode()) for home in homes]

    def _read(self, entry: Entry) -> Record | Refusal:
        if not entry.value:
            return Refusal(reason="empty", detail="the message has no value")
        most = MAX_COMMAND_BYTES if entry.position.topic == topics.OPERATIONS else 0
        if len(entry.value) > max(most, self._most):
            size = f"{len(entry.value)} bytes, and limits.event_bytes is {self._most}"
            return Refusal(reason="too_large", detail=f"the message has {size}")
        value = entry.value.removeprefix(b"\xef\xbb\xbf")
        try:
            if entry.position.topic in topics.COMMAND_INPUTS:
                return self._command(entry, Command.model_validate_json(value))
            return self._event(entry, Event.model_validate_json(value))
        except ValidationError as error:
            if error.errors()[0]["type"] == "json_invalid":
                return Refusal(reason="not_json", detail=explain(error))
            if entry.position.topic == topics.INBOX and "command" in _fields(value):
                return Refusal(reason="misplaced", detail="commands belong on the commands topic")
            return Refusal(reason="invalid", detail=explain(error))

    def _event(self, entry: Entry, event: Event) -> Record | Refusal:
        if refusal := _unfit_owner(event):
            return refusal
        time = self._zoned(event.time or _arrival(entry).astimezone(self._zone))
        expires = event.expires and self._zoned(event.expires)
        # The arrival time tells apart equal positions on a restored or re-created inbox.
        named = alias(event.id) if event.id else derive(entry.position, entry.timestamp)
        owner = owner_of(event.tenant_id, event.user_id)
        masked = mask_event(event, self.questions.follow(owner, event, named))
        stamped = masked.model_copy(update={"id": named, "time": time, "expires": expires})
        return _record(entry, owner, event=stamped, timed=event.time is not None)

    def _zoned(self, time: datetime) -> datetime:
        time = time if time.tzinfo else time.replace(tzinfo=self._zone)
        offset = time.utcoffset()
        return time.astimezone(UTC) if offset and offset.total_seconds() % 60 else time

    def _command(self, entry: Entry, command: Command) -> Record | Refusal:
        if entry.position.topic == topics.COMMANDS and command.command not in VERDICTS:
            detail = f"the commands topic takes verdicts only: send {command.command} by a client"
            return Refusal(reason="not_allowed", detail=detail)
        if command.command in ("end_session", "retention") and (refusal := _unfit_owner(command)):
            return refusal
        if command.for_everyone:
            return _record(entry, EVERYONE, command=command)
        owner = owner_of(command.tenant_id, command.user_id or "")
        if command.command == "erase":
            tag = event_tag(owner, command.event_id) if command.event_id else None
            return _record(entry, owner, erasure=Erasure(event=tag, hashes=command.letters or []))
        if command.command == "expire":
            expiry = Erasure(event=EXPIRY, expired=command.tags or [], as_of=command.as_of)
            return _record(entry, owner, erasure=expiry)
        ids = {n: getattr(command, n) for n in ("session_id", "memory_id")}
        words = {n: getattr(command, n) for n in ("note", "reviewer")}
        masked = {name: alias(id) for name, id in ids.items() if id}
        masked |= {name: _fitted(said) for name, said in words.items() if said}
        return _record(entry, owner, command=command.model_copy(update=masked))

    def _dead_letter(self, entry: Entry, refusal: Refusal) -> Write:
        value = entry.value or b""
        fields = _fields(value)
        payload, truncated = value[: self._most].decode(errors="replace"), len(value) > self._most
        where, tenant, user = None, fields.get("tenant_id"), fields.get("user_id")
        match fields.get(UNREADABLE):
            case [str(payload), str(detail), where, tenant, user, bool(truncated)]:
                refusal = Refusal(reason="unreadable", detail=_plain(detail))
            case _:
                pass
        named = named_in(payload)
        user, event = as_name(user) or named.user_id, as_name(fields.get("id")) or named.event_id
        tenant = as_name(tenant) or named.tenant_id or (DEFAULT_TENANT if user else None)
        owner = owner_of(tenant, user) if tenant and user else NOBODY
        asked = self.questions.awaited(owner, _fields(payload).get("session_id"))
        letter = DeadLetter(
            version=FORMAT_VERSION,
            id=derive(entry.position, entry.timestamp),
            origin=entry.position,
            received_at=_arrival(entry),
            reason=refusal.reason,
            detail=mask(refusal.detail),
            payload=_plain(mask_payload(payload, asked)),
            truncated=truncated,
            where=mask(_plain(where)) if isinstance(where, str) else None,
            tenant_id=alias(tenant) if tenant and is_credential(tenant) else tenant,
            user_id=alias(user) if user and is_credential(user) else user,
        )
        key = topics.Key.fresh(owner, entry.position, event and event_tag(owner, alias(event)))
        home = partition_of(owner, self._partitions) if user else 0
        return Write(topics.DEAD_LETTER, home, str(key), letter.encode())


def masked_for_inbox(value: bytes, questions: OpenQuestions) -> bytes:
    """A client's message with the credentials masked that intake would mask."""
    try:
        event = Event.model_validate_json(value)
    except ValidationError:
        match _fields(value).get(UNREADABLE):
            case [str(payload), str(detail), *rest]:
                masked = [mask_payload(payload), mask(detail), *rest]
                return json.dumps({UNREADABLE: masked}).encode()
            case _:
                return value
    owner = owner_of(event.tenant_id, event.user_id)
    asked = questions.follow(owner, event, event.id) if event.id else None
    safe = mask_event(event, asked)
    return value if safe is event else safe.model_dump_json(exclude_defaults=True).encode()


def _unfit_owner(given: Event | Command) -> Refusal | None:
    """A user's name cannot be masked: every read and every erasure goes by it."""
    for field in ("tenant_id", "user_id"):
        if is_credential(getattr(given, field) or ""):
            detail = f"{field} is a credential, which would be stored: send a hash of it instead"
            return Refusal(reason="invalid", detail=detail)
    return None


def _fitted(text: str) -> str:
    """Masked, and if need be with a mark that cannot push the field past its limit."""
    masked = mask(text)
    return masked if len(masked) <= max(len(text), MAX_NAME_CHARS) else mask(text, SHORT_MASK)


def _arrival(entry: Entry) -> datetime:
    return datetime.fromtimestamp(entry.timestamp, UTC)


def _record(entry: Entry, owner: str, **content: Any) -> Record:
    return Record(
        version=FORMAT_VERSION,
        origin=entry.position,
        source=entry.position,
        owner=owner,
        received_at=_arrival(entry),
        **content,
    )


def _fields(value: bytes | str) -> dict[str, Any]:
    """Whatever can be read from a bad message, so that erasure can find its dead letter."""
    try:
        parsed = json.loads(value)
    except (ValueError, RecursionError):
        return {}
    return cast(dict[str, Any], parsed) if isinstance(parsed, dict) else {}


def _plain(text: str) -> str:
    """Without lone surrogates, which no store can hold."""
    return text.encode(errors="replace").decode()
