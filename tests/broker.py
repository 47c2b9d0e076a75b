"""A real Kafka broker for the tests. As a script it is `make kafka`.

The broker is the first of these that can be had:

1. the one at MEMWEIR_TEST_KAFKA (HOST:PORT);
2. the apache/kafka image, where a Docker engine runs;
3. Apache Kafka's own jars, fetched once by Maven and run by Java 17 or later.
"""

import argparse
import base64
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import uuid
import zlib
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from filelock import FileLock

from memweir.schemas.settings import KafkaSettings, Settings

VERSION = "4.4.0"
JARS = Path.home() / ".cache" / "memweir" / f"kafka-{VERSION}"
POM = f"""<project><modelVersion>4.0.0</modelVersion>
<groupId>memweir</groupId><artifactId>broker</artifactId><version>1</version><dependencies>
<dependency><groupId>org.apache.kafka</groupId><artifactId>kafka_2.13</artifactId>
<version>{VERSION}</version></dependency>
<dependency><groupId>org.slf4j</groupId><artifactId>slf4j-simple</artifactId>
<version>1.7.36</version></dependency></dependencies></project>"""
ONE_NODE = {
    "process.roles": "broker,controller",
    "node.id": 1,
    "controller.listener.names": "CONTROLLER",
    "listener.security.protocol.map": "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT",
    "offsets.topic.num.partitions": 1,
    "offsets.topic.replication.factor": 1,
    "transaction.state.log.num.partitions": 1,
    "transaction.state.log.replication.factor": 1,
    "transaction.state.log.min.isr": 1,
    "group.initial.rebalance.delay.ms": 0,
    "group.min.session.timeout.ms": 1000,
    # A killed broker cannot register again until its old session has run out.
    "broker.session.timeout.ms": 4000,
    "broker.heartbeat.interval.ms": 500,
    "auto.create.topics.enable": "false",
    "log.cleaner.backoff.ms": 1000,
    "log.cleaner.dedupe.buffer.size": 8 * 1024**2,
    "log.index.size.max.bytes": 256 * 1024,
    "log.initial.task.delay.ms": 1000,
    "log.retention.check.interval.ms": 1000,
}


class NoBrokerError(Exception):
    pass


# A broker binds its ports seconds after they are chosen. The system hands out none this low, and
# each process starts at a place of its own.
_PORTS = iter(range(20_000 + os.getpid() % 100 * 100, 32_000))


def free_port():
    for port in _PORTS:
        with suppress(OSError), socket.socket() as probe:
            probe.bind(("127.0.0.1", port))
            return port
    raise NoBrokerError("no port below 32000 is free")


def until(ready, seconds=60, what="the condition", pause=0.1):
    deadline = time.monotonic() + seconds
    while not (found := ready()):
        assert time.monotonic() < deadline, f"waited {seconds} s for {what}"
        time.sleep(pause)
    return found


class Broker:
    """A broker that someone else runs. Tests that must stop it or see its files are skipped."""

    pid = None

    def __init__(self, address):
        self.address = address

    def start(self):
        pass

    def close(self):
        pass

    def kill(self):
        pytest.skip("this test stops the broker, so it needs one that the tests started")

    def files(self, prefix):
        """The path and content of each file of the topics with this prefix, less the indexes."""
        pytest.skip("this test reads the broker's files, so it needs one that the tests started")

    def holds(self, word, prefix):
        """The names, less the prefix, of the topics in whose files the word stands."""
        found = (path for path, data in self.files(prefix) if word.encode() in _inflated(data))
        return {_topic_of(path, prefix) for path in found}

    def sizes(self, prefix):
        """The bytes in each topic's segments."""
        sizes = Counter()
        for path, data in self.files(prefix):
            sizes[_topic_of(path, prefix)] += len(data) if path.suffix == ".log" else 0
        return sizes

    def restart(self):
        self.kill()
        self.start()

    def _answers(self):
        """Whether the broker has registered, and so names itself in a metadata response."""
        from confluent_kafka import KafkaException
        from confluent_kafka.admin import AdminClient

        admin = AdminClient({"bootstrap.servers": self.address, "log_level": 0})
        try:
            return bool(admin.list_topics(timeout=0.5).brokers)
        except KafkaException:
            return False


