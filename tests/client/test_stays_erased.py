"""What was erased comes back by no route: a resend, a later event's reading or a dead letter."""

import json
from contextlib import suppress
from unittest.mock import Mock

import pytest
from files import holding, write_events

from memweir import ConflictError, InvalidInputError, Memweir, NotFoundError, Settings
from memweir.app import calls
from memweir.app.backend import Line
from memweir.app.cli.main import main
from memweir.app.restore import restore
from memweir.language.extract.local import LocalExtractor
from memweir.schemas.command import Command
from memweir.schemas.errors import UnavailableError
from memweir.schemas.record import DeadLetter
from memweir.streams.log.contract import Write
from memweir.streams.stages import erasures

DENTIST = "My dentist is Dr Quillfeather."
CHAT = {"user_id": "a", "session_id": "s"}


def texts(client):
    return [event.text for event in client.export(user_id="a").events]


@pytest.mark.parametrize("whole_user", [False, True])
def test_importing_a_file_again_adds_only_what_was_not_erased(tmp_path, capsys, whole_user):
    data, lines = tmp_path / "data", [{"user_id": "a", "text": DENTIST}]

    def ingest():
        main(["ingest", str(write_events(tmp_path / "f.jsonl", lines)), f"--data={data}", "--json"])
        counts = json.loads(capsys.readouterr().out)
        return counts["events"], counts["duplicates"]

    assert ingest() == (1, 0)
    with Memweir(data) as client:
        [event] = client.export(user_id="a").events
        client.erase(user_id="a", event_id=None if whole_user else event.id)
        lines.append({"user_id": "a", "text": "I live in Ghent."})
        assert ingest() == (1, 1)
        assert texts(client) == ["I live in Ghent."]
        assert holding(data, "Quillfeather") == []


@pytest.mark.parametrize(
    ("first", "again", "returns"),
    [
        ({"id": "e"}, {"id": "e", "time": "2025-01-01", "metadata": {"try": 2}}, False),
        ({"time": "2025-01-01T09:00+01:00"}, {"time": "2025-01-01T08:00Z"}, False),
        ({"time": "2025-01-01"}, {"time": "2025-01-02"}, True),
        ({}, {}, True),
    ],
)
def test_a_resend_has_the_same_id_or_time_and_saying_it_anew_has_neither(
    memory, tmp_path, first, again, returns
):
    memory.add(DENTIST, user_id="a", **first)
    memory.erase(user_id="a")
    memory.erase(user_id="a")  # This deletes the first marker.
    memory.add(DENTIST, user_id="a", **again)
    assert bool(holding(tmp_path, "Quillfeather")) == returns


def test_nothing_that_was_sent_under_an_erased_id_returns_even_as_a_dead_letter(memory, tmp_path):
    memory.add(DENTIST, user_id="a", id="e")
    with pytest.raises(ConflictError):
        memory.add("Quillfeather is my vet.", user_id="a", id="e")
    memory.erase(user_id="a", event_id="e")
    memory.add("Quillfeather is my vet.", user_id="a", id="e")
    memory.add("I live in Ghent.", user_id="a", id="e")
    memory.add(DENTIST, user_id="a", id="e")
    assert texts(memory) == ["I live in Ghent."]
    assert holding(tmp_path, "Quillfeather") == []


def test_a_user_with_more_events_than_a_marker_holds_stays_erased(memory, monkeypatch):
    monkeypatch.setattr(erasures, "MAX_HASHES", 4)
    days = [{"user_id": "a", "text": f"Day {n}.", "time": f"2025-01-0{n}"} for n in range(1, 8)]
    memory.publish(days[:6])
    memory.erase(user_id="a")
    memory.publish(days)
    assert [len(marker.hashes) for marker in memory._backend.call(calls.Erasures())] == [4]
    assert texts(memory) == ["Day 7."]


@pytest.mark.parametrize("trimmed", [0, 3])
def test_a_resent_chat_history_brings_no_erased_turn_back(tmp_path, trimmed):
    roles = "user", "assistant"
    chat = [{"role": roles[n % 2], "content": f"Line {n} of the chat."} for n in range(9)]
    with Memweir(tmp_path) as client:
        client.add_messages(chat[:6], **CHAT)
        client.erase(user_id="a")
        client.add_messages(chat[trimmed:7], **CHAT)
    with Memweir(tmp_path) as client:
        client.add_messages(chat[trimmed + 1 :], **CHAT)
        assert texts(client) == [message["content"] for message in chat[6:]]


