"""Lay the card out, and keep it within its budget.

Every addition is tried on the whole text and undone if that is too long. So the budget holds for
any way of counting, even one by which two texts together cost more than their sum.
"""

from collections import Counter
from collections.abc import Callable
from datetime import datetime

from ..schemas.base import overlap
from ..schemas.memory import Card, Message
from .phrases import Phrases
from .plain import CLOSING, OPENING, clipped
from .wording import Line

Count = Callable[[str], int]

MOST_REPEATS = 3
"""How many days' worth of the very same words are shown."""
_SHORTEST_CLIP = 24
_STOPS = tuple(".!?,;:…)]。！？，；：）")


class Layout:
    def __init__(self, words: Phrases, count: Count) -> None:
        self._words, self._count = words, count
        self.lines: list[Line] = []
        self.recent: list[Message] = []
        self._groups: dict[str, list[Line]] = {}
        self._written: dict[str, str] = {}
        """The text of each group, by heading."""
        self._shown: set[str] = set()
        self._repeats: Counter[str] = Counter()
        self._topics: list[str] = []
        self._summary = ""
        self._readings: list[str] = []
        self.tokens = 0

    def has(self, memory_id: str) -> bool:
        return memory_id in self._shown

    def add_line(self, line: Line, limit: int) -> bool:
        """False when it does not fit. Words that are on the card already are not written again."""
        group = self._groups.get(line.heading, [])
        if twin := next((other for other in group if _repeats(line, other)), None):
            if line.answers:
                self._list(line._replace(text=twin.text))
            return True
        if self._repeats[line.text] >= MOST_REPEATS:
            return True
        if not self._is_recent(line):
            group = sorted([*group, line], key=_place)
            written = self._written
            self._written = written | {line.heading: _group_text(line.heading, group)}
            if not self._fits(limit):
                self._written = written
                return False
            self._groups[line.heading] = group
        self._repeats[line.text] += 1
        self._list(line)
        return True

    def add_clipped(self, line: Line, limit: int) -> bool:
        """Add as much of an episode as fits. Other kinds could change their meaning if cut."""
        most = len(line.text)
        while line.state.kind == "episode" and (most := most * 3 // 4) >= _SHORTEST_CLIP:
            if self.add_line(line._replace(text=clipped(line.text, most)), limit):
                return True
        return False

    def add_message(self, message: Message, limit: int, most: int) -> bool:
        """Put a message before the others, cut to about `most` tokens."""
        text, later = message.text, self.recent
        cost = self._count(text)
        length = len(text) if cost <= most else max(_SHORTEST_CLIP, len(text) * most // cost)
        self.recent = [message.model_copy(update={"text": clipped(text, length)}), *later]
        groups, written = self._groups, self._written
        # A memory that the message shows whole need not stand twice.
        kept = {
            h: [one for one in group if not self._is_recent(one)] for h, group in groups.items()
        }
        self._groups = {heading: group for heading, group in kept.items() if group}
        self._written = {h: _group_text(h, group) for h, group in self._groups.items()}
        if not (fits := self._fits(limit)):
            self.recent, self._groups, self._written = later, groups, written
        return fits

    def add_reading(self, line: str, limit: int) -> None:
        self._readings.append(line)
        if not self._fits(limit):
            self._readings.pop()

    def add_summary(self, forms: list[str], limit: int) -> None:
        """Add the first form that fits."""
        for form in forms:
            self._summary = form
            if self._fits(limit):
                return
        self._summary = ""

    def add_topics(self, topics: list[str], limit: int) -> None:
        self._topics = list(topics)
        while self._topics and not self._fits(limit):
            self._topics.pop()

    def card(self, ranked: list[str]) -> Card:
        """Items come in the order of the `ranked` memory ids, and then as they were added."""
        ranks = {memory_id: rank for rank, memory_id in enumerate(dict.fromkeys(ranked))}
        lines = sorted(self.lines, key=lambda line: ranks.get(line.state.id, len(ranks)))
        return Card(
            text=self._text(),
            tokens=self.tokens,
            topics=self._topics,
            summary=self._summary,
            items=[line.memory() for line in lines],
            recent=self.recent,
        )

    def _list(self, line: Line) -> None:
        self.lines.append(line)
        self._shown.add(line.state.id)

    def _is_recent(self, line: Line) -> bool:
        event_id = line.entry.turn.event.id
        shown = (line.text in m.text for m in self.recent if m.event_id == event_id)
        return not line.answers and any(shown)

    def _fits(self, limit: int) -> bool:
        tokens = self._count(self._text())
        if tokens <= limit:
            self.tokens = tokens
        return tokens <= limit

    def _text(self) -> str:
        words, parts = self._words, list[str]()
        if self._topics:
            parts.append(f"{words.topics} {', '.join(self._topics)}")
        if self._summary:
            parts.append(f"{words.summary} {self._summary}")
        if self._written or self._readings:
            parts += [words.relevant, *self._readings, *self._written.values()]
        if self.recent:
            parts.append(words.recent)
            parts += [f"- {m.speaker or words.roles[m.role]}: {m.text}" for m in self.recent]
        return "\n".join([OPENING, *parts, CLOSING]) if parts else ""


def _place(line: Line) -> tuple[bool, datetime, int]:
    """Within a day, the graph's answers lead, and the rest keep the order of their saying."""
    return not line.answers, line.entry.turn.time, line.entry.row


def _repeats(line: Line, other: Line) -> bool:
    one, two = line.entry, other.entry
    if one.turn is not two.turn:
        return (line.who, line.text) == (other.who, other.text)
    same_words = one.claim.text == two.claim.text and one.claim.text in other.text
    return overlap(one.claim.span, two.claim.span) and (same_words or line.text in other.text)


def _group_text(heading: str, lines: list[Line]) -> str:
    """The sentences of one message share a line."""
    parts, last = [heading], None
    for line in lines:
        if last and last.entry.turn is line.entry.turn:
            parts.append(f"{' ' if last.text.endswith(_STOPS) else '; '}{line.text}")
        else:
            parts.append(f"\n- {line.who}: {line.text}" if line.who else f"\n- {line.text}")
        last = line
    return "".join(parts)
