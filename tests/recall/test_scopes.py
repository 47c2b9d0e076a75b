"""What a scope keeps off a card, and what a card says of scopes."""

import pytest
from recalling import Stored, asking, claim, fact

ATLAS, BOREALIS = {"project": "atlas"}, {"project": "borealis"}


@pytest.fixture(params=["loaded", "stored"])
def ana(request, tmp_path):
    with Stored(tmp_path, large=request.param == "stored") as remembered:
        remembered.chatter()
        yield remembered


def rule(text):
    return claim("preference", text, act="instruction", attribute="indentation")


def test_the_narrower_scope_wins_and_another_scope_is_left_out(ana):
    ana.say(rule("Always indent with four spaces."))
    ana.say(rule("Always indent with tabs."), scope=ATLAS)
    ana.say(rule("Always indent with two spaces."), scope=ATLAS | {"agent": "coder"})

    def rules(scope):
        items = ana.recall("Write the parser", scope=scope).items
        return sorted(item.text[19:] for item in items if item.kind == "preference")

    assert rules(BOREALIS) == ["four spaces. (preference)"]
    assert rules(ATLAS | {"agent": "tester"}) == ["tabs. (preference)"]
    assert rules(ATLAS | {"agent": "coder"}) == ["two spaces. (preference)"]
    # Nothing says that the coder is asking, so its rule is named as such and overrides none.
    both = ["tabs. (preference)", "two spaces. (preference; for agent: coder, project: atlas)"]
    assert rules(ATLAS) == both
    assert rules(None) == [
        "four spaces. (preference)",
        "tabs. (preference; for project: atlas)",
        both[1],
    ]


def test_an_overridden_fact_comes_back_neither_as_history_nor_beside_another(ana):
    text = "I work at Tallis, and my editor is Vim."
    job = fact(text, "works_at", "Tallis", span=(0, len(text)))
    ana.say(job, fact("my editor is Vim", "editor", "Vim"), text=text)
    ana.say(fact("My editor is Helix.", "editor", "Helix"), scope=ATLAS)
    card = ana.recall("Where do I work, and what was my editor before?", scope=ATLAS)
    assert "Helix" in card.text and "Tallis" in card.text and "Vim" not in card.text


def test_another_scope_reaches_no_part_of_a_card(ana):
    ana.say(fact("My brother is Anselm.", "brother", "Anselm"))
    ana.say(fact("Anselm is with Zanzibar.", "works_at", "Zanzibar", "Anselm"), scope=ATLAS)
    ana.say(asking("Draft the Zanzibar memo"), scope=ATLAS, session_id="s")
    ana.say("The Zanzibar build broke.", scope=ATLAS, session_id="s")
    ana.say(asking("Draft the memo"), scope=BOREALIS, session_id="s")
    query = "Where does my brother work, and which build broke?"
    card = ana.recall(query, scope=BOREALIS, session_id="s")
    assert "Anselm" in card.text and [m.text for m in card.recent] == ["Draft the memo"]
    assert "zanzibar" not in card.model_dump_json().lower()
    assert "(project: atlas)\n- The Zanzibar build broke." in ana.recall(query).text


def test_a_condition_is_tested_on_the_readings_of_its_scope(ana):
    ana.say(claim("policy", "Open the vent if it is over 28.", condition="temp > 28"))
    ana.say("The lab is warm.", signals={"temp": 30}, scope={"site": "lab"})
    ana.say("The shed is cold.", signals={"temp": 3}, scope={"site": "shed"})
    cards = [ana.recall("Should I open the vent?", scope={"site": s}) for s in ("lab", "shed")]
    assert ["vent" in card.text for card in cards] == [True, False]
