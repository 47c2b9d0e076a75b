"""The commands for running on Kafka: worker, topics and schema."""

import argparse
import json
import logging
import os
import shlex
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from .common import Arguments, Commands, emit, settings_of

SCHEMAS = {
    "inbox": ("event", "Event"),
    "commands": ("command", "Command"),
    "events": ("record", "Record"),
    "accepted": ("outcome", "OutcomeMessage"),
    "rejected": ("outcome", "OutcomeMessage"),
    "pending": ("outcome", "OutcomeMessage"),
    "dead-letter": ("record", "DeadLetter"),
    "event": ("event", "Event"),
    "command": ("command", "Command"),
    "memory": ("memory", "Memory"),
    "decision": ("memory", "Decision"),
    "receipt": ("memory", "Receipt"),
    "card": ("memory", "Card"),
    "policy": ("policy", "GatePolicy"),
}
"""Each public topic and record, with its module in `schemas` and its model."""


def register(commands: Commands) -> None:
    worker = commands.add("worker", "run the pipeline's stages on Kafka", run_worker)
    worker.add_argument(
        "--stages",
        metavar="A,B",
        help="some of intake, extract, classify, match, evidence, decide, route (default: all)",
    )
    worker.add_argument(
        "--health-file",
        type=Path,
        metavar="FILE",
        help="touch this file at each heartbeat, unless the broker or a stage is failing",
    )
    topics = commands.add("topics", "show the Kafka topics and ACLs that memweir needs", run_topics)
    topics.add_argument(
        "--create", action="store_true", help="create the missing topics, and check them all"
    )
    schema = commands.add("schema", "print the JSON Schema of a topic or a record", run_schema)
    schema.add_argument(
        "name", metavar="NAME", type=str.lower, choices=SCHEMAS, help=", ".join(SCHEMAS)
    )


def run_worker(args: Arguments) -> None:
    from ...streams.topology import STAGES
    from ..engine.wiring import build_extractor
    from ..extras import needs_extra
    from ..ipc.owner import unusable

    named = [name.strip() for name in args.stages.split(",")] if args.stages is not None else STAGES
    if unknown := [name for name in named if name not in STAGES]:
        args.parser.error(f"there is no stage {unknown[0]!r}: choose from {', '.join(STAGES)}")
    settings = settings_of(args)
    _require_broker(args.parser, settings.kafka.bootstrap)
    for name in ("FAUST_LOOP", "F_LOOP"):  # Faust would switch event loops as it is imported.
        os.environ.pop(name, None)
    with needs_extra("kafka"):
        from ...streams.runners.kafka.worker.main import run_worker

    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", level=logging.WARNING)
    logging.getLogger("memweir").setLevel(logging.INFO)
    # These log each retry. The worker reports every failure once, with its cause.
    for library in ("aiokafka", "faust", "mode", "asyncio"):
        logging.getLogger(library).setLevel(logging.CRITICAL)
    _allow_open_files()
    stages = [name for name in STAGES if name in named]
    extractor = build_extractor(settings) if "extract" in stages else None
    if args.health_file and not args.health_file.parent.is_dir():
        args.parser.error(f"--health-file: there is no folder {args.health_file.parent}")
    healthy = args.health_file.touch if args.health_file else lambda: None
    try:
        Path(args.data).mkdir(mode=0o700, parents=True, exist_ok=True)
        run_worker(Path(args.data, "kafka"), settings, stages, extractor, healthy)
    except OSError as error:
        raise unusable(Path(args.data), error) from error


def _require_broker(parser: argparse.ArgumentParser, bootstrap: str | None) -> None:
    if not bootstrap:
        parser.error("name a broker with --kafka HOST:PORT, MEMWEIR_KAFKA or kafka.bootstrap")


def _allow_open_files() -> None:
    """A worker holds three files for each partition of each stage."""
    with suppress(ImportError, ValueError, OSError):
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        most = 65536 if hard == resource.RLIM_INFINITY else min(hard, 65536)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, most), hard))


def run_topics(args: Arguments) -> None:
    from ...streams.log.kafka.topics import ALL, grants, needs
    from ..extras import needs_extra

    settings = settings_of(args)
    kafka, days = settings.kafka, settings.limits.dead_letter_days
    if args.create:
        _require_broker(args.parser, kafka.bootstrap)
        with needs_extra("kafka"):
            from ...streams.log.kafka.log import KafkaLog

        log = KafkaLog(kafka, days)
        log.close()
        ready = {"topics": [kafka.prefix + topic for topic in ALL], "partitions": log.partitions}
        emit(args, ready, lambda: f"{len(ALL)} topics are ready, of {log.partitions} partitions.")
        return
    replicas = kafka.replication or 3
    safety = {"min.insync.replicas": "2"} if replicas > 2 else {}
    configs = {
        kafka.prefix + topic: {k: str(n.value) for k, n in needs(topic, kafka, days).items()}
        | safety
        for topic in ALL
    }
    shape = {"partitions": kafka.partitions, "replication": replicas}
    listing = {
        "topics": [{"name": name, **shape, "config": config} for name, config in configs.items()],
        "acls": [grant._asdict() for grant in grants(kafka)],
    }
    server = f"--bootstrap-server {shlex.quote(kafka.bootstrap or 'HOST:PORT')}"
    lines = ["# Topics. memweir creates them itself where it is allowed to."]
    for name, config in configs.items():
        create = f"--create --topic {name} --partitions {kafka.partitions}"
        lines.append(f"kafka-topics.sh {server} {create} --replication-factor {replicas} \\")
        lines.append("  " + " ".join(f"--config {key}={value}" for key, value in config.items()))
    lines += ["", "# ACLs. Put each role's own principal in place of its name."]
    for grant in grants(kafka):
        words = [f"kafka-acls.sh {server} --add --allow-principal User:{grant.role}"]
        words += [f"--operation {operation}" for operation in grant.operations]
        words += [f"--{grant.resource} {shlex.quote(grant.name)}"]
        lines.append(" ".join(words + ["--resource-pattern-type prefixed"] * grant.prefixed))
    emit(args, listing, lambda: "\n".join(lines))


def run_schema(args: Arguments) -> None:
    module, name = SCHEMAS[args.name]
    model = getattr(import_module(f"...schemas.{module}", __package__), name)
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema"} | model.model_json_schema()
    print(json.dumps(schema, ensure_ascii=False, indent=2))
