"""Which memories reach a card."""

from datetime import timedelta

import pytest
from recalling import NOW, Stored, asking, claim, fact, on

from memweir.language.text.terms import terms
from memweir.recall.area_words import AREAS, CONSTRAINTS


@pytest.fixture(params=["loaded", "stored"])
def ana(request, tmp_path):
    with Stored(tmp_path, large=request.param == "stored") as remembered:
        remembered.chatter()
        yield remembered


def test_a_query_with_nothing_relevant_gets_a_short_card(ana):
    assert ana.recall("What is the boiling point of ethanol?").tokens < 60
    assert ana.recall("Anything about lighthouses?").tokens > 100


@pytest.mark.parametrize("query", ["thanks a lot!", "好的，谢谢"])
def test_a_pleasantry_fetches_nothing(ana, query):
    ana.say("Thanks to the rain, the pond is full. 谢谢老天")
    assert ana.recall(query).text == ""


@pytest.mark.parametrize("query", ["What do you know about me?", "你对我有多少了解"])
def test_a_question_about_the_user_gets_their_facts_and_tastes(ana, query):
    ana.say(fact("My son is Eli.", "son", "Eli"))
    ana.say(claim("preference", "I like rainy days."))
    assert {item.kind for item in ana.recall(query).items[:2]} == {"fact", "preference"}


def test_a_faint_match_by_meaning_survives_a_crowd_of_chance_words(ana):
    ana.say("Had a lovely lasagne at Gino's")
    for topic in ("tides", "chess", "bridges", "maps", "trains"):
        ana.say(f"Read about {topic} at lunch.")
    assert "lasagne" in ana.recall("What did I eat recently?").text


def test_a_user_with_no_memories_gets_an_empty_card(ana):
    card = ana.recall("Anything about lighthouses?", user_id="ben")
    assert (card.text, card.tokens, card.items) == ("", 0, [])


@pytest.mark.parametrize("query", ["Where does my brother work?", "我哥哥在哪里上班"])
def test_two_hops_lead_to_the_relation_and_not_to_the_user(ana, query):
    ana.say(fact("My brother is Anselm.", "brother", "Anselm"), time=on(2019, 1, 1))
    ana.say(fact("Anselm is with Norvik.", "works_at", "Norvik", "Anselm"), time=on(2019, 3, 1))
    ana.say(fact("I work at Tallis.", "works_at", "Tallis"))
    assert {item.value for item in ana.recall(query).items[:2]} == {"Norvik", "Anselm"}


def test_an_old_state_is_shown_only_when_its_time_is_asked_about(ana):
    old = fact("I live in Graz.", "lives_in", "Graz", status="superseded", until=on(2024, 5, 1))
    ana.say(old, time=on(2020, 1, 1))
    ana.say(fact("I live in Linz.", "lives_in", "Linz"), time=on(2024, 5, 1))
    assert "Graz" not in ana.recall("Where do I live?").text
    then = ana.recall("Where do I live?", as_of=on(2022, 1, 1)).text
    assert "I live in Graz.\n" in then
    assert "Linz" not in then
    before = ana.recall("Where did I live before?").text
    assert "Graz. (no longer true since 1 May 2024)" in before


def test_known_at_leaves_out_what_was_recorded_later(ana):
    ana.say("The ferry was cancelled.", time=on(2025, 1, 1))
    ana.say("The ferry was rebooked.", time=on(2025, 3, 1))
    card = ana.recall("ferry", known_at=on(2025, 2, 1))
    assert [item.text for item in card.items] == ["The ferry was cancelled."]


def test_a_day_alone_finds_just_that_day(ana):
    ana.say("Mended the fence.", time=NOW - timedelta(days=1))
    assert [i.text for i in ana.recall("What happened yesterday?").items] == ["Mended the fence."]


def test_a_day_in_a_request_does_not_fetch_all_that_was_said_then(ana):
    assert len(ana.recall("Give me a recipe for tonight").items) <= 3


def test_an_answer_is_found_by_the_question_before_it(ana):
    ana.say(asking("Which colour did you pick for the hallway?"), role="assistant", session_id="s")
    ana.say("Went with the sage one in the end.", session_id="s")
    assert "sage" in ana.recall("hallway colour").text


@pytest.mark.parametrize(
    ("taste", "query"),
    [
        (claim("preference", "I hate horror."), "Pick something for us to watch"),
        (claim("preference", "I avoid crowds."), "Any ideas for Saturday?"),
        (claim("preference", "我不吃香菜"), "帮我点个外卖"),
        (fact("I'm coeliac.", "health", "coeliac"), "Suggest a dessert"),
        (fact("I use a wheelchair.", "health", "wheelchair"), "Find a hotel in Rome"),
        (fact("我对海鲜过敏", "allergy", "海鲜"), "周末去哪家店聚一下"),
    ],
)
def test_a_taste_applies_with_no_word_in_common(ana, taste, query):
    ana.say(taste)
    assert taste[0].text in ana.recall(query).text
    assert taste[0].text not in ana.recall("What is the capital of Peru?").text


def test_a_taste_of_another_area_is_left_out(ana):
    ana.say(claim("preference", "I only wear wool."))
    assert "wool" not in ana.recall("Recommend a podcast about investing").text


def test_a_standing_instruction_is_on_every_card(ana):
    ana.say(claim("preference", "Always answer in bullet points.", act="instruction"))
    assert "bullet points" in ana.recall("What is the capital of Peru?").text


def test_a_policy_is_shown_in_its_season_alone(ana):
    ana.say(claim("policy", "In summer set the AC to 19.", condition="season = summer"))
    assert "19" in ana.recall("It is too hot in here", now=on(2025, 7, 20)).text
    assert "AC" not in ana.recall("Set the AC", now=on(2026, 1, 20)).text
    assert "AC" not in ana.recall("Who wrote Middlemarch?", now=on(2025, 7, 20)).text


def test_a_condition_that_cannot_be_judged_stands_beside_its_policy(ana):
    ana.say(claim("policy", "Close the blinds.", condition="lux > 800"))
    assert "only if lux > 800" in ana.recall("Should the blinds be closed?").text


@pytest.mark.parametrize("query", ["Check my work in to Mercurial", "用SVN提交代码"])
def test_a_rival_tool_triggers_a_skill_and_gets_none_of_its_commands(ana, query):
    steps = (
        "To publish with Git: fetch the latest work with `git pull`, then send it with `git push`."
    )
    ana.say(claim("skill", steps, tool="Git", intent="publish"))
    card = ana.recall(query)
    assert "fetch the latest work" in card.text
    assert "git pu" not in card.model_dump_json()
    assert "latest work" not in ana.recall("What shall I cook?").text


def test_every_word_of_an_area_is_one_term():
    words = [word for area in AREAS.values() for word in f"{area.names} {area.words}".split()]
    assert [word for word in words if len(terms(word)) != 1] == []
    assert {name for names in CONSTRAINTS.values() for name in names} <= AREAS.keys()
