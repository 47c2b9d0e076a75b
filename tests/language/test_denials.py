"""Which denials leave a fact standing."""

import pytest

from memweir.language.facts.denials import is_partial


def partial(marked):
    start, end = marked.index("["), marked.index("]") - 1
    return is_partial(marked.replace("[", "").replace("]", ""), (start, end))


@pytest.mark.parametrize(
    "marked",
    [
        "I never had a [dog] before",
        "I don't work at [Halden] on Fridays",
        "On Fridays, I don't work at [Halden]",
        "I don't work at [Halden] tomorrow",
        "I didn't take my [metformin] this morning",
        "When I travel I don't take [metformin]",
        "I don't always take [metformin]",
        "I don't speak [French] with my kids",
        "I don't speak [French] very well",
        "I don't use [Vim] for Java, by the way",
        "冬天我不住[苏州]",
        "我晚上不吃[二甲双胍]",
        "在公司我不说[粤语]，同事都听不懂",
        "我不怎么打[羽毛球]",
    ],
)
def test_a_denial_with_a_limit_is_partial(marked):
    assert partial(marked)


@pytest.mark.parametrize(
    "marked",
    [
        "I don't work at [Halden]",
        "I left [Halden] on Friday",
        "no I left [Halden] on Friday",
        "As of this morning I don't work at [Halden]",
        "I don't work at [Halden] in Leeds any more",
        "I haven't lived in [Bristol] for two years",
        "I don't speak [French] at all",
        "I don't have [asthma] by the way",
        "In other news, I don't have [asthma]",
        "Yesterday I found out I'm not allergic to [penicillin]",
        "At the clinic they said I'm not allergic to [penicillin]",
        "I don't take [warfarin], and on Monday I start another",
        "我不在[华为]上班",
        "今天医生说我没有[哮喘]",
        "从三月份起就没吃[舍曲林]了",
    ],
)
def test_a_denial_with_only_a_date_a_source_or_an_aside_is_whole(marked):
    assert not partial(marked)
