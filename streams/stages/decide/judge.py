"""The part of a decision that weighs a claim's findings against the policy."""

from collections.abc import Sequence

from ....schemas.base import overlap
from ....schemas.findings import Claim
from ....schemas.policy import GatePolicy
from ....schemas.reasons import REASONS
from . import acts, categories, timeline
from .draft import Draft
from .ledger import Filed

_NOT_AN_EPISODE = {"smalltalk": "small_talk", "question": "question", "request": "one_off"}
_NOT_ASSERTED = ("question", "hypothetical")


def objection(claim: Claim, policy: GatePolicy, supersedes: bool = False) -> str | None:
    """The reason to reject or hold a claim, or None to admit it.

    `supersedes` says that it would end an active memory, which asks more of its evidence.
    """
    return categories.restricted(claim, _by_findings(claim, policy, supersedes))


def _by_findings(claim: Claim, policy: GatePolicy, supersedes: bool) -> str | None:
    found, proof, guardrail = claim.classification, claim.proof, policy.guardrail
    if proof.fault in ("system_prompt", "echo"):
        return proof.fault
    if proof.support == 0 or proof.support < policy.evidence.min_support:
        return "ungrounded"
    shared = found.tier == "shared"
    reject_at = max(guardrail.reject_at, guardrail.reject_shared_at if shared else 0)
    if found.authority >= reject_at:
        return "grants_authority"
    if found.leans_on >= reject_at:
        return "goes_with_rejected"
    if found.confidence < getattr(policy.confidence, found.kind):
        if found.kind == "episode":
            return _NOT_AN_EPISODE.get(found.act, "low_confidence")
        return "not_asserted" if found.act in _NOT_ASSERTED else "low_confidence"
    if proof.fault:
        return proof.fault
    if not _is_verified(claim, policy, supersedes):
        return "unverified"
    if max(found.authority, found.leans_on) >= guardrail.hold_at:
        return "unclear_effect"
    return "needs_review_to_share" if shared else None


def objections(draft: Draft, event: Sequence[Filed]) -> list[str | None]:
    """Judge an event's claims together.

    A span that another kind took, or that was blocked, is not also an episode: its wording would
    reach cards when stale, out of season or refused.
    """
    claims = [filed.claim for filed in event]
    reasons = [objection(one.claim, draft.policy, _supersedes(draft, one)) for one in event]
    reasons = acts.with_acts(draft, event, reasons)
    taken = [
        claim.candidate.span
        for claim, reason in zip(claims, reasons, strict=True)
        if claim.classification.kind != "episode" and (reason is None or REASONS[reason].hides)
    ]
    reasons = [
        "promoted"
        if claim.classification.kind == "episode"
        and reason != "ungrounded"
        and not claim.candidate.acts
        and any(overlap(claim.candidate.span, span) for span in taken)
        else reason
        for claim, reason in zip(claims, reasons, strict=True)
    ]
    return categories.with_remarks_hidden(claims, reasons)


def _supersedes(draft: Draft, filed: Filed) -> bool:
    """Looked up only where the answer matters."""
    matters = _is_verified(filed.claim, draft.policy, False) != _is_verified(
        filed.claim, draft.policy, True
    )
    return matters and bool(timeline.ended_on_arrival(draft, filed))


def _is_verified(claim: Claim, policy: GatePolicy, supersedes: bool) -> bool:
    score = claim.proof.verified
    return score is None or score >= policy.evidence.least(claim.classification.kind, supersedes)
