"""The limits in docs/limits.md, through the client."""

import pytest

from memweir import Memweir
from memweir.schemas.errors import InvalidInputError


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with Memweir(tmp_path_factory.mktemp("data")) as memory:
        yield memory


def nested(depth):
    return {"a": nested(depth - 1)} if depth else 1


@pytest.mark.parametrize(
    ("fields", "limit"),
    [
        ({"text": "x" * 600_000}, "event_bytes"),
        ({"text": "x", "metadata": nested(33)}, "32 levels"),
        ({"text": "x", "metadata": {"a": "x" * 70_000}}, "65536 bytes"),
        ({"text": "x", "session_id": "s" * 513}, "512"),
        ({"signals": {f"s{n}": n for n in range(1001)}}, "1000"),
        ({"text": "x", "proposals": [{"kind": "fact", "text": "x"}] * 201}, "200"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_event_past_a_limit_is_refused_with_the_limit(client, fields, limit):
    with pytest.raises(InvalidInputError, match=limit):
        client.add(**fields, user_id="ana")


def test_a_query_past_the_limit_is_refused_with_the_limit(client):
    with pytest.raises(InvalidInputError, match="query_chars"):
        client.recall("x" * 32_001, user_id="ana")


def test_a_100_kb_message_is_findable_to_its_last_sentence(client):
    filler = "We walked along the river to the old mill and talked about the harvest. " * 1400
    client.add(f"{filler}I hid the spare key under the blue flowerpot.", user_id="bo")
    card = client.recall("Where is the spare key?", user_id="bo")
    assert "blue flowerpot" in card.text
    assert card.tokens <= 500
