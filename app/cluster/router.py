"""Sends each call to the directory that holds its user, or to all of them."""

from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

from ...schemas.errors import InvalidInputError, NotFoundError, UnavailableError
from ...schemas.event import Event
from ...schemas.ids import NOBODY, owner_of, partition_of
from ...schemas.memory import Decision
from ...streams.runners.kafka.client import KafkaPipeline
from ...streams.runners.kafka.subset import spell_partitions
from ...streams.stages.intake import UNREADABLE
from .. import calls, desk_calls
from ..backend import Call, Result, adapter
from ..engine import dead_letters
from ..engine.dispatch import answer
from ..engine.engine import Engine
from . import peer_calls
from .merging import Merger
from .peers import PeerDownError
from .registry import Registry
from .servers import Server, Servers

ANYWHERE = calls.Wait, calls.Policy, calls.GetRetention
"""Any directory can answer these by itself."""
_CHANGING_SHARED = calls.Review, desk_calls.ReviewMany, calls.Retract, calls.Correct, calls.Erase


class Router:
    """Stands before the engine of a directory that holds some partitions, or that is announced."""

    def __init__(self, engine: Engine, directory: Path) -> None:
        self._engine, self._pipeline = engine, cast(KafkaPipeline, engine.pipeline)
        self._count, self._served = self._pipeline.log.partitions, self._pipeline.served
        self._registry = Registry(self._pipeline)
        self._servers = Servers(self._registry, self._here, Server(self._served, None), self._count)
        self._merger = Merger(self._servers, engine, directory)
        self._handlers: dict[type, Callable[[Any], Any]] = self._merger.handlers | {
            calls.Publish: self._publish,
            calls.Results: self._results,
            calls.Retry: self._retry,
            calls.Replay: self._replay,
        }
        self._token_makers: dict[str, str] = {}
        """For each token that was found elsewhere, the server to ask first."""

    def call(self, call: Call[Result]) -> Result:
        return cast(Result, self._answer(call))

    def _answer(self, call: Call[Any]) -> object:
        match call:
            case peer_calls.Here():
                inner = call.opened()
                return adapter(inner.result_type()).dump_json(self._here(inner)).decode()
            case peer_calls.Announce():
                return self._registry.announce(call)
            case peer_calls.FindToken():
                return self._find_token(call.digest)
            case _:
                result = self._route(call)
        if isinstance(call, calls.Wait):
            self._servers.tell_others(peer_calls.CatchUp(), strict=True)
        elif isinstance(call, _CHANGING_SHARED):
            self._servers.tell_others(peer_calls.CatchUp(), strict=False)
        return result

    def _here(self, call: Call[Any]) -> Any:
        match call:
            case peer_calls.CatchUp():
                return self._pipeline.catch_up()
            case _:
                return answer(self._engine, call)

    def _route(self, call: Call[Any]) -> Any:
        queued = isinstance(call, calls.Add) and not call.wait  # It only goes to the inbox.
        if len(self._served) == self._count or queued or isinstance(call, ANYWHERE):
            return self._here(call)
        if handler := self._handlers.get(type(call)):
            return handler(call)
        about: Any = call.event if isinstance(call, calls.Add) else call
        if getattr(about, "user_id", None) is None:
            raise self._needs_whole_log(type(call).__name__.lower())
        return self._servers.one(self._home(owner_of(about.tenant_id, about.user_id)), call)

    def _home(self, owner: str) -> int:
        return min(self._served) if owner == NOBODY else partition_of(owner, self._count)

    def _needs_whole_log(self, what: str) -> InvalidInputError:
        return InvalidInputError(
            f"{what} needs the whole log, and this data directory holds only partitions "
            f"{spell_partitions(self._served)}. Run it with --kafka and a new --data directory, "
            "with server.partitions unset."
        )

    def _scatter(self, homes: list[int], make: Callable[[list[int]], Call[Any]]) -> list[Any]:
        """One result for each item, from a call to each home with the numbers of its items."""
        groups: dict[int, list[int]] = defaultdict(list)
        for number, home in enumerate(homes):
            groups[min(self._served) if home in self._served else home].append(number)
        results: dict[int, Any] = {}
        for home, numbers in groups.items():
            results.update(zip(numbers, self._servers.one(home, make(numbers)), strict=True))
        return [results[number] for number in range(len(homes))]

    def _publish(self, call: calls.Publish) -> list[Any]:
        """Only an invalid line needs its user's server, which knows whether it was erased."""
        lines, invalid = call.lines, f'{{"{UNREADABLE}"'
        homes = [self._home(o if value.startswith(invalid) else NOBODY) for o, value in lines]
        return self._scatter(homes, lambda some: calls.Publish(lines=[lines[n] for n in some]))

    def _results(self, call: calls.Results) -> list[Any]:
        tickets = call.tickets
        homes = [self._home(ticket.owner) for ticket in tickets]
        return self._scatter(homes, lambda some: calls.Results(tickets=[tickets[n] for n in some]))

    def _retry(self, call: calls.Retry) -> list[Decision]:
        """A corrected event may belong to a user on another server than its letter."""
        letters = self._merger.dead_letters(calls.DeadLetters())
        if (letter := next((one for one in letters if one.id == call.id), None)) is None:
            raise NotFoundError(f"There is no dead letter {call.id!r}.")
        again = dead_letters.resubmission(letter, call.event)
        if not isinstance(again, Event):
            owner = owner_of(again.tenant_id, again.user_id) if again.user_id else NOBODY
            return self._servers.one(self._home(owner), call)
        decisions = self.call(calls.Add(event=again)).decisions
        self._merger.first(desk_calls.Dismiss(id=call.id))
        return decisions

    def _replay(self, call: calls.Replay) -> Any:
        if call.policy or call.reread:
            raise self._needs_whole_log("A replay with a policy or a reread")
        if not call.reembed:
            return self._merger.replay(call)
        replayed = self._here(call)  # It is a logged command, which every server obeys.
        self._servers.tell_others(peer_calls.CatchUp(), strict=True)
        return replayed.having(digest=self._merger.digest(calls.Digest()).digest)

    def _find_token(self, digest: str) -> str | None:
        """Its maker is asked at each request, so a revocation holds at once."""
        if (maker := self._token_makers.get(digest)) is None:
            self._registry.refresh()
        peers = sorted(self._registry.others(), key=lambda peer: peer.url != maker)
        down = maker is not None and all(peer.url != maker for peer in peers)
        for peer in peers:
            try:
                if found := self._servers.peers.token(peer, digest):
                    self._token_makers[digest] = peer.url
                    return found
            except PeerDownError:
                down = True
        if down:
            raise UnavailableError("The token may be from a server that is down. Try again later.")
        return None

    def close(self) -> None:
        self._registry.close()
        self._servers.peers.close()
