import random
from datetime import UTC, datetime, timedelta

import pytest

from memweir.language.policies.situation import applies
from memweir.schemas.conditions import parse, signals_in
from memweir.streams.stages.decide.habits import Sighting, learn, overrides

START = datetime(2025, 7, 1, tzinfo=UTC)
WORLDS = 100


def seen(*readings, hours=(18, 8, 13), day=0, location=None):
    times = (START + timedelta(day + 3 * n, hours=hours[n % len(hours)]) for n in range(99))
    return [Sighting(time, one, location) for time, one in zip(times, readings, strict=False)]


def holds(condition, now=START, **context):
    return applies(condition, now=now, context=context, hemisphere="north")


@pytest.mark.parametrize("name", ["outside_temp", "zq", "室外温度", "sensor.t 1"])
def test_three_sightings_generalise_sensibly_and_ignore_the_noise(name):
    readings = [{name: t, "battery": b, "fw": 3} for t, b in [(33, 80), (31, 35), (35, 60)]]
    condition = learn(seen(*readings), [])
    assert signals_in(condition) == [name]
    verdicts = [holds(condition, **{name: t}) for t in (2, 18, 29, 40)]
    assert verdicts == [False, False, True, True]


def test_a_counter_explains_nothing_though_it_sets_the_periods_apart():
    warm = seen(*({"zq": t, "n": 100 + 7 * n} for n, t in enumerate((33, 31, 35))))
    cold = seen(*({"zq": t, "n": 130 + 7 * n} for n, t in enumerate((1, 4, -2))), day=190)
    assert signals_in(learn(warm, cold)) == signals_in(learn(cold, warm)) == ["zq"]
    assert not overrides(learn(cold, warm), warm)


def test_a_change_of_mind_overrides_the_older_habit():
    before = seen(*({"outside_temp": t, "battery": b} for t, b in [(33, 80), (31, 35), (35, 60)]))
    after = seen(*({"outside_temp": t, "battery": 9 * t % 97} for t in (34, 30, 32)), day=70)
    assert overrides(learn(after, before), before)


@pytest.mark.parametrize("later", [(32, 34, 33), (34, 36, 33), (30, 29, 32)])
def test_older_readings_close_by_do_not_narrow_the_habit_that_follows(later):
    before = seen(*({"zq": t} for t in (33, 31, 35)))
    after = seen(*({"zq": t} for t in later), day=9)
    assert overrides(learn(after, before), before)


def test_without_readings_it_is_the_hour_the_day_the_place_or_the_season():
    assert learn(seen({}, {}, {}, hours=(23.5, 23.9, 0.2)), []) == "hour in 23..1"
    assert learn(seen({}, {}, {}, location="gym"), []) == "location = gym"
    assert learn(seen({}, {}, {}), []) == "month in (6, 7, 8)"
    fridays = [Sighting(START + timedelta(3 + 7 * n, hours=8 + 5 * n), {}, None) for n in range(3)]
    assert learn(fridays, []) == "weekday = fri"


def test_two_signals_are_kept_when_each_rules_something_out():
    rng = random.Random(1)
    rows = [{"lux": rng.uniform(0, 600), "occupied": rng.random() < 0.5} for _ in range(90)]
    own = [row for row in rows if row["lux"] < 150 and row["occupied"]]
    condition = learn(seen(*own), seen(*[row for row in rows if row not in own][:50]))
    assert sorted(signals_in(condition)) == ["lux", "occupied"]


def test_odd_readings_still_give_a_condition_that_parses():
    odd = [{"a": 10**400, "and": 'x"y', "hour": "late", "": 1e308 * n} for n in (-1, 0, 1)]
    assert parse(learn(seen(*odd), seen({"a": "b"}, {})))


CAUSES = {
    "temperature": ("outside_temp", lambda r: r.uniform(30, 37), lambda r: r.uniform(-3, 15)),
    "humidity": ("湿度", lambda r: r.randint(76, 92), lambda r: r.randint(30, 50)),
    "unknown high": ("kq", lambda r: r.randint(1200, 1500), lambda r: r.randint(400, 600)),
    "unknown low": ("zeta", lambda r: r.randint(8, 15), lambda r: r.randint(45, 70)),
    "fraction": ("load", lambda r: r.uniform(0.8, 0.95), lambda r: r.uniform(0.1, 0.4)),
    "boolean": ("guests", lambda r: True, lambda r: False),
    "category": ("sky", lambda r: "rain", lambda r: r.choice(["sunny", "cloudy"])),
}


def world(rng, name, draw, count, first_day):
    """Readings of the cause among a battery, a counter, a constant and two unrelated signals."""
    for day in range(first_day, first_day + 2 * count, 2):
        noise = {"battery": rng.randint(15, 100), "n": 5000 + 40 * day + rng.randint(0, 30)}
        noise |= {"floor": 3, "xi": rng.uniform(0, 100), "door": rng.random() < 0.5}
        time = START + timedelta(day, hours=rng.uniform(7, 23))
        yield Sighting(time, {name: draw(rng), **noise}, None)


def success_rate(cause, count, contrast):
    """How often the condition holds on a fresh case of the cause, and fails on one without it."""
    name, inside, outside = CAUSES[cause]
    right = 0
    for seed in range(WORLDS):
        rng = random.Random(seed)
        own = list(world(rng, name, inside, count, 0))
        condition = learn(own, list(world(rng, name, outside, contrast, 120)))
        verdicts = [
            holds(condition, fresh.time, **fresh.readings)
            for draw in (inside, outside)
            for fresh in world(rng, name, draw, 1, 371)
        ]
        right += verdicts == [True, False]
    return right / WORLDS


@pytest.mark.parametrize("cause", CAUSES)
@pytest.mark.parametrize(
    ("count", "contrast", "least"), [(3, 0, 0.8), (5, 0, 0.85), (3, 3, 0.88), (8, 8, 0.97)]
)
def test_the_cause_is_found_in_random_worlds(cause, count, contrast, least):
    assert success_rate(cause, count, contrast) >= least
