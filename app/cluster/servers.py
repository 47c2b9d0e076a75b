"""Chooses the servers that answer a call, and goes on to others when one is down."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple, TypeVar

from ...schemas.errors import MemweirError, UnavailableError
from ...streams.runners.kafka.progress import ServerNote
from ...streams.runners.kafka.subset import spell_partitions
from ..backend import Call, Result
from .peers import PeerDownError, Peers, in_thread
from .registry import Registry

Value = TypeVar("Value")


class Server(NamedTuple):
    partitions: frozenset[int]
    peer: ServerNote | None
    """None for this directory."""


def cover(wanted: frozenset[int], servers: Sequence[Server]) -> list[Server] | None:
    """Servers that hold each wanted partition exactly once, so that their answers add up."""
    if not wanted:
        return []
    tried: set[frozenset[int]] = set()
    for server in servers:
        if min(wanted) in (held := server.partitions) and held <= wanted and held not in tried:
            tried.add(held)
            if (rest := cover(wanted - held, servers)) is not None:
                return [server, *rest]
    return None


class Servers:
    """This directory comes first, then the others in one order for every caller."""

    def __init__(
        self, registry: Registry, local: Callable[[Call[Any]], Any], own: Server, count: int
    ) -> None:
        self._registry, self._local, self._own = registry, local, own
        self.peers = Peers(registry)
        self._all = frozenset(range(count))

    def call(self, server: Server, call: Call[Result]) -> Result:
        return self.peers.call(server.peer, call) if server.peer else self._local(call)

    def _running(self, down: dict[str, PeerDownError]) -> list[Server]:
        others = (peer for peer in self._registry.others() if peer.key not in down)
        return [self._own, *(Server(frozenset(peer.partitions), peer) for peer in others)]

    def _choose(
        self, choice: Callable[[list[Server]], Value], down: dict[str, PeerDownError]
    ) -> Value:
        """The registry is read again before giving up, in case a server has just started."""
        if not (chosen := choice(self._running(down))):
            self._registry.refresh()
            chosen = choice(self._running(down))
        return chosen

    def one(self, partition: int, call: Call[Result]) -> Result:
        """The answer of a server that holds the partition."""
        down: dict[str, PeerDownError] = {}
        while holders := self._choose(
            lambda up: [s for s in up if partition in s.partitions], down
        ):
            try:
                return self.call(holders[0], call)
            except PeerDownError as error:
                down[_key(holders[0])] = error
        raise UnavailableError(_unserved({partition}, down))

    def gather(self, work: Callable[[Server], Value]) -> tuple[list[Value], str | None]:
        """Results that cover every partition once. If there are none such, some, and why."""
        down: dict[str, PeerDownError] = {}
        results: dict[str, Value] = {}
        while True:
            chosen = self._choose(partial(cover, self._all), down)
            running = self._running(down)
            asked = chosen or _disjoint(running)
            started = {
                _key(s): in_thread(partial(work, s)) for s in asked if _key(s) not in results
            }
            for future in started.values():
                future.exception()
            for key, future in started.items():
                try:
                    results[key] = future.result()
                except PeerDownError as error:
                    down[key] = error
            if down.keys().isdisjoint(started):
                gap = None if chosen else self._gap(running, down)
                return [results[_key(server)] for server in asked], gap

    def every(self, work: Callable[[Server], Value]) -> list[Value]:
        results, gap = self.gather(work)
        if gap:
            raise UnavailableError(gap)
        return results

    def tell_others(self, call: Call[None], strict: bool) -> None:
        """Every other server, replicas too. One that is down catches up before it serves again."""
        started = [in_thread(partial(self.call, server, call)) for server in self._running({})[1:]]
        for future in started:
            with suppress(PeerDownError if strict else MemweirError):
                future.result()

    def _gap(self, running: list[Server], down: dict[str, PeerDownError]) -> str:
        if missing := self._all.difference(*(server.partitions for server in running)):
            return _unserved(missing, down)
        shares = "; ".join(sorted({spell_partitions(server.partitions) for server in running}))
        return (
            f"The servers' partitions overlap in part ({shares}), so their answers cannot be added "
            "up. Give any two servers the same partitions, or none in common."
        )


def _key(server: Server) -> str:
    return server.peer.key if server.peer else ""


def _disjoint(servers: list[Server]) -> list[Server]:
    chosen: list[Server] = []
    for server in servers:
        if all(server.partitions.isdisjoint(other.partitions) for other in chosen):
            chosen.append(server)
    return chosen


def _unserved(partitions: set[int] | frozenset[int], down: dict[str, PeerDownError]) -> str:
    spelt, plural = spell_partitions(partitions), "s" * (len(partitions) > 1)
    advice = f"Start one with `memweir serve --partitions {spelt}`."
    causes = [str(error) for error in down.values()] or [advice]
    return " ".join([f"No running server holds partition{plural} {spelt}.", *causes])
