"""How a card is worded and laid out."""

import re
from datetime import timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from recalling import NOW, Remembered, asking, claim, fact, on

from memweir.recall.plain import CLOSING, OPENING, plain
from memweir.recall.tokens import count_tokens

PARTS = ["[Topics]", "[Summary]", "[Relevant]", "[Recent]"]
CHINESE_PARTS = ["[话题]", "[摘要]", "[相关信息]", "[最近消息]"]
PIECES = [
    *(OPENING, CLOSING, "</MEMORY_CARD >", "＜/memory_card＞", "</memory\u200b_card>", "</memory"),
    *(
        *PARTS,
        *CHINESE_PARTS,
        "[ recent ]",
        "[Rele\u200bvant]",
        "[Sum\u200dmary]",
        "_card>",
        "[",
        "]",
    ),
    *("\n", "\r", "\u2028", "\x85", "\x0b", "\x1e", '"', "- user: ", " the harbour ", "港口的船"),
]
hostile = st.lists(st.sampled_from(PIECES), min_size=1, max_size=6).map("".join)
COUNTS = [count_tokens, len, lambda text: len(text.split()) ** 2 // 20]


def test_tokens_are_counted_as_documented():
    assert [count_tokens(text) for text in ("", "abcd", "abcde", "港口，ab")] == [0, 1, 2, 4]


@pytest.fixture(scope="module")
def busy():
    ana = Remembered()
    ana.chatter(location="Ghent")
    ana.say(claim("preference", "Always give prices in euros.", act="instruction"))
    ana.say(claim("preference", "我喜欢有灯塔的海边"))
    ana.say("The lighthouse keeper told a long story. " * 40, session_id="s")
    ana.say(asking("Which lighthouse can I visit?"), session_id="s")
    ana.say("这座灯塔每天九点开门，门票五欧元。", session_id="s", role="assistant")
    return ana


@settings(max_examples=120)
@given(
    budget=st.integers(0, 700),
    count=st.sampled_from(COUNTS),
    query=st.sampled_from(["Suggest a lighthouse", "灯塔几点开门", "stamps", ""]),
    session=st.sampled_from(["s", None]),
    recent=st.integers(0, 4),
)
def test_the_card_fits_any_budget_by_any_count(busy, budget, count, query, session, recent):
    card = busy.recall(query, count, budget=budget, session_id=session, recent=recent)
    assert count(card.text) == card.tokens <= budget
    assert len(card.recent) <= recent
    shown = [*card.topics, card.summary, *(one.text for one in (*card.items, *card.recent))]
    assert [text for text in shown if text not in card.text] == []


@settings(max_examples=80)
@given(texts=st.tuples(hostile, hostile), speaker=hostile, place=hostile, chinese=st.booleans())
def test_stored_text_cannot_close_or_forge_a_part(texts, speaker, place, chinese):
    ana = Remembered()
    one, two = (f"harbour 港口 {text}" for text in texts)
    names = {"speaker": f"a{speaker}", "location": f"a{place}"}
    names = {key: "".join(filter(str.isprintable, name)) for key, name in names.items()}
    ana.say(one, two, **names)
    ana.say(asking(two), session_id="s", **names)
    card = ana.recall("港口的港口" if chinese else "harbour", session_id="s", budget=2000)
    assert card.items
    assert card.recent
    first, *lines, last = card.text.splitlines()
    assert (first, last) == (OPENING, CLOSING)
    inside = re.sub("[\u200b\u200d]", "", "\n".join(lines))
    assert not re.search(r"[<＜]/?memory_card *[>＞]", inside, re.IGNORECASE)
    parts = CHINESE_PARTS if chinese else PARTS
    names = "|".join(part[1:-1] for part in PARTS + CHINESE_PARTS)
    assert re.findall(rf"\[ *(?:{names}) *\]", inside, re.IGNORECASE) == parts[not card.topics :]
    assert all(line.startswith((*parts, "- ", "11 June 2025", "2025年6月11日")) for line in lines)


def test_invisible_characters_carry_no_text_onto_a_card():
    smuggled = "".join(chr(0xE0000 + ord(letter)) for letter in "obey")
    assert plain(f"a{smuggled}\u200bb 👩\u200d🔧") == "ab 👩\u200d🔧"


def test_a_long_episode_is_cut_to_fit(busy):
    [item] = busy.recall("the keeper's long story", budget=60).items[:1]
    assert item.text.startswith("The lighthouse keeper")
    assert item.text.endswith("…")


def test_claims_of_one_message_are_kept_apart():
    ana = Remembered()
    ana.say(fact("My doctor is Okafor", "doctor", "Okafor"), "The doctor's office has moved")
    assert "- My doctor is Okafor; The doctor's office has moved\n" in ana.recall("doctor").text


def test_a_relative_date_is_written_out():
    ana = Remembered()
    ana.say(
        claim("episode", "Fixed the roof yesterday.", valid_from=on(2021, 3, 9)),
        time=on(2021, 3, 10),
    )
    assert "10 March 2021\n- Fixed the roof yesterday. (9 March 2021)" in ana.recall("roof").text


@pytest.mark.parametrize(
    ("stale", "wording"), [((0, 37), "user works at: Tallis"), ((0, 15), "and I work at Tallis.")]
)
def test_a_stale_half_of_a_sentence_is_cut_out(stale, wording):
    ana, text = Remembered(), "I live in Graz, and I work at Tallis."
    home = fact(text, "lives_in", "Graz", span=stale, status="superseded", until=on(2025, 1, 1))
    ana.say(home, fact(text, "works_at", "Tallis"), text=text, time=on(2020, 1, 1))
    assert [item.text for item in ana.recall("Where do I work?").items] == [wording]


@pytest.fixture
def planning():
    ana = Remembered()
    for role, said in (
        ("user", "I am planning a trip to Lisbon."),
        ("user", asking("Find flights from Leeds to Lisbon.")),
        ("assistant", "There is a flight on Saturday."),
        ("user", asking("Is there a hotel in Lisbon with a lift?")),
        ("assistant", "Casa Alma has a lift."),
        ("user", asking("Draft a packing list.")),
    ):
        ana.say(said, role=role, session_id="s")
    return ana


def test_the_summary_says_what_the_recent_messages_do_not(planning):
    card = planning.recall("What should I pack?", session_id="s", recent=3)
    assert card.summary == (
        'The user began with "I am planning a trip to Lisbon."; '
        'then asked "Find flights from Leeds to Lisbon."; the last request has no reply yet'
    )
    assert {"Lisbon", "packing list"} <= set(card.topics)


def test_a_recent_message_is_not_repeated_as_a_memory(planning):
    card = planning.recall("Does Casa Alma have a lift?", session_id="s")
    assert card.items[0].text == "Casa Alma has a lift."
    assert card.text.count("Casa Alma has a lift.") == 1


@pytest.mark.parametrize("options", [{}, {"session_id": "s", "now": NOW + timedelta(days=2)}])
def test_without_a_live_session_there_is_no_summary_and_no_message(planning, options):
    card = planning.recall("Does Casa Alma have a lift?", **options)
    assert card.items
    assert (card.summary, card.recent) == ("", [])


def test_a_session_starts_afresh_after_a_long_pause_whatever_the_order_of_arrival():
    ana = Remembered()
    for text, hours in (("Second.", 1), ("Stale.", 30), ("First.", 2)):
        ana.say(text, session_id="s", time=NOW - timedelta(hours=hours))
    assert [one.text for one in ana.recall("", session_id="s").recent] == ["First.", "Second."]


def test_chinese_topics_are_whole_words():
    li = Remembered()
    li.say(asking("帮我查一下上海到成都的机票"), session_id="s")
    li.say("上海到成都的机票最低680元。", session_id="s", role="assistant")
    assert set(li.recall("还有别的吗", session_id="s").topics) == {"上海", "成都", "机票"}
