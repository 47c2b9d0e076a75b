"""Retention lets go only what no memory rests on, and only when the tenant asks."""

import json
import time
from datetime import UTC, datetime, timedelta

import pytest
from clients import WAYS
from files import holding

from memweir import InvalidInputError, Memweir
from memweir.app.cli.main import main
from memweir.app.engine import expirer
from memweir.replay.expiry import due, retentions
from memweir.schemas.command import Command
from memweir.schemas.ids import owner_of
from memweir.schemas.retention import Retention

NOW = datetime.now(UTC)
COOL = {"intent": "cool", "params": {"celsius": 16}}
CHATTER = "haha ok thanks!!"


def history(tenant_id):
    def event(id, days_ago, **fields):
        when = NOW - timedelta(days=days_ago)
        who = {"tenant_id": tenant_id, "user_id": "ana", "session_id": "s"}
        return {"id": id, "time": when, **who, **fields}

    events = [
        event("old reading", 100, role="sensor", signals={"state": "Quuxish"}),
        event("old chatter", 90, text=CHATTER),
        event("fact", 80, text="I live in Leeds."),
        event("mixed", 70, text="Thanks! I am allergic to sesame."),
        event("question", 60, text="What time is it?"),
    ]
    for day in (50, 48, 46):
        events.append(event(f"heat {day}", day + 0.01, role="sensor", signals={"outside": 33}))
        events.append(event(f"cool {day}", day, action=COOL))
    events.append(event("new reading", 2, role="sensor", signals={"outside": 20}))
    return [*events, event("new chatter", 1, text="ok thanks")]


def held(client, tenant_id="default"):
    return {event.id for event in client.export(user_id="ana", tenant_id=tenant_id).events}


@pytest.mark.parametrize("way", ["embedded", "kafka"])
def test_old_readings_and_small_talk_expire_and_nothing_else(way, tmp_path, request):
    with WAYS[way](tmp_path, request) as client:
        client.publish(history("default") + history("other"))
        client.wait()
        everything, memories = held(client), client.memories(user_id="ana")
        assert {"fact", "policy"} <= {one.kind for one in memories}
        assert client.retention() == Retention() and not any(dict(client.expire()).values())

        gone = client.set_retention(readings_days=30, small_talk_days=7)
        assert (gone.readings, gone.small_talk) == (1, 1)
        assert everything - held(client) == {"old reading", "old chatter"}
        assert held(client, "other") == everything
        assert client.memories(user_id="ana") == memories
        assert client.retention() == Retention(readings_days=30, small_talk_days=7)
        assert client.retention(tenant_id="other") == Retention()

        digest = client.digest()
        client.publish(history("default"))
        client.wait()
        assert not any(dict(client.expire()).values())
        assert client.replay().digest == digest


def test_expired_words_leave_the_files_and_the_setting_outlives_a_restart(tmp_path, monkeypatch):
    with Memweir(tmp_path) as client:
        client.set_retention(readings_days=30, small_talk_days=7)
        client.publish(history("default"))
        client.wait()
    assert holding(tmp_path, CHATTER)
    monkeypatch.setattr(expirer, "CHECK_SECONDS", 0.01)
    with Memweir(tmp_path) as client:
        for _ in range(3000):
            if client._backend.engine.journal.note("expired_at"):
                break
            time.sleep(0.01)
        assert "old chatter" not in held(client)
    assert not holding(tmp_path, CHATTER, "Quuxish")


def test_words_that_became_a_memory_after_they_were_chosen_stay(memory, tmp_path):
    memory.publish(history("default")[1:2])
    memory.wait()
    engine = memory._backend.engine
    engine.decided(engine.submit(Command(command="retention", retention={"small_talk_days": 7})))
    [chosen] = due(engine.journal, owner_of("default", "ana"), retentions(engine.journal), NOW, 9)
    (tmp_path / "lax.toml").write_text('version = "lax"\n[confidence]\nepisode = 0.0')
    memory.replay(policy=tmp_path / "lax.toml", apply=True)
    engine.decided(engine.submit(chosen.command))
    assert not any(dict(memory.expire()).values())
    assert [one.text for one in memory.memories(user_id="ana")] == [CHATTER]


def test_days_are_a_whole_number_from_one(memory):
    for days in (0, -1, 1.5, "soon", True):
        with pytest.raises(InvalidInputError, match="readings_days"):
            memory.set_retention(readings_days=days)


def test_the_command_changes_only_the_days_that_it_is_given(tmp_path, capsys):
    def run(*words):
        assert not main([*words, "--data", str(tmp_path), "--json"])
        return json.loads(capsys.readouterr().out)

    run("retention", "--readings-days", "30", "--small-talk-days", "7")
    run("retention", "--readings-days", "never")
    assert run("retention") == {"readings_days": None, "small_talk_days": 7}
    assert run("expire") == {"readings": 0, "small_talk": 0}
