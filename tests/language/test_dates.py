from datetime import UTC, date, datetime, timedelta, timezone

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memweir.language.time.asked import period_asked
from memweir.language.time.dates import resolve

NOW = datetime(2021, 3, 10, 10, 20, tzinfo=timezone(timedelta(hours=8)))  # A Wednesday.
seeded = settings(derandomize=True, deadline=None, max_examples=150, database=None)

CASES = """
Fixed the roof yesterday. | 2021-03-09 | 2021-03-10
the day before yesterday | 2021-03-08 | 2021-03-09
I slept badly last night | 2021-03-09T19 | 2021-03-10T06
dinner tonight | 2021-03-10T19 | 2021-03-11T06
ran this morning | 2021-03-10T05 | 2021-03-10T12
yesterday at 7 in the evening | 2021-03-09T19 | 2021-03-09T20
tomorrow at 9:30am | 2021-03-11T09:30 | 2021-03-11T09:31
last Friday | 2021-03-05 | 2021-03-06
last Wednesday | 2021-03-03 | 2021-03-04
this Friday | 2021-03-12 | 2021-03-13
next Monday | 2021-03-15 | 2021-03-16
Tuesday last week | 2021-03-02 | 2021-03-03
The bank approved it on Monday. | 2021-03-08 | 2021-03-09
I will fly on Monday | 2021-03-15 | 2021-03-16
Saturday works. | 2021-03-13 | 2021-03-14
那就周六吧 | 2021-03-13 | 2021-03-14
last weekend | 2021-03-06 | 2021-03-08
last week | 2021-03-01 | 2021-03-08
the week before last | 2021-02-22 | 2021-03-01
two weeks ago | 2021-02-24 | 2021-03-03
a couple of days ago | 2021-03-08 | 2021-03-09
half an hour ago | 2021-03-10T09:50 | 2021-03-10T09:51
3 years ago | 2018-01-01 | 2019-01-01
in three days | 2021-03-13 | 2021-03-14
over the past two weeks | 2021-02-24 | 2021-03-11
I moved to Porto last month. | 2021-02-01 | 2021-03-01
What did I have for dinner in January 2022? | 2022-01-01 | 2022-02-01
Back in 2018 I worked at Corvid Labs. | 2018-01-01 | 2019-01-01
We met in May. | 2020-05-01 | 2020-06-01
in May last year | 2020-05-01 | 2020-06-01
last summer | 2020-06-01 | 2020-09-01
last winter | 2020-12-01 | 2021-03-01
in the summer of 2019 | 2019-06-01 | 2019-09-01
on 8 May, 2020 | 2020-05-08 | 2020-05-09
March 5th | 2021-03-05 | 2021-03-06
Dentist on March 15 | 2021-03-15 | 2021-03-16
on the third of June 2019 | 2019-06-03 | 2019-06-04
on the 3rd | 2021-03-03 | 2021-03-04
Oct. 13, 2019 at 4pm | 2019-10-13T16 | 2019-10-13T17
at the end of last month | 2021-02-21 | 2021-03-01
in early 2020 | 2020-01-01 | 2020-05-01
until March | 2021-03-01 | 2021-04-01
from March to May 2019 | 2019-03-01 | 2019-06-01
between 2015 and 2018 | 2015-01-01 | 2019-01-01
we skied at Christmas | 2020-12-25 | 2020-12-26
2020-3-2 12:00 | 2020-03-02T12 | 2020-03-02T13
25/12/2020 | 2020-12-25 | 2020-12-26
We moved in two years ago. | 2019-01-01 | 2020-01-01
a year and a half ago | 2019-09-01 | 2019-10-01
two and a half hours ago | 2021-03-10T07:50 | 2021-03-10T07:51
2 wks ago | 2021-02-24 | 2021-03-03
ran 10k yday | 2021-03-09 | 2021-03-10
the night before last | 2021-03-08T19 | 2021-03-09T06
two Sundays ago | 2021-02-28 | 2021-03-01
the summer before last | 2019-06-01 | 2019-09-01
a week on Friday | 2021-03-19 | 2021-03-20
last quarter | 2020-10-01 | 2021-01-01
I had it done on 2/25 | 2021-02-25 | 2021-02-26
in the spring of '19 | 2019-03-01 | 2019-06-01
两三天前 | 2021-03-08 | 2021-03-09
十来天前 | 2021-02-28 | 2021-03-01
一年半以前 | 2019-09-01 | 2019-10-01
俩月前 | 2021-01-01 | 2021-02-01
前晚没睡好 | 2021-03-08T18 | 2021-03-09T04
去年下半年 | 2020-07-01 | 2021-01-01
上季度 | 2020-10-01 | 2021-01-01
去年五一 | 2020-05-01 | 2020-05-02
去年春节 | 2020-01-01 | 2021-01-01
去年中秋 | 2020-01-01 | 2021-01-01
前天修了院子的门 | 2021-03-08 | 2021-03-09
大前天 | 2021-03-07 | 2021-03-08
昨晚十一点才睡 | 2021-03-09T23 | 2021-03-10
昨天晚上吃了火锅 | 2021-03-09T18 | 2021-03-10T04
今天中午一点 | 2021-03-10T13 | 2021-03-10T14
今天上午十一点 | 2021-03-10T11 | 2021-03-10T12
明天下午三点半开会 | 2021-03-11T15:30 | 2021-03-11T15:31
下下周二上午九点 | 2021-03-23T09 | 2021-03-23T10
上周五 | 2021-03-05 | 2021-03-06
上个周末去爬山了 | 2021-03-06 | 2021-03-08
上周一起去了公园 | 2021-03-01 | 2021-03-08
上个月15号 | 2021-02-15 | 2021-02-16
去年夏天 | 2020-06-01 | 2020-09-01
去年年底 | 2020-09-01 | 2021-01-01
去年十二月 | 2020-12-01 | 2021-01-01
3月5号 | 2021-03-05 | 2021-03-06
二〇一九年十月一日 | 2019-10-01 | 2019-10-02
2023年从上一家公司离职 | 2023-01-01 | 2024-01-01
19年3月入职 | 2019-03-01 | 2019-04-01
三天前 | 2021-03-07 | 2021-03-08
两个月前 | 2021-01-01 | 2021-02-01
半年前 | 2020-09-01 | 2020-10-01
最近三天 | 2021-03-07 | 2021-03-11
月底要交房租 | 2021-03-21 | 2021-04-01
我周五下午三点开会 | 2021-03-12T15 | 2021-03-12T16
周一下午三点开了会 | 2021-03-08T15 | 2021-03-08T16
My interview is on Monday. | 2021-03-15 | 2021-03-16
My interview is on Wednesday. | 2021-03-17 | 2021-03-18
Dentist Wednesday at 9am | 2021-03-17T09 | 2021-03-17T10
Dentist Wednesday at 4pm | 2021-03-10T16 | 2021-03-10T17
I'm away from 19 to 25 March. | 2021-03-19 | 2021-03-26
"""

