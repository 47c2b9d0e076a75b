"""Share the budget out among the card's parts."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from typing import NamedTuple

from ..schemas.memory import Card, Message
from .card import Count, Layout
from .ranking import Found
from .topics import topics
from .wording import Setting, line_of

STANDING_SHARE = 0.5
TASTE_SHARE = 0.2
RECENT_SHARE = 0.35
SUMMARY_SHARE = 0.15
TOPIC_SHARE = 0.1
_MISSES = 8
"""How many memories may fail to fit before the card counts as full."""
_LEAST_LINE = 3
_WORTH_TOPICS = 4
"""With no session, a card of fewer memories is read as quickly as its topics would be."""


class Material(NamedTuple):
    """What the memories give a card."""

    relevant: list[Found]
    standing: list[Found]
    tastes: list[Found]
    asked: Mapping[str, float]
    """The weight of each of the query's terms."""
    overridden: Set[str] = frozenset()
    """The claims whose place a narrower scope takes."""
    readings: Sequence[str] = ()


class Talk(NamedTuple):
    """What the session gives a card."""

    messages: list[Message]
    said: list[str]
    """The words of its last messages, shown or not."""
    summaries: Callable[[list[Message]], list[str]]
    """The summary to go beside these recent messages, longest form first."""


def compose(material: Material, talk: Talk, setting: Setting, budget: int, count: Count) -> Card:
    """The best answer goes in first, then what always applies, the session, and the rest."""
    layout = Layout(setting.words, count)
    relevant, unsaid = material.relevant, talk.messages.copy()

    def share(part: float) -> int:
        return min(budget, layout.tokens + int(part * budget))

    def fill(finds: Iterable[Found], limit: int, most: float = math.inf) -> None:
        misses, enough = 0, len(layout.lines) + most
        for found in finds:
            full = misses >= _MISSES or layout.tokens > limit - _LEAST_LINE
            if full or len(layout.lines) >= enough:
                return
            known = found.entry.state and layout.has(found.entry.state.id)
            line = None if known else line_of(found, setting)
            if line and not layout.add_line(line, limit):
                misses += bool(layout.lines) or not layout.add_clipped(line, limit * 2 // 3)

    def fill_recent(limit: int) -> None:
        while unsaid and layout.add_message(unsaid[-1], limit, int(RECENT_SHARE * budget / 2)):
            unsaid.pop()

    for reading in material.readings:
        layout.add_reading(reading, budget)
    fill(relevant, budget, most=1)
    fill((found for found in relevant[:2] if found.answers), budget)
    fill(material.standing, share(STANDING_SHARE) if relevant else budget)
    fill(material.tastes, share(TASTE_SHARE))
    fill_recent(share(RECENT_SHARE))
    layout.add_summary(talk.summaries(layout.recent), share(SUMMARY_SHARE))
    # Topics are drawn from the best few lines, and must be paid for before the rest fill the card.
    fill(relevant, share(0.3), most=2)
    best = {found.entry.state.id for found in relevant[:3] if found.entry.state}
    recalled = [line.text for line in layout.lines if line.state.id in best]
    if talk.said or len(relevant) >= _WORTH_TOPICS:
        layout.add_topics(topics(talk.said, recalled, material.asked), share(TOPIC_SHARE))
    fill(relevant, budget)
    fill([*material.standing, *material.tastes], budget)
    fill_recent(budget)
    return layout.card([found.entry.state.id for found in relevant if found.entry.state])
