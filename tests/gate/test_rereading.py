"""How decide fits a new reading of an event to the old one."""

import pytest
from gates import Gate, claim, memory_id, reasons
from hypothesis import given, settings
from hypothesis import strategies as st


def episode(words, **fields):
    return claim(words, "episode", slot=words, act="event", **fields)


def test_an_exact_repeat_changes_nothing_but_its_scores_count_from_then_on():
    gate = Gate()
    first = gate.say(claim("Leeds"), id="e")
    again = gate.reread("e", claim("Leeds", confidence=0.8))
    assert (again.rereading.kept, again.states, again.new_claims()) == (["e.0"], [], [])
    doubted = gate.reread("e", claim("Leeds", confidence=0.1))
    assert (reasons(doubted), memory_id(doubted)) == (["low_confidence"], memory_id(first))
    gate.command("rejudge", event_id="e")
    assert gate.values() == []


def test_the_same_claim_in_other_words_keeps_its_memory():
    gate = Gate()
    first = gate.say(claim("Leeds"), id="e")
    gate.reread("e", claim("Leeds", text="I live in Leeds", span=(0, 5)))
    [state] = gate.states()
    assert state.id == memory_id(first)
    assert gate.ledger.claims[state.claim_id].claim.candidate.text == "I live in Leeds"


def test_a_reviewer_never_approves_words_that_changed_under_them():
    gate = Gate()
    first = gate.say(claim("Leeds", tier="shared"), id="e")
    gate.reread("e", claim("Leeds", tier="shared", text="Other words"))
    assert gate.command("approve", memory_id=memory_id(first), reviewer="r").refusal
    assert gate.values("pending") == ["Leeds"]


def test_a_new_claim_takes_its_events_place_among_those_of_one_moment():
    gate = Gate()
    gate.say(id="empty")
    gate.say(episode("York"), id="later")
    gate.reread("later", claim("York"))
    assert reasons(gate.reread("empty", claim("Leeds"))) == ["historical"]
    assert gate.values() == ["York"]


@pytest.mark.parametrize(("verb", "status"), [("approve", "active"), ("reject", "rejected")])
def test_a_verdict_stands_and_the_rest_of_the_event_is_read_again(verb, status):
    gate = Gate()
    held = gate.say(claim("Leeds", authority=0.45), claim("girl", slot="job", span=(2, 3)), id="e")
    gate.command(verb, memory_id=memory_id(held), reviewer="r")
    gate.reread("e", episode("Leeds"), claim("nurse", slot="job", span=(2, 3)))
    assert gate.ledger.states[memory_id(held)].status == status
    assert sorted(gate.values()) == ["Leeds", "nurse"][verb == "reject" :]
    assert gate.values("retracted") == ["girl"]
    retraction = gate.command("retract", id="e")
    assert gate.values() == []
    assert {one.claim_id for one in retraction.rulings} <= set(retraction.candidates())


@pytest.mark.parametrize("whole_event", [False, True])
def test_retracted_words_do_not_come_back_as_another_claim(whole_event):
    gate = Gate()
    first = gate.say(claim("Leeds"), id="e")
    gate.command("retract", id="e" if whole_event else memory_id(first))
    gate.reread("e", claim("Leeds", slot="birthplace"), episode("Leeds"))
    gate.reread("e", episode("Leeds"))
    gate.command("rejudge", event_id="e")
    assert gate.values() == []


def test_a_retracted_memory_is_found_again_only_in_what_was_said_afterwards():
    gate = Gate()
    gate.say(episode("before"), id="before")
    gate.command("retract", id=memory_id(gate.say(claim("Leeds"))))
    gate.say(episode("after"), id="after")
    gate.reread("before", claim("Leeds"), episode("before"))
    assert gate.values() == ["before", "after"]
    gate.reread("after", claim("Leeds"), episode("after"))
    assert gate.values() == ["before", "Leeds"]