QUESTIONS = """
What did we do between March and May? | 2021-03-01 | 2021-06-01
between October and January | 2020-10-01 | 2021-02-01
from March to May last year | 2020-03-01 | 2020-06-01
between November and February 2020 | 2019-11-01 | 2020-03-01
What did I buy Jun-Aug 2019? | 2019-06-01 | 2019-09-01
in June, July and August | 2020-06-01 | 2020-09-01
in Q2 | 2020-04-01 | 2020-07-01
in Q1 2019 | 2019-01-01 | 2019-04-01
2019Q3 spending | 2019-07-01 | 2019-10-01
in Q4 of last year | 2020-10-01 | 2021-01-01
during Q2-Q3 | 2020-04-01 | 2020-10-01
in the third quarter | 2020-07-01 | 2020-10-01
in the last quarter of 2019 | 2019-10-01 | 2020-01-01
in H2 2019 | 2019-07-01 | 2020-01-01
in the first half of last year | 2020-01-01 | 2020-07-01
in the second half of the year | 2020-07-01 | 2021-01-01
in the second half of February | 2021-02-16 | 2021-03-01
in the first week of last month | 2021-02-01 | 2021-02-08
in the week of 17 February | 2021-02-15 | 2021-02-22
on 14-15 February | 2021-02-14 | 2021-02-16
Feb 14–16, 2019 | 2019-02-14 | 2019-02-17
from 3 to 9 January | 2021-01-03 | 2021-01-10
between the 3rd and the 9th of January | 2021-01-03 | 2021-01-10
from January 28 to 2 February | 2021-01-28 | 2021-02-03
on 2020-03-14/15 | 2020-03-14 | 2020-03-16
2020-03-14 to 2020-04-02 | 2020-03-14 | 2020-04-03
in the autumn | 2020-09-01 | 2020-12-01
last 3 months | 2020-12-10 | 2021-03-11
since January | 2021-01-01 | 2021-03-10T10:20
What did I read after June 2020? | 2020-07-01 | 2021-03-10T10:20
Where did I live before 2019? | 1000-01-02 | 2019-01-01
What did I do on Friday? | 2021-03-05 | 2021-03-06
What do I have on Friday? | 2021-03-12 | 2021-03-13
What is due before Friday? | 2021-03-10T10:20 | 2021-03-12
What have I done since Monday? | 2021-03-08 | 2021-03-10T10:20
第一季度我们讨论了什么 | 2021-01-01 | 2021-04-01
去年三季度 | 2020-07-01 | 2020-10-01
2019年第4季 | 2019-10-01 | 2020-01-01
Q2聊了什么 | 2020-04-01 | 2020-07-01
我们Q3聊了什么 | 2020-07-01 | 2020-10-01
上上個月 | 2021-01-01 | 2021-02-01
上個禮拜三 | 2021-03-03 | 2021-03-04
兩週前 | 2021-02-24 | 2021-03-03
過去三個月 | 2020-12-10 | 2021-03-11
去年三月到五月 | 2020-03-01 | 2020-06-01
六月和八月之間 | 2020-06-01 | 2020-09-01
6-8月 | 2020-06-01 | 2020-09-01
2月14到15号 | 2021-02-14 | 2021-02-16
2月14日至16日 | 2021-02-14 | 2021-02-17
上个月3到5号 | 2021-02-03 | 2021-02-06
二月下半月 | 2021-02-16 | 2021-03-01
一月第二周 | 2021-01-08 | 2021-01-15
夏天我们去了哪里 | 2020-06-01 | 2020-09-01
一月以来 | 2021-01-01 | 2021-03-10T10:20
从去年十月到现在 | 2020-10-01 | 2021-03-10T10:20
2019年以前 | 1000-01-02 | 2019-01-01
周五有什么安排 | 2021-03-12 | 2021-03-13
周五我吃的什么 | 2021-03-05 | 2021-03-06
"""


