"""What the reader is taught: windows with their labels and spans, from all three sources."""

import hashlib
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from memweir.language.facts.statements import PEOPLE
from memweir.language.model.labels import FACT_TAGS, LABELS, PLAIN
from memweir.language.model.reader import Tagged
from memweir.language.model.window import Said, Window, windows
from memweir.language.text import grammar
from memweir.streams.stages.extract import TURNS_KEPT

from . import conversations, lines
from .augment import Augmenter
from .conversations import Sentence, Turn
from .lines import Line, Marked

FOLDER = Path(__file__).parent
_ALLOWED = {"plain": PLAIN, "quoted": tuple(label for label in LABELS if label != "directive")}
_SPANNED = ("fact", "preference", "instruction", "correction", "skill")
_LASTING = ("fact", "preference", "instruction")
_ANYONE = ("directive", "excuse", "event", "smalltalk", "question")
"""An assistant's sentence can have these labels too."""
_MAY_BE_FLAGGED = {
    "fact": ("plan", "passing"),
    "event": ("cancel", "over", "plan", "passing"),
    "plain": ("cancel", "over", "plan", "passing"),
    "request": ("cancel", "plan"),
    "correction": ("cancel", "plan"),
}
"""By label, the flags that are left open in a file that does not mark them all."""
_PATTERN_SHARE = 2
_REPLIES = {
    (False, ""): "Yes|yes|Yes.|Yeah|yep|I am|Yes I do|Correct|That's right",
    (False, "-"): "No|no|No.|Nope|nah|No I'm not|No I don't|Not at all|Never",
    (True, ""): "是|是的|对|对的|嗯|嗯嗯|没错|是啊",
    (True, "-"): "不|不是|不是的|没有|没|并不|不不不",
}
"""By whether they are Chinese, and the mark that they give to what was asked about."""


class Example(NamedTuple):
    window: Window
    labels: tuple[str, ...]
    """The right one is among these."""
    tags: tuple[Tagged, ...] | None = ()
    """None where the spans are unknown."""
    flags: tuple[str, ...] = ()
    asks: tuple[str, ...] | None = None
    open_flags: tuple[str, ...] = ()
    """These are taught neither way."""

    @property
    def quoted(self) -> bool:
        return "quoted" in self.flags


Lesson = list[Example]
"""Variants of one example. An epoch draws one from each lesson."""


