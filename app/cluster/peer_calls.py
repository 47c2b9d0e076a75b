"""The calls that servers make of their own directory's owner, and of each other."""

from typing import Any

from ..backend import Backend, Call, Result, adapter

CALL_PATH, TOKEN_PATH, SNAPSHOT_PATH = PATHS = "/peer/call", "/peer/token", "/peer/snapshot"


class Announce(Call[None]):
    """Register this directory's server on the broker. It lapses unless it is repeated."""

    url: str
    key: str
    """What other servers must send to use `PATHS`. Each start of a server makes a new one."""
    partitions: str


class FindToken(Call[str | None]):
    """Ask the other servers for a token that one of them made. The answer is that server's."""

    digest: str


class CatchUp(Call[None]):
    """Return once all that has been decided so far is recallable on this server."""


class Here(Call[str]):
    """Answer a call from this directory alone, as JSON. It is never forwarded, so none can loop."""

    name: str
    body: str

    @classmethod
    def around(cls, call: Call[Any]) -> "Here":
        return cls(name=type(call).__name__, body=call.model_dump_json())

    def opened(self) -> Call[Any]:
        return Call.named(self.name).model_validate_json(self.body)


class Local:
    """A `Backend` that sees only the partitions of its own directory."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend

    def call(self, call: Call[Result]) -> Result:
        return adapter(call.result_type()).validate_json(self._backend.call(Here.around(call)))

    def close(self) -> None:
        pass
