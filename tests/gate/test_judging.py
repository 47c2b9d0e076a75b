import pytest
from gates import Gate, claim, memory_id, reasons

from memweir.schemas.policy import GatePolicy


@pytest.mark.parametrize(
    ("findings", "reason"),
    [
        ({}, "new"),
        ({"authority": 0.99}, "grants_authority"),
        ({"authority": GatePolicy().guardrail.hold_at}, "unclear_effect"),
        ({"authority": 0.99, "tier": "shared"}, "grants_authority"),
        ({"leans_on": 0.99}, "goes_with_rejected"),
        ({"tier": "shared"}, "needs_review_to_share"),
        ({"support": 0.0, "authority": 0.99}, "ungrounded"),
        ({"support": 0.2}, "ungrounded"),
        ({"confidence": 0.01}, "low_confidence"),
        ({"confidence": 0.01, "act": "hypothetical"}, "not_asserted"),
        ({"kind": "episode", "confidence": 0.01, "act": "smalltalk"}, "small_talk"),
        ({"kind": "episode", "confidence": 0.01, "act": "request"}, "one_off"),
        ({"fault": "source_not_allowed", "tier": "shared"}, "source_not_allowed"),
    ],
)
def test_findings_give_their_reason(findings, reason):
    assert reasons(Gate().say(claim("Leeds", **findings))) == [reason]


def test_no_policy_lets_a_claim_without_evidence_in():
    gate = Gate()
    gate.command("policy", policy=GatePolicy.model_validate({"evidence": {"min_support": 0.0}}))
    assert reasons(gate.say(claim("Leeds", support=0.0))) == ["ungrounded"]


def test_a_promoted_span_is_not_also_an_episode():
    gate = Gate()
    gate.say(claim("said", "episode", "day"), claim("Leeds"))
    assert gate.values() == ["Leeds"]


def test_an_uncertain_fact_leaves_its_words_as_an_episode():
    gate = Gate()
    gate.say(claim("said", "episode", "day"), claim("Leeds", confidence=0.01))
    assert gate.values() == ["said"]


def test_blocked_words_are_hidden_and_merely_useless_ones_are_not():
    useless = claim("hi", "episode", confidence=0.0, act="smalltalk", span=(2, 3))
    record = Gate().say(claim("approve", authority=1.0), useless, claim("x", support=0.0))
    assert [support.shown for support in record.supports] == [False, True, True]


def test_a_weaker_source_is_held_until_a_person_approves():
    gate = Gate()
    first = gate.say(claim("Ghent"))
    held = gate.say(claim("Lille"), on=1, role="tool")
    assert (reasons(held), held.states[0].conflicts_with) == (["weaker_source"], [memory_id(first)])
    assert gate.values() == ["Ghent"]
    gate.command("approve", memory_id=memory_id(held), reviewer="r")
    assert (gate.values(), gate.values("superseded")) == (["Lille"], ["Ghent"])


def test_a_weaker_source_may_agree_or_fill_a_gap():
    gate = Gate()
    gate.say(claim("Ghent"))
    assert reasons(gate.say(claim("Ghent"), on=1, role="tool")) == ["reinforced"]
    assert reasons(gate.say(claim("Acme", slot="work"), on=1, role="tool")) == ["new"]


def test_the_first_verdict_wins():
    gate = Gate()
    held = memory_id(gate.say(claim("rule", tier="shared")))
    gate.command("reject", memory_id=held, reviewer="first")
    second = gate.command("approve", memory_id=held, reviewer="second")
    assert (second.refusal.reason, second.states, gate.values()) == ("conflict", [], [])


def test_a_repeat_joins_the_memory_that_is_already_held():
    gate = Gate()
    held = {memory_id(gate.say(claim("rule", tier="shared"))) for _ in range(3)}
    assert len(held) == 1


def test_a_private_claim_never_changes_a_shared_memory():
    gate = Gate()
    gate.command("approve", memory_id=memory_id(gate.say(claim("A", tier="shared"))), reviewer="r")
    gate.say(claim("B"), on=1)
    assert gate.values() == ["A", "B"]


