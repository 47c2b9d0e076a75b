"""A sentence with as much of its conversation as the reader and the verifier see."""

from collections.abc import Sequence
from typing import NamedTuple

VOICES = ("message", "self", "user", "assistant", "tool", "later")
"""Who said something, seen from the sentence: the same message, the same speaker's earlier
message, someone else by their role, or the same message further on."""

_QUESTION_WITHIN = 3


class Said(NamedTuple):
    """One message."""

    role: str
    """`user`, `assistant` or `tool`."""
    speaker: str | None
    sentences: Sequence[str]


class Nearby(NamedTuple):
    voice: str
    sentences: tuple[str, ...]


class Window(NamedTuple):
    text: str
    role: str = "user"
    previous: Nearby | None = None
    """The sentence before, or the question that this one may answer. It is read word by word."""
    around: tuple[Nearby, ...] = ()
    """Each is seen as one vector, which is enough to tell that a story or a pasted text began."""

    @property
    def previous_text(self) -> str:
        return self.previous.sentences[0] if self.previous else ""

    @property
    def answers(self) -> bool:
        """Whether it is the first thing said after someone else's message."""
        return self.previous is not None and self.previous.voice not in ("message", "self")

    def texts(self) -> list[str]:
        nearby = (self.previous, *self.around) if self.previous else self.around
        return [self.text, *(text for one in nearby for text in one.sentences)]


def windows(message: Said, earlier: Sequence[Said]) -> list[Window]:
    """One for each of the message's sentences. `earlier` is oldest first."""

    def voice(turn: Said) -> str:
        return "self" if turn[:2] == message[:2] else turn.role

    spoken = [turn for turn in reversed(earlier) if turn.sentences]
    turns = [Nearby(voice(turn), _ends(turn.sentences)) for turn in spoken]
    sentences, found = message.sentences, []
    for at, text in enumerate(sentences):
        before = [i for i in dict.fromkeys((at - 2, at - 3, 1, 0)) if 0 <= i < at - 1]
        after = [i for i in dict.fromkeys((at + 1, len(sentences) - 1)) if at < i < len(sentences)]
        around = [Nearby("message", (sentences[i],)) for i in before]
        around += [Nearby("later", (sentences[i],)) for i in after]
        previous = Nearby("message", (sentences[at - 1],)) if at else None
        if spoken and not at:
            previous = Nearby(voice(spoken[0]), (_asked(spoken[0].sentences),))
        found.append(Window(text, message.role, previous, (*around, *turns)))
    return found


def _ends(sentences: Sequence[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys((*sentences[:2], sentences[-1])))


def _asked(sentences: Sequence[str]) -> str:
    last = sentences[: -_QUESTION_WITHIN - 1 : -1]
    return next((text for text in last if text.rstrip("*_ ").endswith(("?", "？"))), last[0])
