"""A file as people save it gives the events of a clean one, ids included."""

import csv
import gzip
import io
import json
import unicodedata
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from importing import SAMPLES, events, items, outline, sample, zipped

from memweir.app.importers.options import Options
from memweir.app.importers.reading import read
from memweir.schemas.errors import InvalidInputError
from memweir.schemas.event import Event

NAMES = sorted(path.name for path in SAMPLES.iterdir())
seeded = settings(derandomize=True, max_examples=100, deadline=None)


SAVED = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16 with no mark": lambda text: text.encode("utf-16-be"),
    "utf-32": lambda text: text.encode("utf-32"),
    "gbk": lambda text: text.replace("ë", "é").encode("gbk"),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "blank lines": lambda text: "\n" * 40 + text.replace("\n", "\n \n"),
    "fenced": lambda text: f"```\n{text}\n```\n",
    "title": lambda text: f"# Exported on Friday\n\n{text}",
    "decomposed": lambda text: unicodedata.normalize("NFD", text),
    "gzip": lambda text: gzip.compress(text.encode()),
    "zip": lambda text: zipped({"data/a.txt": text, "__MACOSX/._a.txt": "\0"}),
}


@pytest.mark.parametrize("way", SAVED)
@pytest.mark.parametrize("name", NAMES)
def test_however_a_sample_is_saved(name, way):
    text = sample(name).replace("ë", "é")
    assert events(SAVED[way](text)) == events(text) != []


@pytest.mark.parametrize("lines_before", [0, 5000])
@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("utf-8", "Zoë"),
        ("cp1252", "Zoë’s café costs 5 €"),
        ("cp1251", "Я живу в Москве"),
        ("gbk", "我住在北京。"),
        ("big5", "我住在台北，對花生過敏。"),
        ("shift_jis", "私は東京に住んでいます。"),
        ("euc_kr", "저는 서울에 살고 있습니다."),
        ("utf-16-le", "I live in Zürich"),
    ],
)
def test_an_encoding_is_recognised_however_late_it_shows(encoding, text, lines_before):
    blank = " " * 50 + "\n"
    content = f"text\nI keep bees.\n{blank * lines_before}{text}\n"
    assert outline(content.encode(encoding)) == ["I keep bees.", text]


def test_a_named_encoding_is_obeyed_and_its_bad_bytes_cost_one_line():
    content = "text\n我住在北京\n".encode() + b"\xff\xfe\n"
    good, bad = outline(content, encoding="utf-8")
    assert good == "我住在北京"
    assert bad.startswith("3: ") and "--encoding" in bad


def test_an_export_archive_gives_its_conversations_and_not_its_account(tmp_path):
    members = {
        "conversations-001.json": sample("claude.json"),
        "conversations-000.json": sample("chatgpt.json"),
        "user.json": '{"email": "ana@example.com"}',
    }
    expected = events(sample("chatgpt.json")) + events(sample("claude.json"))
    assert events(zipped(members)) == expected
    for name, content in members.items():
        (tmp_path / name).write_text(content, encoding="utf-8")
    assert [event for _, event in read(tmp_path, Options(user="ana"))] == expected


@pytest.mark.parametrize(
    "written",
    [
        *("2025-03-14T15:30:00Z", "2025-03-14 23:30:00+08:00", "2025-03-14 10:30:00 -0500"),
        *("2025/3/14 15:30", "14/03/2025 15:30", "3/14/2025 3:30 PM", "14.03.2025, 15:30:00"),
        *("14 Mar 2025 15:30 UTC", "March 14, 2025 at 3:30pm", "Fri, 14 Mar 2025 23:30 GMT+8"),
        *("14-Mar-25 15:30", "2025年3月14日 下午3点30分", "20250314153000", "45730.6458333333"),
        *("1741966200", "1741966200.0", "1741966200000", "1741966200000000"),
    ],
)
def test_usual_spellings_of_a_time(written):
    [event] = events(f'time,text\n"{written}",hi')
    assert event.time == datetime(2025, 3, 14, 15, 30, tzinfo=UTC)


@pytest.mark.parametrize("written", ["2025-02-30", "12:00", "7", "1.74197E+12", "2025-3-2 25:00"])
def test_a_time_is_never_guessed(written):
    assert outline(f"time,text\n{written},hi")[0].startswith(f"2: the time {written!r}")


