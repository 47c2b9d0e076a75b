"""A numbered list is read whole. Line by line, the steps of a how-to look like requests."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from ..languages import chinese, english
from ..model.window import Window
from ..text import grammar
from ..text.lexicon import any_of
from .asking import Asking, Sentence

_NUMBERED = any_of(
    rf"(?:\(?\d{{1,2}}[.)、）](?!\d)|[①-⑳]|{english.skills.STEP}|{chinese.skills.STEP})\s*"
)
_FIRST = re.compile(r"\D*?(?:1(?!\d)|①|第一)")
_WITHIN = any_of(rf"(?<=[\s:：;；，,]){_NUMBERED.pattern}")
_HOW_TO = any_of(english.skills.HOW_TO, chinese.skills.HOW_TO)
_POSSIBLE, _LIKELY = 0.05, 0.5
_MOST_READ = 8


def with_lists_read(found: Sequence[Sentence]) -> Asking[list[Sentence]]:
    """The heading of each list that teaches a procedure is given the whole list's scores."""
    sentences = list(found)
    for at, title, steps in _lists([one.text for one in found]):
        head = found[at]
        if (
            len(steps) < 2
            or head.scored.label in ("skill", "directive")
            or "data" in head.scored.scores
        ):
            continue
        steps, title = steps[:_MOST_READ], title.rstrip(":： ")
        colon, lead, then = grammar.language_of(title or steps[0]).IN_ORDER
        numbered = title + colon + " ".join(f"{n}. {step}" for n, step in enumerate(steps, 1))
        told = title + colon + lead + then.join(steps).removeprefix(lead)
        whole, retold = yield [Window(text.lstrip(":： ")[:400]) for text in (numbered, told)]
        # Told as "first, then", any list sounds like a procedure, so that only settles a doubt.
        in_doubt = whole.score("skill") >= _POSSIBLE or _HOW_TO.search(numbered)
        best = retold if in_doubt and whole.score("skill") < _LIKELY else whole
        if best.score("skill") >= _LIKELY:
            # Only words before the heading can make the list a quotation.
            names = ("directive", "share", "quoted") if at else ("directive", "share")
            kept = {name: head.scored.score(name) for name in names}
            scores = best.scores | {n: s for n, s in kept.items() if s > best.score(n)}
            sentences[at] = head._replace(scored=head.scored._replace(scores=scores, tags=[]))
    return sentences


def _lists(sentences: Sequence[str]) -> Iterator[tuple[int, str, list[str]]]:
    """Each list's opening sentence, title and items. They may all be in one sentence."""
    marks = [_NUMBERED.match(text) for text in sentences]
    firsts = [at for at, mark in enumerate(marks) if mark and _FIRST.match(mark[0])]
    for first, end in zip(firsts, [*firsts[1:], len(sentences)], strict=False):
        items = (sentences[at][m.end() :] for at in range(first, end) if (m := marks[at]))
        steps = [step for item in items for step in _WITHIN.split(item)]
        yield max(0, first - 1), sentences[first - 1] if first else "", steps
    for at, text in enumerate(sentences):
        if not marks[at] and (mark := _WITHIN.search(text)) and _FIRST.match(mark[0]):
            title, *steps = (part.strip(" ,;，；") for part in _WITHIN.split(text))
            later = takewhile(bool, marks[at + 1 :])
            yield at, title, steps + [mark.string[mark.end() :] for mark in later if mark]
