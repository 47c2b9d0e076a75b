"""What decide does with words that forget, cancel or end a memory."""

import pytest
from gates import Gate, claim, day, reasons

from memweir.schemas.findings import Target
from memweir.schemas.policy import GatePolicy


def act(does, *targets, sure=0.9, along=(), **fields):
    """Each target is a slot, a value and a fit."""
    one = claim("", "episode", f"act {does}", acts=does, confidence=sure, span=(5, 9), **fields)
    named = [Target(slot=s, value=v, fit=fit, along=list(along)) for s, v, fit in targets]
    return one._replace(match=one.match.having(targets=named))


def rule(value, slot="ac", **fields):
    return claim(value, "policy", slot, **fields)


def under(one, slot):
    return one._replace(match=one.match.having(under=[slot]))


def set_to(gate, level, on, outside=33):
    action = {"tool": "ac", "params": {"celsius": level}}
    seen = rule(str(level), "habit", observed=True, action=action)
    return gate.say(seen, on=on, readings={"outside_temp": outside})


def rejudged(gate, **policy):
    gate.command("policy", policy=GatePolicy(version=f"v{gate.count}", **policy))
    return [reasons(gate.command("rejudge", event_id=id)) for id in list(gate.ledger.events)]


def shown(gate):
    return sorted(id for id, one in gate.ledger.supports.items() if one.live and one.shown)


def test_forgetting_hides_the_memory_its_echo_and_the_request():
    gate = Gate()
    gate.say(claim("Leeds"), claim("bees", slot="hobby", span=(2, 3)), id="told")
    gate.say(claim("noted", "episode", "echo"), role="assistant")
    record = gate.say(act("forget", ("home", "Leeds", 0.9), along=[("echo", "noted")]), on=1)
    assert reasons(record) == ["forgets"]
    assert (gate.values(), gate.values("retracted")) == (["bees"], ["Leeds", "noted"])
    assert shown(gate) == ["told.1"]
    gate.say(under(claim("done", "episode", "reply"), "act forget"), role="assistant", on=1)
    assert shown(gate) == ["told.1"]
    assert reasons(gate.say(claim("Leeds"), on=2)) == ["new"]


@pytest.mark.parametrize(("verified", "left"), [(0.6, ["Tallis"]), (0.8, [])])
def test_an_end_needs_what_a_replacement_needs_but_a_doubted_one_still_ends_a_plan(verified, left):
    gate = Gate()
    gate.say(claim("Tallis", slot="work"))
    gate.say(claim("shift", "episode", "plan", lapses="plan"))
    gate.say(act("over", ("work", "Tallis", 1), ("plan", "shift", 1), verified=verified), on=1)
    assert gate.values() == left


@pytest.mark.parametrize("does", ["forget", "cancel", "over"])
@pytest.mark.parametrize("undo", ["retract event", "retract memory", "erase"])
def test_undoing_an_act_brings_its_target_back(does, undo):
    gate = Gate()
    gate.say(rule("18"), id="told")
    before = gate.states()
    record = gate.say(act(does, ("ac", "18", 0.9)), id="act", on=3)
    assert gate.values() == []
    if undo == "erase":
        gate.erase("act")
    else:
        gate.command(
            "retract", id="act" if undo == "retract event" else record.rulings[0].memory_id
        )
    assert gate.states() == before
    assert "told.0" in shown(gate)


def test_a_memory_stays_forgotten_while_any_request_stands():
    gate = Gate()
    gate.say(claim("Leeds"))
    for id in ("first", "second"):
        gate.say(act("forget", ("home", "Leeds", 0.9)), id=id, on=1)
    gate.command("retract", id="first")
    assert gate.values() == []
    gate.command("retract", id="second")
    assert gate.values() == ["Leeds"]


def test_cancelling_revives_no_older_rule_and_saying_it_again_starts_a_new_spell():
    gate = Gate()
    gate.say(rule("16"))
    gate.say(rule("18"), on=1)
    gate.say(act("cancel", ("ac", "16", 0.9), ("ac", "18", 0.9)), on=3)
    assert gate.values() == []
    gate.say(rule("18"), on=9)
    spells = [(one.valid_from, one.valid_to) for one in gate.states("superseded") + gate.states()]
    assert spells == [(day(0), day(1)), (day(1), day(3)), (day(9), None)]


