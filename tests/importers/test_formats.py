import json
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from importing import events, items, outline, sample

from memweir.schemas.errors import InvalidInputError


def said(content, **options):
    return [(event.role, event.text) for event in events(content, **options)]


def lines(*records):
    return "\n".join(map(json.dumps, records))


def test_event_lines_keep_their_own_user_id_and_time():
    met, reading, action, untimed = events(sample("events.jsonl"))
    assert (met.user_id, met.time) == ("1001", datetime(2025, 3, 14, 12, tzinfo=UTC))
    assert reading.signals == {"outside_temp": 33, "humidity": 0.5}
    assert (action.id, action.action.params) == ("e3", {"celsius": 16})
    assert untimed.time is None


def test_chatgpt_gives_the_spoken_words_of_the_current_branch():
    assert said(sample("chatgpt.json")) == [
        ("user", "I moved to Oslo."),
        ("assistant", "Welcome to Oslo."),
        ("user", "我喜欢喝茶。"),
        ("user", "I am a nurse."),
    ]
    moved, reply, *_ = events(sample("chatgpt.json"))
    assert moved.time == reply.time == datetime(2025, 3, 14, 12, 0, 0, 500_000, UTC)


def test_a_later_chatgpt_export_keeps_the_ids_of_the_earlier_one():
    earlier = json.loads(sample("chatgpt.json"))
    newer = {**earlier[0], "id": "c3", "create_time": 1751953500.0}
    later = [newer, {**earlier[0], "title": "Renamed"}]
    before, after = ({event.id for event in events(json.dumps(e))} for e in (earlier, later))
    assert before < after
    assert len(after - before) == 3  # The custom instructions are not new.


def test_chatgpt_without_a_current_node_follows_the_latest_leaf():
    conversation = json.loads(sample("chatgpt.json"))[0]
    del conversation["current_node"]
    conversation["mapping"]["root"]["parent"] = "n1"
    assert said(json.dumps(conversation)) == said(sample("chatgpt.json"))


def test_a_bad_conversation_or_message_is_refused_alone():
    good = json.loads(sample("claude.json"))[0]
    mixed = {"chat_messages": [{"sender": "wizard"}, {"sender": "human", "text": "Hello."}]}
    assert outline(json.dumps([{"mapping": 3}, mixed, good])) == [
        "1 (item 1): mapping must be an object",
        "1 (item 2, message 1): the role 'wizard' is not user, assistant, system or tool",
        "Hello.",
        "I am vegetarian.",
        "Try dal.",
    ]


def test_claude_follows_the_branch_of_its_last_message():
    def message(name, parent, second):
        time = f"2025-03-14T12:00:0{second}Z"
        fields = {"uuid": name, "parent_message_uuid": parent, "created_at": time}
        return {**fields, "sender": "human", "text": name}

    messages = [message("a", "root", 1), message("old", "a", 2), message("new", "a", 3)]
    assert outline(lines({"uuid": "k", "chat_messages": messages})) == ["a", "new"]


def test_a_request_log_gives_each_turn_once_in_one_session():
    found = events(sample("openai.jsonl"))
    assert [event.text or event.action.intent for event in found] == [
        *("Be brief.", "I live in Lyon.", "Noted.", "Is it raining?", "weather", "dry")
    ]
    assert len({event.session_id for event in found}) == 1


