"""Candidates for what should go on applying: preferences, stated policies and skills."""

from collections.abc import Sequence
from itertools import pairwise

from ...schemas.base import Span
from ...schemas.event import Event
from ...schemas.findings import Candidate
from ..facts import attributes
from ..model.heads import VALUE_TAGS, Tagged
from ..policies.routines import is_conditional, policy_candidates
from ..skills.procedures import skill_candidate
from ..text import grammar
from ..text.sentences import segments
from .passages import Passage

PREFERENCES = ("preference", "instruction", "temporary")
STANDING = (*PREFERENCES, "routine")
_MAY_BE_ROUTINE, _LIKE_A_ROUTINE = 0.05, 0.25


def values(passage: Passage) -> list[Tagged]:
    """What is wanted comes before what is not: "A rather than B" is a preference for A."""
    return sorted(
        (t for t in passage.scored.tags if t.tag in VALUE_TAGS), key=lambda t: t.mark != ""
    )


def as_rule(passage: Passage, event: Event) -> float:
    """The belief in a rule, when the heads half see one and its condition can be read; else 0.

    A rule is easily taken for a fact ("the summer setting is 17") or for a way of working.
    """
    scored = passage.scored
    if scored.score("routine") < _LIKE_A_ROUTINE or not is_conditional(passage.text, event):
        return 0.0
    # "The shop closes at five on Fridays" holds on any day that it is asked about.
    describes = scored.score("fact", "event") > 1.5 * scored.score("routine")
    if describes and not grammar.FIRST_PERSON.search(passage.text):
        return 0.0
    return scored.score(*STANDING, "fact", "skill", "event")


def standing(passage: Passage, event: Event, confidence: float) -> list[Candidate]:
    """A preference, or a policy for each rule in the sentence."""
    scored, text = passage.scored, passage.text
    common = {
        "confidence": round(min(1.0, confidence), 3),
        "revises": scored.score("revises") >= 0.5 or bool(grammar.REVERTS.search(text)),
    }
    routine, taste = scored.score("routine"), scored.score(*PREFERENCES)
    # As a preference, a wish with a testable condition would be on cards out of season too.
    in_doubt = routine >= _MAY_BE_ROUTINE and scored.label != "temporary"
    if routine > taste or (in_doubt and is_conditional(text, event)):
        return [
            rule.having(span=passage.absolute(rule.span or (0, len(text))), **common)
            for rule in policy_candidates(text, event)
        ]
    value = next(iter(values(passage)), None)
    topic = next((tag for tag in scored.tags if tag.tag == "a"), None)
    preference = Candidate(
        kind="preference",
        text=text,
        span=passage.span,
        attribute=attributes.entity_key(text[topic.start : topic.end]) if topic else None,
        value=text[value.start : value.end] if value else None,
        negated=bool(value and value.mark),
    )
    return [preference.having(**common)]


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
