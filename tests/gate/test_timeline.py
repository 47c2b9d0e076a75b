from gates import Gate, claim, day, memory_id, reasons
from hypothesis import given, settings
from hypothesis import strategies as st


def test_a_new_value_supersedes_and_dates_the_old():
    gate = Gate()
    gate.say(claim("Leeds"), on=0)
    assert reasons(gate.say(claim("Porto"), on=9)) == ["supersedes"]
    assert [(s.valid_from, s.valid_to) for s in gate.states("superseded")] == [(day(0), day(9))]


def test_a_late_report_is_history():
    gate = Gate()
    gate.say(claim("Porto"), on=9)
    assert reasons(gate.say(claim("Leeds"), on=0)) == ["historical"]
    assert gate.values() == ["Porto"]


def test_a_backdated_change_outranks_what_was_said_before_it():
    gate = Gate()
    gate.say(claim("Leeds"), on=20)
    gate.say(claim("Porto", valid_from=day(0)), on=21)
    assert gate.values() == ["Porto"]


def test_a_late_report_between_two_mentions_splits_the_state():
    gate = Gate()
    gate.say(claim("Leeds"), on=0)
    gate.say(claim("Leeds"), on=20)
    gate.say(claim("Porto"), on=10)
    assert (gate.values(), gate.values("superseded")) == (["Leeds"], ["Leeds", "Porto"])


def test_a_dated_past_state_is_never_current():
    gate = Gate()
    gate.say(claim("Leeds", past=True, valid_from=day(0)), on=99)
    assert (gate.values(), gate.values("superseded")) == ([], ["Leeds"])


def test_an_announced_change_leaves_the_present_state_active_until_then():
    gate = Gate()
    gate.say(claim("Leeds"), on=0)
    gate.say(claim("Porto", valid_from=day(30)), on=1)
    assert [state.valid_to for state in gate.states()] == [day(30), None]


def test_a_negation_ends_only_its_own_value():
    gate = Gate()
    gate.say(claim("Porto"), on=0)
    gate.say(claim("Leeds", negated=True), on=1)
    assert gate.values() == ["Porto", "not Leeds"]
    gate.say(claim("Porto", negated=True), on=2)
    assert gate.values() == ["not Leeds", "not Porto"]


def test_one_claim_can_end_a_state_in_another_slot_until_it_is_retracted():
    gate = Gate()
    gate.say(claim("Yu", slot="partner"), on=0)
    wedding = gate.say(claim("Yu", slot="spouse", ends=[("partner", "Yu")]), on=5)
    assert (gate.values(), gate.values("superseded")) == (["Yu"], ["Yu"])
    gate.command("retract", id=memory_id(wedding))
    assert [(s.valid_from, s.valid_to) for s in gate.states()] == [(day(0), None)]


def test_erasing_the_first_mention_keeps_the_memory_in_the_words_of_the_second():
    gate = Gate()
    first = gate.say(claim("Leeds"), id="a")
    gate.say(claim("Leeds"), id="b", on=1)
    gate.erase("a")
    [state] = gate.states()
    assert (state.id, state.claim_id, state.event_ids) == (memory_id(first), "b.0", ["b"])


def test_a_verdict_outlives_the_erasure_of_the_event_it_named():
    gate = Gate()
    held = gate.say(claim("rule", tier="shared"), id="a")
    gate.say(claim("rule", tier="shared"), id="b")
    gate.command("approve", memory_id=memory_id(held), reviewer="r")
    gate.erase("a")
    assert [(state.reviewer, state.event_ids) for state in gate.states()] == [("r", ["b"])]


STEPS = st.lists(
    st.tuples(
        st.sampled_from(["say", "say", "say", "deny", "retract", "erase"]),
        st.sampled_from("ABC"),
        st.integers(0, 12),
    ),
    max_size=14,
)


@settings(max_examples=400)
@given(STEPS)
def test_the_current_value_follows_from_the_surviving_claims_in_any_order(steps):
    gate, said = Gate(), []
    for verb, value, number in steps:
        if verb in ("say", "deny"):
            record = gate.say(claim(value, negated=verb == "deny"), on=number)
            said.append((number, gate.count, verb, value, record.event_id))
        elif said:
            event_id = said.pop(number % len(said))[-1]
            gate.erase(event_id) if verb == "erase" else gate.command("retract", id=event_id)
    expected = None
    for _, _, verb, value, _ in sorted(said):
        expected = value if verb == "say" else None if value == expected else expected
    assert [v for v in gate.values() if not v.startswith("not")] == [expected] * bool(expected)
    cited = [
        id for status in ("active", "superseded") for s in gate.states(status) for id in s.event_ids
    ]
    assert sorted(cited) == sorted(entry[-1] for entry in said)
