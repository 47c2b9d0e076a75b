"""A worker's tasks on a real broker, turned one at a time, so that a test can choose the order."""

import itertools
import json
import threading
from contextlib import closing, contextmanager

from memweir.app.engine.wiring import build_extractor
from memweir.schemas import topics
from memweir.schemas.command import Command
from memweir.schemas.ids import owner_of
from memweir.schemas.packing import json_of
from memweir.schemas.record import DeadLetter, Record
from memweir.streams.runners.contract import Submission
from memweir.streams.runners.kafka.client import KafkaPipeline
from memweir.streams.runners.kafka.progress import READER, Progress
from memweir.streams.runners.kafka.replica import key_of
from memweir.streams.runners.kafka.worker.stage_thread import open_task
from memweir.streams.runners.kafka.worker.task import WorkerContext
from memweir.streams.topology import STAGES


class Signed:
    """The real extractor, whose answers say who gave them, as an LLM's would differ."""

    def __init__(self, settings, name):
        self._real, self.name = build_extractor(settings), name
        self.read_texts, self.forgotten = [], 0

    def read(self, jobs):
        self.read_texts += [job.event.text for job in jobs]
        return self._real.read(jobs)

    def propose(self, reading, earlier):
        return self._real.propose(reading, earlier).model_copy(update={"note": self.name})

    def forget(self):
        self.forgotten += 1


class SteppedWorker:
    """One worker that holds every partition, whatever other workers do."""

    def __init__(self, settings, log, folder):
        folder.mkdir(exist_ok=True)
        self.extractor = Signed(settings, folder.name)
        self.context = WorkerContext(settings, log, Progress(log), folder, self.extractor)
        self._tasks = {}

    def task(self, topic, partition=0):
        if (part := (topic, partition)) not in self._tasks:
            parts = self.context.log.parts(topic) if topic == topics.INBOX else [part]
            self._tasks[part] = open_task(self.context, tuple(parts))
        return self._tasks[part]

    def look(self, topic, partition=0):
        """See what has come, without answering it yet."""
        task = self.task(topic, partition)
        task.sweep(self.context.log.ends_of(task.watched))
        self.deliver(task)
        return task

    def deliver(self, task):
        """Do what the stage's agent does, and say whether anything came."""
        came = False
        for queue in task.queues:
            while queue.has_room:
                page = self.context.log.page(queue.part, start := queue.next)
                queue.put(start, page)
                came = came or page.next > start
                if page.next >= page.end or page.next == start:
                    break
        return came

    def run(self, *stages, report=True):
        for topic, partition in self.context.log.parts(*READER):
            if READER[topic] in (stages or STAGES) and (topic != topics.INBOX or partition == 0):
                task = self.look(topic, partition)
                while task.turn() or self.deliver(task):
                    pass
        if report:
            self.context.progress.flush()

    def settle(self):
        """Answer everything, then write the tombstones, then read them."""
        for _ in range(3):
            self.run()

    def close(self):
        for task in self._tasks.values():
            task.close()
        self._tasks.clear()


@contextmanager
def working(*workers):
    """Keep turning tasks, so that a client's waits end.

    Several workers take turns: each stops once something more is decided, and the next starts.
    """
    done, log = threading.Event(), workers[0].context.log

    def turn():
        for worker in itertools.cycle(workers):
            decided = log.ends(topics.DECISIONS)
            while len(workers) == 1 or log.ends(topics.DECISIONS) == decided:
                if done.wait(0.01):
                    return
                worker.run()
            worker.close()

    thread = threading.Thread(target=turn)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
        for worker in workers:
            worker.close()


class Rig:
    def __init__(self, settings, directory):
        self.settings, self.directory = settings, directory
        self.pipeline = KafkaPipeline(directory / "client", settings)
        self.log, self._workers = self.pipeline.log, []
        self._origins = {}
        self.pipeline.start(lambda _: None)

    def worker(self, name):
        self._workers.append(SteppedWorker(self.settings, self.log, self.directory / name))
        return self._workers[-1]

    def say(self, text, user="ana", **fields):
        value = json.dumps({"user_id": user, "text": text, **fields}).encode()
        return self.pipeline.publish([Submission(owner_of("default", user), value)])[0]

    def standing(self, topic):
        """The values that compaction would leave on a topic."""
        latest = {entry.key: entry.value for entry in entries(self.log, topic)}
        return [value for value in latest.values() if value is not None]

    def holding(self, word, compacted=True):
        """The permanent topics that hold a word, or a finding about the event that had it.

        That is after compaction, or else as the broker has them now.
        """
        stored = {topic: list(entries(self.log, topic)) for topic in topics.PERMANENT}
        said = self._origins.setdefault(word, set())
        said |= {key_of(e).origin for e in stored[topics.CANDIDATES] if _has(e, word)}

        def holds(entry):
            return _has(entry, word) or (
                _has(entry, '"references":') and key_of(entry).origin in said
            )

        latest = {t: {e.key: e for e in found}.values() for t, found in stored.items()}
        return {
            t for t, found in (latest if compacted else stored).items() if any(map(holds, found))
        }

    def decided(self):
        self.pipeline.wait(20)
        found = self.pipeline.journal.scan(topics.DECISIONS)
        return [Record.decode(entry.value) for entry in found]

    @contextmanager
    def newcomer(self):
        """The journal of a client that opens an empty directory now."""
        with closing(KafkaPipeline(self.directory / "newcomer", self.settings)) as pipeline:
            pipeline.start(lambda _: None)
            yield pipeline.journal

    def close(self):
        for worker in self._workers:
            worker.close()
        self.pipeline.close()


def _has(entry, word):
    return bool(entry.value) and word.encode() in entry.value + json_of(entry.value)


def entries(log, topic):
    for partition in range(log.partitions):
        start = 0
        while page := log.read(topic, partition, start, 10_000):
            yield from page
            start = page[-1].position.offset + 1


def files_holding(word, directory):
    found = []
    for file in directory.rglob("*"):
        try:
            found += [file] if file.is_file() and word.encode() in file.read_bytes() else []
        except FileNotFoundError:
            continue
    return found


def erase(rig, **fields):
    return rig.pipeline.command(Command(command="erase", user_id="ana", **fields))


def texts(records):
    return [record.event.text if record.event else "marker" for record in records]


def letters(rig):
    rig.pipeline.wait(20)
    found = rig.pipeline.journal.scan(topics.DEAD_LETTER)
    return [DeadLetter.decode(entry.value) for entry in found]
