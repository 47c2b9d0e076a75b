"""A user who is too large to load gets the same cards from the stores."""

from datetime import timedelta

import pytest
from recalling import CHATTER, NOW, Remembered, Stored, asking, claim, fact, on

from memweir.recall import cache, excerpt
from memweir.schemas.settings import LimitSettings, Settings


def live(ana):
    ana.say(fact("My brother is Anselm.", "brother", "Anselm"), time=on(2019, 1, 1))
    ana.say(fact("Anselm is with Norvik.", "works_at", "Norvik", "Anselm"), time=on(2019, 3, 1))
    ana.say(fact("I am allergic to nuts.", "allergy", "nuts"), time=on(2019, 4, 1))
    ana.say(claim("preference", "Keep it short.", act="instruction"), time=on(2019, 5, 1))
    ana.say(asking("Which kiln did you buy?"), session_id="old", time=on(2020, 1, 1))
    ana.say("The blue one from Ghent.", session_id="old", time=on(2020, 1, 1))
    ana.say("钥匙放在花盆下面。", time=on(2020, 2, 1))
    ana.say("The ferry was cancelled.", time=on(2021, 7, 9))
    ana.say(asking("Plan my trip to Porto"), session_id="s", time=NOW - timedelta(minutes=25))
    for n in range(600):
        ana.say(CHATTER[n % len(CHATTER)], time=on(2022, 1, 1) + timedelta(days=n))
        ana.say(claim("episode", "The kiln cracked.", status="retracted", shown=False))
    for n in range(230):
        ana.say(CHATTER[n % 5], session_id="s", time=NOW - timedelta(seconds=1200 - 5 * n))


@pytest.fixture(scope="module")
def users(tmp_path_factory):
    with Stored(tmp_path_factory.mktemp("large")) as stored:
        for ana in (loaded := Remembered(), stored):
            live(ana)
        yield loaded, stored


@pytest.mark.parametrize(
    ("query", "options", "shown"),
    [
        ("Where does my brother work?", {}, "Norvik"),
        ("Suggest a dessert for dinner", {}, "nuts"),
        ("Which kiln did I buy?", {}, "Ghent"),
        ("钥匙在哪里", {}, "花盆"),
        ("What happened on 9 July 2021?", {}, "ferry"),
        ("Is the ferry running?", {"known_at": on(2021, 1, 1)}, "Keep it short"),
        ("Where does my brother work?", {"session_id": "s"}, "trip to Porto"),
    ],
)
def test_the_card_is_the_same_and_few_events_are_read(users, monkeypatch, query, options, shown):
    read, events = [], excerpt.search.events
    monkeypatch.setattr(excerpt.search, "events", lambda *a: (read.extend(a[2]), events(*a))[1])
    loaded, stored = (ana.recall(query, budget=160, **options) for ana in users)
    assert shown in stored.text and "cracked" not in stored.text
    assert stored.items[0].text == loaded.items[0].text
    lasting = [[m.text for m in card.items if m.kind != "episode"] for card in (stored, loaded)]
    assert lasting[0] == lasting[1]
    assert stored.recent == loaded.recent
    assert stored.summary == loaded.summary
    assert users[1].loads == 0 and 0 < len(set(read)) < 500


def test_a_memory_is_shown_in_the_words_of_an_event_that_no_search_found(tmp_path, monkeypatch):
    monkeypatch.setattr(excerpt, "_NEAREST", 0)
    with Stored(tmp_path) as ana:
        ana.say("Zq 41.", time=on(2019, 1, 1))
        for n in range(150):
            ana.say(f"Stacked the kiln shelf {n}.")
        ana.say("The kiln key hangs behind the door.", repeats="0-0")
        assert ana.recall("Where does the kiln key hang?").items[0].text == "Zq 41."


@pytest.mark.parametrize(("room", "loads"), [(1000, [0, 0, 1, 2, 3, 4, 4]), (70, [0] * 7)])
def test_one_who_keeps_asking_is_loaded_in_parts_if_there_is_room(
    tmp_path, monkeypatch, room, loads
):
    monkeypatch.setattr(cache, "LOADED_AT_ONCE", 12)
    settings, seen = Settings(limits=LimitSettings(cached_memories=room)), []
    with Stored(tmp_path, settings, large=False) as ana:
        ana.chatter()
        for n in range(7):
            ana.say(f"Fired kiln {n}.")
            assert len(ana.recall("the kiln").items) == n + 1
            seen.append(ana.loads)
    assert seen == loads
