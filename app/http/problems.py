"""How each error crosses HTTP. The server and `Remote` read the same table."""

from ...schemas.base import Model
from ...schemas.errors import (
    AccessError,
    ConflictError,
    IncompatibleError,
    InvalidInputError,
    MemweirError,
    NotFoundError,
    UnavailableError,
    WaitTimeoutError,
)


class UnknownTokenError(AccessError):
    """The token is missing, unknown or revoked."""


class WrongMethodError(InvalidInputError):
    """The route takes another HTTP method."""


class TooLargeError(InvalidInputError):
    """The request's body is over the server's limit."""


class RateLimitedError(UnavailableError):
    """The token has used up this minute's requests."""


class Problem(Model):
    """The body of every error."""

    error: str
    detail: str


CODES: dict[type[MemweirError], tuple[int, str]] = {
    UnknownTokenError: (401, "unknown_token"),
    AccessError: (403, "forbidden"),
    NotFoundError: (404, "not_found"),
    WrongMethodError: (405, "wrong_method"),
    WaitTimeoutError: (408, "timeout"),
    ConflictError: (409, "conflict"),
    TooLargeError: (413, "too_large"),
    InvalidInputError: (422, "invalid"),
    RateLimitedError: (429, "rate_limited"),
    MemweirError: (500, "failed"),
    IncompatibleError: (503, "incompatible"),
    UnavailableError: (503, "unavailable"),
}


def problem_of(error: MemweirError) -> tuple[int, Problem]:
    status, code = next(CODES[kind] for kind in type(error).__mro__ if kind in CODES)
    return status, Problem(error=code, detail=str(error).encode(errors="replace").decode())


def error_of(problem: Problem) -> MemweirError:
    named = (kind for kind, (_, code) in CODES.items() if code == problem.error)
    return next(named, MemweirError)(problem.detail)
