"""What mem0 exports: each memory becomes a statement by its user, under the memory's own id."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import date, timedelta
from functools import lru_cache
from typing import Any, TypeVar

from ...language.secrets.credentials import mask
from ...schemas.errors import MemweirError
from ...schemas.event import Event
from ...schemas.ids import derive
from .exports import as_object
from .options import Fields
from .spelling import refuse_slips

Other = TypeVar("Other")

# mem0 leaves the subject out, and "Is vegetarian" would be read as a question.
_NO_SUBJECT = re.compile(r"(?:Is|Was|Does|Did|Can|Could|Will|Would)(?:n['’]?t|not)? (?!I\b)")
_FIELDS = ("id", "memory", "user_id", "created_at", "updated_at", "metadata")
_SCOPE = {"agent": "agent_id", "app": "app_id"}
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_USERS_CACHED = 256


class Mem0Event(Event):
    """mem0 rewrites a memory under its id, so a later export may give that id other words."""


def mem0_fields(memory: dict[str, Any], default_user: str | None) -> Fields:
    """A memory as something that its user said, when its text was last written."""
    refuse_slips(memory, _FIELDS)
    beside = {name: memory[name] for name in ("agent_id", "categories") if memory.get(name)}
    scope = {key: memory[name] for key, name in _SCOPE.items() if memory.get(name)}
    text = memory.get("memory")
    if isinstance(text, str) and _NO_SUBJECT.match(text) and not text.rstrip().endswith("?"):
        text = f"User {text[0].lower()}{text[1:]}"
    user = memory.get("user_id")
    if user in (None, ""):  # An agent's or an app's own memory.
        user = default_user or next((f"{key}-{name}" for key, name in scope.items()), None)
    return {
        "id": memory.get("id"),
        "user_id": user,
        "session_id": memory.get("run_id") or memory.get("session_id"),
        "scope": scope,
        "text": text,
        "time": memory.get("updated_at") or memory.get("created_at"),
        "expires": _end_of(memory.get("expiration_date")),
        "metadata": beside | as_object(memory.get("metadata"), "metadata") or None,
    }


def _end_of(expiration: object) -> object:
    """A memory still holds on its expiration date."""
    if isinstance(expiration, str) and _DAY.fullmatch(expiration):
        with suppress(ValueError, OverflowError):
            return (date.fromisoformat(expiration) + timedelta(days=1)).isoformat()
    return expiration


def reconciled(
    items: Iterable[tuple[str, Event | Other]], stored: Callable[[str, str], list[Event]]
) -> Iterator[tuple[str, Event | Other]]:
    """Fit mem0's memories to what earlier imports left. `stored` gives a user's events.

    One that is there already, under any id, is sent as it is stored, and so adds nothing. One that
    mem0 has rewritten since is a new event, whose id is the memory's with a suffix.
    """

    @lru_cache(maxsize=_USERS_CACHED)
    def held(tenant_id: str, user_id: str) -> tuple[set[str | None], dict[object, Event]]:
        try:
            events = stored(tenant_id, user_id)
        except MemweirError:  # As with a token that may only write.
            events = []
        return {one.id for one in events}, {_content(one): one for one in events}

    for where, item in items:
        if isinstance(item, Mem0Event) and item.time:
            ids, by_content = held(item.tenant_id, item.user_id)
            content = _content(item.model_copy(update={"text": mask(item.text or "")}))
            same = by_content.get(content)
            if same and (not same.scope or same.scope == item.scope):
                item = same
            elif item.id in ids:
                item = item.model_copy(update={"id": f"{item.id}-{derive(*content, size=4)}"})
        yield where, item


def _content(event: Event) -> tuple[object, ...]:
    agent = (event.metadata or {}).get("agent_id")
    return event.text, event.time and event.time.timestamp(), event.session_id, str(agent)