def test_conversations_that_open_alike_are_separate_sessions():
    def conversation(reply):
        return [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": reply}]

    found = events(lines(conversation("Hello."), {"messages": conversation("Hey.")}))
    assert [event.text for event in found] == ["Hi", "Hello.", "Hi", "Hey."]
    assert found[0].session_id == found[1].session_id != found[2].session_id


def test_loose_messages_keep_their_times_and_their_repeats():
    yes = {"role": "user", "content": "yes"}
    first, second, third = events(lines(yes, yes, {**yes, "timestamp": 1741953600000}))
    assert first.id != second.id
    assert third.time == datetime(2025, 3, 14, 12, tzinfo=UTC)


def test_sharegpt_conversations_are_separate_people_unless_a_user_is_named():
    found = events(sample("sharegpt.json"), user=None)
    assert [event.user_id for event in found] == ["sharegpt-a1"] * 2 + ["sharegpt-b2"] * 2
    assert found[-1].text == "好的。"
    assert {event.user_id for event in events(sample("sharegpt.json"))} == {"ana"}


def test_mem0_memories_are_dated_by_their_last_change():
    cricket, home = events(sample("mem0.json"))
    assert (cricket.user_id, cricket.metadata) == ("alice", {"source": "onboarding"})
    assert (home.session_id, home.time) == ("r1", datetime(2024, 8, 1, 16, tzinfo=UTC))
    memories = json.loads(sample("mem0.json"))["results"]
    for shape in (memories, {"filters": {"a": 1}, "memories": memories}):
        assert events(json.dumps(shape)) == [cricket, home]


def test_mem0_ids_scopes_and_expiry_are_kept_and_an_agent_needs_no_user():
    row = {"id": "m-1", "memory": "Likes tea", "agent_id": "cook", "app_id": "kitchen"}
    text = json.dumps([row | {"expiration_date": "2025-12-31"}])
    [own], [anas] = events(text, user=None), events(text, user="ana")
    assert (own.id, own.user_id, anas.user_id) == ("m-1", "agent-cook", "ana")
    assert own.scope == {"agent": "cook", "app": "kitchen"}
    assert own.expires == datetime(2026, 1, 1, tzinfo=UTC)


@pytest.mark.parametrize(
    "text",
    [
        '{"text": "Hi", "scope": {"project": "atlas"}}',
        '{"scope": {"project": "atlas"}, "messages": [{"role": "user", "content": "Hi"}]}',
        "text,scope.project\nHi,atlas",
        'text,scope\nHi,"{""project"": ""atlas""}"',
    ],
)
def test_a_records_scope_is_laid_over_the_files(text):
    [event] = events(text, scope={"project": "other", "agent": "coder"})
    assert event.scope == {"agent": "coder", "project": "atlas"}


def test_home_assistant_rows_are_readings():
    assert [event.signals for event in events(sample("homeassistant.csv"))] == [
        {"sensor.outside_temp": 33.5},
        {
            "climate.bedroom": "cool",
            "climate.bedroom.current_temperature": 27,
            "climate.bedroom.temperature": 16,
        },
        {
            "water_heater.tank": "eco",
            "water_heater.tank.temperature": 55,
            "water_heater.tank.current_temperature": 48,
        },
    ]


def test_no_column_is_dropped():
    header = "Date,Time,Name,Message,Message ID,Temp (°C),Mood,Action,params.celsius"
    [event] = events(f"{header}\n2025-03-02,8:05 PM,Li,Too hot,17,33,calm,cool,16")
    assert event.time == datetime(2025, 3, 2, 20, 5, tzinfo=UTC)
    assert (event.speaker, event.text, event.signals) == ("Li", "Too hot", {"temp": 33})
    assert event.metadata == {"message_id": "17", "mood": "calm"}
    assert (event.action.intent, event.action.params) == ("cool", {"celsius": 16})


def test_a_diary_is_read_in_the_zone_given():
    found = events(sample("diary.txt"), zone=ZoneInfo("Asia/Shanghai"))
    assert [(event.time.isoformat(), event.text) for event in found] == [
        ("2025-03-02T12:00:00+08:00", "我和张伟吃了肯德基"),
        ("2025-03-03T20:30:00+08:00", "去公园跑步"),
        ("2025-03-14T00:00:00+08:00", "Dinner with Zoë, at last."),
    ]


@pytest.mark.parametrize(
    ("line", "clock", "text"),
    [
        ("2025-3-2 下午去了公园", "00:00", "下午去了公园"),
        ("2025-3-2 3 friends came", "00:00", "3 friends came"),
        ("2025-3-2 Sunny all day", "00:00", "Sunny all day"),
        ("2025-3-2 Sat with Ben", "00:00", "Sat with Ben"),
        ("2025-3-2 周五要交报告", "00:00", "周五要交报告"),
        ("2025-3-2 12:00-13:00 lunch", "12:00", "-13:00 lunch"),
        ("2025-3-2 9:00 amazing walk", "09:00", "amazing walk"),
        ("- [2025/03/02 9:15 pm] Ran 5 km", "21:15", "Ran 5 km"),
        ("２０２５年３月２日（周日）１２：００，吃饭", "12:00", "吃饭"),
        ("Sunday, March 2nd, 2025: -5 outside", "00:00", "-5 outside"),
        ("2025-3-2 12:00,我和张伟吃了肯德基", "12:00", "我和张伟吃了肯德基"),
        ("# My year\n\n## 2025-03-02\n- Ran", "00:00", "Ran"),
    ],
)
def test_a_diary_entry_loses_no_word_to_its_date(line, clock, text):
    [event] = events(line)
    assert (event.time.isoformat(), event.text) == (f"2025-03-02T{clock}:00+00:00", text)


@pytest.mark.parametrize("name", ["chatgpt.json", "claude.json", "diary.txt", "sensors.csv"])
def test_a_file_that_names_nobody_asks_for_a_user(name):
    with pytest.raises(InvalidInputError, match="--user"):
        items(sample(name), user=None)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("time,txet\n2025-03-02,hi", "did you mean 'text'"),
        ("time,sesion_id,text\n2025-03-02,1,hi", "did you mean 'session_id'"),
        ("time,role,said\n2025-03-02,user,hi", "rename 'said' to text"),
        ("date,notes\n2025-03-02,went to the park", "rename 'notes' to text"),
        ("2025-03-02,ana,hi\n2025-03-03,ana,bye", "name the columns"),
        ("[2025-03-02 10:15] Ana: I moved\n[2025-03-02 10:16] Bo: I too", "several people"),
        ("Once upon a time.\nThe end.", "is not JSON, a table"),
        (bytes(range(256)), "not a text file"),
    ],
)
def test_a_file_that_would_be_misread_is_refused(content, cause):
    with pytest.raises(InvalidInputError, match=cause):
        items(content)


