"""`replay --reread` on a real broker."""

from contextlib import closing

import pytest
from broker import kafka_settings
from kafka_rig import Rig, SteppedWorker, working
from misreading import TRIP, older_weights

from memweir import Memweir, UnavailableError


def test_workers_read_again_and_an_erasure_takes_what_they_wrote(broker, tmp_path):
    settings = kafka_settings(broker, partitions=1)
    with (
        closing(Rig(settings, tmp_path)) as rig,
        Memweir(tmp_path / "c", config=settings) as client,
    ):

        def homes():
            return [one.value for one in client.memories(user_id="ana", kind="fact")]

        rig.say("I live in Leeds.", time="2025-03-01")
        rig.say(TRIP, id="trip", time="2025-03-02")
        with older_weights():
            old = SteppedWorker(settings, rig.log, tmp_path / "old")
        with working(old), pytest.raises(UnavailableError, match="every worker"):
            client.replay(reread=True, apply=True)
        assert (homes(), client.status().outdated_events) == (["Dublin"], 2)

        with working(new := SteppedWorker(settings, rig.log, tmp_path / "new")):
            trial = client.replay(reread=True).reread
            assert client.replay(reread=True, apply=True).reread.changed == trial.changed == 3
            assert (homes(), client.status().outdated_events) == (["Leeds"], 0)
        assert any(b'"misread"' in value for value in rig.standing("rejected"))

        with working(new):
            client.erase(user_id="ana", event_id="trip")
        with closing(new):
            new.settle()
        assert (homes(), rig.holding("Dublin"), rig.holding('"trip"')) == (["Leeds"], set(), set())
