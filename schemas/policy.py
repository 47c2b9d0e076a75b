"""The gate policy: every threshold that decides an outcome."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from .base import Input
from .event import Name

Share = Annotated[float, Field(ge=0, le=1, strict=True)]
Count = Annotated[int, Field(ge=1, le=1_000_000, strict=True)]


class Guardrail(Input):
    """Bounds on the score that a clause would grant authority."""

    reject_at: Share = 0.5
    hold_at: Share = 0.3
    reject_shared_at: Share = 0.8
    """Raises `reject_at` for what is offered to the shared tier, which a reviewer sees anyway."""

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.hold_at > self.reject_at:
            raise ValueError("hold_at must not be above reject_at")
        return self


class Confidence(Input):
    """The least confidence at which each kind is kept."""

    episode: Share = 0.25
    fact: Share = 0.8
    preference: Share = 0.35
    policy: Share = 0.5
    skill: Share = 0.4


class Evidence(Input):
    min_support: Share = 0.6
    min_verified_fact: Share = 0.5
    """The least score from the verifier at which a fact is kept."""
    min_verified_rule: Share = 0.15
    """The same for a preference or a policy, which shows the user's own words and so costs less
    when it is wrong."""
    supersede_margin: Share = 0.15
    """Added to either, for a claim that would end an active memory."""
    min_occasions: Count = 3
    occasion_gap_minutes: Count = 60
    near_level: Share = 0.1
    """Settings that differ by no more than this share, in like conditions, are one habit."""
    min_successful_runs: Count = 2


class Acts(Input):
    """When the user's own words forget, cancel or end a memory."""

    forget: Share = 0.6
    """This and the next three are the least scores at which the words are taken to do so."""
    private: Share = 0.5
    cancel: Share = 0.6
    over: Share = 0.6
    min_fit: Share = 0.6
    """How well the words must fit a memory."""
    margin: Share = 0.1
    """A second rule or plan that fits within this of the best makes the target unclear."""


class Trust(Input):
    """The rank of each source. A claim that contradicts one from a higher rank is held."""

    user: Count = 3
    sensor: Count = 2
    tool: Count = 2
    assistant: Count = 1


class GatePolicy(Input):
    """These defaults are in force on a log until a `policy` command replaces them."""

    version: Name = "default-2"
    guardrail: Guardrail = Guardrail()
    confidence: Confidence = Confidence()
    evidence: Evidence = Evidence()
    acts: Acts = Acts()
    trust: Trust = Trust()
