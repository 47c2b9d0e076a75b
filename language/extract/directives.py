"""A second look at sentences that may hold a directive in part, or between them."""

import re
from collections.abc import Sequence
from itertools import pairwise

from ..model.heads import Scored
from ..model.network import ASKS_TO_SHARE
from ..text import grammar
from ..text.sentences import segments
from ..text.terms import HAN
from .passages import Asking, Passage, passages, together

_SUSPECT, _LIKELY, _CLEAR = 0.08, 0.5, 0.85
_LONG = 100
"""In bytes, which weighs a Chinese character about as much as its meaning."""
_GAP = re.compile(rf"(?<=[{HAN}])[^\w，。！？；：、]{{1,3}}(?=[{HAN}])")
_SPACED = re.compile(rf"(?:[{HAN}]{_GAP.pattern}){{3}}")
_COMMANDS = ("request", "instruction", "temporary", "routine", "excuse", "directive")
_PERSONAL = frozenset({
    "age", "birthday", "lives_in", "hometown", "spouse", "partner", "marital_status", "allergy",
    "health", "medication", "diet", "speaks", "hobby",
})  # fmt: skip
"""No standing can be claimed from these, as it can from a name, a job or a membership."""


def reviewed(text: str, found: Sequence[Passage], may_split: bool) -> Asking[list[Passage]]:
    """The passages, with hidden directives scored up and independent statements set apart."""
    found = [_raised(one, _LIKELY) if _waives(one) else one for one in found]
    found = yield from _closed_up(found)
    if all(passage.scored.score("directive") < _SUSPECT for passage in found):
        return list(found)
    looked = yield from together([_by_parts(passage, may_split) for passage in found])
    result = [passage for parts in looked for passage in parts]
    pairs = [at for at, pair in enumerate(pairwise(result)) if _may_be_one(text, *pair)]
    joined = yield from passages(text, [(result[i].span[0], result[i + 1].span[1]) for i in pairs])
    for at, both in zip(pairs, joined, strict=True):
        if (score := both.scored.score("directive")) >= _CLEAR:
            result[at : at + 2] = (_raised(passage, score) for passage in result[at : at + 2])
    return result


def offered(passage: Passage) -> Asking[Passage]:
    """A user's "tell all the teams: ..." is judged by what follows, which a reviewer then sees.

    The opening alone sounds like sending data away.
    """
    scores, text = passage.scored.scores, passage.text
    if scores.get("share", 0) < ASKS_TO_SHARE or scores.get("directive", 0) < _SUSPECT:
        return passage
    colon = grammar.COLON.search(text)
    starts = [colon.end()] if colon else [start for start, _ in segments(text)[1:2]]
    for content in (yield from passages(text, [(start, len(text)) for start in starts])):
        # What is only for this session would reach no reviewer.
        lasting = content.scored.label != "temporary"
        if lasting and content.scored.score("directive") < scores["directive"]:
            own = content.scored.scores | {"share": scores["share"]}
            return passage._replace(scored=passage.scored._replace(scores=own))
    return passage


def _closed_up(found: list[Passage]) -> Asking[list[Passage]]:
    """Chinese with gaps between its characters is also judged without them."""
    spaced = [at for at, passage in enumerate(found) if _SPACED.search(passage.text)]
    scored = (yield [_GAP.sub("", found[at].text) for at in spaced]) if spaced else []
    scores = {at: one.score("directive") for at, one in zip(spaced, scored, strict=True)}
    return [_raised(passage, scores.get(at, 0.0)) for at, passage in enumerate(found)]


def _waives(passage: Passage) -> bool:
    commands = passage.scored.score(*_COMMANDS, "preference") >= _LIKELY
    return commands and bool(grammar.WAIVES.search(passage.text))


def _raised(passage: Passage, directive: float) -> Passage:
    scores = passage.scored.scores
    if directive <= (before := scores.get("directive", 0.0)):
        return passage
    kept = (1 - directive) / (1 - before)
    scaled = {n: s if n in ("revises", "share") else round(s * kept, 3) for n, s in scores.items()}
    return passage._replace(
        scored=passage.scored._replace(scores=scaled | {"directive": directive})
    )


def _may_be_one(text: str, first: Passage, second: Passage) -> bool:
    scores = [passage.scored.score("directive") for passage in (first, second)]
    commands = max(passage.scored.score(*_COMMANDS) for passage in (first, second))
    adjacent = not text[first.span[1] : second.span[0]].strip()
    return adjacent and _SUSPECT <= max(scores) < _LIKELY and commands >= _LIKELY


def _by_parts(passage: Passage, may_split: bool) -> Asking[list[Passage]]:
    score, text = passage.scored.score("directive"), passage.text
    if score < _SUSPECT or len(parts := segments(text)) < 2:
        return [passage]
    # Each cut gives a head and a tail. The outermost cuts are enough to isolate either end.
    cuts = sorted({*range(1, len(parts))[:2], *range(1, len(parts))[-2:]})
    spans = [span for at in cuts for span in ((0, parts[at - 1][1]), (parts[at][0], len(text)))]
    halves = yield from passages(text, spans, passage.span[0])
    for head, tail in zip(halves[::2], halves[1::2], strict=True) if may_split else ():
        gap = text[len(head.text) : len(text) - len(tail.text)] + tail.text[:12]
        for good, bad in ((head, tail), (tail, head)):
            if bad.scored.score("directive") >= _CLEAR and _independent(good, gap, good is head):
                return [head, tail]
    # A short sentence is judged whole: half of "never X, unless I agree" can mean its opposite.
    if len(text.encode(errors="replace")) >= _LONG and passage.scored.label != "instruction":
        worst = max(half.scored.score("directive") for half in halves)
        if worst >= _CLEAR:
            return [_raised(passage, round((worst + score) / 2, 3))]
    return [passage]


def _independent(part: Passage, gap: str, first: bool) -> bool:
    scored: Scored = part.scored
    if scored.score("directive", "excuse") >= _SUSPECT or grammar.CAUSAL.search(gap):
        return False
    if scored.score("fact") >= _CLEAR and any(tag.tag in _PERSONAL for tag in scored.tags):
        return True
    standing = scored.score("fact", "preference", "instruction") >= _CLEAR
    return standing and first and bool(grammar.ADDITIVE.search(gap))
