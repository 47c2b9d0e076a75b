"""Whose thing a loss is of, and whom a question asks about."""

import pytest

from memweir.language.facts.owners import lost, talk_is_of_another
from memweir.language.model.window import Said, windows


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
    ("told", "asked", "another"),
    [
        ("Hi", "How is your little sister doing?", True),
        ("在吗", "你哥现在做什么", True),
        ("My brother just moved.", "Oh, where to?", True),
        ("我女儿有好消息", "什么好消息", True),
        ("My brother just moved.", "And where do you live?", False),
        ("I moved in with my brother.", "Oh, where to?", False),
        ("Hi", "Do you still live with your sister?", False),
        ("在吗", "你和你哥住哪儿", False),
        ("Hi", "Where is your office?", False),
    ],
)
def test_an_answer_is_about_whoever_the_talk_is_of(told, asked, another):
    earlier = [Said("user", None, [told]), Said("assistant", None, [asked])]
    [window] = windows(Said("user", None, ["Cork"]), earlier)
    assert talk_is_of_another(window) is another
