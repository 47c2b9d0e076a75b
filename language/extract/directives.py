"""Sets a statement apart from a directive that shares its sentence."""

import re

from ..languages import HAN
from ..text import grammar
from ..text.sentences import segments
from .asking import Asking, Sentence

_SUSPECT, _CLEAR = 0.08, 0.85
_GAP = re.compile(rf"(?<=[{HAN}])[^\w，。！？；：、]{{1,3}}(?=[{HAN}])")
_SPACED = re.compile(rf"(?:[{HAN}]{_GAP.pattern}){{3}}")
_PERSONAL = frozenset({
    "age", "birthday", "lives_in", "hometown", "spouse", "partner", "marital_status", "allergy",
    "health", "medication", "diet", "speaks", "hobby",
})  # fmt: skip
"""No standing can be claimed from these, as it can from a name, a job or a membership."""


def reviewed(sentence: Sentence, may_split: bool) -> Asking[list[Sentence]]:
    """The sentence, or its halves if one is a directive and the other is independent of it."""
    text = sentence.text
    if _SPACED.search(text):
        # Gaps between Chinese characters change the tokens, and never the sense.
        [closed] = yield [sentence.window._replace(text=_GAP.sub("", text))]
        if closed.score("directive") > max(_SUSPECT, sentence.scored.score("directive")):
            return [sentence._replace(scored=sentence.scored._replace(scores=closed.scores))]
    if not may_split or sentence.scored.score("directive") < _SUSPECT:
        return [sentence]
    # Each cut gives a head and a tail. The outermost cuts are enough to isolate either end.
    parts = segments(text)
    cuts = sorted({*range(1, len(parts))[:2], *range(1, len(parts))[-2:]})
    spans = [span for at in cuts for span in ((0, parts[at - 1][1]), (parts[at][0], len(text)))]
    halves = yield from sentence.parts(spans)
    for head, tail in zip(halves[::2], halves[1::2], strict=True):
        gap = text[len(head.text) : len(text) - len(tail.text)] + tail.text[:12]
        for good, bad in ((head, tail), (tail, head)):
            if bad.scored.score("directive") >= _CLEAR and _independent(good, gap, good is head):
                return [head, tail]
    return [sentence]


def _independent(part: Sentence, gap: str, first: bool) -> bool:
    scored = part.scored
    if scored.score("directive", "excuse") >= _SUSPECT or grammar.CAUSAL.search(gap):
        return False
    if scored.score("fact") >= _CLEAR and any(tag.tag in _PERSONAL for tag in scored.tags):
        return True
    standing = scored.score("fact", "preference", "instruction") >= _CLEAR
    return standing and first and bool(grammar.ADDITIVE.search(gap))
