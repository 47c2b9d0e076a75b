"""Reads one event into clauses and candidates, leaving only what depends on earlier turns."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from ...schemas.base import Span, overlap
from ...schemas.event import Event, Proposal
from ...schemas.findings import PLAUSIBLE, Candidate, Clause
from ..facts import facts
from ..facts.doubts import belief_in_wish
from ..facts.references import is_near
from ..facts.statements import Subject
from ..model import vectors
from ..model.encoder import Floats
from ..model.labels import ASKS_TO_SHARE, STANDING
from ..model.verifier import CORRECTION, Assertion
from ..model.window import Said, Window, windows
from ..skills.procedures import skill_spans
from ..text import grammar
from ..text.sentences import Split
from ..time import dates
from . import acts, data, directives, lessons, lists, proposals, standing, tool_results
from .actions import is_development, observed_candidates, parts_of
from .asking import Asking, Sentence, answers, together
from .contract import Job
from .voices import with_quotations

_SUGGESTED = 0.2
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


def _said(event: Event, split: Split) -> Said:
    role = event.role if event.role in ("user", "assistant") else "tool"
    return Said(role, event.speaker, [(event.text or "")[slice(*one)] for one in split.sentences])


class Reading:
    def __init__(self, job: Job, split: Callable[[str], Split]) -> None:
        self.event = event = job.event
        self._split, self._tried = split, job.tried
        near = (one for one in job.earlier if one.role != "system" and is_near(event, one))
        said = [(one, split(tool_results.divided(one).prose)) for one in near]
        spoken = [(one, words) for one, words in said if words.sentences]
        self._earlier = [_said(*one) for one in spoken]
        self._asked_in = (spoken[-1][0].id or "") if spoken else ""
        self._sentences: list[Sentence] = []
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
        yield from self._read_actions()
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
        prose, blocks, listings = tool_results.divided(self.event)
        split = self._split(prose)
        spans, echoes, overflow = split
        may_split = len(spans) <= _SPLIT_UP_TO
        seen = windows(_said(self.event, split), self._earlier)
        read = with_quotations(text, [*map(Sentence, spans, seen, (yield from answers(seen)))])
        parts = yield from together([directives.reviewed(one, may_split) for one in read])
        scored = yield from together([data.as_code(text[slice(*span)]) for span in listings])
        parts.append(
            [
                Sentence(s, Window(text[slice(*s)]), one)
                for s, one in zip(listings, scored, strict=True)
            ]
        )
        found = sorted((one for some in parts for one in some), key=lambda one: one.span)
        if self.event.role == "user" and may_split:
            found = yield from lists.with_lists_read(found)
        self._sentences = found
        for sentence in found:
            self._clause(sentence.span, sentence.scored.scores)
            self._vector(sentence.scored.vector)
        taught = self._skills(found)
        others = [at for at in range(len(found)) if at not in taught]
        yield from together([self._sentence(found[at], [at], at, may_split) for at in others])
        if self.event.role == "user" and not self.event.corrects:
            yield from together([self._flags(one, at) for at, one in enumerate(found)])
        for at in sorted(taught):
            self._episode(found[at].span, [at], at)
        for fields in (yield from together([tool_results.read(b, self.event) for b in blocks])):
            for candidate, clauses, vector in fields:
                sources = [self._clause(one.span, one.scores) for one in clauses]
                self._add(candidate, sources, self._vector(vector))
        for span in echoes:
            self._unread(span, "echo")
        if overflow:
            self._unread(overflow, "unread")
        self._drop_asks_to_share(found)
        self.drafts.sort(key=lambda draft: (draft.candidate.span or (0, 0))[0])

    def _flags(self, sentence: Sentence, at: int) -> Asking[None]:
        """Date the sentence's claims if they will lapse, and propose what it does to others."""
        if not sentence.scored.score(*acts.ACTS, "plan", "passing"):
            return
        own = [n for n, one in enumerate(self.drafts) if at in one.candidate.clauses]
        dated = yield from acts.lapsing(
            sentence, [self.drafts[n].candidate for n in own], self._now
        )
        for n, candidate in zip(own, dated, strict=True):
            self.drafts[n] = self.drafts[n]._replace(candidate=candidate)
        for act in (yield from acts.proposed(sentence)):
            self._add(act, [at], self._vector((yield [act.about])[0]) if act.about else at)

    def _drop_asks_to_share(self, found: Sequence[Sentence]) -> None:
        """Others are shown the content, without the "tell the team:" that led up to it."""
        for sentence in found:
            colon = sentence.scored.score("share") >= ASKS_TO_SHARE and grammar.COLON.search(
                sentence.text
            )
            for at, draft in enumerate(self.drafts if colon else ()):
                text = draft.candidate.text.removeprefix(
                    sentence.text[: colon.end()] if colon else ""
                )
                worded = draft.candidate.model_copy(update={"text": text or draft.candidate.text})
                self.drafts[at] = draft._replace(candidate=worded)

    def _skills(self, found: Sequence[Sentence]) -> set[int]:
        """Propose each procedure. Returns the sentences that they take up."""
        teaches = [one.scored.label == "skill" and one.own("skill") >= _SUGGESTED for one in found]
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
        self, sentence: Sentence, sources: list[int], vector: int, may_split: bool
    ) -> Asking[None]:
        if self.event.role == "tool" and (status := tool_results.stated_status(sentence)):
            return self._add(status, sources, vector)
        stated, wanted = sentence.own("fact"), sentence.own(*STANDING)
        # A wish that is taken for a fact would leave the wish that it replaces in force.
        leaning = 2 if sentence.scored.score("revises") >= 0.5 else 1
        if sentence.own("correction") >= max(_SUGGESTED, stated, wanted):
            yield from self._correction(sentence, sources, vector)
            wanted = 0
        elif stated >= max(_SUGGESTED, leaning * wanted):
            found = yield from facts.read(sentence, self._now, may_split)
            yield from self._facts(sentence, found, sources, vector)
            if any((fact.candidate.verified or 0) >= PLAUSIBLE for fact in found.facts):
                yield from together([self._part(part, sources) for part in found.rest])
                return
        if wanted >= max(_SUGGESTED, sentence.own("hypothetical")):
            verified = max(
                (yield [(sentence.window, one) for one in standing.assertions(sentence)])
            )
            # Either way the sentence is lasting, and only its kind is in doubt.
            lasting = belief_in_wish(sentence, min(1.0, wanted + min(wanted, stated)))
            belief = {"confidence": lasting, "verified": verified}
            ask = yield from self._ask_after(sentence, may_split and verified >= PLAUSIBLE)
            if ask:
                sentence, vector = ask[0], self._vector(ask[0].scored.vector)
                yield from self._part(ask[1], sources)
            wishes = [wish.having(**belief) for wish in standing.standing(sentence, self.event)]
            yield from self._worded(sentence, [(wish, None) for wish in wishes], sources, vector)
        self._episode(sentence.span, sources, vector)

    def _correction(self, sentence: Sentence, sources: list[int], vector: int) -> Asking[None]:
        if not (values := standing.values(sentence)):
            return
        [verified] = yield [(sentence.window, Assertion(CORRECTION, values[0].words))]
        candidate = Candidate(
            kind="fact",
            text=sentence.text,
            span=sentence.span,
            clauses=sources,
            vector=vector,
            confidence=round(sentence.own("correction", "fact"), 3),
            verified=verified,
            revises=True,
            value=values[0].words,
        )
        wrong = next((tag.words for tag in values[1:] if tag.mark), None)
        found = standing.members(candidate, values)
        self.drafts += [Draft(one, corrects=True, wrong=wrong) for one in found]

    def _worded(
        self,
        sentence: Sentence,
        found: Sequence[tuple[Candidate, Subject | None]],
        sources: list[int],
        vector: int,
    ) -> Asking[dict[str, int]]:
        """Propose each. One that is worded otherwise than the sentence gets a vector of its own."""
        texts = [one.text for one, _ in found if one.text != sentence.text and one.kind != "policy"]
        texts = list(dict.fromkeys(texts))
        own = dict(zip(texts, map(self._vector, (yield from answers(texts))), strict=True))
        previous = sentence.window.previous
        borrows = bool(previous and previous.voice != "message")
        borrows = borrows and any(tag.start < 0 for tag in sentence.scored.tags)
        # Words from the question are not in the answer's own scores, and must pass the guardrail.
        judged = texts if borrows else []
        scored = yield from answers([Window(text) for text in judged])
        wordings = {
            t: self._clause(None, one.scores) for t, one in zip(judged, scored, strict=True)
        }
        lenders = [self._asked_in] if borrows else []
        for candidate, subject in found:
            text = candidate.text
            placed = candidate.having(
                clauses=sources,
                vector=own.get(text, vector),
                wording=wordings.get(text),
                draws_on=lenders,
            )
            self.drafts.append(Draft(placed, subject))
        return own

    def _facts(
        self, sentence: Sentence, found: facts.Facts, sources: list[int], vector: int
    ) -> Asking[None]:
        """Each plausible fact comes with its words as an episode, in case the gate refuses it."""
        own = yield from self._worded(sentence, found.facts, sources, vector)
        if all((fact.candidate.verified or 0) < PLAUSIBLE for fact in found.facts):
            return
        spans: list[Span] = []
        for candidate, _ in found.facts:
            if candidate.span and not any(overlap(candidate.span, span) for span in spans):
                spans.append(candidate.span)
                whole = candidate.span == sentence.span
                self._episode(
                    candidate.span, sources, vector if whole else own.get(candidate.text, vector)
                )

    def _part(self, part: Sentence, whole: list[int]) -> Asking[None]:
        """A part is classified by its own scores, and still answers for its whole sentence."""
        sources = [self._clause(part.span, part.scored.scores), *whole]
        yield from self._sentence(part, sources, self._vector(part.scored.vector), False)

    def _ask_after(self, sentence: Sentence, may_split: bool) -> Asking[list[Sentence]]:
        """A preference and the one-off question that it leads up to, which is kept out of it."""
        if not may_split or (halves := standing.before_and_after(sentence)) is None:
            return []
        taste, ask = yield from sentence.parts(halves)
        kept = taste._replace(scored=sentence.scored._replace(vector=taste.scored.vector))
        return [kept, ask] if ask.scored.score(*_ASKS) >= 0.7 else []

    def _read_wordings(self, proposed: Sequence[Proposal]) -> Asking[None]:
        """Candidates in words other than the event's: each wording is scored like a clause."""
        event, quotes = self.event, proposals.Quotes(self._text)
        given = [("caller", one) for one in event.proposals or ()] + [("llm", p) for p in proposed]
        worded = [
            (proposals.candidate(proposal, proposer, event, quotes), proposals.wording(proposal))
            for proposer, proposal in given
        ]
        # A habit is judged as the rule that it would become.
        if event.action and not is_development(event.action):
            worded += [(one, f"Always {one.text}") for one in observed_candidates(event)]
        if not worded:
            return
        spans = [clause.span for clause in self.clauses]
        pieces = [self._readable(text) for _, text in worded]
        scored = iter((yield [Window(text) for texts in pieces for text in texts]))
        placed: list[Candidate] = []
        for (candidate, _), texts in zip(worded, pieces, strict=True):
            own = [next(scored) for _ in texts]
            worst = max(own, key=lambda one: one.score("directive"))
            sources = [at for at, span in enumerate(spans) if overlap(span, candidate.span)]
            routine = any(self.clauses[at].scores.get("routine", 0) > 0.3 for at in sources)
            placed.append(
                proposals.completed(candidate, event, routine).having(
                    wording=self._clause(None, worst.scores),
                    clauses=sources,
                    vector=self._vector(own[0].vector),
                )
            )
        self.drafts += map(Draft, (yield from together([self._verified(one) for one in placed])))

    def _read_actions(self) -> Asking[None]:
        """Lessons, and what a developer ran, are made of commands and errors: they read as code."""
        event = self.event
        found = list(lessons.lessons(event, self._tried))
        found += observed_candidates(event) if event.action and is_development(event.action) else []
        scored = yield from together(
            [data.as_code(one.text, parts_of(one, event)) for one in found]
        )
        for one, (vector, scores, _) in zip(found, scored, strict=True):
            self._add(one.having(wording=self._clause(None, scores)), [], self._vector(vector))

    def _readable(self, text: str) -> list[str]:
        """A text whole, and then, if it has several, each of its sentences."""
        spans = self._split(text).sentences
        return [text] if len(spans) < 2 else [text, *(text[start:end] for start, end in spans)]

    def _verified(self, proposal: Candidate) -> Asking[Candidate]:
        """Another proposer's claim stands if any sentence that it quotes bears it out."""
        quoted = [one for one in self._sentences if overlap(one.span, proposal.span)]
        if not quoted or proposal.kind not in ("fact", "preference", "policy"):
            return proposal
        asked = [
            (one, claim)
            for one in quoted
            for claim in proposals.assertions(proposal, one, self.event)
            if not facts.is_misread(one.text, claim)
        ]
        scores = yield from answers([(one.window, claim) for one, claim in asked])
        return proposal.having(verified=max(scores, default=0.0))
