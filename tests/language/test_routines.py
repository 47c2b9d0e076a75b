from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memweir.language.policies.routines import is_conditional, policy_candidate, policy_candidates
from memweir.language.policies.situation import applies, intents_in
from memweir.schemas.conditions import parse
from memweir.schemas.event import Event

NOW = datetime(2025, 12, 2, 10, tzinfo=UTC)  # A Tuesday.
WEEKDAYS = "weekday in (mon, tue, wed, thu, fri)"

ROUTINES = f"""
In summer set the AC to 16. | set_temperature | season = summer | 16
夏天把空调调到16度 | set_temperature | season = summer | 16
冬天卧室空调开26度 | set_temperature | season = winter | 26
When it's above 28 degrees outside, set the AC to 16. | set_temperature | outside_temperature > 28 | 16
室外温度超过28度就把空调开到16度 | set_temperature | outside_temperature > 28 | 16
气温零下5度以下就开座椅加热 | heat_seats | temperature <= -5 | 座椅加热
If the humidity falls below 40, start the humidifier. | set_humidifier | humidity < 40 | start
如果电量低于百分之二十，就开启省电模式 | save_power | battery < 20 | 省电
If it is between 18 and 24 degrees open the window. | set_windows | temperature in 18..24 | open
When the queue length exceeds 500 restart the worker. | restart_worker | queue_length > 500 | worker
Keep the volume below 30 at night. | set_volume | hour in 19..6 | below 30
Keep the volume at 5 on Sundays. | set_volume | weekday = sun | at 5
After 10pm dim the lights to 20%. | set_lights | hour in 22..6 | 20%
每天晚上十点以后把灯调暗 | set_lights | hour in 22..6 | 调暗
晚上11点到早上7点开勿扰模式 | set_silence | hour in 23..7 | 勿扰
Monday to Friday from 9 to 5 mute my phone. | set_silence | {WEEKDAYS} and hour in 9..17 | mute
工作日早上七点播放新闻 | play_media | {WEEKDAYS} and hour = 7 | 新闻
Fridays at four, open my timesheet. | open_timesheet | weekday = fri and hour = 16 | timesheet
Wake me at 7 on weekdays. | set_alarm | {WEEKDAYS} | at 7
From December to February keep the heat at 21. | set_temperature | month in (1, 2, 12) | 21
Water the roses daily except on weekends. | water_plants | weekday not in (sat, sun) | roses
At weekends play jazz in the car. | play_media | weekday in (sat, sun) and location = car | jazz
在公司的时候手机静音 | set_silence | location = office | 静音
When I'm not at home, lock the door. | set_lock | location != home | lock
When I leave home turn off all the lights. | set_lights | when "I leave home" | turn off
一离开公司就把灯关了 | set_lights | when "一离开公司" | 把灯关了
下雨的时候提醒我带伞 | remind | when "下雨" | 带伞
In town, keep the fan low. | set_fan | when "In town" | fan
Close the frame when it dips under 6. | close_frame | when "it dips under 6" | frame
In the colder months keep the heat at 22. | set_temperature | season = winter | 22
All through autumn keep the porch light on. | set_lights | season = autumn | porch
For June and July run the fan. | set_fan | month in (6, 7) | fan
My summer setting for the AC is 17 | set_temperature | season = summer | 17
Outside working hours mute my phone. | set_silence | hour in 18..9 | mute
If I'm working from home, dim the lights. | set_lights | location = home | dim
As long as power is cheaper than 12p, charge it. | charge | electricity_price < 12 | charge
供暖季加湿器开最大档 | set_humidifier | season = winter | 最大档
温度比28度高就开风扇 | set_fan | temperature > 28 | 风扇
油量低于四分之一就提醒我 | remind | when "油量低于四分之一" | 提醒
mon-fri mute my phone | set_silence | {WEEKDAYS} | mute
每周一三五提醒我跑步 | remind | weekday in (mon, wed, fri) | 跑步
11月到次年2月暖气开22度 | set_temperature | month in (1, 2, 11, 12) | 22
七八月份窗帘都拉上 | set_curtains | month in (7, 8) | 窗帘
When I'm in Berlin, mute my phone. | set_silence | location = Berlin | mute
At my aunt's house keep the volume low. | set_volume | location = "aunt's house" | low
我在老家的时候，手机静音 | set_silence | location = 老家 | 静音
In Excel, play no sounds. | play_media | when "In Excel" | sounds
On Mondays book a class at the gym. | book_class | weekday = mon | at the gym
When the battery hits 20%, dim the screen. | set_lights | battery <= 20 | dim
When the noise hits 70 dB, shut the window. | set_windows | noise >= 70 | shut
If it's 30+ outside, close the shutters. | set_curtains | outside_temperature >= 30 | close
If there are more than 6 people, run the fan. | set_fan | people > 6 | fan
when latency is over 200ms throttle uploads | throttle_uploads | latency > 200 | throttle
CPU占用超过八成就开风扇 | set_fan | cpu > 80 | 风扇
噪音一到60分贝就关窗 | set_windows | noise >= 60 | 关窗
温度三十五度以上别开窗 | set_windows | temperature >= 35 | 别开窗
If the door is open over 2 minutes, beep. | beep | when "the door is open over 2 minutes" | beep
"""  # noqa: E501


