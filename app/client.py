"""The Memweir client."""

import atexit
import functools
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date, datetime
from pathlib import Path
from typing import Annotated, Any, ParamSpec, Protocol, Self, TypeVar, cast

from pydantic import Field, ValidationError, validate_call

from ..recall.request import RecallRequest
from ..schemas.base import DEFAULT_TENANT
from ..schemas.command import Command
from ..schemas.errors import InvalidInputError, explain
from ..schemas.event import Action, Event, Name, Proposal, Words
from ..schemas.memory import Card, Decision, Memory, Receipt
from ..schemas.record import DeadLetter
from ..schemas.reports import Erased, Export, Replayed, Status, Trace
from ..schemas.scope import Scope
from ..schemas.settings import Settings
from . import bulk
from .backend import Backend, Who
from .config import StrPath, load_policy, load_settings
from .directory import Directory

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

Time = datetime | date | str
Limit = Annotated[int, Field(ge=0, le=2**31)]
Seconds = Annotated[float, Field(ge=0, le=1e9)]

_REFITS = 8


class _Open(Backend, Protocol):
    def close(self) -> None: ...


def _explained(call: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    @functools.wraps(call)
    def explaining(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        try:
            return call(*args, **kwargs)
        except ValidationError as error:
            raise InvalidInputError(explain(error)) from None

    return explaining


def _checked(call: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Check a call's arguments against its annotations."""
    return _explained(validate_call(config={"defer_build": True})(call))


class Memweir:
    """Governed memory in a directory, on Kafka (`kafka=`), or behind a server (`url=`).

    One client is safe across threads, and many processes can open one directory.
    """

    def __init__(
        self,
        path: StrPath | None = None,
        *,
        kafka: str | None = None,
        url: str | None = None,
        token: str | None = None,
        config: StrPath | Settings | None = None,
        count_tokens: Callable[[str], int] | None = None,
    ) -> None:
        if (path is None) == (url is None) or (url and kafka):
            raise InvalidInputError("Give either a data directory (with kafka=, if any) or url=.")
        if isinstance(path, str) and "://" in path:
            raise InvalidInputError(f"{path} is not a directory. For a server, pass it as url=.")
        self._settings = load_settings(config, kafka)
        self._count_tokens = count_tokens
        self._backend: _Open
        if path is not None:
            self._backend = cast(
                _Open, Directory(Path(path).expanduser().resolve(), self._settings)
            )
        else:
            from .http.remote import Remote

            self._backend = cast(_Open, Remote(url or "", token))
        atexit.register(self.close)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Input that is still queued is kept, and decided when the directory is next opened."""
        atexit.unregister(self.close)
        self._backend.close()

    @_explained
    def add(
        self,
        text: str | None = None,
        *,
        user_id: str,
        tenant_id: str | None = DEFAULT_TENANT,
        id: str | None = None,
        session_id: str | None = None,
        role: str | None = "user",
        speaker: str | None = None,
        time: Time | None = None,
        location: str | None = None,
        scope: Mapping[str, str] | None = None,
        signals: Mapping[str, Any] | None = None,
        action: Action | Mapping[str, Any] | None = None,
        share: bool | None = False,
        proposals: Sequence[Proposal | Mapping[str, Any]] | None = None,
        metadata: Mapping[str, Any] | None = None,
        wait: bool = True,
        timeout: float | None = None,
    ) -> Receipt:
        """Put one event through the gate.

        Returns once it is decided and recallable, or with `wait=False` once it is durable.
        """
        fields = {name: value for name, value in locals().items() if name in Event.model_fields}
        event = bulk.named(Event.model_validate(fields))
        return self._backend.add([event], wait, _seconds(timeout=timeout))[0]

    @_checked
    def add_messages(
        self,
        messages: Sequence[Any],
        *,
        user_id: Name,
        session_id: Name,
        tenant_id: Name = DEFAULT_TENANT,
        time: Time | None = None,
        location: str | None = None,
        scope: Scope = None,
        metadata: dict[str, Any] | None = None,
        wait: bool = True,
        timeout: Seconds | None = None,
    ) -> list[Receipt]:
        """Add the new turns of an OpenAI-style history, and return their receipts."""
        base = {name: value for name, value in locals().items() if name in Event.model_fields}
        plain = [m.model_dump(mode="json") if hasattr(m, "model_dump") else m for m in messages]
        return self._backend.add_messages(plain, base, wait, timeout)

    def publish(self, events: Iterable[Event | Mapping[str, Any]]) -> int:
        """Stream events to the log without waiting for decisions, and return how many.

        Invalid ones become dead letters, and raise InvalidInputError after the rest are in.
        """
        if isinstance(events, str | bytes | Mapping | Event):
            raise InvalidInputError("publish takes an iterable of events. For one event, use add.")
        return bulk.publish(self._backend, events, self._settings.limits.event_bytes)

    def _ingest(self, items: Iterable[bulk.Item], report: bulk.Report) -> dict[str, int]:
        return bulk.ingest(self._backend, items, self._settings.limits.event_bytes, report)

    @_checked
    def wait(self, timeout: Seconds | None = None) -> None:
        """Return once all input so far is decided and recallable."""
        self._backend.wait(timeout)

    @_explained
    def recall(
        self,
        query: str,
        *,
        user_id: str,
        tenant_id: str = DEFAULT_TENANT,
        session_id: str | None = None,
        budget: int = 500,
        recent: int = RecallRequest.model_fields["recent"].default,
        scope: Mapping[str, str] | None = None,
        context: Mapping[str, Any] | None = None,
        now: Time | None = None,
        as_of: Time | None = None,
        known_at: Time | None = None,
    ) -> Card:
        """A context card of at most `budget` tokens.

        `scope` leaves out memories whose scope gives another value for one of its keys.
        `context` gives the current signals and location, and `now` the clock. `as_of` asks what was
        true then, and `known_at` what had been recorded by then.
        """
        given = {n: value for n, value in locals().items() if n in RecallRequest.model_fields}
        request = RecallRequest.model_validate(given)
        if self._count_tokens is None:
            return self._backend.recall(request)
        if isinstance(self._backend, Directory) and (engine := self._backend.engine):
            return engine.recall(request, self._count_tokens)
        return self._refit(request, self._count_tokens)

    def _refit(self, request: RecallRequest, count: Callable[[str], int]) -> Card:
        """The caller's counter cannot cross a socket, so scale the budget until the card fits."""
        best, asked = Card(text="", tokens=0), request.budget
        for attempt in range(_REFITS):
            card = self._backend.recall(request.model_copy(update={"budget": asked}))
            tokens = count(card.text)
            if tokens <= request.budget:
                best = card.model_copy(update={"tokens": tokens})
                if attempt or not 0 < tokens < card.tokens:
                    break
            asked = max(1, math.floor(card.tokens * request.budget / tokens) - attempt)
        return best

    @_checked
    def memories(
        self,
        *,
        user_id: Name,
        tenant_id: Name = DEFAULT_TENANT,
        kind: Name | None = None,
        status: Name | None = "active",
        limit: Limit | None = None,
        after: Name | None = None,
    ) -> list[Memory]:
        """A user's memories, oldest first. `status=None` gives all; `after` is a memory's id."""
        status = None if status == "all" else status
        return self._backend.memories(Who(tenant_id, user_id), kind, status, limit, after)

    @_checked
    def trace(self, id: Name, *, user_id: Name, tenant_id: Name = DEFAULT_TENANT) -> Trace:
        """For an event or a memory: the evidence, each stage's finding, and later changes."""
        return self._backend.trace(Who(tenant_id, user_id), id)

    @_checked
    def pending(
        self,
        limit: Limit | None = None,
        after: Name | None = None,
        *,
        tenant_id: Name = DEFAULT_TENANT,
    ) -> list[Memory]:
        """The memories that wait for a reviewer, oldest first."""
        return self._backend.pending(tenant_id, limit, after)

    @_checked
    def approve(
        self,
        id: Name,
        *,
        reviewer: Name,
        note: Words | None = None,
        tenant_id: Name = DEFAULT_TENANT,
    ) -> Decision:
        """Accept a pending memory. The first verdict wins."""
        return self._backend.review(tenant_id, id, True, reviewer, note)

    @_checked
    def reject(
        self,
        id: Name,
        *,
        reviewer: Name,
        note: Words | None = None,
        tenant_id: Name = DEFAULT_TENANT,
    ) -> Decision:
        """Refuse a pending memory. The first verdict wins."""
        return self._backend.review(tenant_id, id, False, reviewer, note)

    @_checked
    def retract(
        self,
        id: Name,
        *,
        user_id: Name,
        reason: Words | None = None,
        tenant_id: Name = DEFAULT_TENANT,
    ) -> list[Decision]:
        """Withdraw a memory, or all that rests on an event alone. What it superseded comes back."""
        return self._backend.command(
            Command(command="retract", tenant_id=tenant_id, user_id=user_id, id=id, note=reason)
        )

    @_checked
    def end_session(
        self, session_id: Name, *, user_id: Name, tenant_id: Name = DEFAULT_TENANT
    ) -> None:
        """Stop recalling a session's recent messages and its "just for now" instructions."""
        self._backend.command(
            Command(
                command="end_session", tenant_id=tenant_id, user_id=user_id, session_id=session_id
            )
        )

    @_checked
    def export(self, *, user_id: Name, tenant_id: Name = DEFAULT_TENANT) -> Export:
        """All that is held on a user, events and rejections too."""
        return self._backend.export(Who(tenant_id, user_id))

    @_checked
    def erase(
        self, *, user_id: Name, event_id: Name | None = None, tenant_id: Name = DEFAULT_TENANT
    ) -> Erased:
        """Delete a user, or one event, from the log and every store, for good.

        Raises NotFoundError if there is no such user or event.
        """
        return self._backend.erase(Who(tenant_id, user_id), event_id)

    @_checked
    def replay(
        self,
        *,
        verify: bool = False,
        policy: Path | str | None = None,
        reread: bool = False,
        apply: bool = False,
        reembed: bool | Name = False,
    ) -> Replayed:
        """Rebuild the stores from the log, or do one of these instead.

        `verify` compares the stores with the log. `policy` names a file, and shows what that policy
        would change, and `reread` shows what today's weights would change in events that older ones
        read. With `apply`, either appends its changes. `reembed` moves recall's vectors to the
        encoder that it names, or with True to `embedder.model`.
        """
        if sum(map(bool, (verify, policy, reread, reembed))) > 1:
            raise InvalidInputError("Give only one of verify, policy, reread and reembed.")
        if apply and not (policy or reread):
            raise InvalidInputError("apply needs a policy, or reread.")
        encoder = self._settings.embedder.model if reembed is True else reembed or None
        if encoder and Path(encoder).is_dir():
            encoder = _absolute(encoder)
        loaded = load_policy(policy) if policy else None
        return self._backend.replay(verify, loaded, apply, encoder, reread)

    def status(self) -> Status:
        """Counts, lag, dead letters, and anything that holds a stage up."""
        return self._backend.status()

    def digest(self) -> str:
        """A hash of what the three stores hold, less vectors and arrival times."""
        return self._backend.digest()

    @_checked
    def sql(
        self,
        query: str,
        params: list[Any] | dict[str, Any] | None = None,
        *,
        tenant_id: Name | None = None,
    ) -> list[dict[str, Any]]:
        """Run a read-only query over every tenant's tables, or one tenant's."""
        return self._backend.sql(query, params, tenant_id).typed()

    @_checked
    def snapshot(self, path: Path | str, *, tenant_id: Name | None = None) -> None:
        """Write the analysts' tables to a DuckDB file, or to a folder of Parquet files."""
        self._backend.snapshot(_absolute(path), tenant_id)

    @_checked
    def backup(self, path: Path | str) -> int:
        """Copy the log to a new file while it is in use, and return the number of records."""
        return self._backend.backup(_absolute(path))

    @_checked
    def dead_letters(
        self,
        limit: Limit | None = None,
        after: Name | None = None,
        *,
        tenant_id: Name | None = None,
    ) -> list[DeadLetter]:
        """Input that could not be used, with the cause."""
        return self._backend.dead_letters(tenant_id, limit, after)

    @_checked
    def retry(self, id: Name, event: Event | dict[str, Any] | None = None) -> list[Decision]:
        """Submit a dead letter again, or a corrected event in its place."""
        return self._backend.retry(id, None if event is None else Event.model_validate(event))


@validate_call(config={"defer_build": True})
def _seconds(*, timeout: Seconds | None) -> float | None:
    return timeout


def _absolute(path: Path | str) -> str:
    return str(Path(path).expanduser().resolve())
