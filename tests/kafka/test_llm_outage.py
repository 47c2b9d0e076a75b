"""A worker whose LLM endpoint cannot be reached."""

import socket
from contextlib import closing

import pytest
from broker import kafka_settings
from kafka_rig import Rig

from memweir.language.llm import endpoint
from memweir.schemas.command import Command
from memweir.schemas.errors import UnavailableError
from memweir.schemas.settings import ExtractorSettings


def test_events_wait_for_it_until_an_erasure_is_behind_them(broker, tmp_path, monkeypatch):
    monkeypatch.setattr(endpoint, "_PAUSES", ())
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        llm = ExtractorSettings(base_url=f"http://127.0.0.1:{deaf.getsockname()[1]}", model="a")
        settings = kafka_settings(broker, partitions=1).model_copy(update={"extractor": llm})
        with closing(Rig(settings, tmp_path)) as rig:
            worker = rig.worker("worker")
            rig.say("I live in Ghent.")
            rig.say("I live in Turin.", user="bo")
            worker.run("intake")
            with pytest.raises(UnavailableError, match="cannot be reached"):
                worker.run("extract")
            worker.close()
            rig.pipeline.command(Command(command="erase", user_id="ana"))
            worker.settle()
            said = [record.event.text for record in rig.decided() if record.event]
            assert said == ["I live in Turin."]
            assert rig.holding("Ghent") == set()
