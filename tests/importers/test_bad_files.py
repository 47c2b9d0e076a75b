import gzip
import json
import tracemalloc
import zipfile
from io import BytesIO

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from importing import SAMPLES, items, outline

from memweir.app.importers.options import Options
from memweir.app.importers.reading import read
from memweir.schemas.errors import InvalidInputError
from memweir.schemas.event import Event
from memweir.schemas.settings import LimitSettings

SMALL = LimitSettings(event_bytes=1024, archive_bytes=10_000)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b"oops", "not a JSON object"),
        (b"[1, 2, 3]", "not a JSON object"),
        (b"{'text': 'x'}", "double quotes at column 2"),
        (b'{"text": "x",}', "a comma before a closing bracket"),
        (b'{"text": "x"', "the line ends before the record does"),
        (b'{"text": "x", "signals": {"a": NaN}}', "not finite"),
        (b'{"text": "x", "metadata": {"a": "\\ud800"}}', "metadata"),
        (b'{"text": ' + b"9" * 5000 + b"}", "too many digits"),
        (b'{"metadata": ' + b"[" * 100_000, "nested too deeply"),
        (b'{"text": "x", "metadata": ' + b'{"a":' * 40 + b"1" + b"}" * 41, "more than 32 levels"),
        (b'{"text": "' + b"x" * 2000 + b'"}', "limits.event_bytes"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_line_is_named_and_the_rest_goes_in(line, cause):
    before, problem, after = outline(b'{"text": "a"}\n' + line + b'\n{"text": "b"}', limits=SMALL)
    assert (before, after) == ("a", "b")
    assert problem.startswith("2: ")
    assert cause in problem


@pytest.mark.parametrize("indent", [None, 2])
def test_a_broken_item_costs_an_array_only_itself(indent):
    array = json.dumps(
        [{"text": "a"}, {"text": 'b}"', "share": True}, {"text": "c"}], indent=indent
    )
    first, problem, last = outline(array.replace("true", "yes"))
    assert (first, last) == ("a", "c")
    assert "(item 2): not valid JSON" in problem


def test_an_array_cut_short_says_so():
    assert outline('[{"text": "a"},') == [
        "a",
        "1: the file ends before its list does, so it may be cut short",
    ]


def test_a_bad_row_is_named_and_the_rest_goes_in():
    rows = ['ana,"open', "ana,b", "ana,c,d", "ana," + "x" * 2000, 'ana,"Hi" she said']
    unclosed, good, wide, long, quoted = outline("\n".join(["user,text", *rows]), limits=SMALL)
    assert (good, quoted) == ("b", '"Hi" she said')
    assert unclosed.startswith("2: a quote is not closed")
    assert wide.startswith("4: the row has 3 cells")
    assert long.startswith("5: the record is larger than limits.event_bytes")


@pytest.mark.parametrize(
    "content",
    [
        '{"user_id": "bo", "text": "cut',
        '{"user_id": "bo", "txet": "x"}',
        '{"user_id": "bo", "messages": [{"role": "wizard"}]}',
        "user_id,time,text\nbo,never,x",
    ],
)
def test_a_dead_letter_names_its_user_so_that_erasure_finds_it(content):
    [(_, letter)] = items(content)
    assert letter.user_id == "bo"


def test_an_archive_past_the_limit_is_refused_before_any_event():
    content = b'{"text": "a"}\n' * 1000
    buffer = BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.jsonl", content)
    for packed in (buffer.getvalue(), gzip.compress(content)):
        with pytest.raises(InvalidInputError, match=r"limits\.archive_bytes"):
            next(read(BytesIO(packed), Options(user="ana", limits=SMALL)))
        with pytest.raises(InvalidInputError, match=r"incomplete ZIP|cannot be read"):
            items(packed[:-20])


def test_memory_does_not_grow_with_an_export():
    def peak(count):
        message = {"sender": "human", "text": "word " * 4000}
        export = [{"uuid": str(at), "chat_messages": [message]} for at in range(count)]
        source = BytesIO(json.dumps(export).encode())
        tracemalloc.start()
        try:
            assert sum(1 for _ in read(source, Options(user="ana"))) == count
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(600) < 1.5 * peak(60)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.sampled_from(sorted(SAMPLES.iterdir())), st.data())
def test_a_damaged_sample_gives_events_or_a_clear_error(path, data):
    content = path.read_bytes()
    start = data.draw(st.integers(0, len(content)))
    patch = data.draw(st.binary(max_size=4) | st.sampled_from([b'"', b"[", b"null", b"\n", b","]))
    try:
        found = items(content[:start] + patch + content[start + data.draw(st.integers(0, 20)) :])
    except InvalidInputError as error:
        assert str(error).startswith("stdin")
        return
    for _, item in found:
        if isinstance(item, Event):
            assert type(item).model_validate_json(item.model_dump_json()) == item
        else:
            assert item.detail


def with_one_value_replaced(value, other):
    yield other
    if isinstance(value, dict):
        for key, item in value.items():
            yield from ({**value, key: new} for new in with_one_value_replaced(item, other))
    elif isinstance(value, list):
        for at, item in enumerate(value):
            for new in with_one_value_replaced(item, other):
                yield [*value[:at], new, *value[at + 1 :]]


@pytest.mark.parametrize("other", [None, True, 1e999, "\ud800", [[1]], {"text": {}}], ids=ascii)
def test_a_value_of_the_wrong_type_never_stops_an_import(other):
    records = []
    for path in sorted(SAMPLES.glob("*.json*")):
        text = path.read_text(encoding="utf-8")
        for whole in map(json.loads, text.splitlines() if path.suffix == ".jsonl" else [text]):
            records += with_one_value_replaced(whole, other)
    assert (
        outline("\n".join(map(json.dumps, [{"text": "a"}, *records, {"text": "z"}]))).count("z")
        == 1
    )
