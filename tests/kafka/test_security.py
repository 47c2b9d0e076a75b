"""SASL, TLS, the listed ACLs and a hosted service's limits, on a broker of this module's own."""

import json
import subprocess
from contextlib import closing
from datetime import timedelta
from pathlib import Path
from types import SimpleNamespace

import pytest
from broker import JarBroker, free_port, kafka_settings, or_skip, running, until
from confluent_kafka import Consumer, KafkaError, Producer, TopicPartition
from confluent_kafka.admin import AclBinding, AdminClient
from kafka_rig import Rig
from workers import Workers

from memweir import AccessError, InvalidInputError, UnavailableError
from memweir.schemas.command import Command
from memweir.schemas.record import DeadLetter
from memweir.streams.log.contract import Write
from memweir.streams.log.kafka.log import KafkaLog
from memweir.streams.log.kafka.topics import grants
from memweir.streams.runners.kafka.client import KafkaPipeline

PREFIX, PASSWORD, VARIABLE = "safe.", "only-for-this-test", "MEMWEIR_SECRET_KAFKA"
SECURITY = "org.apache.kafka.common.security"


def certificate(folder, name):
    key, public = folder / f"{name}.key", folder / f"{name}.crt"
    command = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", f"/CN={name}"]
    command += ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", public]
    subprocess.run(command, check=True, capture_output=True)
    return str(public), str(key)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tls")
    (authority, key), own = certificate(folder, "broker"), certificate(folder, "client")
    store = folder / "broker.pem"
    store.write_text("".join((folder / name).read_text() for name in (key, authority)))
    sasl, mutual = (f"127.0.0.1:{free_port()}" for _ in range(2))
    users = " ".join(f'user_{name}="{PASSWORD}"' for name in ("producer", "reviewer", "stranger"))
    properties = {
        "listeners": [f"SASL_SSL://{sasl}", f"SSL://{mutual}"],
        "listener.security.protocol.map": (
            "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SASL_SSL:SASL_SSL,SSL:SSL"
        ),
        "ssl.keystore.type": "PEM",
        "ssl.keystore.location": store,
        "ssl.truststore.type": "PEM",
        "ssl.truststore.location": own[0],
        "listener.name.ssl.ssl.client.auth": "required",
        "ssl.principal.mapping.rules": "RULE:^CN=(.*)$/$1/",
        "sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-256,SCRAM-SHA-512",
        "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
        "super.users": "User:ANONYMOUS",
        "create.topic.policy.class.name": "HostedPolicy",
    }
    for mechanism, module in [
        ("plain", f"plain.PlainLoginModule required {users}"),
        ("scram-sha-256", "scram.ScramLoginModule required"),
        ("scram-sha-512", "scram.ScramLoginModule required"),
    ]:
        properties[f"listener.name.sasl_ssl.{mechanism}.sasl.jaas.config"] = f"{SECURITY}.{module};"
    scram = ["--add-scram", f"SCRAM-SHA-512=[name=worker,password={PASSWORD}]"]
    scram += ["--add-scram", f"SCRAM-SHA-256=[name=client,password={PASSWORD}]"]
    policy = Path(__file__).with_name("HostedPolicy.java")
    with running(or_skip(lambda: JarBroker(free_port(), properties, scram, policy))) as broker:
        allow(broker, grants(kafka_settings(broker, prefix=PREFIX).kafka))
        yield SimpleNamespace(broker=broker, sasl=sasl, mutual=mutual, ca=authority, own=own)


def allow(broker, wanted):
    bindings = [
        AclBinding(
            grant.resource,
            grant.name,
            "prefixed" if grant.prefixed else "literal",
            f"User:{grant.role}",
            "*",
            operation.replace("Configs", "_configs"),
            "allow",
        )
        for grant in wanted
        for operation in grant.operations
    ]
    admin = AdminClient({"bootstrap.servers": broker.address})
    for created in admin.create_acls(bindings).values():
        created.result()


@pytest.fixture(autouse=True)
def _password(monkeypatch):
    monkeypatch.setenv(VARIABLE, PASSWORD)


def login(cluster, user="client", mechanism="SCRAM-SHA-256", **changes):
    given = {
        "bootstrap": cluster.sasl,
        "prefix": PREFIX,
        "partitions": 1,
        "security_protocol": "SASL_SSL",
        "sasl_mechanism": mechanism,
        "sasl_username": user,
        "sasl_password_env": VARIABLE,
        "ssl_ca_file": cluster.ca,
    }
    return kafka_settings(cluster.broker, **given | changes)


def outsider(cluster, user):
    return {
        "bootstrap.servers": cluster.sasl,
        "security.protocol": "SASL_SSL",
        "sasl.mechanism": "PLAIN",
        "sasl.username": user,
        "sasl.password": PASSWORD,
        "ssl.ca.location": cluster.ca,
        "log_level": 0,
    }


def send(cluster, user, topic, message):
    """The delivery's error code, or None."""
    producer, errors = Producer(outsider(cluster, user)), []
    value = json.dumps(message).encode()
    producer.produce(PREFIX + topic, value, on_delivery=lambda error, _: errors.append(error))
    producer.flush(60)
    return errors[0] and errors[0].code()