PRONOUNS = {
    "en": ("Quillfeather", "My sister is called {}.", "She lives in Tartu.", "She is a nurse."),
    "zh": ("林晓雯", "我妹妹叫{}。", "她住在成都。", "她是护士。"),
}


@pytest.mark.parametrize("language", PRONOUNS)
@pytest.mark.parametrize("named", [True, False], ids=["draws_on", "no draws_on"])
def test_a_name_goes_from_the_events_whose_pronouns_took_it(tmp_path, monkeypatch, language, named):
    name, naming, *later = PRONOUNS[language]
    if not named:
        propose = LocalExtractor.propose

        def unnamed(*given):
            found = propose(*given)
            return found.having(candidates=[one.having(draws_on=[]) for one in found.candidates])

        monkeypatch.setattr(LocalExtractor, "propose", unnamed)
    data = tmp_path / "data"
    with Memweir(data) as client:
        client.add("My mother is called Berit.", **CHAT)
        client.add(naming.format(name), id="e", **CHAT)
        client.add(later[0], **CHAT)
        client.add(f"{later[1]} I am allergic to sesame.", **CHAT)
        assert [one.subject for one in client.memories(user_id="a")].count(name) == 2
        kept = [event for event in client.export(user_id="a").events if event.id != "e"]
        client.backup(tmp_path / "backup")

        assert client.erase(user_id="a", event_id="e").events == 1

        assert holding(data, name) == []
        assert client.export(user_id="a").events == kept
        facts = client.memories(user_id="a", kind="fact")
        assert "sesame" in [one.value for one in facts]
        assert "Berit" not in [one.subject for one in facts]
        assert client.replay(verify=True).mismatches == []
        digest = client.digest()
    restore(tmp_path / "backup", tmp_path / "new", Settings())
    assert holding(tmp_path / "new", name) == []
    with Memweir(tmp_path / "new") as client:
        assert client.digest() == digest


def test_a_reading_in_words_goes_from_the_events_that_it_stamped(memory, tmp_path):
    memory.add(user_id="a", role="sensor", signals={"at_the_door": "Quillfeather"}, id="e")
    memory.add("I live in Ghent.", user_id="a")
    assert memory.erase(user_id="a", event_id="e").events == 1
    assert holding(tmp_path, "Quillfeather") == []
    assert [one.value for one in memory.memories(user_id="a")] == ["Ghent"]


def test_a_dependant_is_kept_and_what_was_withdrawn_from_it_stays_withdrawn(memory, tmp_path):
    def said(text, **fields):
        return memory.add(text, **CHAT, **fields).decisions[0].memory.id

    # The reading stamps every event after it, so each of them is a dependant.
    memory.add(user_id="a", role="sensor", signals={"at_the_door": "Quillfeather"}, id="e")
    memory.add("Just for now, answer in French.", user_id="a", session_id="over")
    memory.end_session("over", user_id="a")
    memory.retract(said("I live in Tartu. I am allergic to sesame."), user_id="a")
    said("I work as a nurse.", id="job")
    memory.retract("job", user_id="a")
    memory.reject(said("Our office is in Leeds.", share=True), reviewer="bo")
    memory.approve(said("Our printer is a Ricoh.", share=True), reviewer="bo")
    kept = memory.export(user_id="a").events[1:]

    assert memory.erase(user_id="a", event_id="e").events == 1

    assert holding(tmp_path, "Quillfeather") == []
    assert memory.export(user_id="a").events == kept
    assert [one.value for one in memory.memories(user_id="a")] == ["sesame"]
    assert ["Ricoh" in one.text for one in memory.pending()] == [True]
    cards = [memory.recall("Who am I?", user_id="a", session_id=s).text for s in ("s", "over")]
    assert not [word for word in ("Tartu", "nurse", "Leeds", "French") if word in str(cards)]
    assert memory.replay(verify=True).mismatches == []


def test_erasing_a_name_does_not_undo_a_retraction_of_what_was_said_of_her(memory, tmp_path):
    memory.add("My sister is called Quillfeather.", id="e", **CHAT)
    [said] = memory.add("She lives in Tartu.", **CHAT).decisions
    memory.retract(said.memory.id, user_id="a")
    assert memory.erase(user_id="a", event_id="e").events == 1
    assert holding(tmp_path, "Quillfeather") == []
    assert texts(memory) == ["She lives in Tartu."]
    assert "Tartu" not in memory.recall("Who lives in Tartu?", **CHAT).text


