"""The graph arm: one or two hops from the entities that a question names."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from ..language.facts import attributes
from ..language.text.terms import terms
from ..projections.rows import EdgeRow
from ..schemas.findings import USER, Candidate
from .index import Mask

ANSWER = 1.0
BRIDGE = 0.8
"""The fact that leads to the answer: who my sister is, when asked where she lives."""
ASIDE = 0.2
"""Any other fact about an entity that was reached."""

ANYONE = 0.5

_MOST_LINKS = 24
_NOT_FACTS = ("intent:",)


class Link(NamedTuple):
    row: int | None
    """The claim. None leads to someone known only as a relation, such as "my sister"."""
    family: str
    target: str
    name: str


class Hops(NamedTuple):
    weights: dict[int, float]
    """How directly each claim answers, by row."""
    names: list[str]
    """The names of those whom the question calls by a relation."""


class Relations:
    def __init__(self) -> None:
        self._links: dict[str, dict[str, list[Link]]] = {}
        """By node, then under the label's family and each wider relation."""
        self._nodes: dict[str, dict[str, None]] = {}
        """The nodes that go by each name."""
        self._names: dict[str, dict[str, frozenset[str]]] = {}
        """Names with their terms, under the first term."""
        self._unnamed: dict[str, dict[str, dict[str, Link]]] = {}
        """By the name of whose relation they are, then as `_links`, then by node."""
        self._labelled: dict[str, list[int]] = {}

    def add(self, edge: EdgeRow, row: int, claim: Candidate) -> None:
        if edge.source_id.startswith(_NOT_FACTS):
            return
        labels = attributes.wider(edge.label)
        target = "" if claim.negated else edge.target_id
        links = self._links.setdefault(edge.source_id, {})
        for label in labels:
            links.setdefault(label, []).append(Link(row, labels[0], target, edge.target_name))
        self._labelled.setdefault(labels[0], []).append(row)
        if claim.subject_of:
            kinds = attributes.wider(edge.source_name)
            known = self._unnamed.setdefault(attributes.entity_key(claim.subject_of), {})
            for kind in kinds:
                link = Link(None, kinds[0], edge.source_id, "")
                known.setdefault(kind, {})[edge.source_id] = link
            self._name(claim.subject_of)
        else:
            self._nodes[self._name(edge.source_name or USER)][edge.source_id] = None

    def _name(self, name: str) -> str:
        key = attributes.entity_key(name)
        if key not in self._nodes:
            self._nodes[key] = {}
            if key != USER and (words := terms(key)):
                self._names.setdefault(words[0], {})[key] = frozenset(words)
        return key

    def labelled(self, family: str) -> list[int]:
        """The claims that give anyone this attribute."""
        return self._labelled.get(family, [])

    def named(self, words: Iterable[str]) -> list[str]:
        """The subjects of facts whose whole name is among the words."""
        said = dict.fromkeys(words)
        names = (name for word in said for name in self._names.get(word, {}).items())
        return [key for key, parts in names if parts <= said.keys()]

    def walk(self, starts: Iterable[str], asks: Mapping[str, float], usable: Mask) -> Hops:
        """Follow the asked attributes from the named entities, over the usable claims."""
        hops = Hops({}, [])

        def credit(link: Link, weight: float) -> None:
            if link.row is not None:
                hops.weights[link.row] = max(weight, hops.weights.get(link.row, 0.0))

        relations = {ask for ask in asks if attributes.is_relation(ask)}
        for start in dict.fromkeys(map(attributes.entity_key, starts)):
            for ask, sure in asks.items():
                others = {other: p for other, p in asks.items() if other != ask}
                # "Where does my sister live?" does not ask where I live.
                direct = ANSWER if ask in relations or not relations else ASIDE
                for link in self._answers(start, self._nodes.get(start, ()), ask, usable):
                    name = attributes.entity_key(link.name)
                    nodes = [link.target, *self._nodes.get(name, ())] if link.target else []
                    leads_on = False
                    for other, also in others.items():
                        for further in self._answers(name, nodes, other, usable):
                            credit(further, ANSWER * max(sure, also))
                            leads_on = True
                    credit(link, sure * (BRIDGE if leads_on else direct))
                    if ask in relations and link.target:
                        hops.names.append(link.name)
                        for further in self._about(nodes, usable):
                            credit(further, ASIDE * sure)
        return hops

    def anyone(self, asks: Mapping[str, float], usable: Mask, weights: dict[int, float]) -> None:
        """Add whoever else has an asked attribute: "Who is allergic to nuts?" names no one."""
        for ask, sure in asks.items():
            for row in self.labelled(ask)[-_MOST_LINKS:]:
                if usable[row]:
                    weights.setdefault(row, ANYONE * sure)

    def _answers(self, name: str, nodes: Iterable[str], ask: str, usable: Mask) -> list[Link]:
        """Links as narrow as the ask or narrower; failing those, the wider ones."""
        unnamed = self._unnamed.get(name, {})
        for step, label in enumerate(attributes.wider(ask)):
            links = [link for node in nodes for link in self._links.get(node, {}).get(label, ())]
            found = [
                link
                for link in (*links, *unnamed.get(label, {}).values())
                if (link.row is None or usable[link.row]) and (not step or link.family == label)
            ]
            if found:
                return found[-_MOST_LINKS:]
        return []

    def _about(self, nodes: Iterable[str], usable: Mask) -> Iterator[Link]:
        for node in nodes:
            for links in self._links.get(node, {}).values():
                recent = links[-_MOST_LINKS:]
                yield from (link for link in recent if link.row is not None and usable[link.row])
