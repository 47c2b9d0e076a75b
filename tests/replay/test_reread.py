"""`replay --reread` on the real stores."""

import json
import shutil
from datetime import UTC, datetime
from unittest.mock import patch

import pytest
from files import holding
from misreading import OLD, TRIP, older_weights

from memweir import InvalidInputError, Memweir, Settings, UnavailableError
from memweir.app.cli.main import main
from memweir.app.restore import restore
from memweir.language.extract.local import LocalExtractor
from memweir.language.llm.endpoint import Endpoint
from memweir.schemas.command import Command
from memweir.streams.runners.embedded import EmbeddedPipeline

WHERE = "Where do I live?"
SAID = {
    "leeds": "I live in Leeds.",
    "trip": TRIP,
    "sesame": "I am allergic to sesame.",
    "format": "Always list missing documents first.",
}


def say(client, said=SAID, **fields):
    for day, (id, text) in enumerate(said.items(), 1):
        client.add(text, user_id="ana", id=id, time=f"2025-03-0{day}", **fields)


def facts(client, status="active"):
    return {one.value: one for one in client.memories(user_id="ana", kind="fact", status=status)}


def moves(report):
    return {(one.kind, one.was, one.becomes, one.count) for one in report.differences}


@pytest.fixture(scope="module")
def misread(tmp_path_factory):
    data = tmp_path_factory.mktemp("misread")
    with older_weights(), Memweir(data) as client:
        say(client)
        assert client.status().notices == []
    return data


@pytest.fixture
def data(misread, tmp_path):
    return shutil.copytree(misread, tmp_path / "data")


def test_a_trial_shows_the_differences_and_applying_appends_them(data, tmp_path):
    with Memweir(data) as client:
        before, digest, then = client.export(user_id="ana"), client.digest(), datetime.now(UTC)
        card = client.recall(WHERE, user_id="ana", now=then)
        wrong, leeds = facts(client)["Dublin"], facts(client, "superseded")["Leeds"]
        status = client.status()
        assert status.outdated_events == 4 and "replay --reread --apply" in status.notices[0]

        trial = client.replay(reread=True)
        assert moves(trial.reread) == {
            ("fact", "active", "retracted", 1),
            ("fact", "superseded", "active", 1),
            ("fact", "absent", "active", 1),
            ("episode", "absent", "active", 1),
        }
        assert (trial.digest, client.export(user_id="ana")) == (digest, before)

        applied = client.replay(reread=True, apply=True)
        assert (moves(applied.reread), applied.reread.events) == (moves(trial.reread), 4)
        assert client.status().notices == []
        now = facts(client)
        assert now.keys() == {"Leeds", "sesame"} and now["Leeds"].id == leeds.id
        assert now["sesame"].valid_from == datetime(2025, 3, 3, tzinfo=UTC)
        assert client.memories(user_id="ana", kind="preference")[0] in before.memories
        shown = client.recall(WHERE, user_id="ana").items
        assert shown[0].id == leeds.id and wrong.id not in {one.id for one in shown}
        assert "sesame" in client.recall("What am I allergic to?", user_id="ana").text
        assert client.recall(WHERE, user_id="ana", now=then, known_at=then) == card

        held = client.export(user_id="ana")
        assert held.events == before.events
        assert held.decisions[: len(before.decisions)] == before.decisions
        assert {one.id: one for one in held.memories} == {
            one.id: one for one in client.memories(user_id="ana", status=None)
        }
        assert {(r["id"], r["status"]) for r in client.sql("FROM memories")} == {
            (one.id, one.status) for one in held.memories
        }
        assert client.sql("SELECT text FROM decisions WHERE reason = 'misread'") == [{"text": TRIP}]
        [event] = client.trace("trip", user_id="ana").events
        assert event.extractor == applied.reread.weights
        assert [
            (one.decide.reason, one.replaced, one.extractor) for one in event.claims if one.decide
        ] == [("new", False, event.extractor), ("misread", True, OLD)]
        assert client.trace(wrong.id, user_id="ana").changes[-1].cause == "reread"
        assert client.trace(now["sesame"].id, user_id="ana").events[0].event.id == "sesame"

        again = client.replay(reread=True, apply=True)
        assert (again.reread.events, again.digest) == (0, applied.digest)
        client.backup(tmp_path / "backup")
        with patch.object(LocalExtractor, "read", side_effect=AssertionError):
            assert client.replay().digest == applied.digest

    restore(tmp_path / "backup", tmp_path / "restored", Settings())
    with older_weights(), Memweir(tmp_path / "restored") as client:
        assert client.digest() == applied.digest
        assert client.replay(reread=True, apply=True).reread.events == 4
        assert facts(client).keys() == {"Dublin"}


def test_an_interrupted_apply_goes_on_and_a_later_erasure_takes_its_records(data):
    def two_then_fail(self, command, real=EmbeddedPipeline.command):
        if command.event_id == "sesame":
            raise UnavailableError("The disk is full.")
        return real(self, command)

    failing = patch.object(EmbeddedPipeline, "command", two_then_fail)
    with Memweir(data) as client, failing, pytest.raises(UnavailableError, match="disk"):
        client.replay(reread=True, apply=True)
    with Memweir(data) as client:
        assert client.replay(reread=True, apply=True).reread.events == 2
        assert facts(client).keys() == {"Leeds", "sesame"}
        assert holding(data, "sesame")
        client.erase(user_id="ana", event_id="sesame")
        client.erase(user_id="ana", event_id="trip")
        assert facts(client, None).keys() == {"Leeds"}
        assert holding(data, "sesame") == holding(data, "Dublin") == []
        assert client.replay(reread=True).reread.events == 0


