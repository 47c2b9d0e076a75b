import pytest
from files import holding

from memweir import InvalidInputError, Memweir
from memweir.app import calls
from memweir.app.backend import Line

MARKER = "Quillfeather"


def test_an_erased_user_is_in_no_byte_and_others_are_untouched(tmp_path):
    with Memweir(tmp_path) as client:
        client.add(f"My dentist is Dr {MARKER}.", user_id="a", metadata={"note": MARKER})
        client.add(f"{MARKER} valuations are redone yearly.", user_id="a", share=True)
        client.add(user_id="a", role="sensor", signals={MARKER: 1}, location=MARKER)
        with pytest.raises(InvalidInputError):
            client.publish([{"user_id": "a", "txet": MARKER}])
        client.add("My dentist is Dr Marrowby.", user_id="b")
        card = client.recall("Who is my dentist?", user_id="b", now="2030-01-01")
        client.sql("SELECT * FROM memories")
        found = holding(tmp_path, MARKER)
        assert any("log.sqlite" in path for path in found)
        assert any("projections" in path for path in found)

        client.publish({"user_id": "a", "text": f"Saw {MARKER} on day {n}."} for n in range(20))
        erased = client.erase(user_id="a")

        assert (erased.events, erased.dead_letters) == (23, 1)
        assert holding(tmp_path, MARKER) == []
        assert client.recall("Who is my dentist?", user_id="b", now="2030-01-01") == card
        assert client.digest() == client.replay().digest
    assert holding(tmp_path, MARKER) == []


def test_an_erased_event_is_in_no_byte_though_it_was_ruled_on(tmp_path):
    with Memweir(tmp_path) as client:
        client.add("I live in Leeds.", user_id="a")
        client.add(f"{MARKER} valuations are redone yearly.", user_id="a", id="e", share=True)
        client.approve(client.pending()[0].id, reviewer="r")
        assert holding(tmp_path, MARKER)
        client.erase(user_id="a", event_id="e")
        assert holding(tmp_path, MARKER) == []
        assert [memory.value for memory in client.memories(user_id="a", status=None)] == ["Leeds"]
        assert client.replay(verify=True).mismatches == []


def test_a_credential_never_reaches_the_disk(tmp_path):
    with Memweir(tmp_path) as client:
        client.add("The host is Marten. Its password is Tq7-walnut-5512.", user_id="a")
        with pytest.raises(InvalidInputError):
            client.publish([{"user_id": "a", "txet": "my password is Tq7-walnut-5512"}])
        assert holding(tmp_path, "Marten")
        assert holding(tmp_path, "walnut") == []


def test_erasure_finds_a_dead_letter_that_was_cut_short(memory, tmp_path):
    cut = calls.Publish(lines=[Line("none", '{"user_id": "q", "text": "zebraf')])
    memory._backend.call(calls.Results(tickets=memory._backend.call(cut)))
    assert holding(tmp_path, "zebraf")
    assert memory.erase(user_id="q").dead_letters == 1
    assert holding(tmp_path, "zebraf") == []


@pytest.mark.parametrize("whole_event", [False, True])
def test_the_assistants_echo_goes_with_a_retracted_fact(memory, whole_event):
    who = {"user_id": "a", "session_id": "s"}
    said = memory.add("I have diabetes.", **who)
    memory.add("Noted, you have diabetes. The clinic opens at nine.", role="assistant", **who)
    memory.retract(said.event_id if whole_event else said.decisions[0].memory.id, user_id="a")
    card = memory.recall("Do I have diabetes?", **who).text
    assert "diabetes" not in card
    assert "clinic opens" in card
