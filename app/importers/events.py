"""Fields as a valid event, the same one however its file was saved."""

import json
import re
import unicodedata
from contextlib import suppress
from datetime import datetime

from pydantic import ValidationError

from ...schemas.errors import InvalidInputError
from ...schemas.event import Event
from ...schemas.ids import derive
from .conventions import Conventions, whole
from .decoding import too_long
from .options import Fields, Options, UnsettledError
from .spelling import explain_event
from .tally import Tally
from .times import time_of
from .turns import role_named

# Composed piece by piece, because normalising a long run of marks takes quadratic time.
_MARK = "\u0300-\u036f\u1160-\u11ff\u3099\u309a"
_DECOMPOSED = re.compile(f"[^{_MARK}][{_MARK}]{{1,8}}")
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")


def event_from(fields: Fields, options: Options, conventions: Conventions, tally: Tally) -> Event:
    fields = {name: _tidy(value) for name, value in fields.items()}
    defaults = {"user_id": options.user, "tenant_id": options.tenant, "time": options.time}
    fields |= {name: value for name, value in defaults.items() if fields.get(name) in (None, "")}
    for name in ("time", "expires"):
        if fields.get(name) not in (None, ""):
            time = time_of(fields[name], conventions)
            fields[name] = time if time.tzinfo else time.replace(tzinfo=options.zone)
    if options.scope and isinstance(own := fields.get("scope") or {}, dict):
        fields["scope"] = options.scope | own
    if fields.get("role") not in (None, ""):
        fields["role"] = role_named(fields["role"])
    if type(fields.get("text")) in (int, float):
        fields["text"] = str(fields["text"])
    if isinstance(signals := fields.get("signals"), dict):
        fields["signals"] = {name: _reading(value) for name, value in signals.items()}
    if isinstance(action := fields.get("action"), dict) and isinstance(action.get("params"), dict):
        params = {n: whole(v) if isinstance(v, float) else v for n, v in action["params"].items()}
        fields["action"] = action | {"params": params}
    if isinstance(proposals := fields.get("proposals"), list):
        # A quote must still be found in the text.
        fields["proposals"] = [
            {name: _tidy(value) for name, value in one.items()} if isinstance(one, dict) else one
            for one in proposals
        ]
    try:
        event = Event.model_validate(fields)
        if event.id is None:
            event = event.model_copy(update={"id": _derived_id(event, tally)})
        size = len(event.model_dump_json(exclude_defaults=True).encode())
    except ValidationError as error:
        if [(e["type"], e["loc"]) for e in error.errors()] == [("missing", ("user_id",))]:
            raise UnsettledError("no user_id; say whose memory this is with --user") from None
        raise InvalidInputError(explain_event(error)) from None
    except ValueError:
        raise InvalidInputError("holds half of a character: a lone \\ud800 to \\udfff") from None
    if size > options.limits.event_bytes:
        raise too_long(options.limits.event_bytes)
    return event


def _derived_id(event: Event, tally: Tally) -> str:
    """From the content and how often it came before in the file, never from a name or a line."""
    content = event.model_dump(mode="json", exclude_defaults=True, exclude={"time"})
    moment = event.time.timestamp() if isinstance(event.time, datetime) else None
    key = derive(json.dumps(content, sort_keys=True), moment, size=12)
    return f"{key}-{before}" if (before := tally.add(key)) else key


def _tidy(value: object) -> object:
    if isinstance(value, str):
        if not value.isascii():
            # Exports cut text in UTF-16 units, and so leave half an emoji behind.
            value = _HALF_CHARACTER.sub("\ufffd", value)
            value = _DECOMPOSED.sub(lambda run: unicodedata.normalize("NFC", run[0]), value)
        return value.replace("\xa0", " ").rstrip("\0").strip()
    return whole(value) if isinstance(value, float) else value


def _reading(value: object) -> object:
    """A number that was saved as text is a number, if no digit is lost by saying so."""
    value = _tidy(value)
    if isinstance(value, str) and len(value) < 16 and value[-1:].isdigit():
        with suppress(ValueError):
            if value in (str(number := float(value)), str(whole(number))):
                return whole(number)
    return value
