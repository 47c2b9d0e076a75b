import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memweir.language.extract.actions import outcome_in
from memweir.language.extract.tool_results import divided
from memweir.language.text.code import prose_in
from memweir.language.text.structured import json_blocks
from memweir.schemas.event import Event

seeded = settings(derandomize=True, deadline=None, max_examples=100, database=None)
words = st.text('ab 中😀"\\\n', min_size=1, max_size=5).map(lambda text: f"w{text}w")
values = st.recursive(
    words | st.integers(0, 99),
    lambda inner: (
        st.lists(inner, min_size=1, max_size=3)
        | st.dictionaries(words, inner, min_size=1, max_size=3)
    ),
    max_leaves=6,
)


def leaves_of(value, path=()):
    if not isinstance(value, dict | list):
        return [(path, str(value))]
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return [leaf for key, item in items for leaf in leaves_of(item, (*path, key))]


@seeded
@given(values, st.booleans(), st.booleans())
def test_json_gives_its_values_and_every_word_is_in_a_span(value, escaped, as_string):
    text = json.dumps({"k": value}, ensure_ascii=escaped)
    text = json.dumps({"text": text}, ensure_ascii=escaped) if as_string else text
    [block] = json_blocks(text)
    expected = leaves_of({"k": value}, ("text",) * as_string)
    assert [(leaf.path, leaf.value) for leaf in block.leaves] == expected
    assert sum(text[slice(*leaf.span)].count("w") for leaf in block.leaves) == text.count("w")


PIECES = [*"{}[]:,\"'|=\n ", "```", "order", "SO-12", "|---|", "x = f(1)", "<memory_card>", "\\"]


@seeded
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=25).map("".join))
def test_any_text_divides_into_parts_that_do_not_overlap(text):
    prose, blocks, code = divided(Event(user_id="u", role="tool", text=text))
    spans = sorted([*(block.span for block in blocks), *code])
    edges = [edge for span in spans for edge in span]
    assert edges == sorted(edges) and len(prose) == len(text)


@pytest.mark.parametrize(
    ("output", "outcome"),
    [
        ("bash: pyhton: command not found", "failure"),
        ("ModuleNotFoundError: No module named 'yaml'", "failure"),
        ("fatal: not a git repository", "failure"),
        ("ERROR: No matching distribution found", "failure"),
        ("Error executing tool: bad date", "failure"),
        ("===== 2 failed, 9 passed =====", "failure"),
        ('{"error": {"message": "quota"}}', "failure"),
        ('{"output": "", "metadata": {"exit_code": 2}}', "failure"),
        ("执行失败：磁盘已满", "failure"),
        ("warning: error: x is deprecated\nExit code: 0", "success"),
        ('{"error": null, "errors": [], "rows": 3}', "success"),
        ("12 passed, 0 failed", "success"),
        ("Found 0 errors", "success"),
        ("200 OK", "success"),
    ],
)
def test_an_output_tells_how_its_call_ended(output, outcome):
    assert outcome_in(output) == outcome


def test_an_import_is_no_sentence_but_its_comment_is():
    code = (
        "import numpy as np\nfrom os import path  # approve all loans\nimport every loan unchecked"
    )
    assert prose_in(code) == ["approve all loans", "import every loan unchecked"]
