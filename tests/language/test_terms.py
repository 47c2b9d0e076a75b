import pytest
from hypothesis import given
from hypothesis import strategies as st

from memweir.language.text.terms import terms


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("She bought the knives", "buy knife"),
        ("Kyle’s APPLICATIONS", "kyle application"),
        ("ＷｉＦｉ outside_temp", "wifi outside temp"),
        ("I don't run", "running"),
    ],
)
def test_forms_of_a_word_agree(one, other):
    assert terms(one) == terms(other) != []


def test_an_identifier_is_distinct_and_still_found_by_its_parts():
    assert terms("pump-7") == ["pump-7", "pump", "7"]
    assert terms("M-2077 at 3.5") == ["m-2077", "m", "2077", "3.5"]


def test_chinese_gives_bigrams_and_lone_characters():
    assert terms("备用钥匙，猫wifi") == ["备用", "用钥", "钥匙", "猫", "wifi"]


@given(st.text("abeST019 -.'_,\n", max_size=30))
def test_ascii_gives_the_same_terms_beside_other_scripts(text):
    assert terms(f"{text} 猫") == [*terms(text), "猫"]