def policy(text):
    return policy_candidate(text, Event(user_id="ana", text=text, time=NOW))


def holds(condition, query="", hemisphere="north", **context):
    return applies(condition, now=NOW, context=context, hemisphere=hemisphere, query=query)


@pytest.mark.parametrize("case", ROUTINES.strip().splitlines())
def test_a_routine_gives_its_intent_condition_and_action(case):
    text, intent, condition, words = case.split(" | ")
    candidate = policy(text)
    assert (candidate.intent, candidate.condition) == (intent, condition)
    assert words in candidate.action["text"]
    assert candidate.valid_to is None


@pytest.mark.parametrize(
    ("text", "first", "second"),
    [
        ("In summer set the AC to 16, and in winter set it to 26.", "summer", "season = winter"),
        ("夏天空调16度，冬天26度", "summer", "season = winter"),
        ("夏天白天空调开16度，晚上开26度", "hour in 7..18", "season = summer and hour in 18..4"),
        ("Wake me at 6:16 on weekdays and at 9:26 on weekends", "mon", "weekday in (sat, sun)"),
    ],
)
def test_two_rules_in_a_sentence_keep_their_values_apart(text, first, second):
    one, two = policy_candidates(text, Event(user_id="ana", text=text, time=NOW))
    assert (first in one.condition, two.condition, two.intent) == (True, second, one.intent)
    assert ["16" in rule.text for rule in (one, two)] == [True, False]
    assert ["26" in text[slice(*rule.span)] for rule in (one, two)] == [False, True]


@pytest.mark.parametrize(
    "text",
    [
        "On Mondays and Fridays, play jazz",
        "Play jazz on Mondays and Fridays",
        "In summer set the AC to 16, but not at night",
        "In summer, when it's above 30 outside, set the AC to 16 and close the blinds",
        "冬天，晚上十点以后，把地暖调到20度，别太热",
    ],
)
def test_one_rule_with_several_parts_stays_whole(text):
    event = Event(user_id="ana", text=text, time=NOW)
    assert policy_candidates(text, event) == [policy(text).having(span=(0, len(text)))]
    assert is_conditional(text, event)


@pytest.mark.parametrize(
    ("text", "intents"),
    [
        ("After you lock the front door, turn off the lights.", ["set_lock"]),
        ("开空调的时候把窗户关上", ["set_temperature"]),
        ("In winter turn on the lights.", []),
    ],
)
def test_a_policy_depends_on_the_intents_in_its_trigger(text, intents):
    assert intents_in(policy(text).condition) == intents


def test_the_level_is_the_action_s_and_not_the_threshold_s():
    assert policy("If it's over 28 degrees set the AC to 16").action["params"] == {"degrees": 16}


