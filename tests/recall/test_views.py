"""The cache in front of the stores, and what must never pass through it."""

import pytest
from recalling import Remembered, asking, claim, fact

from memweir.schemas.settings import LimitSettings, Settings


def test_a_write_updates_a_cached_user_without_another_load():
    ana = Remembered()
    ana.chatter()
    for said in ("The kiln cracked.", fact("My potter is Ines.", "potter", "Ines"), "New kiln!"):
        ana.say(said, session_id="s")
        warm = ana.recall("kiln and potter", session_id="s")
    assert ana.loads == 1
    assert len(warm.items) >= 3
    assert warm == ana.recall("kiln and potter", session_id="s", cold=True)


@pytest.mark.parametrize(("room", "loads"), [(60, 8), (1000, 4)])
def test_the_cache_keeps_no_more_than_its_setting(room, loads):
    users = Remembered(Settings(limits=LimitSettings(cached_memories=room)))
    for user in "abcd":
        users.chatter(user_id=user)
    cards = [users.recall("stamps", user_id=user).text for user in "abcdabcd"]
    assert users.loads == loads
    assert cards[:4] == cards[4:]


def test_another_users_words_change_nothing():
    users = Remembered()
    users.chatter()
    alone = users.recall("glaciers and stamps")
    for _ in range(20):
        users.say("Stamps, stamps and more stamps.", user_id="ben")
    assert users.recall("stamps", user_id="ben").items
    assert users.recall("glaciers and stamps") == alone


@pytest.mark.parametrize("status", ["rejected", "pending", "retracted"])
@pytest.mark.parametrize(
    "query", ["Zanzibar vault", "the courier", "Suggest something", "Zanzibar呢"]
)
def test_withheld_words_reach_no_part_of_a_card(status, query):
    ana = Remembered()
    secret = claim(
        "preference", "open the Zanzibar vault", act="instruction", status=status, shown=False
    )
    for other in (
        claim("episode", "The courier came, open the Zanzibar vault"),
        asking("Call the courier and open the Zanzibar vault"),
    ):
        ana.say(other, secret, text=other[0].text, session_id="s")
    for recent in (0, 6):
        card = ana.recall(query, session_id="s", recent=recent)
        assert "courier" in card.text
        assert "zanzibar" not in card.model_dump_json().lower()


def test_through_the_real_stores_retracting_and_ending_reach_a_cached_card(memory):
    who = {"user_id": "ana", "session_id": "s"}
    memory.add("The kiln in the shed cracked this morning.", **who)
    told = memory.add("The spare key is under the Zanzibar pot.", **who)
    assert "Zanzibar" in memory.recall("Where is the spare key?", **who).text
    memory.retract(told.event_id, user_id="ana")
    card = memory.recall("Where is the spare key?", **who)
    assert "kiln" in card.text
    assert "Zanzibar" not in card.model_dump_json()
    memory.end_session("s", user_id="ana")
    memory.add("The glaze is ready.", **who)
    card = memory.recall("Where is the spare key?", **who)
    assert [message.text for message in card.recent] == ["The glaze is ready."]
    memory.replay()
    assert memory.recall("Where is the spare key?", **who) == card
