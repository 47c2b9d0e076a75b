"""Chinese vocabulary, as data. The rest of the code reaches it through `language.languages`."""

from . import (
    attributes,
    calendar,
    choices,
    grammar,
    records,
    routines,
    secrets,
    signals,
    skills,
    tastes,
    words,
)

__all__ = [
    "attributes",
    "calendar",
    "choices",
    "grammar",
    "records",
    "routines",
    "secrets",
    "signals",
    "skills",
    "tastes",
    "words",
]
