"""The Faust app: one agent for each stage, in one group that shares out the partitions."""

import logging
from collections.abc import Callable, Sequence
from typing import Any

import faust
import mode

from .....schemas.topics import INBOX
from ....log.kafka.pages import Part
from ....log.kafka.topics import group
from .assignor import Assignor
from .stage_thread import StageThread
from .task import WorkerContext
from .transport import Delivery, Source, Transport

Joined = Callable[[list[Part]], None]

_NEVER_MS = 2**31 - 1


class App(faust.App):
    logger = logging.getLogger("faust")

    class BootStrategy(faust.App.BootStrategy):
        # Faust's producer is not idempotent and only logs a failed delivery, so the log writes.
        enable_kafka_producer = False
        enable_web = False

    def _init_fixups(self) -> list[Any]:
        """Do not set up the Django project that the environment may name."""
        return []

    async def on_first_start(self) -> None:
        """Make no folders: there are no tables."""


def build_app(context: WorkerContext, threads: Sequence[StageThread], joined: Joined) -> faust.App:
    settings = context.settings.kafka
    app = App(
        group(settings),
        env={},  # Faust would let BROKER_URL, APP_VERSION and the like override what is given here.
        broker_session_timeout=settings.session_timeout_seconds,
        agent_supervisor=mode.CrashingSupervisor,
        key_serializer="raw",
        value_serializer="raw",
        stream_recovery_delay=0,
        stream_wait_empty=False,
        topic_allow_declare=False,
        topic_disable_leader=True,
        web_enabled=False,
    )

    def wanted() -> dict[Part, int]:
        return {part: start for thread in threads for part, start in thread.wanted().items()}

    app.transport = transport = Transport(app.conf.broker_consumer, app)
    options = context.log.options | _group_options(context)
    transport.source = Source(options, settings.prefix, wanted, context.progress.position)
    for thread in threads:
        _add_agent(app, thread, settings.prefix)

    async def revoked(*_: Any, **__: Any) -> None:
        for thread in threads:
            thread.assign(None)

    async def assigned(*signal: Any, **_: Any) -> None:
        partitions = signal[1]
        parts = [(tp.topic.removeprefix(settings.prefix), tp.partition) for tp in partitions]
        for thread in threads:
            thread.assign(parts)
        joined(parts)

    app.on_partitions_revoked.connect(revoked)
    app.on_partitions_assigned.connect(assigned)
    return app


def _group_options(context: WorkerContext) -> dict[str, Any]:
    settings = context.settings.kafka
    session = int(1000 * settings.session_timeout_seconds)
    return {
        "client_id": "memweir-worker",
        "group_id": group(settings),
        "partition_assignment_strategy": [Assignor(settings.prefix + INBOX)],
        "session_timeout_ms": session,
        "rebalance_timeout_ms": session,
        "heartbeat_interval_ms": min(3000, session // 6),
        "request_timeout_ms": session + int(1000 * max(5.0, settings.timeout_seconds)),
        # A stage that waits for its LLM endpoint asks for nothing, and keeps its partitions.
        "max_poll_interval_ms": _NEVER_MS,
    }


def _add_agent(app: faust.App, thread: StageThread, prefix: str) -> None:
    async def stage(stream: Any) -> None:
        # The stage computes on its own thread, or it would hold up the other agents.
        async for event in stream.events():
            delivery: Delivery = event.message.value
            thread.deliver(delivery.part, delivery.start, delivery.page)
            delivery.taken.set()

    # Nothing is acknowledged to Faust, which would commit past a message that was never answered.
    names = [prefix + topic for topic in thread.topics]
    app.agent(app.topic(*names, acks=False), name=thread.name)(stage)
