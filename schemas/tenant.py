"""The attributes and categories that a gate policy can declare."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from .base import Input, Model

BUILT_IN = ("health", "finances", "government_ids", "contact_details")
MIN_EXAMPLES = 2

Action = Literal["never_keep", "hold"]


def _worded(text: str) -> str:
    if not any(map(str.isalnum, text)):
        raise ValueError("has no letter or digit")
    if not text.isprintable():
        raise ValueError("must be one line of printable text")
    return text.strip()


Term = Annotated[str, Field(max_length=80), AfterValidator(_worded)]
Sentence = Annotated[str, Field(max_length=300), AfterValidator(_worded)]


class Attribute(Input):
    synonyms: list[Term] = Field(default=[], max_length=30)
    many: bool = Field(default=False, strict=True)
    """Whether a second value joins the first, rather than replacing it."""


class Category(Input):
    """Examples and words add to those of a built-in category."""

    action: Action
    examples: list[Sentence] = Field(default=[], max_length=40)
    unlike: list[Sentence] = Field(default=[], max_length=40)
    """Sentences on a near subject that do not belong."""
    words: list[Term] = Field(default=[], max_length=200)
    threshold: float | None = Field(default=None, gt=0, le=1)
    """The least score that belongs, where everyday sentences average 0 and the examples 1."""


class Probe(Model):
    """A category's examples as one direction among the encoder's vectors."""

    vector: str
    cosine: float
    """The least cosine with it that belongs."""


class Flag(Model):
    """A category that a candidate's words fall in."""

    category: str
    action: Action
    by: str
    """`words`, `meaning`, `attribute`, `question` or `sentence`."""
