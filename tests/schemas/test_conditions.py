import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memweir.schemas import conditions
from memweir.schemas.conditions import evaluate, from_proposal, parse, render, signals_in, to_json
from memweir.schemas.errors import InvalidInputError

WHOLE = (
    "season = summer and 室外.温度 > 28 and hour in 6..12:30 and weekday not in (sat, sun)"
    ' and "door 2" != true and when "I leave home"'
)


def test_a_condition_is_written_as_it_was_read():
    assert render(parse(WHOLE)) == WHOLE
    assert signals_in(WHOLE) == ["season", "室外.温度", "hour", "weekday", "door 2"]
    assert json.loads(to_json(WHOLE))["all"][1] == {"signal": "室外.温度", "op": ">", "value": 28}


@pytest.mark.parametrize(
    ("condition", "readings", "result"),
    [
        ("t > 28", {"t": 29}, True),
        ("t > 28", {"t": "27.5"}, False),
        ("t > 28", {"t": "unavailable"}, None),
        ("t > 28", {}, None),
        ("t > 28 and h < 5", {"h": 9}, False),
        ("t in -5..5", {"t": 5}, True),
        ("hour in 6..12", {"hour": 12}, False),
        ("hour in 22..6", {"hour": 2}, True),
        ("hour = 0", {"hour": 23.5}, True),
        ("hour = 7", {"hour": 8}, False),
        ("month in (dec, 1)", {"month": 12}, True),
        ("weekday = weekend", {"weekday": "Sunday"}, True),
        ("sky not in (rain, snow)", {"sky": "Rain"}, False),
        ("door = true", {"door": "on"}, True),
        ("door = open", {"door": [1]}, None),
        ('when "it rains"', {"": "it rains"}, None),
    ],
)
def test_evaluation_has_three_values(condition, readings, result):
    assert evaluate(parse(condition), readings) is result


@pytest.mark.parametrize(
    ("proposed", "condition"),
    [
        ("outside_temp>=28 AND season == 'x'", "when \"outside_temp>=28 AND season == 'x'\""),
        ("outside_temp>=28 AND season == summer", "outside_temp >= 28 and season = summer"),
        ("__import__('os')", "when \"__import__('os')\""),
        ({"season": "summer", "t": {"gt": 28}}, "season = summer and t > 28"),
        ({"t": "<= 5", "weekday": ["sat", "sun"]}, "t <= 5 and weekday in (sat, sun)"),
        ({"t": {"near": 5}}, r'when "{\"t\": {\"near\": 5}}"'),
    ],
)
def test_a_proposal_becomes_a_condition_or_free_text(proposed, condition):
    assert from_proposal(proposed) == condition


def test_an_error_says_where_and_what():
    with pytest.raises(InvalidInputError, match="needs a value at character 4"):
        parse("t >")


numbers = st.integers(-(10**9), 10**9) | st.floats(-1e12, 1e12)
values = numbers | st.booleans() | st.text(max_size=8)
names = st.sampled_from(conditions.BUILT_INS) | st.text(max_size=8)
any_test = st.one_of(
    st.builds(conditions.Test, names, st.sampled_from(["=", "!=", "<", "<=", ">", ">="]), values),
    st.builds(conditions.Test, names, st.sampled_from(["in", "not in"]), st.tuples(values, values)),
    st.builds(conditions.Test, names, st.just("between"), st.tuples(numbers, numbers)),
    st.builds(conditions.when, st.text(max_size=20)),
)
plain_json = st.recursive(
    values | st.none(),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from(["all", "when", "signal", "op", "value", "gt", "t"]), inner
        )
    ),
    max_leaves=8,
)


@given(st.lists(any_test, min_size=1, max_size=4), st.dictionaries(names, values, max_size=4))
def test_any_tests_survive_text_and_json(tests, readings):
    text = render(tests)
    assert parse(text) == tests
    assert from_proposal(json.loads(to_json(text))) == text
    assert evaluate(tests, readings) in (True, False, None)


@given(
    st.lists(st.sampled_from(WHOLE.split()) | st.text(max_size=3)).map(" ".join)
    | st.dictionaries(names | st.just("all"), plain_json, max_size=3)
)
def test_whatever_is_proposed_ends_in_the_grammar(proposed):
    if condition := from_proposal(proposed):
        assert render(parse(condition)) == condition
