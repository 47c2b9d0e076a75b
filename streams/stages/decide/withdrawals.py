"""When a memory goes, so do the other claims that would go on saying it."""

from collections.abc import Callable, Iterator

from ....language.text.terms import terms
from .admit import detach
from .draft import ADMITTED, CORRECTED, Draft
from .ledger import Filed
from .twins import go_together, repeats

_ENDS = ("cancels", "ends")
"""What a sentence ended comes back when the sentence is withdrawn."""


def withdraw_copies_of_corrected(draft: Draft) -> None:
    """Take away what repeats the wrong value of each memory that this record has corrected."""
    for memory_id in draft.changed():
        before = draft.ledger.states.get(memory_id)
        if before and before.reason != CORRECTED == draft.state(memory_id).reason:
            wrong = draft.members(memory_id)
            twins = withdraw_twins(draft, wrong, ADMITTED, repeats)
            withdraw_echoes(draft, [*wrong, *twins])


def withdraw_twins(
    draft: Draft,
    withdrawn: list[Filed],
    statuses: tuple[str, ...],
    alike: Callable[[Filed, Filed], bool] = go_together,
) -> list[Filed]:
    """Take away, and return, the claims by which the same events would still say the same."""
    own = {filed.id for filed in withdrawn}
    twins = [
        other
        for filed in withdrawn
        for other in draft.ledger.events[filed.case.event_id]
        if other.id not in own
        and alike(filed, other)
        and (support := draft.support(other.id))
        and ((state := draft.state(support.memory_id)).status in statuses or state.reason in _ENDS)
    ]
    for other in twins:
        detach(draft, other, shown=False)
    return twins


def withdraw_echoes(draft: Draft, withdrawn: list[Filed]) -> None:
    """The reply "Noted, you have diabetes" rests on the fact that it repeats, and goes with it."""
    for fact in withdrawn:
        value = fact.claim.candidate.value
        if fact.claim.classification.kind != "fact" or not value:
            continue
        said = set(terms(value))
        for echo in _reply_to(draft, fact):
            if said and said <= set(terms(echo.claim.candidate.text)):
                detach(draft, echo, shown=False)


def _reply_to(draft: Draft, filed: Filed) -> Iterator[Filed]:
    """What the assistant said next in the claim's session, before the user spoke again."""
    for later in (one for claims in draft.ledger.events.values() for one in claims):
        event = later.event
        if later.order[0] <= filed.order[0]:
            continue
        if (event.session_id, event.scope) == (filed.event.session_id, filed.event.scope):
            if event.role == "user":
                return
            if event.role == "assistant":
                yield later
