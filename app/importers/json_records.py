"""Recognise each JSON record by its keys, and take it apart into events' fields."""

import json
import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import IO, Any

from ...schemas.errors import InvalidInputError
from ...schemas.event import Event
from ...schemas.ids import derive
from . import JSON_FORMATS, exports
from .json_stream import Value, values_in
from .mem0 import mem0_fields
from .options import Fields, Options, Piece
from .skipped import DO_NOT_REMEMBER, ONLY_ATTACHMENT, has_attachment, is_marked_private
from .spelling import normal, refuse_slips
from .tally import Tally
from .turns import turns_in
from .vocabulary import FIELDS, LISTS_OF_RECORDS

_BY_KEY = {
    "mapping": "chatgpt",
    "current_node": "chatgpt",
    "chat_messages": "claude",
    "conversations": "sharegpt",
    "messages": "openai",
    "content": "openai",
    "tool_calls": "openai",
    "function_call": "openai",
    "memory": "mem0",
}
_SETTING = ("user_id", "tenant_id", "session_id", "time", "location", "metadata")
_EVENT_ONLY = frozenset(("text", "speaker", "signals", "action", "share", "proposals"))
_MOST_INSTRUCTIONS = 200


def format_of(record: dict[str, Any]) -> str:
    if "text" in record or (
        "content" in record and ("role" not in record or _EVENT_ONLY & set(record))
    ):
        return "events"
    if "title" in record and "create_time" in record:
        return "chatgpt"  # An empty conversation has no mapping.
    return next((name for key, name in _BY_KEY.items() if key in record), "events")


class JsonReader:
    def __init__(self, options: Options, tally: Tally) -> None:
        self._options = options
        self._tally = tally
        self._loose_session: str | None = None
        self._instructions: dict[str, tuple[float, Piece]] = {}

    def pieces(self, text: IO[str]) -> Iterator[Piece]:
        for found in values_in(text, self._options.limits.event_bytes):
            if found.item == 1:
                self._loose_session = None
            inside = found.value if isinstance(found.value, dict) else {}
            lists = [inside[key] for key in LISTS_OF_RECORDS if isinstance(inside.get(key), list)]
            if lists and format_of(inside) == "events" and "text" not in inside:
                for item, record in enumerate(lists[0], start=1):
                    yield from self._record(Value(found.line, item, "", record))
            else:
                yield from self._record(found)
        yield from (piece for _, piece in self._instructions.values())

    def _record(self, found: Value) -> Iterator[Piece]:
        line = f"{found.line} (item {found.item})" if found.item else str(found.line)
        record, kind = found.value, "events"
        if isinstance(record, list) and record and isinstance(record[0], dict):
            record = {"messages": record}
        try:
            if isinstance(record, InvalidInputError):
                raise record
            if not isinstance(record, dict):
                raise InvalidInputError("not a JSON object")
            given = self._options.format
            kind = given if given and given in JSON_FORMATS else format_of(record)
            if given == kind and format_of(record) not in (kind, "events"):
                raise InvalidInputError(f"the record is {format_of(record)}, not --format {kind}")
            if kind == "events":
                yield Piece(line, found.raw or record, _event_fields(record), kind)
            elif kind == "mem0":
                yield Piece(
                    line, found.raw or record, mem0_fields(record, self._options.user), kind
                )
            else:
                yield from self._conversation(line, record, kind)
        except InvalidInputError as error:
            owner = record if isinstance(record, dict) else {}
            if kind == "chatgpt" and is_marked_private(record):
                yield Piece(line, "", DO_NOT_REMEMBER, kind)
                return
            raw = found.raw or (record if record is not error else "")
            yield Piece(line, raw, error, kind, owner.get("user_id"), owner.get("tenant_id"))

    def _conversation(self, line: str, record: dict[str, Any], kind: str) -> Iterator[Piece]:
        if kind != format_of(record):
            raise InvalidInputError(f"the record is not in --format {kind}")
        if kind == "chatgpt":
            session = record.get("conversation_id") or record.get("id")
            base = {"session_id": session, "time": record.get("create_time")}
            messages = exports.chatgpt_messages(record)
            pieces = _spoken(line, kind, base, messages, exports.chatgpt_turns)
            return self._without_instructions(_unless_private(record, pieces))
        if kind == "claude":
            base = {"session_id": record.get("uuid"), "time": record.get("created_at")}
            return _spoken(line, kind, base, exports.claude_messages(record), exports.claude_turns)
        if kind == "sharegpt":
            messages, turns = _sharegpt_messages(record), _sharegpt_turns
        elif "messages" in record:
            messages, turns = exports.as_list(record["messages"], "messages"), _openai_turns
        else:
            return self._loose(line, record)
        base = _present({"session_id": record.get("id")}) | _setting(record)
        return self._history(list(_spoken(line, kind, base, messages, turns)))

    def _without_instructions(self, pieces: Iterable[Piece]) -> Iterator[Piece]:
        """ChatGPT repeats custom instructions in every conversation. Keep each text's earliest."""
        for piece in pieces:
            fields = piece.fields
            if not isinstance(fields, dict) or not exports.holds_instructions(piece.raw):
                yield piece
                continue
            key, time = derive(fields["text"]), fields.get("time")
            since = time if isinstance(time, int | float) else math.inf
            if key not in self._instructions or since < self._instructions[key][0]:
                said = {"text": fields["text"], "time": time}
                self._instructions[key] = since, piece._replace(fields=said, raw=fields["text"])
            if len(self._instructions) > _MOST_INSTRUCTIONS:
                yield self._instructions.pop(next(iter(self._instructions)))[1]

    def _loose(self, line: str, message: dict[str, Any]) -> Iterator[Piece]:
        """Messages that stand alone make one session for each list, named after its first."""
        for piece in _spoken(line, "openai", {}, [message], _openai_turns):
            if isinstance(piece.fields, dict):
                if piece.fields["role"] != "system":
                    self._loose_session = self._loose_session or _mark(piece.fields)
                piece.fields.setdefault("session_id", self._loose_session)
            yield piece

    def _history(self, pieces: list[Piece]) -> Iterator[Piece]:
        """A request log repeats the history on every line, so skip the turns already read."""
        turns = [piece.fields for piece in pieces if isinstance(piece.fields, dict)]
        marks = [_mark(turn) for turn in turns if turn["role"] != "system"] or [""]
        # A conversation is named after its first exchange, unless its first request came alone.
        opening = derive("opening", marks[0])
        if len(marks) == 1:
            self._tally.add(opening)
        session = opening if self._tally.count(opening) else derive(*marks[:2])
        history = ""
        for piece in pieces:
            if isinstance(turn := piece.fields, dict):
                turn.setdefault("session_id", session)
                if piece.format == "sharegpt" and not self._options.user:
                    # A dump holds many people, so each conversation is somebody else's.
                    turn.setdefault("user_id", f"sharegpt-{turn['session_id']}")
                key = derive(
                    turn.get("tenant_id"),
                    turn.get("user_id"),
                    turn["session_id"],
                    turn.get("scope"),
                    history,
                )
                if turn["role"] != "system":
                    key = history = derive(key, _mark(turn))
                if self._tally.add(derive(turn["role"], key)):
                    continue
            yield piece


