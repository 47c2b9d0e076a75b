"""The pipeline, described once for both runners."""

from collections.abc import Callable
from typing import Any, NamedTuple

from ..language.extract.contract import Extractor
from ..schemas import topics
from .stages.classify import Classify
from .stages.contract import Stage
from .stages.decide.stage import Decide
from .stages.evidence import Evidence
from .stages.extract import Extract
from .stages.match.stage import MatchStage


class Link(NamedTuple):
    """A stage that answers each record of one topic on the next."""

    name: str
    source: str
    target: str
    build: Callable[[Extractor[Any]], Stage[Any]]


CHAIN = (
    Link("extract", topics.EVENTS, topics.CANDIDATES, Extract),
    Link("classify", topics.CANDIDATES, topics.CLASSIFIED, lambda _: Classify()),
    Link("match", topics.CLASSIFIED, topics.MATCHED, lambda _: MatchStage()),
    Link("evidence", topics.MATCHED, topics.VERIFIED, lambda _: Evidence()),
    Link("decide", topics.VERIFIED, topics.DECISIONS, lambda _: Decide()),
)
"""Intake feeds the chain from `inbox` and `commands`; route copies its end to the outcomes."""

STAGES = ("intake", *(link.name for link in CHAIN), "route")