def test_a_retracted_event_lends_no_words_to_a_new_claim():
    gate = Gate()
    gate.say(episode("Anna"), id="name")
    gate.say(episode("She moved"), id="e")
    gate.command("retract", id="name")
    gate.reread("e", claim("Anna moved", draws_on=["name"]))
    assert gate.values() == ["She moved"]


def test_what_was_meant_for_a_session_is_over_if_that_ended_since():
    gate = Gate()
    gate.say(episode("French"), id="old", session_id="s")
    gate.command("end_session", session_id="s")
    gate.say(episode("German"), id="resumed", session_id="s")
    gate.reread("old", claim("French", "preference", slot="a", tier="session"))
    gate.reread("resumed", claim("German", "preference", slot="b", tier="session"))
    assert (gate.values(), gate.values("expired")) == (["German"], ["French"])


def test_a_hold_for_a_weaker_source_lasts_as_long_as_the_stronger_memory():
    gate = Gate()
    gate.say(claim("Leeds"), id="user")
    gate.say(claim("Oslo"), id="tool", role="tool", on=1)
    gate.say(claim("Leeds"), id="again", on=2)
    gate.reread("tool", claim("Oslo"))
    assert gate.values("pending") == ["Oslo"]
    gate.reread("user")
    gate.reread("again")
    gate.reread("tool", claim("Oslo"))
    assert (gate.values(), gate.values("pending")) == (["Oslo"], [])


def test_a_weaker_source_is_held_for_what_a_stronger_one_had_said_by_then():
    gate = Gate()
    gate.say(id="user")
    gate.say(claim("Oslo"), id="tool", role="tool", on=1)
    gate.say(claim("York"), on=2)
    found = gate.reread("user", claim("Leeds"))
    gate.reread("tool", claim("Oslo"))
    assert [state.conflicts_with for state in gate.states("pending")] == [[memory_id(found)]]
    assert (gate.values(), gate.values("superseded")) == (["York"], ["Leeds"])


def test_erasing_a_reread_event_leaves_no_state_of_its_older_claims():
    gate = Gate()
    gate.say(claim("Leeds"), id="home")
    gate.say(claim("Dublin"), id="e", on=1)
    gate.reread("e", claim("Cork"))
    gate.erase("e")
    assert [state.claim_id for state in gate.history[-1].states] == ["home.0"]
    assert gate.values() == ["Leeds"]


def test_a_reply_that_was_read_again_still_goes_with_the_fact_it_repeats():
    gate = Gate()
    fact = gate.say(claim("Leeds"), session_id="s")
    gate.say(episode("Noted"), id="reply", session_id="s", role="assistant")
    gate.say(episode("Thanks"), session_id="s")
    gate.reread("reply", episode("Noted: Leeds"))
    gate.command("retract", id=memory_id(fact))
    assert gate.values() == ["Thanks"]


readings = st.lists(
    st.builds(
        claim,
        st.sampled_from(["a", "b", "c"]),
        slot=st.sampled_from(["home", "job"]),
        text=st.sampled_from(["said", "told"]),
        negated=st.booleans(),
        confidence=st.sampled_from([0.9, 0.9, 0.1]),
    ),
    max_size=2,
)


@settings(max_examples=60)
@given(st.lists(st.tuples(st.integers(0, 2), readings, readings), max_size=6))
def test_rereading_ends_where_the_new_readings_alone_would_have(events):
    upgraded, fresh = Gate(), Gate()
    for number, (on, old, new) in enumerate(events):
        upgraded.say(*old, id=f"e{number}", on=on)
        fresh.say(*new, on=on)
    for number, (_, _, new) in enumerate(events):
        upgraded.reread(f"e{number}", *new)
    assert sorted(upgraded.values()) == sorted(fresh.values())
    for number, (_, _, new) in enumerate(events):
        assert upgraded.reread(f"e{number}", *new).states == []