def _topic_of(path, prefix):
    return path.parent.name.removeprefix(prefix).rpartition("-")[0]


def _inflated(data):
    """A file's bytes, followed by what its compressed batches hold."""
    parts = [data]
    for header in re.finditer(b"\x1f\x8b\x08", data):
        with suppress(zlib.error):
            parts.append(zlib.decompressobj(wbits=31).decompress(data[header.start() :]))
    return b"".join(parts)


class DockerBroker(Broker):
    def __init__(self, port):
        from testcontainers.core.container import DockerContainer

        super().__init__(f"127.0.0.1:{port}")
        properties = ONE_NODE | {
            "log.dirs": "/tmp/data",
            "listeners": "PLAINTEXT://:9092,CONTROLLER://:9093",
            "advertised.listeners": f"PLAINTEXT://{self.address}",
            "controller.quorum.voters": "1@localhost:9093",
        }
        self._container = DockerContainer(f"apache/kafka:{VERSION}")
        self._container.with_bind_ports(9092, ("127.0.0.1", port))
        for name, value in properties.items():
            self._container.with_env("KAFKA_" + name.upper().replace(".", "_"), str(value))
        self._container.start()

    def start(self):
        self._container.get_wrapped_container().start()
        until(self._answers, 120, "the broker's container")

    def kill(self):
        self._container.get_wrapped_container().kill()
        self._container.get_wrapped_container().wait()

    def files(self, prefix):
        wanted = ["-type", "f", "-path", f"/tmp/data/{prefix}*", "!", "-name", "*index"]
        names = self._container.exec(["find", "/tmp/data", *wanted]).output.decode().splitlines()
        found = [(Path(name), self._container.exec(["cat", name])) for name in names]
        if any(read.exit_code for _, read in found):
            return self.files(prefix)  # The cleaner renamed one, so look again.
        return [(path, read.output) for path, read in found]

    def close(self):
        self._container.stop()


class JarBroker(Broker):
    """`properties` add to the broker's settings, and `formatting` to the storage tool's flags.

    `plugin` is a Java source file, whose class the settings can name. `cluster` is the id of a
    cluster of several nodes, and this node's controller address.
    """

    def __init__(self, port, properties=None, formatting=(), plugin=None, cluster=None):
        super().__init__(f"127.0.0.1:{port}")
        self._java = ["java", "-Xmx384m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"]
        jars = f"{_jars()}/*"
        self._home, self._process = Path(tempfile.mkdtemp(prefix="memweir-kafka-")), None
        classes = ["-cp", f"{jars}{os.pathsep}{self._home}"]
        self._java += ["-Dorg.slf4j.simpleLogger.defaultLogLevel=warn", *classes]
        if plugin:
            _run(["javac", "-proc:none", *classes, "-d", self._home, plugin], "javac failed")
        cluster_id, controller = cluster or (_cluster_id(), f"127.0.0.1:{free_port()}")
        settings = ONE_NODE | {"log.dirs": self._home / "data"} | (properties or {})
        listeners = [f"PLAINTEXT://{self.address}", f"CONTROLLER://{controller}"]
        listeners += settings.pop("listeners", [])
        settings["listeners"] = settings["advertised.listeners"] = ",".join(listeners)
        if not cluster:
            settings["controller.quorum.bootstrap.servers"] = controller
            formatting = ["--standalone", *formatting]
        self._file = self._home / "server.properties"
        self._file.write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
        flags = ["format", "-t", cluster_id, "-c", self._file, *formatting]
        _run([*self._java, "kafka.tools.StorageTool", *flags], "Java 17 could not run Kafka")

    def start(self):
        output = self._home / "broker.log"
        with output.open("ab") as log:
            command = [*self._java, "kafka.Kafka", self._file]
            self._process = subprocess.Popen(command, stdout=log, stderr=log)
        self.pid = self._process.pid
        until(lambda: self._process.poll() is not None or self._answers(), 120, "the broker")
        assert self._process.poll() is None, output.read_text()[-3000:]

    def kill(self):
        if self._process:
            self._process.kill()
            self._process.wait()

    def files(self, prefix):
        paths = (self._home / "data").glob(f"{prefix}*/*")
        try:
            return [(path, path.read_bytes()) for path in paths if not path.name.endswith("index")]
        except FileNotFoundError:
            return self.files(prefix)  # The cleaner renamed one, so look again.

    def close(self):
        self.kill()
        shutil.rmtree(self._home, ignore_errors=True)


