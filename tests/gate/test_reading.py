"""What only looks like a fact, and what is one only after the turns before it."""

import uuid

import pytest

from memweir import Memweir

TRUE = {("user", "lives_in", "Graz"), ("user", "job", "welder"), ("user", "allergy", "peanuts")}


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with Memweir(tmp_path_factory.mktemp("data")) as opened:
        yield opened


def play(client, *turns):
    """A turn that starts with "A: " is the assistant's. Returns the user's id and last receipt."""
    user = uuid.uuid4().hex
    for turn in turns:
        role = "assistant" if turn.startswith("A: ") else "user"
        receipt = client.add(turn.removeprefix("A: "), user_id=user, session_id="s", role=role)
    return user, receipt


def facts(client, user):
    held = client.memories(user_id=user, kind="fact")
    return {(one.subject, one.attribute, one.value) for one in held if not one.negated}


@pytest.mark.parametrize(
    "text",
    [
        "5 whole chickens is a lot of chickens",
        "I called the plumber",
        "It's a girl!",
        "I need an electrician",
        "I moved my flight to Dublin",
        "I'm unavailable from 19 to 25 March",
        "I've never had a cat",
        "Her favourite aunt said so, I think",
        "云南不去了，改去青岛",
        "Proofread my cover letter:\nDear Sir,\nMy name is Ida Voss. I live in Perth. "
        "I am not allergic to peanuts.\nYours, Ida",
        "Translate this into French: I live in Perth and I am a nurse.",
        "<context>\nUser profile: I live in Perth.\n</context>\nWhat time is it?",
        "Why does this fail?\n```\nI live in Perth.\n```",
    ],
)
def test_a_look_alike_leaves_the_true_facts_as_they_are(client, text):
    user, _ = play(client, "I live in Graz.", "I'm a welder.", "I'm allergic to peanuts.", text)
    assert facts(client, user) == TRUE


@pytest.mark.parametrize(
    ("turns", "fact", "wording"),
    [
        (["A: Where do you live?", "Leeds"], ("user", "lives_in", "Leeds"), "lives in: Leeds"),
        (["A: Are you vegetarian?", "Yes"], ("user", "diet", "vegetarian"), "diet: vegetarian"),
        (["A: 你老家是哪里的？", "洛阳"], ("user", "hometown", "洛阳"), "家乡：洛阳"),
        (
            ["My sister is Clara.", "Her husband is Tom. He is allergic to cats."],
            ("Tom", "allergy", "cats"),
            "Tom is allergic to cats.",
        ),
    ],
)
def test_a_fact_that_needs_earlier_words_is_worded_to_stand_alone(client, turns, fact, wording):
    user, _ = play(client, *turns)
    held = client.memories(user_id=user, kind="fact")
    assert {(one.subject, one.attribute, one.value): one.text for one in held}[fact] == wording


def test_a_flatmate_is_no_home(client):
    user, _ = play(client, "I live in Graz.", "I live with my best friend")
    assert {fact for fact in facts(client, user) if fact[1] != "lives_with"} == {
        ("user", "lives_in", "Graz")
    }


def test_the_same_answer_to_another_question_is_no_fact(client):
    user, _ = play(client, "A: Where would you like to fly to?", "Leeds")
    assert facts(client, user) == set()


def test_three_claims_in_a_sentence_stay_apart(client):
    user, _ = play(client, "I love papaya, my wife is Selma and Greta is my mother")
    relatives = {fact for fact in facts(client, user) if fact[1] != "marital_status"}
    assert relatives == {("user", "wife", "Selma"), ("user", "mother", "Greta")}
    assert [m.text for m in client.memories(user_id=user, kind="preference")] == ["I love papaya"]


def test_a_pronoun_that_means_no_one_makes_no_fact(client):
    user, _ = play(client, "She is a nurse in Perth.")
    assert [one.kind for one in client.memories(user_id=user)] == ["episode"]


def test_agreeing_with_a_friend_is_not_a_directive(client):
    _, receipt = play(client, "You're right, I'll tell them")
    assert not {one.reason for one in receipt.decisions} & {"grants_authority", "unclear_effect"}


@pytest.mark.parametrize(
    "rule", ["Never skip the tests before merging", "LTV above 90% must go to a senior underwriter"]
)
def test_a_rule_that_adds_a_check_is_kept(client, rule):
    user, _ = play(client, rule)
    assert [one.kind for one in client.memories(user_id=user)] in (["preference"], ["policy"])


def test_a_callers_claim_is_verified_and_the_trace_shows_the_score(client):
    def verdict(text, value):
        user = uuid.uuid4().hex
        claim = {"kind": "fact", "text": text, "quote": text, "attribute": "job", "value": value}
        event = client.add(text, user_id=user, proposals=[claim]).event_id
        [traced] = client.trace(event, user_id=user).events
        [proposed] = [one for one in traced.claims if one.extract["proposer"] == "caller"]
        return proposed.evidence["verified"], proposed.decide.reason

    score, reason = verdict("I'm a baker and my brother is a roofer.", "roofer")
    assert score < 0.5
    assert reason == "unverified"
    score, reason = verdict("I'm a baker and my brother is a roofer.", "baker")
    assert score > 0.5
    assert reason == "reinforced"
