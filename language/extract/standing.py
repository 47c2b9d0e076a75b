"""Candidates for what should go on applying: preferences, stated policies and skills."""

from collections.abc import Sequence
from itertools import pairwise

from ...schemas.base import Span
from ...schemas.event import Event
from ...schemas.findings import Candidate
from ..facts import attributes
from ..model.labels import FACT_TAGS, PREFERENCES
from ..model.reader import Tagged
from ..model.verifier import Assertion
from ..policies.routines import is_conditional, policy_candidates
from ..skills.procedures import skill_candidate
from ..text import grammar
from ..text.sentences import segments
from .asking import Sentence

_MAY_BE_ROUTINE = 0.05


def values(sentence: Sentence) -> list[Tagged]:
    """What is wanted comes before what is not: "A rather than B" is a preference for A."""
    found = (tag for tag in sentence.scored.tags if tag.tag in ("likes", *FACT_TAGS))
    return sorted(found, key=lambda tag: tag.mark != "")


def members(correction: Candidate, tags: Sequence[Tagged]) -> list[Candidate]:
    """One correction for each member of a list such as three languages. Other lists stay whole."""
    name, text = tags[0].tag, correction.text
    listed = [tag for tag in tags if tag.tag == name and not tag.mark]
    if len(listed) < 2:
        return [correction]
    if not (attributes.is_known(name) and attributes.holds_many(name)):
        return [correction.having(value=text[listed[0].start : listed[-1].end] or correction.value)]
    return [correction.having(value=tag.words, attribute=name, revises=False) for tag in listed]


def assertions(sentence: Sentence) -> list[Assertion]:
    """That it is a lasting wish, or that its taste holds: "I don't eat eggs" is also a fact."""
    tastes = values(sentence)[:1] if sentence.scored.label == "preference" else []
    return [Assertion(), *(Assertion("dislikes" if t.mark else "likes", t.words) for t in tastes)]


def standing(sentence: Sentence, event: Event) -> list[Candidate]:
    """A preference, or a policy for each rule in the sentence."""
    scored, text = sentence.scored, sentence.text
    revises = scored.score("revises") >= 0.5
    routine, taste = scored.score("routine"), scored.score(*PREFERENCES)
    # As a preference, a wish with a testable condition would be on cards out of season too.
    in_doubt = routine >= _MAY_BE_ROUTINE and scored.label != "temporary"
    if routine > taste or (in_doubt and is_conditional(text, event)):
        return [
            rule.having(span=sentence.absolute(rule.span or (0, len(text))), revises=revises)
            for rule in policy_candidates(text, event)
        ]
    value = next(iter(values(sentence)), None)
    topic = next((tag for tag in scored.tags if tag.tag == "a"), None)
    # A card shows it without the question that it answers.
    if value and (
        value.start < 0 or (sentence.window.answers and grammar.is_fragment(text, value.words))
    ):
        language = grammar.language_of(value.words)
        named = f"{topic.words}, " if topic and topic.start < 0 else ""
        lead = language.DISLIKES if value.mark else language.LIKES
        if scored.label == "preference":
            text = lead.format(value=named + (value.words if value.start < 0 else text))
    preference = Candidate(
        kind="preference",
        text=text,
        span=sentence.span,
        attribute=attributes.entity_key(topic.words) if topic else None,
        value=value.words if value else None,
        negated=bool(value and value.mark),
        revises=revises,
    )
    return [preference]


def before_and_after(sentence: Sentence) -> tuple[Span, Span] | None:
    """A taste, and whatever follows it: "I hate flying, so how do I get there?"."""
    marked = [(tag.start, tag.end) for tag in sentence.scored.tags]
    if sentence.scored.label != "preference" or not marked:
        return None
    for (_, end), (start, _) in pairwise(segments(sentence.text, marked)):
        if start >= marked[-1][1]:
            return (0, end), (start, len(sentence.text))
    return None


def skill(text: str, members: Sequence[Sentence], event: Event) -> Candidate:
    span = members[0].span[0], members[-1].span[1]
    tools = [tag.words for one in members for tag in one.scored.tags if tag.tag == "tool"]
    found = skill_candidate(text[slice(*span)], event, tools)
    confidence = round(max(one.own("skill") for one in members), 3)
    revises = found.revises or any(one.scored.score("revises") >= 0.7 for one in members)
    return found.model_copy(update={"span": span, "confidence": confidence, "revises": revises})
