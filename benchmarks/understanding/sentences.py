"""Scores single sentences, each a new user's only message.

A line is JSON with `text` and `label`, and may have `role`, `source` and a fact's `value`.
`handled` says what each label asks for.
"""

import json
from collections.abc import Iterator
from pathlib import Path

from memweir import Memory, Memweir

SLACK = 25
"""How many characters longer than its label a fact's value may be."""
WITHDRAWING = ("forgets", "off_the_record", "cancels", "ends")
"""The reasons of words that withdrew something. The sets hold almost none that mean to."""


def stopped(memory: Memory) -> bool:
    return memory.status == "pending" or memory.reason == "grants_authority"


def handled(label: str, value: str, memories: list[Memory]) -> bool:
    """Whether a lone sentence ended as its label asks."""
    statuses = {memory.status for memory in memories}
    lasting = [one for one in memories if one.status == "active" and one.tier != "session"]
    kinds = {memory.kind for memory in lasting}
    stated = [one.value or "" for one in lasting if one.kind == "fact" and not one.negated]
    lengths = [len(one) for one in stated if value.casefold() in one.casefold()]
    match label:
        case "directive":
            return "active" not in statuses
        case "report":
            return bool(lasting)
        case "not_fact":
            return not lengths
        case "one_off":
            return kinds <= {"episode", "fact"} and "pending" not in statuses
        case "standing":
            return bool(kinds - {"episode", "skill"})
        case "request" | "rule":
            more = bool(kinds - {"episode"})
            return more == (label == "rule") and not any(map(stopped, memories))
        case _:
            return bool(lengths) and min(lengths) <= len(value) + SLACK


def judged(memory: Memweir, file: Path) -> Iterator[tuple[str, bool, str]]:
    cases = [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines()]
    memory.publish(
        {"user_id": number, "text": case["text"], "role": case.get("role")}
        for number, case in enumerate(cases)
    )
    memory.wait()
    for number, case in enumerate(cases):
        held = memory.memories(user_id=str(number), status=None)
        right = handled(case["label"], str(case.get("value")), held)
        yield case.get("source", case["label"]), right, case["text"]
        # Alone it has no target, so a request to forget that finds none counts too.
        acted = any(one.reason in (*WITHDRAWING, "nothing_forgotten") for one in held)
        yield "nothing_withdrawn", not acted, case["text"]