def test_each_role_can_do_its_part_and_no_other(cluster, tmp_path):
    with Workers(login(cluster, "worker", "SCRAM-SHA-512"), tmp_path) as workers:
        workers.add()
        with closing(Rig(login(cluster), tmp_path)) as rig:
            event = {"user_id": "ana", "text": "I live in Ghent.", "share": True}
            assert send(cluster, "producer", "inbox", event) is None
            rig.pipeline.wait(120)
            options = outsider(cluster, "reviewer") | {"group.id": f"{PREFIX}reviewers"}
            with closing(Consumer(options)) as consumer:
                consumer.assign([TopicPartition(PREFIX + "pending", 0, 0)])
                item = json.loads(until(lambda: consumer.poll(1)).value())
            verdict = {name: item[name] for name in ("memory_id", "tenant_id", "user_id")}
            verdict |= {"command": "approve", "reviewer": "kim"}
            denied = KafkaError.TOPIC_AUTHORIZATION_FAILED
            assert send(cluster, "producer", "commands", verdict) == denied
            assert send(cluster, "reviewer", "inbox", event) == denied
            with pytest.raises(AccessError, match="memweir topics"):
                rig.log.append([Write("decisions", 0, "key", b"forged")])
            assert send(cluster, "reviewer", "commands", verdict) is None
            assert rig.decided()[-1].rulings[0].reason == "approved"

            erase = {"command": "erase", "user_id": "ana"}
            for command in erase, {"command": "policy", "policy": {"version": "mine"}}:
                assert send(cluster, "reviewer", "operations", command) == denied
                assert send(cluster, "reviewer", "commands", command) is None
            assert len(rig.decided()) == 2
            letters = map(DeadLetter.decode, rig.standing("dead-letter"))
            assert [letter.reason for letter in letters] == ["not_allowed"] * 2
            with pytest.raises(AccessError, match="memweir topics"):
                rig.log.read("inbox", 0, 0, 1)
            rig.pipeline.command(Command(**erase))
            assert [record.erasure is not None for record in rig.decided()] == [True]
            inputs = rig.log.parts("inbox", "commands", "operations")
            until(lambda: list(rig.log.starts_of(inputs).values()) == [1, 3, 1], what="trimming")
            assert rig.pipeline.health().problems == []
        assert PASSWORD not in workers.output()


def test_a_worker_says_what_it_is_denied_and_goes_on_once_it_is_allowed(cluster, tmp_path):
    settings = login(cluster, "worker", "SCRAM-SHA-512", prefix="late.")
    needed = [grant for grant in grants(settings.kafka) if grant.role == "worker"]
    allow(cluster.broker, [grant for grant in needed if grant.prefixed])
    with closing(Rig(settings, tmp_path)) as rig, Workers(settings, tmp_path) as workers:
        workers.add("intake")
        rig.say("I live in Ghent.")

        def said(words):
            return any(words in one for one in rig.pipeline.health().problems)

        until(lambda: said("out of its group") and said("denied access"))
        allow(cluster.broker, [grant for grant in needed if grant.resource == "group"])
        until(lambda: rig.pipeline.health().lag["extract"] == 1)
        assert said("Input is kept, unmasked")
        assert rig.pipeline.erasure_deadlines()["the Kafka topic late.inbox"].days == 7
        allow(cluster.broker, [grant for grant in needed if grant.operations == ("Delete",)])
        until(lambda: not said("Input is kept, unmasked"))
        inbox = rig.pipeline.erasure_deadlines()["the Kafka topic late.inbox"]
        assert inbox == timedelta(minutes=70)


@pytest.mark.parametrize(
    "prefix, stated", [("limited.", timedelta(hours=8, minutes=2)), ("serverless.", None)]
)
def test_a_hosted_cluster_gets_the_nearest_settings_and_erasure_states_their_time(
    cluster, tmp_path, prefix, stated
):
    settings = kafka_settings(cluster.broker, prefix=prefix, partitions=1)
    KafkaLog(settings.kafka).close()
    with closing(KafkaPipeline(tmp_path, settings)) as pipeline:
        assert next(iter(pipeline.erasure_deadlines().values())) == stated
        assert pipeline.log.configs["events"]["cleanup.policy"] == "compact"
    names = AdminClient({"bootstrap.servers": cluster.broker.address}).list_topics().topics
    assert not any("trial" in name for name in names)


def test_an_essential_setting_is_never_left_out(cluster):
    with pytest.raises(InvalidInputError, match=r"max\.message\.bytes is not allowed"):
        KafkaLog(kafka_settings(cluster.broker, prefix="small.").kafka)


def test_a_client_certificate_is_a_login(cluster):
    tls = {"bootstrap": cluster.mutual, "security_protocol": "SSL"}
    files = {"ssl_cert_file": cluster.own[0], "ssl_key_file": cluster.own[1]}
    with closing(KafkaLog(login(cluster, **tls, **files).kafka)) as log:
        assert log.partitions == 1
    with pytest.raises((AccessError, UnavailableError), match="ssl_cert_file"):
        KafkaLog(login(cluster, **tls).kafka)


@pytest.mark.parametrize(
    "changes, error, words",
    [
        ({"user": "nobody"}, AccessError, "refused the login"),
        ({"user": "nobody", "mechanism": "PLAIN"}, AccessError, "refused the login"),
        ({"user": "stranger", "mechanism": "PLAIN"}, AccessError, "memweir topics"),
        ({"ssl_ca_file": None}, AccessError, "certificate verify failed"),
        ({"ssl_ca_file": "missing.pem"}, InvalidInputError, "ssl_ca_file"),
        ({"sasl_password_env": "UNSET"}, InvalidInputError, "UNSET"),
        ({"security_protocol": "PLAINTEXT"}, UnavailableError, "security_protocol"),
    ],
)
def test_a_wrong_setting_is_named(cluster, changes, error, words):
    with pytest.raises(error, match=words) as refusal:
        KafkaLog(login(cluster, timeout_seconds=10, **changes).kafka)
    assert PASSWORD not in str(refusal.value)