@pytest.mark.parametrize(
    ("record", "meant"),
    [
        ({"txet": "hi"}, "text"),
        ({"text": "hi", "timestamp": 1741953600}, "time"),
        ({"content": "hi", "role": "user", "signals": {"a": 1}}, "text"),
        ({"action": {"intent": "a", "parms": {}}}, "params"),
        ({"role": "user", "content": "hi", "sesion_id": "s"}, "session_id"),
        ({"memory": "Likes tea", "usr_id": "bo"}, "user_id"),
    ],
)
def test_a_misspelt_field_gets_a_suggestion(record, meant):
    [problem] = outline(lines(record))
    assert f"did you mean {meant!r}" in problem


def test_an_entry_with_a_bad_date_is_not_taken_for_a_title():
    problem, entry = outline("3月2日 吃饭\n2025-3-3 跑步")
    assert (problem[:2], entry) == ("1:", "跑步")


def test_ids_that_a_spreadsheet_rounded_would_merge_users():
    assert "rounded by a spreadsheet" in outline("user_id,text\n1.23457E+17,hi")[0]
    assert events("user_id,text\n1001.0,hi")[0].user_id == "1001"


def test_a_named_format_is_held_to():
    assert "not --format claude" in outline(sample("chatgpt.json"), format="claude")[0]
    assert outline("2025-03-02,ana,hi", format="diary") == ["ana,hi"]


def test_a_date_with_no_year_does_not_leave_its_entries_on_the_day_before():
    first, heading, entry = outline("2025-3-2\nSwam.\n## March 6\nRan.")
    assert (first, "no year" in heading, entry[:2]) == ("Swam.", True, "4:")


def test_a_mem0_memory_that_would_read_as_a_question_gets_its_subject():
    said = ["Is vegetarian", "Doesn't drive", "Likes tea", "Isabel is a friend"]
    read = outline(json.dumps({"results": [{"memory": text} for text in said]}))
    assert read == ["User is vegetarian", "User doesn't drive", *said[2:]]


def test_a_sender_that_names_a_model_is_the_assistant():
    found = events("sender,text\nAna,Hi\nChatGPT,Hello")
    assert [(one.role, one.speaker) for one in found] == [("user", "Ana"), ("assistant", None)]
