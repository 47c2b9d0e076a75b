"""Workers keep snapshots in their replicas, and an erasure drops them whoever answers it."""

from contextlib import closing

from broker import kafka_settings
from kafka_rig import Rig

from memweir.schemas import topics
from memweir.schemas.command import Command
from memweir.streams.runners import driver, snapshots

STATEFUL = topics.EVENTS, topics.CLASSIFIED, topics.VERIFIED


def heads(worker):
    replicas = (worker.task(topic)._output.local for topic in STATEFUL)
    return [len(one.query("SELECT 1 FROM snapshots WHERE page = 0")) for one in replicas]


def test_a_worker_goes_on_from_its_snapshots_until_an_erasure(
    broker, tmp_path, monkeypatch, caplog
):
    monkeypatch.setattr(driver, "FIRST_SAVE", 2)
    monkeypatch.setattr(driver, "SAVE_EVERY", 1)
    monkeypatch.setattr(snapshots, "PAGE_RECORDS", 1)
    with closing(Rig(kafka_settings(broker, partitions=1), tmp_path)) as rig:
        worker = rig.worker("one")

        def reason_for(text, **fields):
            rig.say(text, **fields)
            worker.run()
            return rig.decided()[-1].rulings[0].reason

        rig.say("I live in Leeds.", id="leeds")
        assert reason_for("I am allergic to sesame.") == "new"
        assert reason_for("I live in Porto.", id="porto") == "supersedes"
        assert heads(worker) == [1, 1, 1]
        worker.close()
        assert reason_for("I live in Porto.") == "reinforced"

        rig.pipeline.command(Command(command="erase", user_id="ana"))
        rig.worker("other").settle()
        worker.run()
        assert heads(worker) == [0, 0, 0]
        assert reason_for("I am allergic to sesame!") == "new"
    assert "snapshot" not in caplog.text