@pytest.mark.parametrize(
    ("text", "ends"),
    [
        ("Until March, set the heating to 20 in the mornings.", "2026-03-01"),
        ("三月之前，每天早上把地暖开到24度", "2026-03-01"),
        ("Play rain sounds at night until Friday.", "2025-12-06"),
        ("For the next two weeks, dim the lights at night.", "2025-12-17"),
        ("这个月每天早上开加湿器", "2026-01-01"),
        ("周日晚上把下周菜单发给我", None),
        ("每年入冬前提醒我换雪地胎", None),
    ],
)
def test_a_policy_ends_only_where_it_says_so(text, ends):
    candidate = policy(text)
    assert (candidate.valid_to and candidate.valid_to.date().isoformat()) == ends
    assert candidate.condition


def test_built_in_names_come_from_the_clock_unless_the_context_gives_them():
    assert holds("season = winter and weekday = tue and hour in 6..12 and month = 12") is True
    assert holds("season = summer") is False
    assert holds("season = summer", hemisphere="south") is True
    assert holds("season = summer", season="夏天") is True
    assert holds("season = summer", month=7) is True


@pytest.mark.parametrize(
    ("condition", "query", "result"),
    [
        ("season = summer", "What do I set in summer?", True),
        ("season = summer", "夏天空调开几度", True),
        ("season = winter", "What do I set in July?", False),
        ("season = summer", "Play some summer hits", False),
        ("weekday = sat and hour in 6..12", "What do I play at weekends?", None),
        ("weekday = wed and hour in 19..6", "明天晚上放什么", True),
        ("hour in 19..6", "Good evening, lights please", False),
        ("location = car", "Play something in the car", True),
        ("outside_temp > 28", "What do I set in summer?", None),
        ("outside_temp > 28", "Set the temperature", False),
    ],
)
def test_a_query_can_ask_about_another_time_or_place(condition, query, result):
    assert holds(condition, query, outside_temp=2, location="home") is result


@pytest.mark.parametrize(
    ("condition", "context", "result"),
    [
        ("outside_temperature > 28", {"outside_temp": 30, "indoor_temp": 20}, True),
        ("室外温度 > 28", {"sensor.outdoorTemp": 20}, False),
        ("outside_temperature > 28", {"indoor_temp": 30}, None),
        ("temperature < 5", {"outside_temp": 2, "cpu_temp": 60}, True),
        ("temperature < 5", {"outside_temp": 2, "indoor_temp": 20}, None),
        ("kitchen_temp > 20", {"bedroom_temp": 25}, None),
        ("battery < 20", {"battery_temp": 5}, None),
        ("location = office", {"location": "公司"}, True),
        ("location = office", {"location": "home"}, False),
        ("location = home", {"location": "kitchen"}, None),
        ("location = office", {}, None),
        ("location = Berlin", {"location": "Tokyo"}, False),
        ("location = Berlin", {"location": "office"}, None),
        ('when "school ends"', {"location": "home"}, None),
        ('when "下雨天出门"', {"weather": "晴"}, False),
        ('when "rain is forecast"', {"weather": "sunny"}, None),
        ('when "it rains"', {"weather": "rainy"}, True),
        ('when "下雨"', {"weather": "sunny"}, False),
        ('when "it is not raining"', {"is_raining": True}, False),
        ('when "it\'s hot outside"', {"outside_temp": 2}, False),
        ('when "I take a hot shower"', {"outside_temp": 2}, None),
        ('when "it is below 0 degrees or it snows"', {"temp": -3, "weather": "sunny"}, True),
        ('when "summer"', {}, False),
        ("over 28 degrees outside", {"outside_temp": 30}, True),
        ('when "I leave home"', {"location": "home"}, None),
    ],
)
def test_spoken_conditions_meet_the_context_s_own_names(condition, context, result):
    assert holds(condition, **context) is result


words = st.lists(st.sampled_from(ROUTINES.split()) | st.text(max_size=3), min_size=1, max_size=12)


@given(words.map(" ".join).filter(str.strip), words.map("".join))
def test_any_text_gives_a_condition_in_the_grammar(text, other):
    condition = policy(text).condition
    assert condition is None or parse(condition)
    for rule in policy_candidates(text, Event(user_id="ana", text=text, time=NOW)):
        assert 0 <= rule.span[0] < rule.span[1] <= len(text)
    assert holds(condition or other, other, temp=3, weather=other) in (True, False, None)
