"""What the conversation is about, in a few phrases taken from words that the card shows."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from ..language.terms import HAN, terms
from .phrases import FUNCTION_CHARACTERS

MOST_TOPICS = 3
_READ_CHARS = 300
_LONGEST = 32
_PIECE = re.compile(rf"[{HAN}]+|[^\W_{HAN}]+(?:[-.][^\W_{HAN}]+)*")
_HAN = re.compile(f"[{HAN}]")
_TRIMMED = "".join(sorted(FUNCTION_CHARACTERS))


def topics(said: Sequence[str], recalled: Sequence[str], asked: Mapping[str, float]) -> list[str]:
    """The stretches of shown text whose terms the query has, or that the session comes back to.

    `asked` weighs the query's terms. The query's own words are never copied: they may be blocked.
    """
    said = [text[:_READ_CHARS] for text in said]
    recurring = Counter(term for text in said for term in set(terms(text)))
    focus = {term: 0.25 * count for term, count in recurring.items() if count > 1}
    for term, weight in asked.items():
        focus[term] = focus.get(term, 0.0) + weight
    texts = [*said, *(text[:_READ_CHARS] for text in recalled)]
    chosen = _best(texts, focus)
    if not chosen and said:
        # With nothing in common to go by, longer words tend to be the more specific.
        chosen = _best(said, {term: len(term) for text in said for term in terms(text)})[:2]
    return chosen


def _best(texts: Sequence[str], focus: Mapping[str, float]) -> list[str]:
    runs = {run: frozenset(terms(run)) for text in texts for run in _runs(text, focus)}
    weights = {run: sum(focus.get(t, 0.0) for t in sorted(own)) for run, own in runs.items()}
    chosen: list[str] = []
    covered: set[str] = set()
    for run in sorted(runs, key=lambda run: -weights[run]):
        if runs[run] and len(run) <= _LONGEST and not runs[run] & covered:
            chosen.append(run)
            covered |= runs[run]
    return chosen[:MOST_TOPICS]


def _runs(text: str, focus: Mapping[str, float]) -> Iterator[str]:
    """Each longest stretch in which every word, or pair of characters, is in focus."""
    spans: list[list[int]] = []
    for piece in _PIECE.finditer(text):
        start, end = piece.span()
        if _HAN.match(piece[0]):
            hits = [[at, at + 2] for at in range(start, end - 1) if text[at : at + 2] in focus]
        else:
            hits = [[start, end]] if any(t in focus for t in terms(piece[0])[:1]) else []
        for hit in hits:
            if spans and (hit[0] < spans[-1][1] or text[spans[-1][1] : hit[0]] == " "):
                spans[-1][1] = hit[1]
            else:
                spans.append(hit)
    for start, end in spans:
        for run in text[start:end].split("的"):
            if len(run := run.strip(_TRIMMED + " ")) > 1 and not run.isdigit():
                yield run
