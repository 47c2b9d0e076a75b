"""What other programs' exports hold besides the words that were said."""

import json
import zipfile
from collections import Counter
from io import BytesIO

import pytest
from importing import events, items, outline, sample, zipped

from memweir.app.cli.main import main
from memweir.app.importers.messages import events_for
from memweir.app.importers.options import Options
from memweir.app.importers.reading import read
from memweir.schemas.errors import InvalidInputError
from memweir.schemas.settings import LimitSettings

ROOT = "00000000-0000-4000-8000-000000000000"
BILLING = {"Financial/Charges.csv": "date,amount\n2025-03-02,20\n", "report.html": "<html>"}


def read_with_skipped(record):
    skipped = Counter()
    found = read(BytesIO(json.dumps(record).encode()), Options(user="ana"), skipped=skipped)
    return [event.text for _, event in found], dict(skipped)


def chatgpt(*messages, **fields):
    nodes = {
        str(at): {"parent": str(at - 1), "message": {"author": {"role": "user"}} | message}
        for at, message in enumerate(messages)
    }
    return {"conversation_id": "c", "create_time": 1741966200, "mapping": nodes} | fields


def says(*parts):
    return {"content": {"content_type": "text", "parts": list(parts)}}


def claude(uuid, parent, text, **fields):
    sender = "human" if uuid.startswith("h") else "assistant"
    return {"uuid": uuid, "parent_message_uuid": parent, "sender": sender, "text": text} | fields


@pytest.mark.parametrize("inner", ["User Online Activity/Conversations__1-chatgpt-0001", "chats"])
def test_a_zip_inside_the_export_gives_its_conversations_and_no_bill(inner):
    chats = zipped({"conversations-000.json": sample("chatgpt.json"), "user.json": "{}"})
    uploads = zipped({"notes.csv": "text\nAn uploaded file."})
    export = {f"{inner}.zip": chats, "User Online Activity/Files__1.zip": uploads, **BILLING}
    assert events(zipped(export)) == events(sample("chatgpt.json"))


def test_the_unpacked_portal_export_is_read_too(tmp_path):
    chats = zipped({"conversations.json": sample("chatgpt.json")})
    export = zipped({"User Online Activity/Conversations__1.zip": chats, **BILLING})
    zipfile.ZipFile(BytesIO(export)).extractall(tmp_path)
    found = [event for _, event in read(tmp_path, Options(user="ana"))]
    assert found == events(sample("chatgpt.json"))


def test_a_portal_export_with_no_conversations_is_refused():
    with pytest.raises(InvalidInputError, match="holds no conversations"):
        items(zipped({"User Online Activity/Files__1.zip": zipped({"a.txt": "a"}), **BILLING}))


def test_the_size_limit_reaches_into_an_inner_zip():
    export = zipped({"a.zip": zipped({"conversations.json": " " * 20_000})})
    with pytest.raises(InvalidInputError, match="archive_bytes"):
        items(export, limits=LimitSettings(archive_bytes=10_000))


def test_what_is_marked_not_to_be_remembered_is_skipped_and_counted():
    mark = {"is_do_not_remember": True}
    instructions = {"content": {"content_type": "user_editable_context", "user_profile": "Secret."}}
    export = [
        chatgpt(says("Secret."), instructions, {"author": {"role": "?"}}, **mark),
        chatgpt(says("I keep bees."), says("Secret.") | mark, says("Secret.") | {"metadata": mark}),
        chatgpt(says("I live in Ghent."), is_do_not_remember=False),
    ]
    assert read_with_skipped(export) == (
        ["I keep bees.", "I live in Ghent."],
        {'marked "do not remember"': 5},
    )


@pytest.mark.parametrize(
    ("leaf", "expected"),
    [("a1", ["Ghent.", "Noted."]), ("h1", ["Ghent."]), (None, ["Turin.", "Fine."])],
)
def test_claude_gives_the_branch_that_was_on_screen(leaf, expected):
    messages = [claude("h1", ROOT, "Ghent."), claude("a1", "h1", "Noted.")]
    messages += [claude("h2", ROOT, "Turin."), claude("a2", "h2", "Fine.")]
    export = {"uuid": "c", "current_leaf_message_uuid": leaf, "chat_messages": messages}
    assert outline(json.dumps(export)) == expected


def test_claude_leaves_out_an_opening_that_was_edited_before_any_reply():
    messages = [claude("h1", ROOT, "Ghent."), claude("h2", ROOT, "Turin.")]
    export = {"current_leaf_message_uuid": "h1", "chat_messages": messages}
    assert outline(json.dumps(export)) == ["Ghent."]


@pytest.mark.parametrize(
    "record",
    [
        {"chat_messages": [claude("h", ROOT, "", attachments=[{"extracted_content": "I am Bo."}])]},
        {"chat_messages": [claude("h", ROOT, "", files=[{"file_name": "cat.png"}])]},
        chatgpt(says({"content_type": "image_asset_pointer"}, "")),
        {"role": "user", "content": [{"type": "text-plain", "text": "I am Bo."}]},
    ],
)
def test_a_message_with_only_an_attachment_is_counted(record):
    assert read_with_skipped(record) == ([], {"holding only an attachment": 1})


def test_the_summary_counts_what_was_skipped(tmp_path, capsys):
    file = tmp_path / "conversations.json"
    file.write_text(json.dumps([chatgpt(says("A."), says("B."), is_do_not_remember=True)]))
    command = ["ingest", "--data", str(tmp_path / "data"), "--user", "ana", str(file)]
    for flags in ([], ["--dry-run"]):
        assert main([*command, *flags]) == 0
        assert 'Messages skipped: 2 marked "do not remember".' in "".join(capsys.readouterr())
    assert main([*command, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["skipped"] == 2


@pytest.mark.parametrize(
    "message",
    [
        {"content": [{"type": "reasoning", "value": "Hm."}, {"type": "text", "value": "Yes."}]},
        {"content": [{"type": "text", "text": {"value": "Yes.", "annotations": []}}]},
        {"content": [{"type": "reasoning_text", "text": "Hm."}, {"value": "Yes."}]},
        {"content": [{"text": "Hm.", "thought": True}, {"text": "Yes."}]},
        {"content": [{"type": "text-plain", "text": "I am Bo."}, "Yes."]},
        {"content": [{"type": "file", "source_type": "text", "text": "I am Bo."}, "Yes."]},
        {"content": "Yes.", "refusal": ""},
        {"content": None, "refusal": "Yes."},
    ],
)
def test_only_a_messages_own_words_are_taken(message):
    messages = [{"role": "assistant"} | message]
    assert outline(json.dumps({"messages": messages})) == ["Yes."]
    assert [event.text for event in events_for(messages, {"user_id": "ana"}, [])] == ["Yes."]


def test_home_assistants_action_column_is_a_reading():
    [event] = events(
        "entity_id,state,last_changed,action,humidity\n"
        "humidifier.hall,on,2025-08-31T22:00:00.000Z,humidifying,45"
    )
    assert (event.role, event.action) == ("sensor", None)
    assert event.signals == {
        "humidifier.hall": "on",
        "humidifier.hall.action": "humidifying",
        "humidifier.hall.humidity": 45,
    }
