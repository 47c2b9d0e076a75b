"""Whose thing a loss is of, and whom a question asks about."""

import pytest

from memweir.language.facts.owners import asks_about_another, lost


@pytest.mark.parametrize(
    ("text", "about", "words", "anothers"),
    [
        ("My dog died", "dog", "dog", False),
        ("It's official, our old cat has died", "cat", "cat", False),
        ("Biscuit's dead", "Biscuit", "Biscuit", False),
        ("My neighbour's old dog died", "dog", "dog", True),
        ("Kate's dog died", "Kate's dog", "dog", True),
        ("Kate's dog died", "Kate", "dog", True),
        ("Dave sold his Honda", "Honda", "Honda", True),
        ("陪了我十年的猫走了", "猫", "猫", False),
        ("家里的车卖了", "家里的车", "车", False),
        ("朋友的猫去世了", "猫", "猫", True),
        ("我同事老婆去世了", "同事老婆", "老婆", True),
        ("我哥把猫送人了", "猫", "猫", True),
        ("她家的狗死了", "狗", "狗", True),
        ("徐梅的奶奶去世了", "徐梅的奶奶", "奶奶", True),
    ],
)
def test_what_is_lost_is_told_from_its_owner(text, about, words, anothers):
    found = lost(text, about, ["徐梅"])
    assert (found.words, bool(found.owner)) == (words, anothers)


@pytest.mark.parametrize(
    ("question", "another"),
    [
        ("How is your little sister doing?", True),
        ("你哥现在做什么", True),
        ("Do you still live with your sister?", False),
        ("你和你哥住哪儿", False),
        ("Where is your office?", False),
    ],
)
def test_a_question_about_a_relative_is_not_about_the_listener(question, another):
    assert asks_about_another(question) is another
