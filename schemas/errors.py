"""Every error that memweir raises on purpose."""

from pydantic import ValidationError


class MemweirError(Exception):
    """The base of every memweir error."""


class InvalidInputError(MemweirError, ValueError):
    """An event, argument, setting or file cannot be used as given."""


class NotFoundError(MemweirError, LookupError):
    """No such memory, event or dead letter."""


class ConflictError(MemweirError):
    """The request contradicts the log: an id reused for other content, or a second verdict."""


class AccessError(MemweirError):
    """The token is missing, unknown, or not allowed to do this."""


class UnavailableError(MemweirError):
    """The broker, disk, model or server cannot be used now. Nothing acknowledged is lost."""


class WaitTimeoutError(UnavailableError, TimeoutError):
    """The input is durable, but was not decided in the time allowed."""


class IncompatibleError(MemweirError):
    """Stored data comes from a newer format version or another encoder."""


def error_named(name: str) -> type[MemweirError]:
    """The class to raise for an error that crossed a socket by name."""
    pending = [MemweirError]
    while pending:
        kind = pending.pop()
        if kind.__name__ == name:
            return kind
        pending.extend(kind.__subclasses__())
    return MemweirError


def explain(error: ValidationError, most: int = 5) -> str:
    """Each field and its cause on one line. Values are left out: they may be secrets."""
    causes: list[str] = []
    for problem in error.errors(include_url=False, include_input=False)[:most]:
        field = ".".join(str(part)[:60] for part in problem["loc"])
        cause = problem["msg"].removeprefix("Value error, ")
        if problem["type"] == "extra_forbidden":
            cause = "unknown field"
        causes.append(f"{field}: {cause}" if field else cause)
    return "; ".join(causes).encode(errors="backslashreplace").decode()
