"""A client's side of the pipeline on Kafka. The stages themselves run in `memweir worker`."""

import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from datetime import timedelta
from pathlib import Path

from ....schemas import topics
from ....schemas.command import VERDICTS, Command
from ....schemas.errors import IncompatibleError, MemweirError, UnavailableError, WaitTimeoutError
from ....schemas.ids import EVERYONE, NOBODY, partition_of
from ....schemas.record import Record
from ....schemas.settings import Settings
from ....schemas.topics import Position
from ...log.contract import Entry, Write
from ...log.kafka.access import within
from ...log.kafka.log import KafkaLog, Tombstone
from ...log.kafka.topics import RECORD_BYTES, compacted_within, deleted_within
from ...log.sqlite import SqliteLog
from ...stages.intake import masked_for_inbox
from ...stages.questions import OpenQuestions
from ...topology import STAGES
from ..contract import Health, Listener, Submission
from .follower import Follower
from .progress import Progress
from .subset import open_journal, open_shared_journal
from .tracker import Tracker, pipeline_health, stage_problems, without_worker
from .worker.folders import WorkerFolders

PATIENCE = 4
"""With no timeout, a wait outlasts a stage that makes no progress by this many Kafka timeouts."""
_ANSWER_SECONDS = 0.5
"""Most answers come sooner than this. Only after it does a wait ask how far the stages are."""


def has_workers(log: KafkaLog) -> bool:
    """Whether any worker runs on this log. One that was killed counts for its session timeout."""
    progress = Progress(log)
    progress.refresh()
    return bool(progress.heartbeats())


