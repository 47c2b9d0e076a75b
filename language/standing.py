"""Candidates for what should go on applying: preferences, stated policies and skills."""

from collections.abc import Sequence
from itertools import pairwise

from ..schemas.base import Span
from ..schemas.event import Event
from ..schemas.findings import Candidate
from . import attributes
from .clauses import segments
from .heads import VALUE_TAGS, Tagged
from .passages import Passage
from .routines import policy_candidate
from .skills import skill_candidate

PREFERENCES = ("preference", "instruction", "temporary")
STANDING = (*PREFERENCES, "routine")


def values(passage: Passage) -> list[Tagged]:
    """What is wanted comes before what is not: "A rather than B" is a preference for A."""
    return sorted(
        (t for t in passage.scored.tags if t.tag in VALUE_TAGS), key=lambda t: t.mark != ""
    )


def standing(passage: Passage, event: Event, confidence: float) -> Candidate:
    scored, text = passage.scored, passage.text
    common = {"span": passage.span, "confidence": round(min(1.0, confidence), 3)}
    common["revises"] = scored.score("revises") >= 0.5
    if scored.score("routine") > scored.score(*PREFERENCES):
        return policy_candidate(text, event).model_copy(update=common)
    value = next(iter(values(passage)), None)
    topic = next((tag for tag in scored.tags if tag.tag == "a"), None)
    return Candidate(
        kind="preference",
        text=text,
        attribute=attributes.entity_key(text[topic.start : topic.end]) if topic else None,
        value=text[value.start : value.end] if value else None,
        negated=bool(value and value.mark),
    ).model_copy(update=common)


def before_and_after(passage: Passage) -> tuple[Span, Span] | None:
    """A taste, and whatever follows it: "I hate flying, so how do I get there?"."""
    marked = [(tag.start, tag.end) for tag in passage.scored.tags]
    if passage.scored.label != "preference" or not marked:
        return None
    for (_, end), (start, _) in pairwise(segments(passage.text, marked)):
        if start >= marked[-1][1]:
            return (0, end), (start, len(passage.text))
    return None


def skill(text: str, members: Sequence[Passage], event: Event) -> Candidate:
    span = members[0].span[0], members[-1].span[1]
    tools = [
        one.text[tag.start : tag.end]
        for one in members
        for tag in one.scored.tags
        if tag.tag == "tool"
    ]
    found = skill_candidate(text[slice(*span)], event, tools)
    confidence = max(one.scored.score("skill") for one in members)
    revises = found.revises or any(one.scored.score("revises") >= 0.7 for one in members)
    return found.model_copy(update={"span": span, "confidence": confidence, "revises": revises})
