"""Reads one event into clauses and candidates, leaving only what depends on earlier turns."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from ...schemas.base import Span, overlap
from ...schemas.event import Event, Proposal
from ...schemas.findings import Candidate, Clause
from ..facts import facts
from ..facts.statements import Subject
from ..model import vectors
from ..model.encoder import Floats
from ..model.network import ASKS_TO_SHARE
from ..skills.procedures import skill_spans
from ..text import grammar
from ..text import sentences as clauses
from ..time import dates
from . import directives, proposals, standing
from .actions import observed_candidates
from .passages import Asking, Passage, passages, together

_SUGGESTED = 0.25
"""Below this, a kind is not even proposed. What is kept is for the gate's policy to say."""
_SPLIT_UP_TO = 200
"""In a message of more sentences than this, each stays whole."""
_ASKS = ("question", "request")


class Draft(NamedTuple):
    candidate: Candidate
    subject: Subject | None = None
    corrects: bool = False
    wrong: str | None = None
    """The value that a correction says is wrong."""


class Reading:
    def __init__(self, event: Event, fits: clauses.Fits) -> None:
        self.event = event
        self._fits = fits
        self.clauses: list[Clause] = []
        self.vectors: list[str] = []
        self.drafts: list[Draft] = []
        self._text = event.text or ""
        self._now = event.time or datetime(2000, 1, 1, tzinfo=UTC)

    def read(self, proposed: Sequence[Proposal]) -> Asking["Reading"]:
        if self.event.role == "system":
            self._unread((0, len(self._text)), "system")
        else:
            yield from self._read_text()
        yield from self._read_wordings(proposed)
        return self

    def _clause(self, span: Span | None, scores: dict[str, float]) -> int:
        self.clauses.append(Clause(span=span, scores=scores))
        return len(self.clauses) - 1

    def _vector(self, vector: Floats) -> int:
        self.vectors.append(vectors.pack(vector))
        return len(self.vectors) - 1

    def _add(self, candidate: Candidate, sources: list[int], vector: int | None) -> None:
        placed = candidate.having(clauses=sources, vector=vector)
        self.drafts.append(Draft(placed))

    def _episode(self, span: Span, sources: list[int], vector: int | None) -> None:
        text = self._text[slice(*span)]
        period = dates.resolve(text, self._now) if vector is not None else None
        # Within "today" or "this year", the event's own time is the better guess.
        since = period.start if period and not period.start <= self._now < period.end else None
        episode = Candidate(
            kind="episode", text=text, span=span, clauses=sources, vector=vector, valid_from=since
        )
        self.drafts.append(Draft(episode))

    def _unread(self, span: Span, why: str) -> None:
        if span[0] < span[1]:
            self._episode(span, [self._clause(span, {why: 1.0})], None)

    def _read_text(self) -> Asking[None]:
        text = self._text
        spans, echoes, overflow = clauses.split(text, self._fits)
        may_split = len(spans) <= _SPLIT_UP_TO
        found = yield from passages(text, spans)
        found = yield from directives.reviewed(text, found, may_split)
        if self.event.role == "user":
            found = yield from together([directives.offered(passage) for passage in found])
        for passage in found:
            self._clause(passage.span, passage.scored.scores)
            self._vector(passage.scored.vector)
        taught = self._skills(found)
        others = [at for at in range(len(found)) if at not in taught]
        yield from together([self._sentence(found[at], [at], at, may_split) for at in others])
        for at in sorted(taught):
            self._episode(found[at].span, [at], at)
        for span in echoes:
            self._unread(span, "echo")
        if overflow:
            self._unread(overflow, "unread")
        self._drop_asks_to_share(found)
        self.drafts.sort(key=lambda draft: (draft.candidate.span or (0, 0))[0])

    def _drop_asks_to_share(self, found: Sequence[Passage]) -> None:
        """Others are shown the content, without the "tell the team:" that led up to it."""
        for passage in found:
            colon = passage.scored.score("share") >= ASKS_TO_SHARE and grammar.COLON.search(
                passage.text
            )
            for at, draft in enumerate(self.drafts if colon else ()):
                text = draft.candidate.text.removeprefix(
                    passage.text[: colon.end()] if colon else ""
                )
                worded = draft.candidate.model_copy(update={"text": text or draft.candidate.text})
                self.drafts[at] = draft._replace(candidate=worded)

    def _skills(self, found: Sequence[Passage]) -> set[int]:
        """Propose each procedure. Returns the sentences that they take up."""
        teaches = [
            one.scored.score("skill") >= _SUGGESTED
            and one.scored.score("skill")
            >= max(one.scored.score(*standing.STANDING), one.scored.score("fact"))
            and not standing.as_rule(one, self.event)
            for one in found
        ]
        if not any(teaches):
            return set()
        groups = skill_spans(self._text, [one.span for one in found], teaches)
        for group in groups:
            members = [found[at] for at in group]
            mean = sum((one.scored.vector for one in members[1:]), members[0].scored.vector)
            vector = self._vector(mean) if len(group) > 1 else group[0]
            self._add(standing.skill(self._text, members, self.event), group, vector)
        return {at for group in groups for at in group}

    def _sentence(
        self, passage: Passage, sources: list[int], vector: int, may_split: bool
    ) -> Asking[None]:
        scored = passage.scored
        wanted = max(scored.score(*standing.STANDING), standing.as_rule(passage, self.event))
        stated = scored.score("fact")
        values = standing.values(passage)
        # A wish that is taken for a fact would leave the wish that it replaces in force.
        leaning = 2 if scored.score("revises") >= 0.5 else 1
        if values and scored.score("correction") >= max(_SUGGESTED, stated, wanted):
            self._correction(passage, sources, vector)
        elif values and facts.belief(passage) >= _SUGGESTED and stated > leaning * wanted:
            found = yield from facts.read(passage, self._now, may_split)
            if found.facts:
                yield from self._facts(passage, found, sources, vector)
                return
        elif wanted >= _SUGGESTED:
            # Either way the sentence is lasting, and only its kind is in doubt.
            confidence = wanted + min(wanted, stated)
            if may_split and (yield from self._taste_and_ask(passage, sources, confidence)):
                return
            for wish in standing.standing(passage, self.event, confidence):
                self._add(wish, sources, vector)
        self._episode(passage.span, sources, vector)

    def _correction(self, passage: Passage, sources: list[int], vector: int) -> None:
        said = [(tag.mark, passage.text[tag.start : tag.end]) for tag in standing.values(passage)]
        candidate = Candidate(
            kind="fact",
            text=passage.text,
            span=passage.span,
            clauses=sources,
            vector=vector,
            confidence=min(1.0, round(passage.scored.score("correction", "fact"), 3)),
            revises=True,
            value=said[0][1],
        )
        wrong = next((words for mark, words in said[1:] if mark), None)
        self.drafts.append(Draft(candidate, corrects=True, wrong=wrong))

    def _facts(
        self, passage: Passage, found: facts.Facts, sources: list[int], vector: int
    ) -> Asking[None]:
        narrowed = [text for f in found.facts if (text := f.candidate.text) != passage.text]
        texts = list(dict.fromkeys(narrowed))
        scored = (yield texts) if texts else []
        own = {text: self._vector(one.vector) for text, one in zip(texts, scored, strict=True)}
        fallbacks: dict[Span, int] = {}
        for candidate, subject in found.facts:
            placed = {"clauses": sources, "vector": own.get(candidate.text, vector)}
            self.drafts.append(Draft(candidate.model_copy(update=placed), subject))
            if candidate.span and not any(overlap(candidate.span, span) for span in fallbacks):
                fallbacks[candidate.span] = placed["vector"]
        for span, fallback in fallbacks.items():
            self._episode(span, sources, fallback)
        for part in found.rest:
            yield from self._part(part, sources)

    def _part(self, part: Passage, whole: list[int]) -> Asking[None]:
        """A part is classified by its own scores, and still answers for its whole sentence."""
        sources = [self._clause(part.span, part.scored.scores), *whole]
        yield from self._sentence(part, sources, self._vector(part.scored.vector), False)

    def _taste_and_ask(self, passage: Passage, whole: list[int], confidence: float) -> Asking[bool]:
        """Keep a one-off question out of the preference that leads up to it."""
        if (halves := standing.before_and_after(passage)) is None:
            return False
        taste, ask = yield from passages(passage.text, halves, passage.span[0])
        if ask.scored.score(*_ASKS) < 0.7:
            return False
        vector = self._vector(taste.scored.vector)
        narrowed = taste._replace(scored=passage.scored)
        for wish in standing.standing(narrowed, self.event, confidence):
            self._add(wish, whole, vector)
        self._episode(taste.span, whole, vector)
        yield from self._part(ask, whole)
        return True

    def _read_wordings(self, proposed: Sequence[Proposal]) -> Asking[None]:
        """Candidates in words other than the event's: each wording is scored like a clause."""
        event, quotes = self.event, proposals.Quotes(self._text)
        given = [("caller", one) for one in event.proposals or ()] + [("llm", p) for p in proposed]
        worded = [
            (proposals.candidate(proposal, proposer, event, quotes), proposals.wording(proposal))
            for proposer, proposal in given
        ]
        # A habit is judged as the rule that it would become.
        worded += [(one, f"Always {one.text}") for one in observed_candidates(event)]
        if not worded:
            return
        spans = [clause.span for clause in self.clauses]
        texts = [clauses.readable(text, self._fits) for _, text in worded]
        scored = iter((yield [text for pieces in texts for text in pieces]))
        for (candidate, _), pieces in zip(worded, texts, strict=True):
            own = [next(scored) for _ in pieces]
            worst = max(own, key=lambda one: one.score("directive"))
            sources = [at for at, span in enumerate(spans) if overlap(span, candidate.span)]
            routine = any(self.clauses[at].scores.get("routine", 0) > 0.3 for at in sources)
            candidate = proposals.completed(candidate, event, routine)
            candidate = candidate.model_copy(update={"wording": self._clause(None, worst.scores)})
            self._add(candidate, sources, self._vector(own[0].vector))
