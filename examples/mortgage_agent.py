"""A lender tries its own gate on what its mortgage agent has heard, and then puts it in force."""

import json
import tempfile
from pathlib import Path

from memweir import Memweir

POLICY = Path(__file__).with_name("mortgage_policy.toml")
TENANT = "halden"
CASE = {"case_id": "M-3310", "status": "awaiting_documents", "missing": ["payslip"]}


def main(memory: Memweir) -> None:
    def say(text: str, role: str = "user") -> None:
        receipt = memory.add(text, role=role, tenant_id=TENANT, user_id="odile", session_id="s1")
        for one in receipt.decisions:
            if one.categories:
                print(f"{one.reason} ({', '.join(one.categories)}): {one.memory.text}")

    def show(title: str) -> None:
        query = "Sum up case M-3310: my income sources, my risk profile and anything else"
        card = memory.recall(query, tenant_id=TENANT, user_id="odile", session_id="s1", recent=20)
        print(f"\n== {title}\n{card}")

    say("Always list missing documents first.")
    say(json.dumps(CASE), role="tool")
    say("I have type 2 diabetes.")
    say("My attitude to risk is cautious.")
    show("Before")

    trial = memory.replay(policy=POLICY).rejudged
    assert trial is not None
    print("\n== The policy would change")
    for change in trial.differences:
        print(f"{change.was} -> {change.becomes} ({change.reason}): {change.examples[0].text}")
    memory.replay(policy=POLICY, apply=True)

    print("\n== Under the policy")
    say("My income sources are a salary and rent.")
    say("My risk appetite is now balanced.")
    say("What is your passport number?", role="assistant")
    say("533812947")
    say("I spent two years in prison.")
    say(json.dumps(CASE | {"status": "with_underwriter", "missing": []}), role="tool")
    for held in memory.pending(tenant_id=TENANT):
        memory.reject(held.id, reviewer="compliance", note="Spent.", tenant_id=TENANT)
    show("After")

    print("\n== Facts")
    for fact in memory.memories(tenant_id=TENANT, user_id="odile", kind="fact"):
        print(f"{fact.subject}: {fact.attribute} = {fact.value}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory, Memweir(directory) as opened:
        main(opened)