def test_an_ambiguous_date_is_settled_by_the_flag_or_by_the_file():
    table = "time,text\n03/04/2025,a\n"
    with pytest.raises(
        InvalidInputError, match=r"stdin:2: .*--dates dmy \(2025-04-03\) or --dates mdy"
    ):
        items(table)
    assert events(table, dates="mdy")[0].time.month == 3
    settled = events("time,text\n2025-01-01,z\n03/04/2025,a\n25/04/2025,b")
    assert [event.time.month for event in settled] == [1, 4, 4]
    assert "does not fit --dates mdy" in outline(table + "25/04/2025,b", dates="mdy")[1]
    with pytest.raises(InvalidInputError, match="ambiguous"):
        items(table + "25/04/2025,b\n04/25/2025,c")


def readings(*cells, separator=";", **options):
    rows = [f'2025-03-02{separator}"{cell}"' for cell in cells]
    table = "\n".join([f"time{separator}level", *rows])
    return [event.signals["level"] for event in events(table, **options)]


def test_numbers_as_spreadsheets_write_them():
    assert readings("1.234", "12,5", "1.234,5", "1\xa0234,5") == [1234, 12.5, 1234.5, 1234.5]
    assert readings("1,234", "1,234.5", "1.2E+01", "(2)", "2-") == [1234, 1234.5, 12, -2, -2]
    assert readings("３３ ℃", "45%", "007", "1.2.3", "TRUE") == [33, 45, "007", "1.2.3", True]
    assert readings("1.234", separator=",") == readings("1,234", decimal="comma") == [1.234]
    for cell in ("1,234", "1.234"):
        with pytest.raises(InvalidInputError, match="--decimal point"):
            readings(cell)


texts = st.text(st.sampled_from(list("ab 张玉,;\t\"'{}[]\\\n#")), min_size=1).filter(str.strip)
entries = st.lists(st.tuples(st.integers(0, 2), texts), min_size=1, max_size=8)


def records(rows):
    start = datetime(2025, 3, 14, tzinfo=UTC)
    return [
        {"time": (start + timedelta(hours=hour)).isoformat(), "user_id": 7, "text": text}
        for hour, text in rows
    ]


@seeded
@given(entries, st.sampled_from(",;\t"), st.booleans(), st.sampled_from([None, 0, 2]))
def test_a_table_an_array_and_lines_give_the_same_events(rows, separator, titled, indent):
    table = io.StringIO()
    writer = csv.writer(table, delimiter=separator)
    writer.writerows([["Chat log"], ["Date", "2025-03-20"], []] if titled else [])
    writer.writerow([" Time", "User ID ", "TEXT"])
    writer.writerows(record.values() for record in records(rows))
    expected = events("\n".join(map(json.dumps, records(rows))))
    assert [event.text for event in expected] == [text.strip() for _, text in rows]
    assert events(table.getvalue()) == events(json.dumps(records(rows), indent=indent)) == expected


@seeded
@given(entries, entries)
def test_ids_are_distinct_and_survive_lines_added_at_either_end(old, new):
    def ids(rows):
        found = {event.id for event in events(json.dumps(records(rows)))}
        assert len(found) == len(rows)
        return found

    assert ids(old) < ids(old + new) == ids(new + old)


@seeded
@given(entries, st.data())
def test_a_line_cut_anywhere_costs_only_itself(rows, data):
    lines = [json.dumps(record) for record in records(rows)]
    at = data.draw(st.integers(0, len(lines) - 1))
    lines[at] = lines[at][: data.draw(st.integers(1, len(lines[at]) - 1))]
    found = items("\n".join(lines))
    assert [where for where, item in found if not isinstance(item, Event)] == [f"stdin:{at + 1}"]
    assert len(found) == len(lines)


def test_chinese_utf8_with_a_damaged_byte_is_refused_and_not_read_as_a_code_page():
    line = '{"text": "我住在杭州，喜欢喝龙井茶。"}\n'.encode()
    damaged = line + line.replace(b"\xe6", b"?", 1) + line
    with pytest.raises(InvalidInputError, match="--encoding utf-8"):
        events(damaged)
    assert ["杭州" in text for text in outline(damaged, encoding="utf-8")] == [True, False, True]
