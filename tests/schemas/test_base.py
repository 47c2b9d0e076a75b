"""Logged records share their empty lists, and what a caller is given does not."""

import operator

import pytest

from memweir import Memweir
from memweir.schemas.findings import Candidate


@pytest.mark.parametrize(
    "change",
    [
        lambda steps: steps.append("x"),
        lambda steps: steps.extend("x"),
        lambda steps: steps.insert(0, "x"),
        lambda steps: operator.iadd(steps, ["x"]),
        lambda steps: operator.setitem(steps, slice(None), ["x"]),
    ],
)
def test_a_shared_default_cannot_be_filled(change):
    one, other = (Candidate(kind="skill", text=text) for text in "ab")
    assert one.steps is other.steps
    with pytest.raises(TypeError, match="cannot be changed"):
        change(one.steps)
    assert other.steps == []


def test_a_json_schema_shows_the_shared_default():
    assert Candidate.model_json_schema()["properties"]["steps"]["default"] == []


def test_a_caller_can_change_the_lists_of_a_memory(tmp_path):
    with Memweir(tmp_path) as client:
        [decision] = client.add("I live in Leeds.", user_id="ana").decisions
        decision.memory.steps.append("mine")
        client.recall("Where do I live?", user_id="ana").items[0].steps.append("mine")
        assert client.memories(user_id="ana")[0].steps == []
