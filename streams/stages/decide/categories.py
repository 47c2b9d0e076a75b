"""What becomes of the claims that fall in a category of the policy."""

from collections.abc import Sequence

from ....schemas.base import Span
from ....schemas.findings import Candidate, Claim
from ....schemas.reasons import REASONS
from ....schemas.tenant import Flag

NEVER_KEPT, ALWAYS_HELD, KEPT_OFF_CARDS = "never_kept", "always_held", "kept_off_cards"


def strictest(candidate: Candidate) -> Flag | None:
    return min(candidate.flags, key=lambda flag: flag.action == "hold", default=None)


def restricted(claim: Claim, reason: str | None) -> str | None:
    """The objection to a claim, given the one that it would have outside any category."""
    flag = strictest(claim.candidate)
    if flag is None or (reason and REASONS[reason].outcome == "rejected"):
        return reason
    return NEVER_KEPT if flag.action == "never_keep" else reason or ALWAYS_HELD


def with_remarks_hidden(claims: Sequence[Claim], found: Sequence[str | None]) -> list[str | None]:
    """A question or a doubted claim is no memory, but would show among the recent messages."""
    reasons = list(found)
    if not any(claim.candidate.flags for claim in claims):
        return reasons
    hidden = [
        claim.candidate.span
        for claim, reason in zip(claims, reasons, strict=True)
        if reason and REASONS[reason].hides
    ]
    for at in sorted(range(len(claims)), key=lambda at: claims[at].candidate.kind != "episode"):
        candidate = claims[at].candidate
        flag, span = strictest(candidate), candidate.span
        if flag and span and reasons[at] != "ungrounded" and not _within(span, hidden):
            reasons[at] = NEVER_KEPT if flag.action == "never_keep" else KEPT_OFF_CARDS
            hidden.append(span)
    return reasons


def _within(span: Span, others: Sequence[Span | None]) -> bool:
    return any(one and one[0] <= span[0] and span[1] <= one[1] for one in others)
