"""What is deleted from the SQLite log leaves no byte in its file, however the rows were churned."""

import random
from contextlib import closing

import pytest

from memweir.schemas.topics import DECISIONS, EVENTS
from memweir.streams.log.contract import Write
from memweir.streams.log.sqlite import SqliteLog
from memweir.streams.log.sqlite_layout import UNDECIDED

USERS = 60


def owner(user):
    return f"{user:032x}"


def word(user):
    return b"secret of %04d" % user


@pytest.mark.parametrize("seed", range(2))
def test_no_copy_of_a_deleted_value_stays_in_the_file_and_its_room_is_given_back(tmp_path, seed):
    chance, path = random.Random(seed), tmp_path / "log.sqlite"

    def writes(topic, users):
        sizes = chance.choices(
            [100, 300, 900, 2000, 4000, 20_000], [4, 4, 4, 4, 4, 1], k=len(users)
        )
        return [
            Write(topic, 0, f"{owner(user)}/inbox.0.0//00", word(user) + b"." * size)
            for user, size in zip(users, sizes, strict=True)
        ]

    with closing(SqliteLog(path, durable=False)) as log:
        while (end := log.ends(DECISIONS)[0]) < 1500:
            users = chance.choices(range(USERS), k=chance.choice([1, 1, 3, 40]))
            log.append(writes(EVENTS, users) + writes(UNDECIDED, users) + writes(DECISIONS, users))
            for queue in (EVENTS, UNDECIDED):
                log.release(queue, 0, end - 100)
        log.scrub()
        full = path.stat().st_size
        for user in range(USERS - 5):
            assert word(user) in path.read_bytes()
            for topic in (EVENTS, UNDECIDED, DECISIONS):
                log.delete(log.keys(topic, owner(user)))
            log.scrub()
            assert word(user) not in path.read_bytes()
        assert list(log.owners(DECISIONS)) == [owner(user) for user in range(USERS - 5, USERS)]
        assert all(e.value.startswith(word(int(e.key[:32], 16))) for e in log.scan(DECISIONS))
    assert path.stat().st_size < full / 4


@pytest.mark.parametrize("key", [None, "", "b", "AB/ab", "00/inbox.0.1//0f", "a/b/c/d/e", "0 0"])
def test_any_key_is_read_back_as_it_was_written(tmp_path, key):
    with closing(SqliteLog(tmp_path / "log.sqlite")) as log:
        log.append([Write(DECISIONS, 0, key, b"value")])
        assert [entry.key for entry in log.scan(DECISIONS)] == [key]
