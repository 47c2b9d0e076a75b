"""Field names as people type them, and what a misspelt one was meant to be."""

import re
import unicodedata
from collections.abc import Collection
from difflib import get_close_matches
from functools import lru_cache

from pydantic import ValidationError

from ...schemas.errors import InvalidInputError, explain
from ...schemas.event import Action, Event, Proposal
from .vocabulary import FIELDS

_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|[\s_-]+")
_LONGEST_NAME = 200


@lru_cache(maxsize=1024)
def _normal(name: str) -> str:
    return _WORD_BREAK.sub("_", unicodedata.normalize("NFKC", name).strip()).casefold()


def normal(name: str) -> str:
    """`User ID`, `userId` and ` user-id ` all give `user_id`."""
    return _normal(name[:_LONGEST_NAME])


def meant(name: str, known: Collection[str]) -> str | None:
    """The known name that this one is a slip for, if any."""
    return _closest(normal(name), tuple(known))


@lru_cache(maxsize=1024)
def _closest(name: str, known: tuple[str, ...]) -> str | None:
    # Two swapped letters in a short name score too low to count as close.
    swapped = [other for other in known if sorted(other) == sorted(name) and other[0] == name[0]]
    return next(iter(swapped or get_close_matches(name, known, n=1, cutoff=0.8)), None)


def refuse_slips(names: Collection[object], known: Collection[str]) -> None:
    """In another program's format an unknown field is ignored, unless it is a slip for ours."""
    for name in names:
        if name not in known and (better := meant(str(name), known)) and better not in names:
            raise InvalidInputError(f"unknown field {name!r:.60} (did you mean {better!r}?)")


def explain_event(error: ValidationError) -> str:
    """Why an event is invalid, with the field that an unknown one resembles."""
    cause = explain(error)
    for problem in error.errors(include_url=False, include_input=False)[:5]:
        if problem["type"] != "extra_forbidden":
            continue
        *parents, name = map(str, problem["loc"])
        model = {"action": Action, "proposals": Proposal}.get(next(iter(parents), ""), Event)
        usual = FIELDS.get(normal(name))
        if better := usual if usual in model.model_fields else meant(name, model.model_fields):
            return f"{cause} (did you mean {better!r}?)"
        return f"{cause} (data of your own belongs in metadata)"
    return cause