def test_each_event_is_read_and_matched_as_of_its_own_arrival(tmp_path):
    said = {
        "anna": "My sister is Anna.",
        "home": "She lives in Tartu.",
        "job": "My sister works as a nurse.",
        "greta": "My sister is Greta.",
    }

    def subjects(client):
        traces = {id: client.trace(id, user_id="ana").events[0] for id in said}
        return {
            (id, one.text, one.match.get("subject_id"))
            for id, event in traces.items()
            for one in event.claims
            if one.classify["kind"] == "fact" and not one.replaced
        }

    def tell(client):
        for id, text in said.items():
            client.add(text, user_id="ana", id=id, session_id="s")
            client.add("ok thanks", user_id="ana", session_id="elsewhere")
        client.end_session("s", user_id="ana")
        client.add("See you", user_id="ana", session_id="s")

    with Memweir(tmp_path / "fresh") as client:
        tell(client)
        right = subjects(client)
    with older_weights({said["anna"]: "ok thanks"}), Memweir(tmp_path / "data") as client:
        tell(client)
    with Memweir(tmp_path / "data") as client:
        assert not subjects(client) >= {one for one in right if one[0] in ("home", "job")}
        contexts, real = {}, LocalExtractor.read

        def watched(self, jobs):
            contexts.update((job.event.text, [e.text for e in job.earlier]) for job in jobs)
            return real(self, jobs)

        with patch.object(LocalExtractor, "read", watched):
            client.replay(reread=True, apply=True)
        assert subjects(client) == right
        assert contexts[said["job"]] == [said["anna"], said["home"]]
        assert contexts["See you"] == []


def test_what_an_llm_or_the_caller_proposed_stays_and_no_llm_is_asked(tmp_path):
    def proposal(attribute, value, text):
        return {"kind": "fact", "attribute": attribute, "value": value, "text": text, "quote": text}

    llm = Settings(extractor={"base_url": "http://127.0.0.1:1/v1", "model": "tiny"})
    answer = json.dumps({"memories": [proposal("base", "Ghent", "I live in Ghent.")]})
    own = proposal("trade", "nurse", "I work as a nurse.")

    def proposed(client):
        [event] = client.trace("e", user_id="ana").events
        given = [one for one in event.claims if one.extract["proposer"] != "local"]
        active = {one.id for one in client.memories(user_id="ana")}
        assert not any(one.replaced for one in given)
        assert {one.decide.memory.id for one in given} <= active
        return event.extractor, [(one.extract["proposer"], one.decide.memory.id) for one in given]

    with patch.object(Endpoint, "complete", return_value=answer) as asked:
        with older_weights(), Memweir(tmp_path, config=llm) as client:
            client.add(
                "I live in Ghent. I work as a nurse.", user_id="ana", id="e", proposals=[own]
            )
            _, before = proposed(client)
        assert [proposer for proposer, _ in before] == ["caller", "llm"]
        with Memweir(tmp_path) as client:
            weights = client.replay(reread=True, apply=True).reread.weights
            assert proposed(client) == (f"{weights}+tiny", before)
            assert client.status().outdated_events == 0
        with older_weights(), Memweir(tmp_path, config=llm) as client:
            client.replay(reread=True, apply=True)
            assert proposed(client) == (f"{OLD}+tiny", before)
    assert asked.call_count == 1


def test_the_command_line_and_an_event_that_cannot_be_read(data, capsys):
    def run(*words):
        code = main([*words, "--data", str(data)])
        return code, capsys.readouterr().out

    def fragile(self, jobs, real=LocalExtractor.read):
        if any(job.event.id == "sesame" for job in jobs):
            raise ValueError
        return real(self, jobs)

    with Memweir(data) as client:
        with pytest.raises(InvalidInputError, match="only one"):
            client.replay(reread=True, verify=True)
        assert "4 stored events were read by older weights" in run("status")[1]
        code, shown = run("replay", "--reread")
        assert code == 0 and "fact: active (supersedes) -> retracted (misread)" in shown
        assert "= Dublin]" in shown and "Nothing was changed" in shown
        with patch.object(LocalExtractor, "read", fragile):
            code, shown = run("replay", "--reread", "--apply")
        assert code == 1 and "1 events could not be read" in shown
        assert (facts(client).keys(), client.status().outdated_events) == ({"Leeds"}, 1)
        assert run("replay", "--reread", "--apply")[0] == 0
        assert "older weights" not in run("status")[1]


def test_a_name_that_only_a_reread_borrowed_is_erased_and_not_replaced_by_another(tmp_path):
    chat = {"mother": "My mother is called Berit.", "e": "My sister is called Quillfeather."}
    with older_weights({"She lives in Tartu.": "ok thanks"}), Memweir(tmp_path) as client:
        for id, text in (chat | {"she": "She lives in Tartu."}).items():
            client.add(text, user_id="ana", session_id="s", id=id)
    with Memweir(tmp_path) as client:
        client.replay(reread=True, apply=True)
        assert facts(client)["Tartu"].subject == "Quillfeather"
        assert client.erase(user_id="ana", event_id="e").events == 1
        assert holding(tmp_path, "Quillfeather") == []
        again = Command(
            command="reread", user_id="ana", event_id="she", weights=client._backend.engine.weights
        )
        client._backend.engine.decided(client._backend.engine.submit(again))
        assert [event.id for event in client.export(user_id="ana").events] == ["mother", "she"]
        assert "Berit" not in [one.subject for one in facts(client).values()]