def _cluster_id():
    return base64.b64encode(uuid.uuid4().bytes, b"ab").decode().rstrip("=")


class Cluster(Broker):
    """Three nodes, each a broker and a controller. `nodes` has them by their ids."""

    def __init__(self):
        cluster_id, ports = _cluster_id(), [free_port() for _ in range(6)]
        controllers = {id: f"127.0.0.1:{ports.pop()}" for id in (1, 2, 3)}
        properties = {
            "controller.quorum.voters": ",".join(f"{id}@{at}" for id, at in controllers.items()),
            "offsets.topic.replication.factor": 3,
        }

        def node(id):
            own = properties | {"node.id": id}
            return JarBroker(ports.pop(), own, cluster=(cluster_id, controllers[id]))

        with ThreadPoolExecutor() as pool:
            self.nodes = dict(zip(controllers, pool.map(node, controllers), strict=True))
        super().__init__(",".join(one.address for one in self.nodes.values()))

    def start(self):
        from confluent_kafka.admin import AdminClient

        with ThreadPoolExecutor() as pool:  # None answers until it has a quorum.
            list(pool.map(JarBroker.start, self.nodes.values()))
        self.admin = AdminClient({"bootstrap.servers": self.address, "log_level": 0})
        until(lambda: len(self.admin.list_topics().brokers) == 3, what="all three brokers")

    def close(self):
        for node in self.nodes.values():
            node.close()


def _run(command, failure, **options):
    try:
        subprocess.run(command, check=True, capture_output=True, text=True, **options)
    except (OSError, subprocess.SubprocessError) as error:
        said = (getattr(error, "stdout", "") or "") + (getattr(error, "stderr", "") or "")
        raise NoBrokerError(f"{failure}: {said[-1000:] or error}") from None


def _jars():
    JARS.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{JARS}.lock"), tempfile.TemporaryDirectory(dir=JARS.parent) as work:
        if not JARS.exists():
            Path(work, "pom.xml").write_text(POM)
            goal = ["dependency:copy-dependencies", "-DincludeScope=runtime"]
            _run(["mvn", "-q", "-B", *goal], "Maven could not fetch Kafka", cwd=work)
            Path(work, "target", "dependency").rename(JARS)
    return JARS


def _docker_runs():
    try:
        _run(["docker", "info"], "no Docker engine", timeout=20)
    except NoBrokerError:
        return False
    return True


@contextmanager
def running(found):
    try:
        found.start()
        yield found
    finally:
        found.close()


def any_broker(port=None):
    if address := os.environ.get("MEMWEIR_TEST_KAFKA"):
        return Broker(address)
    return (DockerBroker if _docker_runs() else JarBroker)(port or free_port())


def or_skip(make):
    try:
        return make()
    except NoBrokerError as error:
        why = f"No broker: set MEMWEIR_TEST_KAFKA, run Docker, or install Java and Maven. {error}"
    return (pytest.fail if os.environ.get("CI") else pytest.skip)(why)


@pytest.fixture(scope="session")
def broker():
    with running(or_skip(any_broker)) as found:
        yield found


def kafka_settings(broker, **kafka):
    """Settings for a new, empty log on this broker."""
    defaults = {
        "bootstrap": broker.address,
        "prefix": f"test-{uuid.uuid4().hex[:8]}.",
        "partitions": 3,
        "session_timeout_seconds": 6,
    }
    return Settings(kafka=KafkaSettings(**defaults | kafka))


def main():
    parser = argparse.ArgumentParser(description="Run a throwaway Kafka broker until interrupted.")
    parser.add_argument("--port", type=int, default=9092)
    port = parser.parse_args().port
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with running(any_broker(port)) as found:
            print(f"Kafka is at {found.address}. Ctrl-C stops it and deletes its data.", flush=True)
            while True:
                time.sleep(3600)
    except NoBrokerError as error:
        sys.exit(f"{error}\nKafka needs Docker, or Java 17 and Maven.")
    except KeyboardInterrupt:
        pass


if __name__ == "__main__":
    main()
