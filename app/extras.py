"""Explain which extra to install when an optional package is missing."""

from collections.abc import Generator
from contextlib import contextmanager

from ..schemas.errors import UnavailableError


@contextmanager
def needs_extra(extra: str) -> Generator[None]:
    """Wrap the imports of an optional part."""
    try:
        yield
    except ModuleNotFoundError as error:
        advice = f'Install memweir with its "{extra}" extra, or with "all".'
        raise UnavailableError(f"The package {error.name} is missing. {advice}") from error