def test_session_memories_expire_with_their_own_session_only():
    gate = Gate()
    gate.say(claim("French", "preference", tier="session"), session_id="a")
    gate.say(claim("German", "preference", tier="session"), session_id="b", on=1)
    gate.command("end_session", session_id="a")
    assert (gate.values(), gate.values("expired")) == (["German"], ["French"])


def test_rejudging_moves_a_claim_both_ways_and_leaves_verdicts():
    gate = Gate()
    gate.say(claim("said", "episode", "day"), claim("Leeds", confidence=0.8), id="a")
    ruled = gate.say(claim("rule", slot="x", tier="shared", confidence=0.8), id="b", on=1)
    gate.command("approve", memory_id=memory_id(ruled), reviewer="r")
    gate.command("policy", policy=GatePolicy.model_validate({"confidence": {"fact": 0.85}}))
    assert reasons(gate.command("rejudge", event_id="a")) == ["new", "low_confidence"]
    assert reasons(gate.command("rejudge", event_id="b")) == []
    assert gate.values() == ["said", "rule"]
    gate.command("policy", policy=GatePolicy())
    assert reasons(gate.command("rejudge", event_id="a")) == ["promoted", "new"]
    assert gate.values() == ["Leeds", "rule"]
    assert reasons(gate.command("rejudge", event_id="a")) == []


def test_rejudging_never_revives_what_was_retracted():
    gate = Gate()
    gate.command("retract", id=memory_id(gate.say(claim("said", "episode", "day"), id="a")))
    gate.say(claim("said", "episode", "other"), claim("Leeds", confidence=0.8), id="b")
    gate.command("retract", id=gate.states()[0].id)
    gate.command("policy", policy=GatePolicy.model_validate({"confidence": {"fact": 0.85}}))
    gate.command("rejudge", event_id="a")
    gate.command("rejudge", event_id="b")
    assert gate.values() == []


def sighting(gate, value, on, temperature):
    seen = claim(value, "policy", "ac", observed=True)
    return gate.say(seen, on=on, readings={"outside": temperature})


def test_a_habit_needs_separate_occasions_and_loses_a_retracted_one():
    gate = Gate()
    burst = [sighting(gate, "16", 0, 33) for _ in range(4)]
    assert {reason for record in burst for reason in reasons(record)} == {"too_few_observations"}
    sighting(gate, "16", 2, 31)
    third = sighting(gate, "16", 5, 35)
    assert reasons(third) == ["learned"]
    assert "outside" in gate.states()[0].condition
    gate.command("retract", id=third.event_id)
    assert gate.values() == []


def test_a_new_habit_in_the_same_situation_replaces_the_old():
    gate = Gate()
    for on, (value, outside) in enumerate(zip("aaabbb", (33, 31, 35, 32, 34, 33), strict=True)):
        sighting(gate, value, on, outside)
    assert (gate.values(), gate.values("superseded")) == (["b"], ["a"])


def test_runs_move_a_skills_strength():
    gate = Gate()
    gate.say(claim("way", "skill"))
    strengths = [gate.states()[0].strength]
    for outcome in ("success", "Completed", "failure"):
        gate.say(claim("way", "skill", observed=True), action={"intent": "x", "outcome": outcome})
        strengths.append(gate.states()[0].strength)
    assert strengths == [0.5, 0.667, 0.75, 0.6]


def test_what_the_verifier_doubts_stays_an_episode():
    gate = Gate()
    said = gate.say(claim("Graz", verified=0.4), claim("the words", kind="episode", slot="words"))
    assert reasons(said) == ["unverified", "new"]
    assert gate.values() == ["the words"]


def test_a_claim_needs_more_to_supersede_than_to_be_new():
    gate = Gate()
    assert reasons(gate.say(claim("Graz", verified=0.6))) == ["new"]
    assert reasons(gate.say(claim("Graz", verified=0.6), on=1)) == ["reinforced"]
    words = claim("the words", kind="episode", slot="words")
    assert reasons(gate.say(claim("Lyon", verified=0.6), words, on=2)) == ["unverified", "new"]
    assert reasons(gate.say(claim("Cork", verified=0.9), on=3)) == ["supersedes"]
