"""After any mix of operations, no file of the store holds an erased word or a credential."""

import random
from contextlib import suppress
from itertools import cycle

import pytest
from files import holding, write_events

from memweir import InvalidInputError, Memweir, Settings
from memweir.app.cli.main import main
from memweir.app.restore import restore

VERBS = [
    "add",
    "add",
    "import",
    "resend",
    "backup",
    "erase event",
    "erase user",
    "restore",
    "replay",
]
SECRET = "Tq7walnut5512"
SAYINGS = [
    ["My dentist is Dr {}."],
    ["My sister is called {}.", "She lives in Tartu."],
    ["我昨天和{}吃了火锅。"],
    [f"I live in {{}}. My password is {SECRET}."],
]
KEY = f"sk-proj-{SECRET}a1B2c3D4e5F6"
CARRIERS = [
    {"location": f"postgres://ana:{SECRET}@db.example/shop"},
    {"session_id": KEY},
    {"metadata": {KEY: "seen"}},
    {"metadata": {"password": {"previous": [{"value": SECRET}]}}},
    {"metadata": {"headers": [["Accept", "text/html"], ["X-Api-Key", SECRET]]}},
    {"metadata": {"headers": [{"name": "Authorization", "value": SECRET}]}},
]
BARE_REPLY = [{"role": "assistant", "text": "What is the password?"}, {"text": SECRET}]


class World:
    """Each event that is made has a word of its own, and every file and backup is kept."""

    def __init__(self, folder, seed):
        self.folder, self.random = folder, random.Random(seed)
        self.data = folder / "data0"
        self.client = Memweir(self.data)
        self.made, self.files, self.backups = [], [], []
        self.words, self.erased = {}, set()
        plants = [[{"text": "I am at work."} | one] for one in CARRIERS] + [BARE_REPLY]
        self.plants = cycle(self.random.sample(plants, len(plants)))

    def events(self):
        number, user = len(self.made), self.random.choice("ab")
        word = "Zq" + "".join(self.random.choices("aeioubcdfg", k=9))
        self.words[word] = user, f"e{number}"
        said = [{"text": text.format(word)} for text in self.random.choice(SAYINGS)]
        made = [
            {"user_id": user, "session_id": "s", "id": f"e{number + at}"} | fields
            for at, fields in enumerate([*said, *next(self.plants)])
        ]
        made[0] |= self.random.choice(
            [{}, {"time": "2025-03-01"}, {"location": word}, {"metadata": {"note": word}}]
        )
        self.made += made
        return made

    def held(self):
        users = (self.client.export(user_id=user).events for user in "ab")
        ids = {event.id for events in users for event in events}
        return [word for word, (_, id) in self.words.items() if id in ids]

    def add(self):
        for event in self.events():
            self.client.add(**event)

    def import_(self):
        file = self.folder / f"{len(self.files)}.jsonl"
        self.files.append(write_events(file, self.events() + self.events()))
        assert main(["ingest", str(file), f"--data={self.data}"]) == 0

    def resend(self):
        assert main(["ingest", *map(str, self.files), f"--data={self.data}"]) == 0
        self.client.publish(self.made)
        self.client.wait()

    def backup(self):
        self.backups.append(self.folder / f"{len(self.backups)}.backup")
        self.client.backup(self.backups[-1])

    def erase_event(self):
        if held := self.held():
            user, id = self.words[word := self.random.choice(held)]
            self.client.erase(user_id=user, event_id=id)
            self.erased.add(word)

    def erase_user(self):
        user, held = self.random.choice("ab"), self.held()
        with suppress(InvalidInputError):
            self.client.publish([{"userId": user, "text": f"Zqletter, my password is {SECRET}"}])
        self.client.erase(user_id=user)
        self.erased |= {"Zqletter", *(word for word in held if self.words[word][0] == user)}

    def restore(self):
        self.client.close()
        self.data = self.data.with_name(f"{self.data.name}r")
        restore(self.random.choice(self.backups), self.data, Settings())
        self.client = Memweir(self.data)

    def replay(self):
        assert self.client.digest() == self.client.replay().digest


@pytest.mark.parametrize("seed", range(3))
def test_no_erased_word_and_no_credential_is_in_any_file(tmp_path, seed):
    world = World(tmp_path, seed)
    rounds = [world.random.sample(VERBS, len(VERBS)) for _ in range(2)]
    done = []
    try:
        for verb in ["import", "backup", *rounds[0], *rounds[1], "resend"]:
            getattr(world, "import_" if verb == "import" else verb.replace(" ", "_"))()
            done.append(verb)
            assert holding(world.data, SECRET, *world.erased) == [], done
        kept = set(world.words) - world.erased
        assert len(world.erased) > 1
        assert set(world.held()) == kept
        assert all(holding(world.data, word) for word in kept)
    finally:
        world.client.close()
