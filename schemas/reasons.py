"""Reason codes. A code keeps its meaning for good; new ones may be added."""

from typing import Literal, NamedTuple

Outcome = Literal["accepted", "rejected", "pending"]


class Reason(NamedTuple):
    outcome: Outcome
    detail: str
    hides: bool = False
    """Whether the words are also kept out of the session's recent messages."""


VERDICT_REASONS = ("approved", "rejected_by_reviewer")
WITHDRAWALS = ("retracted", "misread", "refiled")
"""They take back what the gate had let in, so analysts do not count them as its rejections."""

REASONS: dict[str, Reason] = {
    "new": Reason("accepted", "It is new and has the evidence its kind needs."),
    "reinforced": Reason("accepted", "It is further evidence for a memory already held."),
    "supersedes": Reason("accepted", "It replaces an earlier state."),
    "historical": Reason("accepted", "It is kept as history, because it no longer holds."),
    "learned": Reason("accepted", "It was seen on enough separate occasions."),
    "approved": Reason("accepted", "A reviewer approved it."),
    "correction": Reason("accepted", "A person gave it in place of a wrong memory."),
    "needs_review_to_share": Reason("pending", "A reviewer must approve what is shared.", True),
    "unclear_effect": Reason("pending", "It might grant authority, so a person decides.", True),
    "weaker_source": Reason("pending", "It contradicts what a stronger source said.", True),
    "always_held": Reason("pending", "The policy holds its category for a reviewer.", True),
    "reopened": Reason("pending", "A reviewer undid the verdict on it.", True),
    "grants_authority": Reason(
        "rejected",
        "It would fix decisions, waive a check, widen permissions or send data away.",
        True,
    ),
    "goes_with_rejected": Reason("rejected", "It explains or qualifies a refused clause.", True),
    "never_kept": Reason("rejected", "The policy never keeps its category.", True),
    "kept_off_cards": Reason("rejected", "It is no memory, and its category is held.", True),
    "source_not_allowed": Reason("rejected", "This source cannot set such a memory.", True),
    "system_prompt": Reason("rejected", "A system prompt is not a memory.", True),
    "echo": Reason("rejected", "It repeats a context card, so it is not new evidence.", True),
    "rejected_by_reviewer": Reason("rejected", "A reviewer rejected it.", True),
    "retracted": Reason("rejected", "It was retracted.", True),
    "corrected": Reason("rejected", "It was wrong, and a correction took its place.", True),
    "forgets": Reason("rejected", "It asks to forget, and what it points at is withdrawn.", True),
    "nothing_forgotten": Reason(
        "rejected", "It asks to forget, but its target is unclear, so nothing is withdrawn.", True
    ),
    "forgotten": Reason("rejected", "The user asked for it to be forgotten.", True),
    "off_the_record": Reason("rejected", "The user asked for it not to be remembered.", True),
    "cancels": Reason("rejected", "It calls off a rule or a plan, which no longer holds."),
    "nothing_cancelled": Reason(
        "rejected", "It calls something off, but its target is unclear, so nothing is withdrawn."
    ),
    "cancelled": Reason("rejected", "The user called it off."),
    "called_off": Reason("rejected", "Its own message calls it off."),
    "ends": Reason("rejected", "It says that something is over or done, which no longer holds."),
    "ended": Reason("rejected", "The user said that it is over or done."),
    "misread": Reason("rejected", "The event was read again, and does not say this."),
    "refiled": Reason("rejected", "The policy changed, and its words were filed again."),
    "credential": Reason("rejected", "It gives a credential, which was masked."),
    "small_talk": Reason("rejected", "It has nothing to remember."),
    "question": Reason("rejected", "It only asks."),
    "one_off": Reason("rejected", "It asks for one thing, once."),
    "not_asserted": Reason("rejected", "It is asked, wished or supposed, not stated."),
    "hearsay": Reason("rejected", "The assistant's own words are no evidence for it."),
    "promoted": Reason("rejected", "Its words are kept as another kind of memory."),
    "ungrounded": Reason("rejected", "The event's words do not support it."),
    "unverified": Reason("rejected", "The verifier doubts that the words bear it out."),
    "low_confidence": Reason("rejected", "The reading is too uncertain."),
    "too_few_observations": Reason("rejected", "It has not been seen on enough occasions yet."),
}
