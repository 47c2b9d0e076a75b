"""The Faust app: one agent for each stage, in one group that shares out the partitions."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import faust
import mode
from faust.transport.utils import DefaultSchedulingStrategy

from .....schemas.settings import KafkaSettings
from .....schemas.topics import Position
from ....log.contract import Entry
from ....log.kafka.access import hosts, security
from ....log.kafka.reader import PAGE_BYTES, Part, key_text
from ....log.kafka.topics import group
from .stage_thread import StageThread

Joined = Callable[[list[Part]], None]

_SHORT_RUN = 4


class Skimming(DefaultSchedulingStrategy):
    """Of a long run of messages the agent gets the last, and its queue reads the rest in one page.

    Faust spends more on delivering a message than most stages do on answering it. After a burst it
    would still be delivering what was long since answered, while new messages waited behind.
    """

    def iterate(self, records: Mapping[Any, list[Any]]) -> Iterator[tuple[Any, Any]]:
        for partition, run in records.items():
            for record in run if len(run) <= _SHORT_RUN else run[-1:]:
                yield partition, record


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


def build_app(settings: KafkaSettings, threads: Sequence[StageThread], joined: Joined) -> faust.App:
    session = settings.session_timeout_seconds
    app = App(
        group(settings),
        env={},  # Faust would let BROKER_URL, APP_VERSION and the like override what is given here.
        broker=[f"kafka://{f'[{h}]' if ':' in h else h}:{port}" for h, port in hosts(settings)],
        broker_client_id="memweir-worker",
        broker_credentials=_credentials(settings),
        broker_session_timeout=session,
        broker_rebalance_timeout=session,
        broker_heartbeat_interval=min(3.0, session / 6),
        broker_request_timeout=session + max(5.0, settings.timeout_seconds),
        consumer_auto_offset_reset="latest",  # A queue reads any backlog from the log itself.
        consumer_max_fetch_size=PAGE_BYTES,
        ConsumerScheduler=Skimming,
        agent_supervisor=mode.CrashingSupervisor,
        key_serializer="raw",
        value_serializer="raw",
        stream_recovery_delay=0,
        stream_wait_empty=False,
        topic_allow_declare=False,
        topic_disable_leader=True,
        web_enabled=False,
    )
    for stage_thread in threads:
        _add_agent(app, stage_thread, settings.prefix)

    async def revoked(*_: Any, **__: Any) -> None:
        for stage_thread in threads:
            stage_thread.assign(None)

    async def assigned(*signal: Any, **_: Any) -> None:
        partitions = signal[1]
        parts = [(tp.topic.removeprefix(settings.prefix), tp.partition) for tp in partitions]
        for stage_thread in threads:
            stage_thread.assign(parts)
        joined(parts)

    app.on_partitions_revoked.connect(revoked)
    app.on_partitions_assigned.connect(assigned)
    return app


def _add_agent(app: faust.App, stage_thread: StageThread, prefix: str) -> None:
    async def stage(stream: Any) -> None:
        async for event in stream.events():
            message = event.message
            at = Position(message.topic.removeprefix(prefix), message.partition, message.offset)
            stage_thread.offer(Entry(at, key_text(message.key), message.value, message.timestamp))

    # Nothing is acknowledged to Faust, which would commit past a message that was never answered.
    names = [prefix + topic for topic in stage_thread.topics]
    app.agent(app.topic(*names, acks=False, allow_empty=True), name=stage_thread.name)(stage)


def _credentials(settings: KafkaSettings) -> Any:
    options = security(settings)
    context = options.get("ssl_context")
    if "sasl_mechanism" in options:
        return faust.SASLCredentials(
            username=options["sasl_plain_username"],
            password=options["sasl_plain_password"],
            mechanism=options["sasl_mechanism"],
            ssl_context=context,
        )
    return faust.SSLCredentials(context) if context else None
