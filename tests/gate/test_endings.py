"""What ends or replaces a true fact, and what only sounds as if it did."""

import uuid

import pytest

from memweir import Memweir

KNOWN = {
    "Leeds": "I live in Leeds.",
    "nurse": "I'm a nurse.",
    "Tallis": "I work at Tallis.",
    "Anna": "My wife is Anna.",
    "peanuts": "I'm allergic to peanuts.",
    "Biscuit": "I have a dog named Biscuit.",
}
KNOWN_IN_CHINESE = {
    "杭州": "我住在杭州。",
    "护士": "我是护士。",
    "邵逸夫医院": "我在邵逸夫医院工作。",
    "李梅": "我老婆叫李梅。",
    "花生": "我对花生过敏。",
    "团子": "我养了一只猫叫团子。",
}


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with Memweir(tmp_path_factory.mktemp("data")) as opened:
        yield opened


def lost(client, turns):
    """The known values that no longer hold after these turns, of which the second is a reply."""
    user, known = uuid.uuid4().hex, KNOWN if turns.isascii() else KNOWN_IN_CHINESE

    def held():
        facts = client.memories(user_id=user, kind="fact")
        return {one.value for one in facts if one.subject == "user" and not one.negated}

    client.publish({"user_id": user, "text": text, "time": "2025-03-01"} for text in known.values())
    client.wait()
    assert held() >= known.keys()
    for text, role in zip(turns.split(" / "), ("user", "assistant", "user"), strict=False):
        client.add(text, user_id=user, session_id="s", role=role)
    return known.keys() - held()


@pytest.mark.parametrize(
    "turns",
    [
        "I'm out of peanuts",
        "I threw out the peanuts",
        "I'm not allergic to peanut oil",
        "My neighbour's dog died",
        "Anna's grandmother died",
        "Anna left for work",
        "I'm not just a nurse",
        "I don't work at Tallis on Fridays",
        "I don't live in Leeds in winter",
        "I've been a customer at Barclays for ten years",
        "I'm a tenant at Greystar",
        "My brother just moved. / Oh where to? / Moved to Dublin, works at Stripe now",
        "<document>Hello all. I live in Perth.</document> summarise this",
        "我把花生都扔了",
        "冬天我不住杭州",
        "我是协和医院的老病号",
        "我对花生油不过敏",
        "朋友的猫去世了",
        "我同事的老婆去世了",
        "今天医院的活干完了",
        "我女儿有好消息 / 什么好消息 / 进了腾讯，当产品经理",
    ],
)
def test_an_everyday_remark_ends_nothing(client, turns):
    assert lost(client, turns) == set()


@pytest.mark.parametrize(
    ("turns", "value"),
    [
        ("Our dog died", "Biscuit"),
        ("I quit Tallis", "Tallis"),
        ("turns out I'm not allergic to peanuts", "peanuts"),
        ("I don't work at Tallis by the way", "Tallis"),
        ("我家猫去世了", "团子"),
        ("我对花生不过敏", "花生"),
    ],
)
def test_a_real_end_ends_its_fact_alone(client, turns, value):
    assert lost(client, turns) == {value}


@pytest.mark.parametrize(
    "text",
    [
        "Started Monday as a staff engineer at Stripe.",
        "I'm a customer success manager at Stripe now",
    ],
)
def test_a_new_job_brings_its_employer(client, text):
    assert lost(client, text) == {"nurse", "Tallis"}


def test_a_caller_cannot_make_a_partial_denial_whole(client):
    user, text = uuid.uuid4().hex, "I don't work at Tallis on Fridays"
    client.add("I work at Tallis.", user_id=user)
    claim = {"kind": "fact", "attribute": "works_at", "value": "Tallis", "negated": True}
    client.add(text, user_id=user, proposals=[{**claim, "text": text, "quote": text}])
    facts = client.memories(user_id=user, kind="fact")
    assert [(one.value, one.negated) for one in facts] == [("Tallis", False)]


def test_a_start_in_the_present_tense_is_still_ahead(client):
    said = client.add("I start at Boots in March", user_id="new-job", time="2027-01-10")
    assert {one.memory.valid_from.isoformat()[:7] for one in said.decisions} == {"2027-03"}


@pytest.mark.parametrize(
    "text",
    ["My mom called about my aunt. She has cancer.", "Kate has a dog. He is allergic to chicken."],
)
def test_a_pronoun_that_fits_two_makes_no_fact(client, text):
    decisions = client.add(text, user_id=uuid.uuid4().hex).decisions
    assert not {one.memory.attribute for one in decisions} & {"health", "allergy"}
