"""Candidates from another model. The gate checks each against its quote."""

import json
import re
from typing import Any

from ...schemas.base import Span
from ...schemas.conditions import from_proposal
from ...schemas.event import Event, Proposal
from ...schemas.findings import USER, Candidate
from ..facts import attributes
from ..model.labels import STANDING
from ..model.verifier import Assertion
from ..policies.routines import policy_candidate
from ..skills.procedures import skill_candidate
from ..text import grammar
from ..time import dates
from .asking import Sentence

_EDGES = " \t\n\"'“”‘’.。!！,，…"
_SAME = str.maketrans("’‘“”，：；", "''\"\",:;")
_WORDS = re.compile(r"\S+")


class Quotes:
    """Finds quotations in a text, whatever their case, spacing and kind of quotation mark."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._places: list[int] = []
        self._bare: str | None = None

    def find(self, quote: str) -> Span | None:
        if not (core := quote.strip(_EDGES)):
            return None
        for words in (quote.strip(), core):
            if (start := self._text.find(words)) >= 0:
                return start, start + len(words)
        if self._bare is None:
            self._places = [
                at for word in _WORDS.finditer(self._text) for at in range(*word.span())
            ]
            self._bare = _bare(self._text)
        wanted = _bare(core)
        start = self._bare.find(wanted) if wanted else -1
        return (
            (self._places[start], self._places[start + len(wanted) - 1] + 1) if start >= 0 else None
        )


def _bare(text: str) -> str:
    """One character for each that is not white space."""
    return "".join(
        letter.lower()[0] for word in _WORDS.findall(text.translate(_SAME)) for letter in word
    )


def wording(proposal: Proposal) -> str:
    """All that the proposal could put on a card, so that no field escapes the guardrail."""
    said = proposal.text
    fields = proposal.value, proposal.action, *(proposal.steps or ())
    for field in fields:
        words = json.dumps(field, ensure_ascii=False) if isinstance(field, dict) else field
        if words and words.casefold() not in said.casefold():
            said = f"{said} {words}"
    return said


def candidate(proposal: Proposal, proposer: str, event: Event, quotes: Quotes) -> Candidate:
    kind, subject = proposal.kind.casefold(), proposal.subject
    owner = None
    if kind == "fact":
        speaker = event.speaker or USER
        if not subject or grammar.SPEAKER_NAMES.fullmatch(subject):
            subject = speaker
        elif attributes.is_relation(subject):
            subject, owner = attributes.canonical(subject), speaker
    span = quotes.find(proposal.quote or proposal.text)
    period = None
    if kind == "episode" and span and event.text and event.time:
        period = dates.resolve(event.text[slice(*span)], event.time)
    action: Any = proposal.action
    return Candidate(
        kind=kind,
        proposer=proposer,
        text=proposal.text,
        span=span,
        confidence=1.0 if proposal.confidence is None else proposal.confidence,
        valid_from=period.start if period else None,
        subject=subject,
        subject_of=owner,
        attribute=_attribute(proposal.attribute, proposer) if proposal.attribute else None,
        value=proposal.value,
        negated=proposal.negated,
        intent=proposal.intent,
        condition=from_proposal(proposal.condition) if proposal.condition else None,
        action={"text": action} if isinstance(action, str) else action,
        tool=proposal.tool,
        steps=proposal.steps or [],
    )


def _attribute(name: str, proposer: str) -> str:
    """A caller's own attribute stays as it is spelt. Its slot is the same in any spelling."""
    known = attributes.canonical(name)
    return name if proposer == "caller" and not attributes.is_known(known) else known


def assertions(proposal: Candidate, sentence: Sentence, event: Event) -> list[Assertion]:
    """The claim as the verifier judges it, in each way that the sentence may name its subject."""
    if proposal.kind == "preference" and proposal.attribute and proposal.value:
        taste = Assertion(attributes.canonical(proposal.attribute), proposal.value)
        stated = proposal.proposer == "caller" and sentence.scored.label == "fact"
        return [Assertion(), taste] if stated else [Assertion()]
    if proposal.kind != "fact" or sentence.scored.label in STANDING[1:]:
        return [Assertion()]
    subject = "" if proposal.subject in (USER, event.speaker) else proposal.subject or ""
    attribute, value = (
        attributes.canonical(proposal.attribute or "description"),
        proposal.value or proposal.text,
    )
    claims = [Assertion(attribute, value, subject, not proposal.negated)]
    if attributes.value_key(attribute, value) == "married":
        spouses = (tag.words for tag in sentence.scored.tags if tag.tag == "spouse")
        claims += [claims[0]._replace(attribute="spouse", value=name) for name in spouses]
    named = [tag.words for tag in sentence.scored.tags if tag.tag == "s"]
    if not subject:
        # A tool has no "I": it calls the user by name, or "the customer".
        named = [one for one in named if event.role == "tool" and not _is_relative(one)]
    elif subject.casefold() not in sentence.text.casefold():
        named = [
            one
            for one in named
            if one.lower() in grammar.PRONOUNS or attributes.canonical(one) == subject
        ]
    else:
        named = []
    return claims + [claim._replace(subject=one) for claim in claims for one in named]


def _is_relative(name: str) -> bool:
    return attributes.is_relation(name) and attributes.canonical(name) != "client"


def completed(proposed: Candidate, event: Event, is_routine: bool) -> Candidate:
    """Fill in what the proposer left out, so that a policy is never a bare value."""
    if proposed.span is None or not (is_routine or proposed.kind in ("policy", "skill")):
        return proposed
    quote = (event.text or "")[slice(*proposed.span)]
    if proposed.kind == "skill":
        read, fields = (
            skill_candidate(quote, event, []),
            ("intent", "tool", "steps", "lesson", "revises"),
        )
    else:
        read, fields = (
            policy_candidate(quote, event),
            ("intent", "condition", "action", "valid_from", "valid_to"),
        )
    gaps = {name: getattr(read, name) for name in fields if not getattr(proposed, name)}
    return proposed.model_copy(update=gaps)
