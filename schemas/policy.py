"""The gate policy: every threshold that decides an outcome, for all tenants or for one."""

import re
import unicodedata
from typing import Annotated, Self

from pydantic import Field, field_validator, model_validator

from .base import Input
from .event import Name
from .tenant import BUILT_IN, MIN_EXAMPLES, Attribute, Category, Term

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
    min_verified_fact: Share = 0.6
    """The least score from the verifier at which a fact is kept."""
    min_verified_rule: Share = 0.15
    """The same for a preference or a policy, which shows the user's own words and so costs less
    when it is wrong."""
    supersede_margin: Share = 0.1
    """Added to either, for a claim that would end an active memory."""
    min_occasions: Count = 3
    occasion_gap_minutes: Count = 60
    near_level: Share = 0.1
    """Settings that differ by no more than this share, in like conditions, are one habit."""
    min_successful_runs: Count = 2

    def least(self, kind: str, supersedes: bool) -> float:
        """The score that the verifier must give a claim of this kind."""
        least = self.min_verified_fact if kind == "fact" else self.min_verified_rule
        return round(least + supersedes * self.supersede_margin, 6)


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
    tenant: Name | None = None
    """The one tenant that it governs. With none, all that have no policy of their own."""
    guardrail: Guardrail = Guardrail()
    confidence: Confidence = Confidence()
    evidence: Evidence = Evidence()
    acts: Acts = Acts()
    trust: Trust = Trust()
    attributes: dict[Term, Attribute] = Field(default={}, max_length=200)
    categories: dict[Term, Category] = Field(default={}, max_length=20)

    @field_validator("attributes")
    @classmethod
    def _one_meaning_each(cls, declared: dict[str, Attribute]) -> dict[str, Attribute]:
        taken: dict[str, str] = {}
        for name, attribute in declared.items():
            for word in (name, *attribute.synonyms):
                if (other := taken.setdefault(_plain(word), name)) != name:
                    raise ValueError(f"{word!r} names both {other} and {name}. Keep it in one")
        return declared

    @field_validator("categories")
    @classmethod
    def _described(cls, declared: dict[str, Category]) -> dict[str, Category]:
        taken: dict[str, str] = {}
        for name, one in declared.items():
            if name not in BUILT_IN and not one.words and len(one.examples) < MIN_EXAMPLES:
                raise ValueError(
                    f"{name} is not built in ({', '.join(BUILT_IN)}), so it needs words, or "
                    f"{MIN_EXAMPLES} or more examples"
                )
            if both := {*map(_plain, one.examples)} & {*map(_plain, one.unlike)}:
                raise ValueError(f"{name} has {min(both)!r} among both examples and unlike")
            for text in (*one.examples, *one.words):
                other = taken.setdefault(_plain(text), name)
                if declared[other].action != one.action:
                    raise ValueError(
                        f"{text!r} is in {other} ({declared[other].action}) and in {name} "
                        f"({one.action}). Keep it in one"
                    )
        return declared


def _plain(words: str) -> str:
    return re.sub(r"[\s_-]+", " ", unicodedata.normalize("NFKC", words).casefold())
