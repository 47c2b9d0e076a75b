"""Route's lane. It resumes from its mark, so an outcome is written at least once."""

from collections.abc import Mapping

from ....schemas import topics
from ....schemas.record import Record
from ...log.contract import Write
from ...log.kafka_reader import Page, Part
from ...log.sqlite import SqliteLog
from ...stages.route import Route
from ..copy import key_of
from .custody import Custody, Shadow
from .feed import Feed
from .lane import BATCH, Lane, Shop


class RouteLane(Lane):
    def __init__(self, shop: Shop, partition: int) -> None:
        self._shop, self._part = shop, (topics.DECISIONS, partition)
        shop.progress.refresh()
        self._feed = Feed(shop.log, self._part, shop.progress.position(self._part))
        # Decide buries the decisions. This copy only tells which of them stand.
        self._decisions = shop.open(self._part, self._build)[0]
        self.feeds = [self._feed]
        self.watched = [self._part, *(shadow.part for shadow in self._decisions.shadows)]

    def _build(self, local: SqliteLog) -> list[Custody]:
        decisions = Custody(self._shop.log, local, self._part)
        return [decisions, *(Shadow(decisions, t, one_each=False) for t in topics.OUTCOMES)]

    def turn(self) -> bool:
        if entries := self._feed.peek(BATCH):
            end = entries[-1].position.offset + 1
            self._decisions.take(Page(entries, end, end))
        writes: list[Write] = []
        for entry in entries:
            if entry.value and (key := key_of(entry)):
                submission = f"{key.owner}/{key.origin}"
                if entry.position in self._decisions.local.keys(topics.DECISIONS, submission):
                    writes += Route().step(Record.decode(entry.value), self._part[1])
        self._shop.log.append(writes)
        if self._feed.done(len(entries)):
            self._shop.progress.advance(self._part, self._feed.position)
        return bool(entries)

    def sweep(self, ends: Mapping[Part, int]) -> None:
        shadows = self._decisions.shadows
        end = ends[self._part]
        if any(ends[shadow.part] > shadow.bookmark.next for shadow in shadows):
            # Asked for after the outcomes' ends, so that it lies past each of their decisions.
            end = self._shop.log.ends_of([self._part])[self._part]
        self._decisions.catch_up(end)
        self._feed.reach(end)
        for shadow in shadows:
            shadow.follow(ends[shadow.part])
            shadow.bury(0)

    def close(self) -> None:
        self._decisions.local.close()
