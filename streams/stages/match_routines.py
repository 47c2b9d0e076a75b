"""The identity of policies and skills."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from ...language.terms import terms
from ...schemas.findings import Candidate, Match
from ...schemas.ids import derive


class Earlier(NamedTuple):
    """An earlier claim of the same kind, whatever became of it."""

    candidate: Candidate
    match: Match
    terms: frozenset[str]
    vector: str | None


def match_policy(candidate: Candidate, vector: str | None, earlier: Sequence[Earlier]) -> Match:
    """Stated policies compete under one intent and condition; habits under one intent."""
    action = candidate.action or {}
    value = derive(json.dumps(action.get("params") or action, sort_keys=True))
    return Match(slot=derive("policy", candidate.intent, candidate.condition), value=value)


def match_skill(
    candidate: Candidate, vector: str | None, said: str | None, earlier: Sequence[Earlier]
) -> Match:
    """Ways of doing a task coexist, unless one replaces the others. A run names the way it took."""
    tool = (candidate.tool or "").casefold()
    ways = [
        way
        for way in earlier
        if way.candidate.intent == candidate.intent and not way.candidate.lesson
    ]
    if candidate.observed:
        words = set(terms(said or ""))
        ways = [way for way in ways if (way.candidate.tool or "").casefold() == tool]
        if ways:
            ran = max(reversed(ways), key=lambda way: len(way.terms & words)).match
            return Match(slot=ran.slot, value=ran.value)
    value = derive(terms(candidate.text))
    replaced = ways if candidate.revises else []
    return Match(
        slot=derive("skill", candidate.intent, tool, value),
        value=value,
        ends=[(way.match.slot, way.match.value) for way in replaced],
    )