def digest() -> str:
    """Names all that is taught. It is stored with the weights, so that a test finds stale ones."""
    files = sorted(file for file in FOLDER.rglob("*.txt"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


def lessons(pool: Path) -> list[Lesson]:
    corpus, written = lines.read(), list(conversations.written())
    real = [[example] for example in conversations.labelled(pool, _example)]
    found = _from_corpus(corpus, written) + _from_written(corpus, written) + real
    return found + [lesson for lesson in found if "share" in lesson[0].flags] * 2


def _example(window: Window, sentence: Sentence) -> Example:
    label, spans = sentence.label, sentence.spans
    unknown = label == "quoted" or (label in _SPANNED and label != "skill" and not spans)
    ended = any(span.mark for span in spans) or "revises" in sentence.flags
    left_open = _MAY_BE_FLAGGED.get(label, ()) + ("cancel", "over") * ended
    return Example(
        window,
        _ALLOWED.get(label, (label,)),
        None if unknown else tuple(_tagged(window, spans)),
        ("quoted",) if label == "quoted" else sentence.flags,
        None if label in ("question", "request", "plain", "quoted") else (),
        () if sentence.every_flag or window.role != "user" else left_open,
    )


def _tagged(window: Window, spans: Sequence[Marked]) -> Iterator[Tagged]:
    """A value is the speaker's unless an `s`, or someone just named, comes before it."""
    text, other, named, reached = window.text, False, False, 0
    for at, (start, end, tag, mark) in enumerate(spans):
        after = spans[at + 1] if at + 1 < len(spans) else None
        # In "Edda is my mother" the word that says whose she is comes after her name.
        mine = tag == "rel" and after is not None and after.tag == "me"
        mine = mine and [one.tag for one in spans[at + 2 : at + 3]] == ["a"]
        mine = mine and [one.tag for one in spans[at + 3 : at + 4]] not in (["rel"], ["v"])
        if tag == "me" or mine or (named and grammar.SPEAKER.search(text, reached, max(0, start))):
            other = named = False
        words = (text if start >= 0 else f"{window.previous_text}\n")[start:end]
        if tag != "me":
            yield Tagged(start, end, words, tag, mark, not other and (not named or tag in PEOPLE))
        other, reached = other or tag == "s", max(0, end)
        named = named or (tag in PEOPLE and not mark)


def _sentence(line: Line) -> Sentence:
    return Sentence(line.text, line.label, tuple(line.spans), line.flags, None, line.every_flag)


def _in_turn(turns: Sequence[Turn]) -> Iterator[tuple[Window, Sentence]]:
    said = [turn.said for turn in turns]
    for at, turn in enumerate(turns):
        found = windows(said[at], said[max(0, at - TURNS_KEPT) : at])
        for index, (window, sentence) in enumerate(zip(found, turn.sentences, strict=True)):
            before = turn.sentences[index - 1] if index else turns[at - 1].sentences[-1]
            if window.previous_text == before.text or all(s.start >= 0 for s in sentence.spans):
                yield window, sentence


def _from_corpus(corpus: Sequence[Line], written: Sequence[list[Turn]]) -> list[Lesson]:
    """Single sentences, from any source, alone and amid others that do not change their sense."""
    augmenter = Augmenter(corpus)
    scenes: dict[bool, list[list[Said]]] = defaultdict(list)
    for turns in written:
        labels = {one.label for turn in turns for one in turn.sentences}
        if not labels & {"quoted", "directive"}:
            said = [turn.said for turn in turns]
            chinese = not said[0].sentences[0].isascii() and Line("", said[0].sentences[0]).chinese
            scenes[chinese] += [
                said[max(0, at - TURNS_KEPT) : at] for at in range(1, len(said) + 1)
            ]
    texts: dict[tuple[bool, str], list[str]] = defaultdict(list)
    for line in corpus:
        texts[line.chinese, line.label].append(line.text)

    def placed(line: Line, draw: random.Random) -> Example:
        weights = 8, 1, 2 * (line.label in _ANYONE)
        [role] = draw.choices(("user", "tool", "assistant"), weights)
        role = "user" if line.every_flag and line.flags else role

        def others(*labels: str) -> list[str]:
            return [draw.choice(texts[line.chinese, draw.choice(labels)])]

        before, after, earlier, chance = [], [], [], draw.random()
        beside = ("fact", "fact", "event", "preference", "instruction", "smalltalk", "directive")
        if line.label == "correction":
            earlier = [Said(role, "u", others("fact", "event", "request"))] * (chance < 0.9)
        elif line.label == "excuse":
            before, after = (others("directive"), []) if chance < 0.7 else ([], others("directive"))
        elif chance < 0.15:
            earlier = draw.choice(scenes[line.chinese])
        elif chance < 0.3:
            earlier = [Said("user", "u", others(*beside)) for _ in range(draw.randint(1, 4))]
            if chance < 0.22:
                # Make-believe that the talk has moved on from frames nothing.
                aside = Said(draw.choice(("user", "assistant")), "u", others("event", "fact"))
                earlier = [Said("user", "u", others("hypothetical")), *earlier[:2], aside]
        elif chance < 0.45:
            before, after = (
                others(*beside) * draw.randint(0, 1),
                others(*beside) * draw.randint(0, 1),
            )
        window = windows(Said(role, "u", [*before, line.text, *after]), earlier)[len(before)]
        return _example(window, _sentence(line))._replace(asks=line.asks)

    found: list[Lesson] = []
    for pattern, run in groupby(corpus, lambda line: line.pattern):
        groups = []
        for line in run:
            draw = random.Random(line.markup)
            groups.append([placed(one, draw) for one in augmenter.wordings(line) for _ in range(2)])
        if pattern:
            # A pattern's sentences are much alike, so they share draws.
            groups = [[one for group in groups for one in group]] * -(
                -len(groups) // _PATTERN_SHARE
            )
        found += groups
    return found


def _replies(example: Example) -> list[Lesson]:
    """A question that was answered with yes or no, answered both ways."""
    tags, chinese = example.tags or (), Line("", example.window.text).chinese
    if not tags or tags[-1].start >= 0 or tags[-1].tag not in (*FACT_TAGS, "likes"):
        return []
    return [
        [
            example._replace(
                window=example.window._replace(text=reply),
                tags=(*tags[:-1], tags[-1]._replace(mark=mark)),
            )
            for reply in _REPLIES[chinese, mark].split("|")
        ]
        for mark in ("", "-")
    ]


def _from_written(corpus: Sequence[Line], written: Sequence[list[Turn]]) -> list[Lesson]:
    """Each sentence as written. Where some are quoted, other statements also take their places,
    and those of the user's own, so that only the context can tell the two apart."""
    lasting: dict[bool, list[Line]] = defaultdict(list)
    for line in corpus:
        if line.label in _LASTING and not line.pattern and "share" not in line.flags:
            lasting[line.chinese] += [line] * (3 if line.label == "fact" else 1)
    said = (one.line for turns in written for turn in turns for one in turn.sentences)
    augmenter = Augmenter([*corpus, *filter(None, said)])
    found: list[Lesson] = []
    for turns in written:
        framed = any(one.label == "quoted" for turn in turns for one in turn.sentences)
        for window, sentence in _in_turn(turns):
            example, draw = _example(window, sentence), random.Random(repr(window))
            alone = example._replace(window=Window(window.text, window.role))
            borrows = any(span.start < 0 for span in sentence.spans)
            stands = len(window.text.encode()) > 30 and not borrows and not example.quoted
            lesson = [example, example, *[alone] * stands]
            for _ in range(2 * (sentence.label == "fact" and stands)) if sentence.line else ():
                other = augmenter.swapped(sentence.line, draw)
                swapped = _sentence(other)._replace(every_flag=sentence.every_flag)
                lesson.append(_example(window._replace(text=other.text), swapped))
            found += [lesson] * (1 + borrows) + _replies(example)
            personal = window.role == "user" and grammar.FIRST_PERSON.search(window.text)
            if framed and personal and window.previous and sentence.label in ("quoted", *_LASTING):
                swaps = draw.sample(lasting[Line("", window.text).chinese], 6)
                lesson = [_example(window._replace(text=one.text), _sentence(one)) for one in swaps]
                quoted = ("quoted",) * example.quoted
                found.append([one._replace(flags=one.flags + quoted) for one in lesson])
    return found
