"""English vocabulary, as data. The rest of the code reaches it through `language.languages`."""

from . import (
    attributes,
    calendar,
    categories,
    choices,
    grammar,
    records,
    routines,
    secrets,
    signals,
    skills,
    statements,
    tastes,
    words,
)

__all__ = [
    "attributes",
    "calendar",
    "categories",
    "choices",
    "grammar",
    "records",
    "routines",
    "secrets",
    "signals",
    "skills",
    "statements",
    "tastes",
    "words",
]
