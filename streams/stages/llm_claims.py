"""Carry what an LLM once proposed into a new reading, without asking it again.

Its candidates go to the extractor as proposals, so today's weights score them like any other.
"""

from collections import Counter

from ...schemas.event import Event, Proposal
from ...schemas.findings import Candidate, Extraction

_AS_PROPOSED = (
    "kind", "text", "confidence", "subject", "attribute", "value", "negated", "intent",
    "condition", "tool", "steps",
)  # fmt: skip


def with_llm_proposals(event: Event, earlier: Extraction) -> Event:
    """The event as the extractor is to see it. A quote that was not in the text is left out."""
    recorded = [_proposal(one, event) for one in _grounded(earlier)]
    if not recorded:
        return event
    return event.model_copy(update={"proposals": [*(event.proposals or ()), *recorded]})


def credited_to_llm(new: Extraction, event: Event, earlier: Extraction) -> Extraction:
    """The new reading, with the LLM named as the proposer of what it had proposed."""
    carried = {one.text for one in _grounded(earlier)}
    callers = Counter(proposal.text for proposal in event.proposals or ())
    candidates: list[Candidate] = []
    for one in new.candidates:
        if one.proposer == "caller":
            callers[one.text] -= 1
        is_carried = one.proposer == "caller" and callers[one.text] < 0 and one.text in carried
        candidates.append(one.having(proposer="llm") if is_carried else one)
    llm = earlier.extractor.removeprefix(earlier.weights)
    return new.having(candidates=candidates, extractor=new.weights + llm)


def _grounded(extraction: Extraction) -> list[Candidate]:
    return [one for one in extraction.candidates if one.proposer == "llm" and one.span]


def _proposal(candidate: Candidate, event: Event) -> Proposal:
    action = candidate.action
    # Unchecked: it was checked when it was first proposed.
    return Proposal.model_construct(
        quote=(event.text or "")[slice(*candidate.span or (0, 0))],
        action=action["text"] if action and action.keys() == {"text"} else action,
        **{name: getattr(candidate, name) for name in _AS_PROPOSED},
    )
