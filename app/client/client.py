"""The Memweir client."""

import atexit
import math
import uuid
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date, datetime
from pathlib import Path
from typing import Any, Self

from ...schemas.base import DEFAULT_TENANT
from ...schemas.errors import InvalidInputError
from ...schemas.event import Action, Event, Proposal
from ...schemas.memory import Card, Decision, Memory, Receipt
from ...schemas.record import DeadLetter
from ...schemas.reports import Erased, Export, Replayed, Status, Trace
from ...schemas.retention import Expired, Retention
from ...schemas.settings import Settings
from .. import calls
from ..backend import Backend, checked, with_id
from ..config import StrPath, load_policy, load_settings
from ..ipc.ownership import Directory
from . import bulk

Time = datetime | date | str

_REFITS = 8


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
        self._backend: Backend
        if path is not None:
            self._backend = Directory(Path(path).expanduser().resolve(), self._settings)
        else:
            from ..http.remote import Remote

            self._backend = Remote(url or "", token)
        atexit.register(self.close)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Input that is still queued is kept, and decided when the directory is next opened."""
        atexit.unregister(self.close)
        self._backend.close()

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
        expires: Time | None = None,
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
        event = with_id(checked(Event, locals()))
        return self._backend.call(calls.Add.of(locals(), event=event))

    def add_messages(
        self,
        messages: Sequence[Any],
        *,
        user_id: str,
        session_id: str,
        tenant_id: str = DEFAULT_TENANT,
        time: Time | None = None,
        location: str | None = None,
        scope: Mapping[str, str] | None = None,
        metadata: Mapping[str, Any] | None = None,
        wait: bool = True,
        timeout: float | None = None,
    ) -> list[Receipt]:
        """Add the new turns of a chat history, and return their receipts.

        Messages are dicts, or the objects of the OpenAI or Anthropic SDK.
        """
        return self._backend.call(calls.AddMessages.of(locals(), time=time or None))

    def publish(self, events: Iterable[Event | Mapping[str, Any]]) -> int:
        """Stream events to the log without waiting for decisions, and return how many.

        Invalid ones become dead letters, and raise InvalidInputError after the rest are in.
        """
        if isinstance(events, str | bytes | Mapping | Event):
            raise InvalidInputError("publish takes an iterable of events. For one event, use add.")
        return bulk.publish(self._backend, events, self._settings.limits.event_bytes)

    def _ingest(self, items: Iterable[bulk.Item], report: bulk.Report) -> dict[str, int]:
        return bulk.ingest(self._backend, items, self._settings.limits.event_bytes, report)

    def wait(self, timeout: float | None = None) -> None:
        """Return once all input so far is decided and recallable."""
        self._backend.call(calls.Wait.of(locals()))

    def recall(
        self,
        query: str,
        *,
        user_id: str,
        tenant_id: str = DEFAULT_TENANT,
        session_id: str | None = None,
        budget: int = 500,
        recent: int = calls.Recall.model_fields["recent"].default,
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
        request = calls.Recall.of(locals())
        if self._count_tokens is None:
            return self._backend.call(request)
        if isinstance(self._backend, Directory) and (engine := self._backend.engine):
            return engine.recall(request, self._count_tokens)
        return self._refit(request, self._count_tokens)

    def _refit(self, request: calls.Recall, count: Callable[[str], int]) -> Card:
        """The caller's counter cannot cross a socket, so scale the budget until the card fits."""
        best, asked = Card(text="", tokens=0), request.budget
        for attempt in range(_REFITS):
            card = self._backend.call(request.model_copy(update={"budget": asked}))
            tokens = count(card.text)
            if tokens <= request.budget:
                best = card.model_copy(update={"tokens": tokens})
                if attempt or not 0 < tokens < card.tokens:
                    break
            asked = max(1, math.floor(card.tokens * request.budget / tokens) - attempt)
        return best

    def memories(
        self,
        *,
        user_id: str,
        tenant_id: str = DEFAULT_TENANT,
        kind: str | None = None,
        status: str | None = "active",
        query: str | None = None,
        scope: Mapping[str, str] | None = None,
        metadata: Mapping[str, Any] | None = None,
        limit: int | None = None,
        after: str | None = None,
    ) -> list[Memory]:
        """A user's memories, oldest first, or with a `query` those that match it, best first.

        `status=None` gives all. `scope` leaves out other scopes, as in `recall`. `metadata` keeps
        those whose keys have these values. `after` is the last id of the page before.
        """
        return self._backend.call(calls.Memories.of(locals(), status=status or calls.ALL_STATUSES))

    def users(
        self,
        query: str | None = None,
        limit: int | None = None,
        after: str | None = None,
        *,
        tenant_id: str = DEFAULT_TENANT,
    ) -> list[str]:
        """A tenant's users, in order. `query` is any part of the id, in any case."""
        return self._backend.call(calls.Users.of(locals()))

    def trace(self, id: str, *, user_id: str, tenant_id: str = DEFAULT_TENANT) -> Trace:
        """For an event or a memory: the evidence, each stage's finding, and later changes."""
        return self._backend.call(calls.Trace.of(locals()))

    def pending(
        self,
        limit: int | None = None,
        after: str | None = None,
        *,
        tenant_id: str = DEFAULT_TENANT,
    ) -> list[Memory]:
        """The memories that wait for a reviewer, oldest first."""
        return self._backend.call(calls.Pending.of(locals()))

    def approve(
        self,
        id: str,
        *,
        reviewer: str,
        note: str | None = None,
        tenant_id: str = DEFAULT_TENANT,
    ) -> Decision:
        """Accept a pending memory. The first verdict wins."""
        return self._backend.call(calls.Review.of(locals(), verdict="approve"))

    def reject(
        self,
        id: str,
        *,
        reviewer: str,
        note: str | None = None,
        tenant_id: str = DEFAULT_TENANT,
    ) -> Decision:
        """Refuse a pending memory. The first verdict wins."""
        return self._backend.call(calls.Review.of(locals(), verdict="reject"))

    def reopen(
        self, id: str, *, reviewer: str, note: str | None = None, tenant_id: str = DEFAULT_TENANT
    ) -> Decision:
        """Undo a verdict, so that the memory is pending again."""
        return self._backend.call(calls.Review.of(locals(), verdict="reopen"))

    def correct(
        self,
        id: str,
        value: str,
        *,
        user_id: str,
        reason: str | None = None,
        reviewer: str | None = None,
        tenant_id: str = DEFAULT_TENANT,
    ) -> Receipt:
        """Give a fact its right value, or another kind of memory its right text.

        The gate judges the new words. If it accepts them, they replace the memory for its whole
        period. Its history is kept, with the `reviewer` who corrected it and the `reason`.
        """
        return self._backend.call(calls.Correct.of(locals(), event_id=uuid.uuid4().hex))

    def retract(
        self,
        id: str,
        *,
        user_id: str,
        reason: str | None = None,
        tenant_id: str = DEFAULT_TENANT,
    ) -> list[Decision]:
        """Withdraw a memory, or all that rests on an event alone. What it superseded comes back."""
        return self._backend.call(calls.Retract.of(locals()))

    def end_session(
        self, session_id: str, *, user_id: str, tenant_id: str = DEFAULT_TENANT
    ) -> None:
        """Stop recalling a session's recent messages and its "just for now" instructions."""
        self._backend.call(calls.EndSession.of(locals()))

    def export(self, *, user_id: str, tenant_id: str = DEFAULT_TENANT) -> Export:
        """All that is held on a user, events and rejections too."""
        return self._backend.call(calls.Export.of(locals()))

    def erase(
        self, *, user_id: str, event_id: str | None = None, tenant_id: str = DEFAULT_TENANT
    ) -> Erased:
        """Delete a user, or one event, from the log and every store, for good.

        Raises NotFoundError if there is no such user or event.
        """
        return self._backend.call(calls.Erase.of(locals()))

    def retention(self, *, tenant_id: str = DEFAULT_TENANT) -> Retention:
        """How long the tenant keeps bare readings and refused small talk."""
        return self._backend.call(calls.GetRetention.of(locals()))

    def set_retention(
        self,
        *,
        readings_days: int | None = None,
        small_talk_days: int | None = None,
        tenant_id: str = DEFAULT_TENANT,
    ) -> Expired:
        """Replace the tenant's retention, and delete what is older. None keeps for ever."""
        return self._backend.call(calls.SetRetention.of(locals()))

    def expire(self, *, tenant_id: str | None = None) -> Expired:
        """Delete now what retention lets go. An open client also does so once a day."""
        return self._backend.call(calls.Expire.of(locals()))

    def replay(
        self,
        *,
        verify: bool = False,
        policy: Path | str | None = None,
        reread: bool = False,
        apply: bool = False,
        reembed: bool | str = False,
        tenant_id: str | None = None,
    ) -> Replayed:
        """Rebuild the stores from the log, or do one of these instead.

        `verify` compares the stores with the log. `policy` names a file, and shows what that policy
        would change, and `reread` shows what today's weights would change in events that older ones
        read. With `apply`, either appends its changes. `reembed` moves recall's vectors to the
        encoder that it names, or with True to `embedder.model`. `tenant_id` makes the policy that
        tenant's own.
        """
        if tenant_id is not None and not policy:
            raise InvalidInputError("tenant_id needs a policy: other replays cover every tenant.")
        gate = load_policy(_absolute(policy), tenant_id) if policy else None
        asked = calls.Replay.of(
            {"verify": verify, "reread": reread, "apply": apply, "reembed": reembed}, policy=gate
        )
        encoder = self._settings.embedder.model if asked.reembed is True else asked.reembed
        if encoder and Path(encoder).is_dir():
            encoder = _absolute(encoder)
        return self._backend.call(asked.model_copy(update={"reembed": encoder}))

    def status(self) -> Status:
        """Counts, lag, dead letters, and anything that holds a stage up."""
        return self._backend.call(calls.Status())

    def digest(self) -> str:
        """A hash of what the three stores hold, less vectors and arrival times."""
        return self._backend.call(calls.Digest()).digest

    def sql(
        self,
        query: str,
        params: list[Any] | dict[str, Any] | None = None,
        *,
        tenant_id: str | None = None,
    ) -> list[dict[str, Any]]:
        """Run a read-only query over every tenant's tables, or one tenant's."""
        return self._backend.call(calls.Sql.of(locals())).typed()

    def snapshot(self, path: Path | str, *, tenant_id: str | None = None) -> None:
        """Write the analysts' tables to a DuckDB file, or to a folder of Parquet files."""
        self._backend.call(calls.Snapshot.of(locals(), path=_absolute(path)))

    def backup(self, path: Path | str) -> int:
        """Copy the log to a new file while it is in use, and return the number of records."""
        return self._backend.call(calls.Backup(path=_absolute(path)))

    def dead_letters(
        self,
        limit: int | None = None,
        after: str | None = None,
        *,
        tenant_id: str | None = None,
    ) -> list[DeadLetter]:
        """Input that could not be used, with the cause."""
        return self._backend.call(calls.DeadLetters.of(locals()))

    def retry(self, id: str, event: Event | dict[str, Any] | None = None) -> list[Decision]:
        """Submit a dead letter again, or a corrected event in its place."""
        return self._backend.call(calls.Retry.of(locals()))


def _absolute(path: Path | str) -> str:
    try:
        return str(Path(path).expanduser().resolve())
    except (TypeError, ValueError) as error:
        raise InvalidInputError(f"path: {error}") from None