class KafkaPipeline:
    def __init__(self, directory: Path, settings: Settings) -> None:
        self._timeout = settings.kafka.timeout_seconds
        self._letter_seconds = settings.limits.dead_letter_days * 86400
        self._folders = WorkerFolders(directory)
        self._closed = False
        with ExitStack() as stack:
            self.log = KafkaLog(settings.kafka, settings.limits.dead_letter_days)
            stack.callback(self.log.close)
            directory.mkdir(mode=0o700, parents=True, exist_ok=True)
            count = self.log.partitions
            self.journal, self.served = open_journal(directory, count, settings.server.partitions)
            stack.callback(self.journal.close)
            self.shared_journal: SqliteLog | None = None
            """The shared tier of the partitions that are not served, if there are any."""
            if len(self.served) < count:
                self.shared_journal = open_shared_journal(directory, count)
                stack.callback(self.shared_journal.close)
            self.progress = Progress(self.log)
            self._follower = Follower(
                self.log, self.journal, self._letter_seconds, self.served, self.shared_journal
            )
            stack.pop_all()

    def start(self, listener: Listener) -> None:
        self.progress.refresh()
        self._follower.start(listener)

    def publish(
        self, submissions: Sequence[Submission], timeout: float | None = None
    ) -> list[Position]:
        questions = OpenQuestions()
        masked = [(owner, masked_for_inbox(value, questions)) for owner, value in submissions]
        # What is cut short is still over every limit, so it becomes a dead letter all the same.
        writes = [
            Write(topics.INBOX, self._home(owner), owner, value[:RECORD_BYTES])
            for owner, value in masked
        ]
        with within(timeout):
            return self._append(writes)

    def _home(self, owner: str) -> int:
        return 0 if owner == NOBODY else partition_of(owner, self.log.partitions)

    def command(self, command: Command) -> Position:
        if command.command not in VERDICTS:
            command = command.model_copy(update={"after": self.log.ends(topics.INBOX)})
        value = command.model_dump_json(exclude_defaults=True).encode()
        # One partition keeps commands in the order in which they were given.
        return self._append([Write(topics.OPERATIONS, 0, command.command, value)])[0]

    def _append(self, writes: list[Write]) -> list[Position]:
        read = {write[:2]: self.progress.position(write[:2]) for write in writes}
        origins = self.log.append(writes)
        if stale := [at for at in origins if at.offset < read[at[:2]]]:
            raise IncompatibleError(
                f"{self.log.settings.prefix}{stale[0].topic} was deleted and made anew, so new "
                "input would be taken for old. Back up, and restore under a new kafka.prefix."
            )
        return origins

    def dismiss(self, letter: Position) -> None:
        for entry in self.journal.read(*letter, 1):
            if entry.position == letter:
                self.log.append([Tombstone(*letter[:2], entry.key or "")])
        self.journal.delete([letter])

    def wait_for(self, owner: str, origin: Position, timeout: float | None) -> None:
        erasures: list[Record] = []

        def answered() -> bool:
            if owner == EVERYONE or erasures:
                return False
            if entry := self._told(topics.DECISIONS, owner, origin):
                record = _if_notable(entry)
                if record and record.erasure:
                    erasures.append(record)  # Wait on, until every stage has scrubbed its replica.
                    return False
                if not (record and record.refusal):
                    return True
            return self._told(topics.DEAD_LETTER, owner, origin) is not None

        began, changed = time.monotonic(), self._follower.changed
        with changed:
            brief = _ANSWER_SECONDS if timeout is None else min(timeout, _ANSWER_SECONDS)
            if owner != EVERYONE:
                changed.wait_for(lambda: self._closed or answered() or erasures, brief)
        self._follow(Tracker(self.log, self.progress, origin), answered, began, timeout)
        if erasures:
            self._folders.clear_unused(0)

    def _told(self, topic: str, owner: str, origin: Position) -> Entry | None:
        entry = self.journal.answer(topic, owner, origin)
        known = entry and entry.position.offset < self._follower.told[entry.position[:2]]
        return entry if known else None

    def wait(self, timeout: float | None) -> None:
        tracker = Tracker(self.log, self.progress, None)
        self._follow(tracker, lambda: False, time.monotonic(), timeout)

    def catch_up(self) -> None:
        """Return once the listener knows all that has been decided so far."""
        follower, ends = self._follower, self.log.ends_of(self._follower.told)

        def level() -> bool:
            return all(follower.told[part] >= end for part, end in ends.items())

        with follower.changed:
            follower.changed.wait_for(lambda: self._closed or level(), self._timeout)
        if not level():
            raise WaitTimeoutError(f"A server is behind the log. {follower.trouble or ''}".strip())

    def _follow(
        self, tracker: Tracker, answered: Callable[[], bool], began: float, timeout: float | None
    ) -> None:
        follower, reached, moved = self._follower, tracker.reached, began
        while True:
            if self._closed:
                raise UnavailableError("The client was closed. Its input is kept.")
            told, outage = follower.told, None
            left = None if timeout is None else max(1.0, began + timeout - time.monotonic())
            try:
                with within(left):
                    if answered() or tracker.is_over(told):
                        return
            except UnavailableError as error:
                outage = error
            now = time.monotonic()
            if tracker.reached != reached:
                reached, moved = tracker.reached, now
            if timeout is not None and now - began >= timeout:
                causes = self._causes(tracker, outage)
                raise WaitTimeoutError(f"Not decided within {timeout:g} s. {causes}")
            if timeout is None and now - moved > self._patience(tracker, outage):
                causes = self._causes(tracker, outage)
                raise WaitTimeoutError(f"Nothing has moved for {now - moved:.0f} s. {causes}")
            if isinstance(follower.trouble, IncompatibleError):
                raise IncompatibleError(str(follower.trouble))
            with follower.changed:
                if follower.told is told:
                    follower.changed.wait(min(0.25, max(0.02, (now - began) / 20)))

    def _patience(self, tracker: Tracker, outage: MemweirError | None) -> float:
        hopeless = outage or (tracker.stage and without_worker(self.progress, [tracker.stage]))
        return self._timeout * (1 if hopeless else PATIENCE)

    def _causes(self, tracker: Tracker, outage: MemweirError | None) -> str:
        if trouble := outage or self._follower.trouble:
            return f"The input is kept. {trouble}"
        ahead = list(STAGES[STAGES.index(tracker.stage) :]) if tracker.stage else []
        problems = stage_problems(self.progress, ahead) if ahead else []
        waiting = f"It waits for {tracker.stage or 'the projectors'}."
        return " ".join(["The input is kept.", waiting, *problems])

    def health(self) -> Health:
        """With the broker out of reach, the lag is unknown and left empty."""
        health = Health({}, [])
        try:
            with within(5):
                health = pipeline_health(
                    self.log, self.progress, time.time() - self._letter_seconds
                )
        except UnavailableError as error:
            health.problems.append(str(error))
        if health.lag and (trouble := self._follower.trouble):
            health.problems.append(f"The journal is not following the decisions: {trouble}")
        return health

    def erasure_deadlines(self) -> dict[str, timedelta | None]:
        configs, prefix = self.log.configs, self.log.settings.prefix
        permanent = compacted_within(configs[topic] for topic in topics.PERMANENT)
        deadlines = {"the broker's files for the permanent topics": permanent}
        trims = any(beat.trims for beat in self.progress.heartbeats())
        for topic in topics.EXPIRING:
            trimmed = trims and topic in topics.INPUTS
            deadlines[f"the Kafka topic {prefix}{topic}"] = deleted_within(configs[topic], trimmed)
        return deadlines

    def close(self) -> None:
        self._closed = True
        self._follower.stop()
        self.log.close()
        self._follower.join()
        self.journal.close()
        if self.shared_journal:
            self.shared_journal.close()


def _if_notable(entry: Entry) -> Record | None:
    """The record, if it may be an erasure or a refusal. Most are neither, and are not parsed."""
    value = entry.value or b""
    return Record.decode(value) if b'"erasure":' in value or b'"refusal":' in value else None
