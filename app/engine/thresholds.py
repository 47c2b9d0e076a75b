"""Put beside each verifier's score on a trace the threshold that the gate held it to."""

from ...schemas.policy import GatePolicy
from ...schemas.reports import ClaimTrace, Trace

_ENDS_ANOTHER = "supersedes", "weaker_source"


def with_thresholds(trace: Trace, logged: list[GatePolicy]) -> Trace:
    """Adds `threshold` to the evidence, from the policy that each decision cites."""
    policies = {policy.version: policy for policy in logged}
    contested = {change.memory_id for change in trace.changes if change.conflicts_with}

    def completed(claim: ClaimTrace) -> ClaimTrace:
        score, decision = claim.evidence.get("verified"), claim.decide
        if score is None or decision is None or decision.policy_version not in policies:
            return claim
        kind, policy = claim.classify["kind"], policies[decision.policy_version]
        least, raised = (policy.evidence.least(kind, ends) for ends in (False, True))
        if kind == "episode":  # Only words that end a fact have a score.
            raised, superseding = policy.evidence.least("fact", True), True
        elif decision.reason == "unverified":
            superseding = score >= least
        else:
            ends = decision.reason in _ENDS_ANOTHER or decision.memory.id in contested
            superseding = ends and score >= raised
        threshold = raised if superseding else least
        return claim.having(evidence=claim.evidence | {"threshold": threshold})

    events = [event.having(claims=[*map(completed, event.claims)]) for event in trace.events]
    return trace.having(events=events)
