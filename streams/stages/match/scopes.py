"""Keep claims of different scopes and projects apart, so that the matchers need not know of them.

A slot is a hash. For a fact or a policy whose words name a project, "@" and a hash of the name
follow it, and for any claim with a scope, "." and a hash of the scope. That suffix is the claim's
area, and a matcher is shown the earlier claims of one area only.
"""

import re
from collections.abc import Sequence

from ....language.facts import attributes, tastes
from ....language.facts.alternatives import are_alternatives
from ....language.text import projects
from ....language.text.terms import terms
from ....schemas.findings import Candidate, Match
from ....schemas.ids import derive
from ....schemas.record import Record
from .routines import Earlier

_AREA = re.compile(r"[@.].*")
_PER_PROJECT = ("uses", "job", "deadline", "budget", "located_in", "email", "manager", "client")
"""The known attributes that can differ by project. A home or a spouse cannot."""


def area_of(slot: str) -> str:
    return found[0] if (found := _AREA.search(slot)) else ""


def area_for(record: Record, candidate: Candidate, kind: str) -> str:
    scope = (record.event and record.event.scope) or {}
    name = _project(record, candidate, kind)
    named = name and name not in map(str.casefold, scope.values())
    project = f"@{derive(name, size=6)}" if named else ""
    return f"{project}.{derive(*sorted(scope.items()), size=6)}" if scope else project


def _project(record: Record, claim: Candidate, kind: str) -> str | None:
    attribute = claim.attribute or ""
    if kind not in ("fact", "policy") or claim.observed or not (record.event and record.extraction):
        return None
    personal = attributes.is_known(attribute) and attributes.family(attribute) not in _PER_PROJECT
    if kind == "fact" and personal:
        return None
    spans = (record.extraction.clauses[at].span for at in claim.clauses)
    texts = claim.text, *((record.event.text or "")[slice(*span)] for span in spans if span)
    names = (projects.named_in(text, of_fact=kind == "fact") for text in texts)
    name = next(filter(None, names), None)
    # In "I work on the atlas project" the name is what is said, not where it holds.
    parts = claim.subject, claim.value, claim.condition
    return None if name and any(projects.mentions(part or "", name) for part in parts) else name


def with_own_topic(claim: Candidate, kind: str) -> Candidate:
    """A project is no attribute: all that is said of it would compete for one slot.

    Where the reader took it for one, a fact is about its other words and a wish has no topic.
    """
    name = claim.attribute and projects.named_in(claim.text, of_fact=kind == "fact")
    if not name or name != (claim.attribute or "").casefold():
        return claim
    taken = {*terms(name), *terms(claim.value or "")}
    rest = " ".join(term for term in terms(claim.text) if term not in taken)
    return claim.having(attribute=(rest or name) if kind == "fact" else None)


def placed(match: Match, area: str) -> Match:
    """A matcher's answer, moved into an area. What it would end outside it is only its rival."""
    if not area:
        return match

    def moved(slot: str, value: str) -> tuple[str, str]:
        inside = _AREA.sub("", slot) + area
        return inside, inside if value == slot else value  # A preference's value is its slot.

    slot, value = moved(match.slot, match.value)
    ends = [end for end in dict.fromkeys(moved(*end) for end in match.ends) if end[0] != slot]
    outside = [other for other, _ in match.ends if area_of(other) != area and "." in area]
    return match.having(slot=slot, value=value, ends=ends, rivals=outside)


def with_rivals(
    claim: Candidate, match: Match, elsewhere: Match, others: Sequence[Earlier]
) -> Match:
    """`elsewhere` is the claim's match against `others`, the claims of other scopes."""
    met = {elsewhere.slot, *(slot for slot, _ in elsewhere.ends)}
    if claim.kind == "preference":
        words, chooses = frozenset(terms(claim.text)), bool(tastes.options(claim.text))
        own = (one for one in others if one.match.subject_id == match.subject_id)
        near = (one for one in own if chooses or one.terms & words)
        met |= {one.match.slot for one in near if are_alternatives(one.candidate.text, claim.text)}
    rivals = [one.match.base_slot for one in others if one.match.slot in met]
    return match.having(rivals=[slot for slot in dict.fromkeys(rivals) if slot != match.base_slot])


def of_same_project(new: Candidate, earlier: Sequence[Earlier]) -> list[Earlier]:
    """The earlier preferences or skills that are not about another project than this one."""
    if new.observed or not earlier:
        return list(earlier)
    name, settings = projects.named_in(new.text), projects.settings_in(new.text)
    words = frozenset(terms(new.text))

    def is_apart(old: Earlier) -> bool:
        theirs = old.project
        if name or theirs:
            # "Actually, use spaces" goes on from what was just said.
            goes_on = new.revises and not name and old is earlier[-1]
            return not (
                goes_on
                or (name and projects.mentions(old.candidate.text, name))
                or (theirs and projects.mentions(new.text, theirs))
            )
        own = _only_in(settings, old.terms)
        if new.revises or not own:
            return False
        # Two sentences that differ in nothing else give two values, as "in rhyme" and "in prose".
        other = _only_in(projects.settings_in(old.candidate.text), words)
        return bool(other) and words - own != old.terms - other

    return [old for old in earlier if not is_apart(old)]


def _only_in(settings: set[str], others: frozenset[str]) -> set[str]:
    return {term for word in settings for term in terms(word)} - others - tastes.OPTION_TERMS
