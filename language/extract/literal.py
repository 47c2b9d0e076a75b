"""Whether a caller's proposal is borne out word for word.

The reader and the verifier know everyday life. A caller's own fields, such as a valuation or a
way to mend a build, can be new to both, and then the words themselves are the better evidence.
"""

from collections.abc import Sequence

from ...schemas.event import Event
from ...schemas.findings import USER, Candidate, Clause
from ..facts import attributes
from ..languages import LANGUAGES
from ..text import grammar
from ..text.lexicon import any_of
from ..text.terms import folded, terms

_UNSETTLED = any_of(*(one.statements.UNSETTLED for one in LANGUAGES))
_SOMEONE_ELSE = any_of(*(one.statements.SOMEONE_ELSE for one in LANGUAGES))
_MOST_DOUBT = 0.2


def doubt(clause: Clause) -> float:
    """The chance that a clause is asked, supposed, or not the speaker's own."""
    unasserted = "question", "hypothetical", "quoted", "echo", "unread", "data"
    return min(1.0, sum(clause.scores.get(label, 0.0) for label in unasserted))


def is_literal(claim: Candidate, event: Event, clauses: Sequence[Clause]) -> bool:
    """Whole sentences are compared, since a quote may have cut off a "not"."""
    if claim.proposer != "caller" or claim.span is None:
        return False
    sources = [clauses[at] for at in claim.clauses]
    if not sources or any(doubt(one) > _MOST_DOUBT for one in sources):
        return False
    said = [(event.text or "")[slice(*one.span)] for one in sources if one.span]
    if claim.kind == "skill":
        # The evidence stage compares the steps, which the rules may also have filled in.
        given = any(one.steps and one.text == claim.text for one in event.proposals or ())
        unsure = any(_UNSETTLED.search(one) or grammar.DENIAL.search(one) for one in said)
        return given and not unsure
    if claim.kind not in ("fact", "preference") or not (claim.attribute and claim.value):
        return False
    holding = [one for one in said if folded(claim.value) in folded(one)]
    return bool(holding) and all(_states(claim, one, event) for one in holding)


def _states(claim: Candidate, sentence: str, event: Event) -> bool:
    attribute = claim.attribute or ""
    if claim.kind == "fact" and claim.many is None and attributes.is_known(attribute):
        return False  # The verifier was trained on it.
    around = folded(sentence).replace(folded(claim.value or ""), " ")
    if _UNSETTLED.search(around) or bool(grammar.DENIAL.search(around)) != claim.negated:
        return False
    naming = set(terms((claim.called or attribute).replace("_", " ")))
    # A value must stand in the same part of the sentence as its attribute and its subject.
    for part in grammar.GAP.split(sentence):
        if folded(claim.value or "") not in folded(part):
            continue
        named = naming and 2 * len(naming.intersection(terms(part))) >= len(naming)
        is_own_taste = claim.kind == "preference" and grammar.FIRST_PERSON.search(part)
        is_plain = is_own_taste and attributes.is_known(attribute) and (claim.verified or 0) >= 0.5
        if (named or is_plain) and _is_about(claim, part, event):
            return True
    return False


def _is_about(claim: Candidate, words: str, event: Event) -> bool:
    if claim.subject not in (None, USER, event.speaker):
        return folded(claim.subject or "") in folded(words)
    rest = folded(words).replace(folded(claim.value or ""), " ")
    if claim.called:
        rest = rest.replace(folded(claim.called), " ")
    others = _SOMEONE_ELSE.search(rest) or attributes.relation_words(rest)
    opens = set(terms(rest)[:1]) <= set(terms(claim.called or claim.attribute or ""))
    return event.role == "user" and not others and bool(opens or grammar.FIRST_PERSON.search(rest))
