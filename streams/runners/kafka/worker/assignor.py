"""How the workers' group shares out the partitions."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from aiokafka.coordinator.protocol import (
    ConsumerProtocolMemberAssignment,
    ConsumerProtocolMemberMetadata,
)

Held = Mapping[str, Sequence[int]]
"""By member, the partitions of one topic."""


def share_out(partitions: int, held: Held, whole: bool = False) -> dict[str, list[int]]:
    """Give the members even shares, or if `whole` give one of them all.

    A member keeps what it can of what it held, because it has replicas of that. Topics with the
    same readers are shared alike, so a user's stages run in one worker.
    """
    members = sorted(held, key=lambda member: (-len(held[member]), member))
    even, extra = divmod(partitions, 1 if whole else len(members))
    free, shares = set(range(partitions)), dict[str, list[int]]()
    quotas = {m: 0 if whole and n else even + (n < extra) for n, m in enumerate(members)}
    for member, quota in quotas.items():
        shares[member] = sorted(free.intersection(held[member]))[:quota]
        free.difference_update(shares[member])
    for member, quota in quotas.items():
        shares[member] += sorted(free)[: quota - len(shares[member])]
        free.difference_update(shares[member])
    return shares


class Assignor:
    """The assignor that aiokafka calls. One worker reads the whole inbox.

    Two readers could not keep the order of a user whose events are on several of its partitions.
    """

    name = "memweir"

    def __init__(self, inbox: str) -> None:
        self._inbox = inbox
        self._held: dict[str, list[int]] = {}

    def metadata(self, topics: Iterable[str]) -> ConsumerProtocolMemberMetadata:
        return ConsumerProtocolMemberMetadata(0, list(topics), json.dumps(self._held).encode())

    def assign(self, cluster: Any, members: Mapping[str, Any]) -> dict[str, Any]:
        held: dict[str, dict[str, list[int]]] = {}
        for member, said in members.items():
            before = json.loads(said.user_data)
            for topic in said.subscription:
                held.setdefault(topic, {})[member] = before.get(topic, [])
        given: dict[str, list[tuple[str, list[int]]]] = {member: [] for member in members}
        for topic, readers in held.items():
            count = len(cluster.partitions_for_topic(topic) or ())
            for member, share in share_out(count, readers, topic == self._inbox).items():
                given[member].append((topic, share))
        return {m: ConsumerProtocolMemberAssignment(0, own, b"") for m, own in given.items()}

    def on_assignment(self, assignment: Any) -> None:
        self._held = dict(assignment.assignment)