@pytest.mark.parametrize("case", QUESTIONS.strip().splitlines())
def test_a_question_asks_about_a_period(case):
    text, *bounds = case.split(" | ")
    period = period_asked(text, NOW)
    start, end = (datetime.fromisoformat(bound).replace(tzinfo=NOW.tzinfo) for bound in bounds)
    assert period and (period.start, period.end) == (start, end)


@pytest.mark.parametrize("case", CASES.strip().splitlines())
def test_a_time_is_placed_in_the_offset_of_now(case):
    text, *bounds = case.split(" | ")
    period = resolve(text, NOW)
    start, end = (datetime.fromisoformat(bound).replace(tzinfo=NOW.tzinfo) for bound in bounds)
    assert period and (period.start, period.end) == (start, end)
    assert period.start.utcoffset() == NOW.utcoffset()


@pytest.mark.parametrize(
    "text",
    [
        "You may march on.",
        "June said the spring is broken",
        "Good morning! I sat in the sun",
        "Case M-2019 costs $2020",
        "a crowd of 2000 people",
        "every Monday",
        "I swim on Fridays",
        "keep the volume at 5",
        "on the 3rd floor",
        "version 1.2.3",
        "03/04/2025",
        "February 30",
        "the last day of term",
        "We talked at lunch",
        "It runs on 24/7 power",
        "I drive an Audi Q3",
        "He scored in the first half",
        "in the first week of school",
        "我在看第一季",
        "我住在五一路",
        "我住在5号楼",
        "便宜一点",
        "以后天天跑步",
        "我喜欢夏天",
        "每周三游泳",
        "一周一次",
        "早上好",
        "我有三点建议",
        "工作了10年",
    ],
)
def test_other_words_and_recurring_times_are_no_date(text):
    assert resolve(text, NOW) is None


def test_the_span_and_grain_are_those_of_the_words():
    text = "We signed it last Friday at 3pm, finally."
    period = resolve(text, NOW)
    assert (text[slice(*period.span)], period.grain) == ("last Friday at 3pm", "hour")


def test_the_caller_can_say_which_way_to_look():
    assert resolve("in May", NOW, prefer="future").start.year == 2021
    assert resolve("in May", NOW, prefer="past").start.year == 2020


nows = st.datetimes(datetime(1000, 1, 1), datetime(8999, 12, 31), timezones=st.just(UTC))
WORDS = [word for case in (CASES + QUESTIONS).splitlines() for word in case.split(" | ")[0].split()]


@seeded
@given(st.lists(st.sampled_from(WORDS) | st.text(max_size=4), max_size=8), st.booleans(), nows)
def test_any_text_gives_a_sound_period_or_none(words, spaced, now):
    text = (" " if spaced else "").join(words)
    for period in filter(None, (resolve(text, now), period_asked(text, now))):
        assert period.start < period.end
        assert 0 <= period.span[0] < period.span[1] <= len(text)


@seeded
@given(st.dates(date(1900, 1, 1), date(2099, 12, 31)))
def test_every_spelling_of_a_date_gives_that_date(day):
    spellings = [f"{day}", f"{day:%B} {day.day}, {day.year}", f"{day.day} {day:%b %Y}"]
    for text in [*spellings, f"{day.year}年{day.month}月{day.day}日", f"{day:%d.%m.%Y}"]:
        assert resolve(f"({text})", NOW).start.date() == day


@seeded
@given(st.integers(1, 3000), st.datetimes(datetime(1990, 1, 1), datetime(2100, 1, 1)))
def test_days_are_counted_alike_in_both_languages(days, now):
    for text, sign in [("{} days ago", -1), ("{}天前", -1), ("in {} days", 1), ("{}天后", 1)]:
        assert resolve(text.format(days), now).start.date() == now.date() + timedelta(sign * days)
