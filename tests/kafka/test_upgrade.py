"""Topics and local files that an earlier release left open whole, with work at every stage."""

import base64
import json
import tarfile
from contextlib import closing
from pathlib import Path

import pytest
from broker import kafka_settings
from frozen.test_frozen import as_then
from kafka_rig import Rig, entries, files_holding, working

from memweir import Memweir
from memweir.schemas import topics
from memweir.schemas.base import FORMAT_VERSION
from memweir.schemas.settings import LimitSettings
from memweir.streams.log import migration
from memweir.streams.log.contract import Write
from memweir.streams.log.kafka.log import KafkaLog, Tombstone
from memweir.streams.runners.kafka.progress import Progress
from memweir.streams.topology import STAGES

ARCHIVES = sorted(Path(__file__).with_name("frozen").glob("*.tar.xz"))


def thaw(archive, folder, settings):
    """Put each message back at its offset, and return what the release held on each user."""
    with tarfile.open(archive) as files:
        files.extractall(folder, filter="data")
    (folder / "data/kafka/workers/0").rename(folder / "worker")
    with closing(KafkaLog(settings.kafka, settings.limits.dead_letter_days)) as log:
        for topic, number, start, messages in json.loads((folder / "topics.json").read_text()):
            at = topic, number
            log.append([Tombstone(*at, "trimmed")] * start)
            log.append([Write(*at, k or "", v and base64.b64decode(v)) for k, v in messages])
        (progress := Progress(log)).refresh()
        log.trim({part: progress.position(part) for part in log.parts(*topics.INPUTS)})
    return json.loads((folder / "expected.json").read_text())


def interrupt(*_):
    raise KeyboardInterrupt


def shapes(log, topic):
    """For each format version on a public topic, the fields of its messages."""
    found = {}
    for message in (json.loads(entry.value) for entry in entries(log, topic) if entry.value):
        found.setdefault(message["version"], set()).update(message)
    return found


@pytest.mark.parametrize("archive", ARCHIVES, ids=lambda archive: archive.name)
def test_an_earlier_releases_topics_open_whole_and_carry_on(archive, broker, tmp_path, monkeypatch):
    for_ever = {"limits": LimitSettings(dead_letter_days=100_000)}
    settings = kafka_settings(broker, partitions=2).model_copy(update=for_ever)
    expected = thaw(archive, tmp_path, settings)
    with closing(Rig(settings, tmp_path)) as rig:
        assert rig.holding("Zorbaville") >= {topics.MATCHED, topics.DECISIONS, topics.ACCEPTED}
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(migration.SqliteLog, "scrub", interrupt)
            rig.worker("worker").run("extract")
        (stopped := rig.worker("worker")).run("intake", "extract", "classify", report=False)
        stopped.close()
        (worker := rig.worker("worker")).settle()
        assert worker.extractor.read_texts == []
        assert len(stopped.extractor.read_texts) == 2
        assert rig.holding("Zorbaville") == set()

        with working(worker), Memweir(tmp_path / "data", config=settings) as client:
            for user, held in expected.items():
                assert as_then(client.export(user_id=user).model_dump(mode="json"), held) == held
            for stage in STAGES:
                assert [m.value for m in client.memories(user_id=f"before-{stage}")] == ["sesame"]
            assert "Porto" in client.recall("Where do I live?", user_id="ana").text
            assert "90 days" in client.recall("When is a valuation redone?", user_id="li").text
            said = ("I live in Porto.", "I live in Ghent.")
            reasons = [client.add(text, user_id="ana").decisions[0].reason for text in said]
            assert reasons == ["reinforced", "supersedes"]
            [waiting] = [one for one in client.pending() if one.event_ids == ["waiting"]]
            assert client.approve(waiting.id, reviewer="kim").memory.tier == "shared"
            assert client.erase(user_id="ana", event_id="lunch").events == 1
            client.wait()
            digest = client.digest()
        worker.settle()
        assert rig.holding("dumplings") == set()
        with Memweir(tmp_path / "newcomer", config=settings) as newcomer:
            assert newcomer.digest() == digest
        for topic in (topics.EVENTS, topics.ACCEPTED):
            found = shapes(rig.log, topic)
            assert found[FORMAT_VERSION] >= found[int(archive.name.partition(".")[0])]
    assert files_holding("Zorbaville", tmp_path / "worker") == []
    assert files_holding("Zorbaville", tmp_path / "data") == []