def _spoken(
    line: str,
    kind: str,
    base: Fields,
    messages: list[Any],
    turns: Callable[[dict[str, Any]], Iterable[Fields]],
) -> Iterator[Piece]:
    """A bad message is refused alone. One with no time takes that of the one before."""
    base = _present(base)
    for number, message in enumerate(messages, start=1):
        where = f"{line} (message {number})".replace(") (", ", ") if len(messages) > 1 else line
        try:
            silent = True
            for turn in turns(exports.as_object(message, "a message")):
                fields = base | _present(turn)
                base |= _present({"time": fields.get("time")})
                if "action" in fields or fields.get("text", "").strip():
                    silent = False
                    yield Piece(where, message, fields, kind)
            if silent and has_attachment(message):
                yield Piece(where, message, ONLY_ATTACHMENT, kind)
        except InvalidInputError as error:
            owner = base | (message if isinstance(message, dict) else {})
            yield Piece(where, message, error, kind, owner.get("user_id"), owner.get("tenant_id"))


def _unless_private(conversation: dict[str, Any], pieces: Iterable[Piece]) -> Iterator[Piece]:
    """What is marked private is not kept even as a dead letter."""
    for piece in pieces:
        is_private = is_marked_private(conversation) or is_marked_private(piece.raw)
        yield piece._replace(fields=DO_NOT_REMEMBER) if is_private else piece


def _present(fields: Fields) -> Fields:
    return {name: value for name, value in fields.items() if value is not None and value != ""}


def _mark(turn: Fields) -> str:
    content = [turn["role"], turn.get("text", "").strip(), turn.get("action")]
    return derive(json.dumps(content, sort_keys=True))


def _event_fields(record: dict[str, Any]) -> Fields:
    """Letter case and spaces in a name are forgiven. Any other name is left to be refused."""
    fields: Fields = {}
    for name, value in record.items():
        plain = normal(name)
        usable = plain in Event.model_fields and plain not in record and plain not in fields
        fields[plain if usable else name] = value
    return fields


def _setting(record: dict[str, Any]) -> Fields:
    """Whose a message is, and when and where it was said, under any usual name."""
    named = {FIELDS.get(normal(name), name): value for name, value in record.items()}
    named |= {name: record[name] for name in _SETTING if name in record}
    refuse_slips(named, _SETTING if "time" in named else (*_SETTING, "timestamp"))
    scope = record.get("scope") if isinstance(record.get("scope"), dict) else None
    return _present({"time": named.get("date"), "scope": scope}) | _present(
        {n: named.get(n) for n in _SETTING}
    )


def _openai_turns(message: dict[str, Any]) -> list[Fields]:
    setting = _setting(message)
    return [setting | fields for _, fields in turns_in(message)]


def _sharegpt_messages(record: dict[str, Any]) -> list[Any]:
    system = [{"from": "system", "value": record["system"]}] if record.get("system") else []
    chosen = record.get("chosen") or []
    last = [{"from": "gpt", "value": chosen}] if isinstance(chosen, str) else chosen
    messages = exports.as_list(record["conversations"], "conversations")
    return [*system, *messages, *(last if isinstance(last, list) else [last])]


def _sharegpt_turns(message: dict[str, Any]) -> list[Fields]:
    role = message.get("from", message.get("role"))
    words = [message[key] for key in ("value", "content", "text") if key in message]
    if not words:
        raise InvalidInputError("the message has no value")
    if role == "function_call":
        with suppress(ValueError, TypeError, RecursionError):
            calls = json.loads(words[0])
            made = {"role": role, "tool_calls": calls if isinstance(calls, list) else [calls]}
            return [fields for _, fields in turns_in(made)]
    rest = {name: value for name, value in message.items() if name not in ("from", "value", "text")}
    return _openai_turns(rest | {"role": role, "content": words[0]})