@pytest.mark.parametrize(
    ("targets", "reason"),
    [
        ([("ac", "18", 0.95), ("fan", "2", 0.9)], "nothing_cancelled"),
        ([("ac", "18", 0.5)], "nothing_cancelled"),
        ([("ac", "18", 0.95), ("fan", "2", 0.7)], "cancels"),
    ],
)
def test_an_unclear_target_is_left_alone(targets, reason):
    gate = Gate()
    gate.say(rule("18"))
    gate.say(rule("2", "fan"), on=1)
    assert reasons(gate.say(act("cancel", *targets), on=2)) == [reason]
    assert gate.values() == (["2"] if reason == "cancels" else ["18", "2"])


@pytest.mark.parametrize("doubt", [{"sure": 0.4}, {"authority": 0.6}, {"fault": "echo"}])
def test_doubtful_words_forget_nothing(doubt):
    gate = Gate()
    gate.say(claim("Leeds"))
    assert reasons(gate.say(act("forget", ("home", "Leeds", 1), **doubt), on=1)) == []
    assert gate.values() == ["Leeds"]


def test_no_act_reaches_the_shared_tier():
    gate = Gate()
    held = gate.say(claim("Leeds", tier="shared"))
    gate.command("approve", memory_id=held.rulings[0].memory_id, reviewer="ana")
    assert reasons(gate.say(act("forget", ("home", "Leeds", 1)), on=1)) == ["nothing_forgotten"]
    assert gate.values() == ["Leeds"]


def test_a_policy_can_undo_an_end_but_not_a_forgetting():
    gate = Gate()
    gate.say(rule("18"), claim("Leeds", span=(2, 3)))
    gate.say(act("cancel", ("ac", "18", 0.9)), on=1)
    gate.say(act("forget", ("home", "Leeds", 0.9)), on=2)
    assert rejudged(gate) == [[], [], []]
    assert rejudged(gate, acts={"cancel": 1.0, "forget": 1.0}) == [[], ["low_confidence"], []]
    assert gate.values() == ["18"]
    assert rejudged(gate) == [[], ["cancels"], []]
    assert gate.values() == []


def test_a_reread_keeps_adds_and_drops_an_end():
    gate = Gate()
    gate.say(rule("18"), id="told")
    cancel = act("cancel", ("ac", "18", 0.9))
    gate.say(cancel, id="act", on=1)
    assert reasons(gate.reread("told", rule("18"))) == reasons(gate.reread("act", cancel)) == []
    assert gate.values() == []
    gate.reread("act")
    assert gate.values() == ["18"]
    assert reasons(gate.reread("act", cancel)) == ["cancels"]
    assert gate.values() == []


def test_a_stricter_policy_brings_no_superseded_sentence_back():
    gate = Gate()
    gate.say(claim("Leeds", verified=0.7), claim("in Leeds", "episode", "words"))
    gate.say(claim("York", verified=0.99), on=1)
    for _ in range(2):
        rejudged(gate, evidence={"min_verified_fact": 0.8})
        assert gate.values() == ["York"]
    rejudged(gate)
    assert gate.values("superseded") == ["Leeds"]


def test_a_passing_state_has_spells_and_does_not_shorten_a_lasting_one():
    gate = Gate()
    gate.say(claim("asthma", slot="asthma"))
    for on in (1, 100):
        for name in ("asthma", "cold"):
            gate.say(claim(name, slot=name, lapses="passing", valid_to=day(on + 14)), on=on)
    assert [one.valid_to for one in gate.states()] == [None, day(114)]
    assert [one.valid_to for one in gate.states("superseded")] == [day(15)]


def test_near_settings_are_one_habit_only_in_like_conditions():
    together, apart = Gate(), Gate()
    for on, level in enumerate((21, 23, 22)):
        set_to(together, level, on)
        set_to(apart, level, on, outside=5 if level == 23 else 33)
    assert [one.observations for one in together.states()] == [3]
    assert apart.states() == []


@pytest.mark.parametrize(("condition", "left"), [("> 28", ["24"]), ("< 10", ["16", "24"])])
def test_a_stated_setting_beats_a_habit_where_both_apply(condition, left):
    gate = Gate()
    for on in range(3):
        set_to(gate, 16, on)
    stated = rule("24", condition=f"outside_temp {condition}", ends=[("habit", "")])
    gate.say(stated, id="stated", on=5)
    set_to(gate, 16, 6)
    assert gate.values() == left
    gate.command("retract", id="stated")
    assert gate.values() == ["16"]
