from gates import Gate, claim, reasons

from memweir.schemas.policy import GatePolicy
from memweir.streams.stages.decide import stage


def contradicted(*others):
    """The user's home, then a tool's other home with more readings of the same words."""
    gate = Gate()
    gate.say(claim("Ghent"))
    said = gate.say(claim("Lille", proposer="caller"), *others, role="tool", id="e", on=1)
    return gate, said


def test_one_statement_is_one_item_to_review_under_any_policy():
    twins = claim("Lille"), claim("Lille", slot="theirs"), claim("words", kind="episode", slot="e")
    gate, said = contradicted(*twins)
    assert reasons(said) == ["weaker_source"]
    gate.command("policy", policy=GatePolicy(version="same"))
    assert reasons(gate.command("rejudge", event_id="e")) == []
    assert (gate.values(), gate.values("pending")) == (["Ghent"], ["Lille"])


def test_a_reread_lets_no_twin_of_a_held_claim_through():
    gate, _ = contradicted()
    gate.reread("e", claim("Lille", proposer="caller"), claim("Lille", slot="theirs"))
    assert (gate.values(), gate.values("pending")) == (["Ghent"], ["Lille"])


def test_a_fact_that_quotes_a_held_one_waits_for_its_approval():
    gate, said = contradicted(claim("nurse", slot="job", text="A nurse in Lille"))
    assert gate.values() == ["Ghent"]
    gate.command("approve", memory_id=said.rulings[0].memory_id, reviewer="r")
    assert sorted(gate.values()) == ["Lille", "nurse"]


def test_a_rejection_reaches_a_twin_that_is_already_on_the_log(monkeypatch):
    monkeypatch.setattr(stage, "judge_together", lambda _, claims: [None] * len(claims))
    gate, said = contradicted(claim("Lille", slot="theirs"), claim("nurse", slot="job"))
    assert reasons(said) == ["weaker_source", "new", "new"]
    gate.command("reject", memory_id=said.rulings[0].memory_id, reviewer="r")
    assert gate.values() == ["Ghent", "nurse"]