def test_a_dependant_outlives_a_process_that_dies_once_its_records_are_gone(tmp_path, monkeypatch):
    with Memweir(tmp_path) as client, monkeypatch.context() as patch:
        client.add(user_id="a", role="sensor", signals={"at_the_door": "Quillfeather"}, id="e")
        client.add("I live in Ghent.", user_id="a")
        patch.setattr(LocalExtractor, "read", Mock(side_effect=UnavailableError("It died.")))
        engine = client._backend.engine
        engine.decided(engine.submit(Command(command="erase", user_id="a", event_id="e")))
        assert client.memories(user_id="a") == []
    with Memweir(tmp_path) as client:
        client.wait()
        assert [one.value for one in client.memories(user_id="a")] == ["Ghent"]
        assert holding(tmp_path, "Quillfeather") == []


@pytest.mark.parametrize(
    ("payload", "tenant"),
    [
        ('{"userId": "7", "text": "zebrafish"}', "default"),
        ('{"UserID": 7, "tenantId": "t", "text": "zebrafish"}', "t"),
        ('{"user": {"name": "Ana", "id": 7}, "text": "zebrafish"}', "default"),
        ('{"data": {"user-id": "7", "text": "zebrafish"}}', "default"),
        ('{"user_id": null, "uid": "7", "text": "zebrafish"}', "default"),
        (json.dumps({"用户": "7", "内容": "zebrafish"}), "default"),
        (json.dumps('{"userId": "7", "text": "zebrafish"}'), "default"),
        ("{'userId': '7', 'text': 'zebrafish'}", "default"),
        ('{userId: "7", text: "zebrafish', "default"),
    ],
)
def test_a_dead_letter_goes_with_its_user_however_it_names_them(memory, tmp_path, payload, tenant):
    others = payload.replace('"7"', '"77"').replace("'7'", "'77'").replace(" 7", " 77")
    others = others.replace('"7\\"', '"77\\"').replace("zebrafish", "marmoset")
    memory._backend.call(calls.Publish(lines=[Line("none", payload), Line("none", others)]))
    assert [letter.user_id for letter in memory.dead_letters()] == ["7", "77"]
    assert memory.erase(user_id="7", tenant_id=tenant).dead_letters == 1
    assert holding(tmp_path, "zebrafish") == []
    assert holding(tmp_path, "marmoset")


def test_a_bad_line_of_a_file_or_a_list_goes_with_its_user_or_event(tmp_path):
    bad = {"userId": "a", "tenantId": "t", "id": "e", "txet": "zebrafish"}
    file = write_events(tmp_path / "f.jsonl", [{"user_id": "b", "text": "Hello."}, bad])
    with Memweir(data := tmp_path / "data") as client:
        main(["ingest", str(file), f"--data={data}", "--user=b"])
        with suppress(InvalidInputError):
            client.publish([bad])
        assert client.erase(user_id="a", tenant_id="t", event_id="e").dead_letters == 2
        assert holding(data, "zebrafish") == []
        assert main(["ingest", str(file), f"--data={data}", "--user=b"]) == 1
        assert holding(data, "zebrafish") == []


@pytest.mark.parametrize("id", [None, "sk-proj-a1B2c3D4e5F6g7H8i9J0k1L2"], ids=["user", "event"])
def test_a_dead_letter_that_was_stored_under_nobody_goes_too(tmp_path, id):
    letter = DeadLetter(
        version=1,
        id="d",
        origin=("inbox", 0, 0),
        received_at="2025-01-01T00:00Z",
        reason="invalid",
        detail="userId: unknown field",
        payload=json.dumps({"userId": "a", "id": id, "text": "zebrafish"}),
    )
    with Memweir(tmp_path / "data") as client:
        write = Write("dead-letter", 0, "none/inbox.0.0//0", letter.encode())
        client._backend.engine.journal.append([write])
        client.backup(tmp_path / "backup")
        assert client.erase(user_id="a", event_id=id).dead_letters == 1
    restore(tmp_path / "backup", tmp_path / "new", Settings())
    assert holding(tmp_path / "data", "zebrafish") == holding(tmp_path / "new", "zebrafish") == []


def test_erasing_an_unknown_user_fails_and_logs_nothing(memory):
    memory.add(DENTIST, user_id="a")
    for who in ({"user_id": "A"}, {"user_id": "a", "tenant_id": "other"}):
        with pytest.raises(NotFoundError, match="Nothing was erased"):
            memory.erase(**who)
    assert memory._backend.call(calls.Erasures()) == []
