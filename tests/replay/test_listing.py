"""Searching and filtering a user's memories, and a tenant's users."""

import pytest
from journals import Bench, episode, fact, owner, said

from memweir.language.model.encoder import load_encoder
from memweir.language.model.vectors import pack
from memweir.schemas.errors import InvalidInputError, NotFoundError
from memweir.schemas.settings import EmbedderSettings

ANA = owner("ana")


@pytest.fixture(scope="module")
def projector(tmp_path_factory):
    encoder = load_encoder(EmbedderSettings())

    def told(id, claim, user="ana", **fields):
        record = said(user, id, claim, **fields)
        vectors = [pack(encoder.embed([claim.text])[0])]
        return record.having(
            extraction=record.extraction.having(vectors=vectors, encoder=encoder.name)
        )

    records = [
        told("1", episode("Painted the fence blue"), metadata={"n": 1, "tags": ["a"]}),
        told(
            "2", episode("Rode my blue bicycle"), scope={"project": "atlas"}, metadata={"n": True}
        ),
        told("3", episode("Bought a new bike"), scope={"project": "borealis"}, metadata={"n": 1.0}),
        told("4", fact("home", "Lisbon"), scope={"agent": "coder"}),
        told("5", episode("Sold the blue bicycle"), status="rejected"),
        told("6", episode("钥匙放在花盆下面 (100%)")),
        *(told("1", episode("A blue bicycle"), user) for user in ("Ben", "ÅSA_1", "åsa%2")),
    ]
    with Bench(tmp_path_factory.mktemp("listing"), records) as bench:
        yield bench.projector


def ids(projector, **options):
    return "".join(memory.event_ids[0] for memory in projector.memories(ANA, **options))


@pytest.mark.parametrize(
    ("options", "found"),
    [
        ({"query": "blue bicycles"}, "213"),
        ({"query": "lis"}, "4"),
        ({"query": "花盆"}, "6"),
        ({"query": "(100%"}, "6"),
        ({"query": "' OR true --"}, ""),
        ({"query": "9" * 2_000_000, "kind": "fact"}, ""),
        ({"query": " "}, "12346"),
        ({"query": "bicycle", "status": "rejected"}, "5"),
        ({"scope": {"project": "atlas"}}, "1246"),
        ({"metadata": {"n": 1}}, "13"),
        ({"metadata": {"n": 1, "tags": ["a"]}}, "1"),
        ({"metadata": {"n": True}}, "2"),
        ({"query": "bicycle", "scope": {"project": "borealis"}, "metadata": {"n": 1}}, "3"),
    ],
)
def test_memories_are_searched_and_filtered(projector, options, found):
    assert ids(projector, **options) == found


def test_a_search_is_paged_and_counted_in_full(projector):
    [first] = projector.memories(ANA, query="blue bicycles", limit=1)
    assert ids(projector, query="blue bicycles", after=first.id) == "13"
    counts = projector.memory_counts(ANA, query="blue bicycles")
    assert counts == {("episode", "active"): 3, ("episode", "rejected"): 1}
    assert projector.memory_counts(ANA)["fact", "active"] == 1
    assert projector.memory_counts(owner("nobody"), query="blue") == {}
    with pytest.raises(NotFoundError):
        projector.memories(ANA, query="Lisbon", after=first.id)
    with pytest.raises(InvalidInputError, match="Unicode"):
        projector.memories(ANA, query="\ud800")


def test_users_are_found_by_any_part_of_the_id_in_any_case(projector):
    assert projector.users("default", query="ÅSa") == ["ÅSA_1", "åsa%2"]
    assert projector.users("default", query="%") == ["åsa%2"]
    assert projector.users("default", limit=2, after="Ben") == ["ana", "ÅSA_1"]
    assert (projector.user_count("default", query="N"), projector.user_count("other")) == (2, 0)
