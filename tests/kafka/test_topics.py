"""Topics are made right, checked at each start, and described for a cluster's admin."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta

import pytest
from broker import kafka_settings, until
from confluent_kafka.admin import AdminClient, NewPartitions, NewTopic
from kafka_rig import Rig
from workers import write_config

from memweir import IncompatibleError, InvalidInputError
from memweir.app.cli.kafka import SCHEMAS
from memweir.app.cli.main import main
from memweir.schemas.topics import DECISIONS
from memweir.streams.log.contract import Write
from memweir.streams.log.kafka.log import KafkaLog
from memweir.streams.runners.kafka.client import KafkaPipeline


@pytest.fixture
def admin(broker):
    return AdminClient({"bootstrap.servers": broker.address})


@pytest.fixture
def settings(broker):
    return kafka_settings(broker, partitions=1)


def done(futures):
    for future in futures.values():
        future.result()


def listed(settings, tmp_path, capsys):
    file = write_config(settings, tmp_path / "memweir.toml")
    assert main(["topics", "--json", "--config", str(file)]) == 0
    return {
        topic["name"]: topic["config"] for topic in json.loads(capsys.readouterr().out)["topics"]
    }


def create(admin, configs):
    done(admin.create_topics([NewTopic(name, 1, 1, config=c) for name, c in configs.items()]))
    until(lambda: configs.keys() <= admin.list_topics().topics.keys())


def test_the_listed_topics_are_those_that_memweir_makes(broker, tmp_path, capsys):
    settings = kafka_settings(broker, replication=1)
    with ThreadPoolExecutor(3) as pool:
        logs = list(pool.map(KafkaLog, [settings.kafka] * 3))
    for log in logs:
        log.close()
    for name, config in listed(settings, tmp_path, capsys).items():
        actual = logs[0].configs[name.removeprefix(settings.kafka.prefix)]
        assert config.items() <= actual.items()
    with closing(KafkaLog(settings.kafka.model_copy(update={"partitions": 9}))) as later:
        assert later.partitions == 3


@pytest.mark.parametrize(
    "topic, setting, wrong, right",
    [
        ("decisions", "cleanup.policy", "delete", "compact"),
        ("events", "cleanup.policy", "compact,delete", "compact"),
        ("inbox", "cleanup.policy", "compact", "delete"),
        ("inbox", "message.timestamp.type", "CreateTime", "LogAppendTime"),
        ("pending", "max.compaction.lag.ms", "86400000", "3600000"),
        ("candidates", "max.message.bytes", "1048588", "8388608"),
    ],
)
def test_a_wrong_topic_is_refused_with_the_fix(
    admin, settings, tmp_path, capsys, topic, setting, wrong, right
):
    name = settings.kafka.prefix + topic
    create(admin, {name: listed(settings, tmp_path, capsys)[name] | {setting: wrong}})
    with pytest.raises(IncompatibleError) as refusal:
        KafkaLog(settings.kafka)
    assert str(refusal.value).endswith(f"--alter --topic {name} --add-config {setting}={right}")
    assert "\n" not in str(refusal.value)


def test_added_partitions_are_refused(admin, settings):
    KafkaLog(settings.kafka).close()
    name = settings.kafka.prefix + "events"
    done(admin.create_partitions([NewPartitions(name, 2)]))
    until(lambda: len(admin.list_topics().topics[name].partitions) == 2)
    with pytest.raises(IncompatibleError, match="events 2"):
        KafkaLog(settings.kafka)


def test_a_deleted_topic_of_a_log_in_use_is_not_quietly_made_again(admin, settings):
    with closing(KafkaLog(settings.kafka)) as log:
        log.append([Write(DECISIONS, 0, "key", b"value")])
    name = settings.kafka.prefix + "candidates"
    done(admin.delete_topics([name]))
    until(lambda: name not in admin.list_topics().topics)
    with pytest.raises(IncompatibleError, match=f"missing: {name}"):
        KafkaLog(settings.kafka)


def test_more_replicas_than_brokers_is_explained(broker):
    with pytest.raises(InvalidInputError, match=r"(?i)replication factor"):
        KafkaLog(kafka_settings(broker, replication=99).kafka)


@pytest.mark.parametrize("records", [0, 2])
def test_a_directory_that_copied_other_topics_is_refused(broker, settings, tmp_path, records):
    with closing(KafkaPipeline(tmp_path, settings)) as pipeline:
        pipeline.log.append([Write(DECISIONS, 0, "one", b"")])
        pipeline.start(lambda _: None)
    other = kafka_settings(broker, partitions=1)
    with closing(KafkaLog(other.kafka)) as log:
        log.append([Write(DECISIONS, 0, "other", b"")] * records)
    with pytest.raises(IncompatibleError, match="a copy of other topics"):
        KafkaPipeline(tmp_path, other)
    KafkaPipeline(tmp_path, settings).close()


def test_erasure_deadlines_come_from_the_topics_as_they_are(broker, tmp_path):
    settings = kafka_settings(broker, partitions=1, erase_within_seconds=600, inbox_days=2)
    KafkaLog(settings.kafka, 5).close()
    laxer = kafka_settings(broker, prefix=settings.kafka.prefix, inbox_days=1)
    with closing(KafkaPipeline(tmp_path, laxer)) as pipeline:
        permanent, inbox, commands, operations, letters = pipeline.erasure_deadlines().values()
    assert permanent == timedelta(seconds=661)
    assert inbox == commands == operations == timedelta(days=2, minutes=15)
    assert letters == timedelta(days=5, hours=6, minutes=10)


def test_a_cluster_that_hides_its_settings_works_and_no_time_is_promised(settings, tmp_path):
    with closing(Rig(settings, tmp_path)) as rig:
        for config in rig.log.configs.values():
            config.clear()
        rig.say("I live in Ghent.")
        rig.worker("worker").settle()
        assert len(rig.decided()) == 1
        permanent, inbox, *_ = rig.pipeline.erasure_deadlines().values()
    assert (permanent, inbox.days) == (None, 14)


def test_an_input_topic_that_a_log_in_use_lacks_is_added(admin, settings):
    with closing(KafkaLog(settings.kafka)) as log:
        log.append([Write(DECISIONS, 0, "key", b"value")])
    name = settings.kafka.prefix + "operations"
    done(admin.delete_topics([name]))
    until(lambda: name not in admin.list_topics().topics)
    with closing(KafkaLog(settings.kafka.model_copy(update={"partitions": 9}))) as log:
        assert (log.ends("operations"), log.ends(DECISIONS)) == ({0: 0}, {0: 1})


@pytest.mark.parametrize("name", SCHEMAS)
def test_each_schema_prints(name, capsys):
    assert main(["schema", name]) == 0
    assert json.loads(capsys.readouterr().out)["properties"]


@pytest.mark.parametrize(
    "arguments, complaint",
    [(["worker"], "--kafka"), (["worker", "--kafka", "a:1", "--stages", "intake,x"], "'x'")],
)
def test_wrong_usage_of_worker(arguments, complaint, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(arguments)
    assert complaint in capsys.readouterr().err.splitlines()[-1]


@pytest.mark.parametrize("address", ["host:port", ":9092", "host:99999"])
def test_a_malformed_address_is_explained(address, capsys):
    assert main(["topics", "--create", "--kafka", address]) == 1
    assert "HOST:PORT" in capsys.readouterr().err
