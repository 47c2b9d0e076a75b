"""Share the budget out among the card's parts."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from ..schemas.memory import Card, Message
from .card import Count, Layout
from .ranking import Found
from .topics import topics
from .wording import Line, Setting, line_of

STANDING_SHARE = 0.5
TASTE_SHARE = 0.2
RECENT_SHARE = 0.35
SUMMARY_SHARE = 0.15
_MISSES = 8
"""How many memories may fail to fit before the card counts as full."""
_TOPIC_LINES = 3


class Material(NamedTuple):
    relevant: list[Found]
    standing: list[Found]
    tastes: list[Found]
    messages: list[Message]
    summary: str
    asked: Mapping[str, float]
    """The weight of each of the query's terms."""


def compose(material: Material, setting: Setting, budget: int, count: Count) -> Card:
    """The best answer goes in first, then what always applies, the session, and the rest."""
    layout = Layout(setting.words, count)

    def share(part: float) -> int:
        return min(budget, layout.tokens + int(part * budget))

    def fill(found: Iterable[Found], limit: int, most: int | None = None) -> None:
        misses = 0
        for one in found:
            if misses >= _MISSES or (most is not None and len(layout.lines) >= most):
                return
            if one.entry.state and layout.has(one.entry.state.id):
                continue
            line = line_of(one, setting)
            if line and not layout.add_line(line, limit, answers=one.answers):
                misses += bool(layout.lines) or not layout.add_clipped(line, limit * 2 // 3)

    fill(material.relevant, budget, most=1)
    fill((found for found in material.relevant[:2] if found.answers), budget)
    answered = [line.entry.claim.text for line in layout.lines]
    fill(material.standing, share(STANDING_SHARE) if material.relevant else budget)
    fill(material.tastes, share(TASTE_SHARE))
    limit, each = share(RECENT_SHARE), int(RECENT_SHARE * budget / 2)
    unsaid = material.messages.copy()
    while unsaid and layout.add_message(unsaid[-1], limit, each):
        unsaid.pop()
    layout.add_summary(material.summary, share(SUMMARY_SHARE))
    fill(material.relevant, share(0.3), most=len(layout.lines) + _TOPIC_LINES - 1)
    recalled = [line.text for line in layout.lines if material.relevant][:_TOPIC_LINES]
    said = [message.text for message in layout.recent]
    layout.add_topics(topics(said, recalled if answered else [], material.asked), share(0.1))
    fill(material.relevant, budget)
    fill([*material.standing, *material.tastes], budget)
    while unsaid and layout.add_message(unsaid[-1], budget, each):
        unsaid.pop()

    scores: dict[str, float] = {}
    for found in material.relevant:
        if found.entry.state:
            scores.setdefault(found.entry.state.id, found.score)

    def order(line: Line) -> float:
        return -scores.get(line.state.id, 0.0)

    return layout.card(order)
