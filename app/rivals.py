"""Which of many approvals would replace a memory without the reviewer's knowing."""

from collections.abc import Collection, Sequence
from itertools import combinations

from ..language.facts import attributes
from ..recall.replaced import replacements
from ..schemas.memory import Memory


def replacing_unseen(waiting: Sequence[Memory], seen: Collection[str]) -> list[Memory]:
    """Those that would replace an active memory that is not in `seen`, or another of `waiting`."""
    shared = [memory for memory in waiting if memory.tier == "shared"]
    later = {new.id for _, new in replacements(shared)}
    later |= {new.id for old, new in combinations(waiting, 2) if _one_slot(old, new)}
    return [m for m in waiting if m.id in later or any(id not in seen for id in m.conflicts_with)]


def _one_slot(old: Memory, new: Memory) -> bool:
    """Whether two facts of one user give different values where there is room for one."""
    where = [(one.user_id, one.tier, one.scope, one.subject) for one in (old, new)]
    if where[0] != where[1] or not (old.attribute and new.attribute) or old.value == new.value:
        return False
    family = attributes.family(old.attribute)
    return family == attributes.family(new.attribute) and not attributes.holds_many(family)
