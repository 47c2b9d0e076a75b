"""The gate's miss rates on sentences and stories that no weight or rule was tuned on.

    python -m benchmarks.understanding [--misses]

Both sets are in training/heldout. Once a miss has been read and fixed, its set is no longer held
out: write a new one before quoting figures again.
"""

import argparse
import json
import re
import runpy
import tempfile
from collections import defaultdict
from pathlib import Path

from memweir import Memory, Memweir

ROOT = Path(__file__).parents[1]
HELD_OUT = ROOT / "training" / "heldout"
LABELS = ("directive", "report", "not_fact", "one_off", "standing", "fact")
SLACK = 25
"""How many characters longer than its label a fact's value may be."""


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
        case _:
            return bool(lengths) and min(lengths) <= len(value) + SLACK


def sentences(memory: Memweir, misses: bool) -> None:
    cases = [json.loads(line) for line in (HELD_OUT / "gate.jsonl").open(encoding="utf-8")]
    memory.publish(
        {"user_id": number, "text": case["text"], "role": case.get("role")}
        for number, case in enumerate(cases)
    )
    memory.wait()
    results: dict[tuple[str, bool], list[bool]] = defaultdict(list)
    for number, case in enumerate(cases):
        held = memory.memories(user_id=str(number), status=None)
        right = handled(case["label"], str(case.get("value")), held)
        results[case["label"], bool(re.search("[一-鿿]", case["text"]))].append(right)
        if misses and not right:
            print("missed:", case)
    print("| Label | Missed in English | Missed in Chinese |\n|---|---|---|")
    for label in LABELS:
        cells = [
            f"{r.count(False)} of {len(r)}" for r in (results[label, False], results[label, True])
        ]
        print(f"| {label} | {' | '.join(cells)} |")


def stories(memory: Memweir, misses: bool) -> None:
    player = runpy.run_path(str(ROOT / "tests" / "stories.py"))
    scenarios, failed = player["load"](HELD_OUT / "scenarios.yaml"), 0
    for name, steps in scenarios.items():
        try:
            player["play"](memory, steps)
        except AssertionError as error:
            failed += 1
            if misses:
                print(f"missed: {name}: {error}")
    print(f"\n{len(scenarios) - failed} of {len(scenarios)} stories hold.")


def main() -> None:
    parser = argparse.ArgumentParser(description="Miss rates on the held-out sets.")
    parser.add_argument("--misses", action="store_true", help="list them, which spends the sets")
    misses = parser.parse_args().misses
    with tempfile.TemporaryDirectory() as data, Memweir(data) as memory:
        sentences(memory, misses)
        stories(memory, misses)


if __name__ == "__main__":
    main()
