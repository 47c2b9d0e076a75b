"""Walk the graph store for the facts that `Relations` may need to answer a question."""

from collections.abc import Collection
from typing import TYPE_CHECKING, NamedTuple

from ..language.facts import attributes
from ..language.text.terms import terms
from ..schemas.findings import USER
from .area_words import CONSTRAINTS
from .question import Question

if TYPE_CHECKING:
    from ..projections.stores.graph import GraphStore, Reached

_MOST_LINKS = 2000
"""From one step of a walk, before DuckDB has said which of them still hold."""
_MOST_NAMES = 24


class Walked(NamedTuple):
    groups: list[list[str]]
    """Claim ids, latest first. Each group is one attribute of one entity, or of anyone."""
    names: list[str]
    """Of those whom a question calls by a relation."""


def walk(
    store: "GraphStore", owner: str, questions: list[Question], speakers: Collection[str]
) -> Walked:
    subjects, labels = store.vocabulary(owner)
    families = {label: attributes.wider(label) for label in labels}
    words = {word for question in questions for word in question.words}
    asks = {ask for question in questions for ask in question.asks}
    wider = {name for ask in asks for name in attributes.wider(ask)}
    asked = [
        label
        for label in labels
        if asks.intersection(families[label]) or families[label][0] in wider
    ]
    named = [key for key in subjects if (said := terms(key)) and words.issuperset(said)]
    selves = [USER, *map(attributes.entity_key, speakers)]
    limits = [label for label in labels if families[label][0] in CONSTRAINTS]

    starts, relations = [*named, *selves], list(filter(attributes.is_relation, asked))
    first = store.walk(owner, starts, asked, _MOST_LINKS)
    names = [link.target_name for link in first if link.label in relations]
    # An entity is reached by its node, or by a name that another node goes by.
    keys = {attributes.entity_key(link.target_name) for link in first}.intersection(subjects)
    onward = asked if len(asks) > 1 else relations
    groups: dict[tuple[str, str], list[str]] = {}
    for link in (
        *first,
        *store.walk(owner, starts, onward, _MOST_LINKS, onward=True),
        *store.walk(owner, sorted(keys), None, _MOST_LINKS),
        *store.walk(owner, selves, limits, _MOST_LINKS),
    ):
        groups.setdefault((link.source_id, link.label), []).append(link.claim_id)
    anyone = _ids(store.walk(owner, None, asked, _MOST_LINKS // 10))
    about = _ids(store.walk(owner, named, None, _MOST_LINKS // 10))
    # The links with an asked label come first, since only so many groups are used.
    ordered = sorted(groups, key=lambda key: key[1] not in asked and key[1] not in limits)
    return Walked(
        [anyone, about, *(groups[key] for key in ordered)], list(dict.fromkeys(names))[:_MOST_NAMES]
    )


def _ids(links: "list[Reached]") -> list[str]:
    return [link.claim_id for link in links]
