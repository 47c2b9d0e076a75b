"""Flag the candidates whose words fall in one of a policy's categories."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache

from ...schemas.base import Span, overlap
from ...schemas.event import Event
from ...schemas.findings import Candidate, Extraction
from ...schemas.tenant import Category, Flag, Probe
from ..extract.contract import Turn
from ..facts import attributes
from ..languages import LANGUAGES
from ..model import vectors
from ..text.lexicon import Lexicon
from ..text.terms import folded, terms

_OF_ATTRIBUTE = {
    "allergy": "health", "health": "health", "medication": "health", "blood type": "health",
    "salary": "finances",
    "phone": "contact_details", "email": "contact_details", "address": "contact_details",
}  # fmt: skip
_SHORT_ANSWER = 4
"""In terms."""
_QUESTION_END = re.compile(r"[?？]\W*$")
_ASKED_CHARS = 200
_MEMBER = re.compile(r"[^\n{}\[\]]+?(?=,\s*\"|[\n{}\[\]]|$)")

Found = dict[str, str]
"""For each category, how it was found."""


@lru_cache(maxsize=256)
def _lexicon(name: str, own: tuple[str, ...]) -> Lexicon:
    listed = [one.categories.WORDS.get(name) for one in LANGUAGES]
    listed += [folded(word).replace(",", " ") for word in own]
    return Lexicon(*({name: words} for words in listed if words))


@cache
def _patterns() -> dict[str, list[re.Pattern[str]]]:
    found: dict[str, list[re.Pattern[str]]] = {}
    for language in LANGUAGES:
        for name, own in language.categories.PATTERNS.items():
            found.setdefault(name, []).extend(re.compile(one, re.I | re.ASCII) for one in own)
    return found


def _has_pattern(name: str, text: str) -> bool:
    plain = unicodedata.normalize("NFKC", text).replace("’", "'").replace("_", " ")
    return any(pattern.search(plain) for pattern in _patterns().get(name, ()))


class Categories:
    def __init__(self, declared: Mapping[str, Category], probes: Mapping[str, Probe]) -> None:
        self._declared, self._probes = declared, probes

    def flagged(self, read: Extraction, event: Event, before: Turn | None) -> list[Candidate]:
        """The candidates with their flags, and an episode for flagged words that none rests on."""
        text, claims = event.text or "", read.candidates
        own = [self._own(one, read, text) for one in claims]
        if before and before.event.role != event.role and claims:
            first = min(one.span[0] if one.span else len(text) for one in claims)
            for found, one in zip(own, claims, strict=True):
                if one.span and one.span[0] == first:
                    found.update(self._answering(before, text[slice(*one.span)]) | found)
        shared = self._shared(own, read, text)
        flagged = [self._with(one, shared[at] | own[at]) for at, one in enumerate(claims)]
        for span in _unclaimed(text, claims):
            if found := self._in_words(text[slice(*span)]):
                rest = Candidate(kind="episode", text=text[slice(*span)], span=span)
                flagged.append(self._with(rest, found))
        return flagged

    def _with(self, candidate: Candidate, found: Found) -> Candidate:
        """An act keeps its effect: "forget my asthma" must still forget."""
        flags = [
            Flag(category=name, action=category.action, by=found[name])
            for name, category in self._declared.items()
            if name in found and not candidate.acts
        ]
        return candidate.having(flags=flags)

    def _in_words(self, *texts: str) -> Found:
        return {
            name: "words"
            for name, category in self._declared.items()
            for text in dict.fromkeys(texts)
            if _lexicon(name, tuple(category.words)).find(folded(text).replace("_", " "))
            or _has_pattern(name, text)
        }

    def _own(self, claim: Candidate, read: Extraction, text: str) -> Found:
        found: Found = {}
        if claim.vector is not None and self._probes:
            vector = vectors.unpack(read.vectors[claim.vector])
            for name, probe in self._probes.items():
                if vectors.cosine(vector, vectors.unpack(probe.vector)) >= probe.cosine:
                    found[name] = "meaning"
        if claim.kind == "fact" and claim.plausible:
            name = _OF_ATTRIBUTE.get(attributes.family(claim.attribute or ""))
            found |= {name: "attribute"} if name in self._declared and name else {}
        said = text[slice(*claim.span)] if claim.span else ""
        fields = claim.attribute, claim.value, claim.condition, claim.action, *claim.steps
        return found | self._in_words(claim.text, said, " ".join(map(str, filter(None, fields))))

    def _answering(self, before: Turn, answer: str) -> Found:
        """ "About 52,000" says nothing by itself. It falls where its question does."""
        asked = before.event.text or ""
        is_short = len(terms(answer)) <= _SHORT_ANSWER * (1 if answer.isascii() else 2)
        if not (is_short and (end := _QUESTION_END.search(asked))):
            return {}
        last = (one for one in before.candidates if one.span and one.span[1] >= end.start())
        names = {flag.category for one in last for flag in one.flags}
        both = f"{asked[: end.start()][-_ASKED_CHARS:]} {answer}"
        return {n: "question" for n in self._declared if n in names or _has_pattern(n, both)}

    def _shared(self, own: Sequence[Found], read: Extraction, text: str) -> list[Found]:
        """What each claim takes from its sentence. A separate fact or taste in it is spared."""
        claims = read.candidates
        shared: list[Found] = [{} for _ in claims]
        sentences: dict[int, list[int]] = {}
        for at, one in enumerate(claims):
            for clause in one.clauses:
                sentences.setdefault(clause, []).append(at)
        for clause, members in sentences.items():
            # Another proposer's words may be unfounded, and then they hide nothing.
            sources = [at for at in members if own[at] and claims[at].proposer == "local"]
            sources = [at for at in sources if len(claims[at].clauses) <= 2 or len(members) == 1]
            names = {name for at in sources for name in own[at]}
            span = read.clauses[clause].span
            unexplained = self._in_words(text[slice(*span)]).keys() - names if span else set[str]()
            spared = [
                claims[at].span
                for at in members
                if claims[at].kind in ("fact", "preference") and claims[at].plausible
                if not any(overlap(claims[at].span, claims[one].span) for one in sources)
            ]
            for at in members:
                stands = claims[at].span in spared
                shared[at] |= dict.fromkeys(
                    unexplained if stands else names | unexplained, "sentence"
                )
        return shared


def _unclaimed(text: str, claims: Sequence[Candidate]) -> list[Span]:
    """Such as the fields around a tool's records, which still show among recent messages."""
    gaps: list[Span] = []
    reached = 0
    taken = sorted(one.span for one in claims if one.span and one.proposer == "local")
    for start, end in (*taken, (len(text), len(text))):
        if reached < start:
            found = _MEMBER.finditer(text, reached, start)
            gaps += [one.span() for one in found if any(map(str.isalnum, one[0]))]
        reached = max(reached, end)
    return gaps
