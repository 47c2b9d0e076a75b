"""A server's worth of memory for the console: 2,000 memories and 500 held cases, in two tenants.

Sentences repeat, on other days and from other users, so the models have few to read.
"""

from datetime import datetime, timedelta
from itertools import cycle, product

from memweir import Memweir

BIG, HELD, FEW = "Ana.Silva@example.com", 500, 6
"""The user with most of the memories, and the cases that wait in `default` and in `acme`."""

TOWNS = ["Leeds", "York", "Ghent", "Lille", "Porto", "Graz", "Cork", "Lyon", "Turin", "Bergen"]
NAMES = [
    "Tom",
    "Ines",
    "Marek",
    "Olga",
    "Priya",
    "Sven",
    "Yusuf",
    "Chloe",
    "Dmitri",
    "Farah",
    "Hugo",
    "Kofi",
]
THINGS = ["bicycle", "piano", "kayak", "camera", "telescope", "guitar", "van", "canoe", "violin"]
MAKES = [
    "red",
    "blue",
    "green",
    "black",
    "white",
    "yellow",
    "brown",
    "grey",
    "silver",
    "purple",
    "wooden",
    "vintage",
]
FOODS = ["soup", "pasta", "curry", "noodles", "salad", "dumplings", "pizza", "tacos"]
CITIES, DISHES = (
    ["杭州", "成都", "南京", "西安", "青岛", "苏州", "武汉", "长沙", "厦门", "昆明"],
    ["火锅", "饺子"],
)
NOTICES = [
    "The {} branch is closed on Fridays.",
    "The {} depot takes no deliveries at the weekend.",
    "The {} office has no car park.",
    "Visitors to {} sign in at the side door.",
    "{}分行周末不营业。",
]


def fact(subject, attribute, value, text):
    claim = {"kind": "fact", "subject": subject, "attribute": attribute, "value": value}
    return {"text": text, "proposals": [claim | {"text": text, "quote": text}]}


def _facts():
    yield fact("user", "lives_in", "Leeds", "I live in Leeds.") | {"time": "2024-01-10"}
    yield fact("user", "lives_in", "Porto", "I moved to Porto.") | {"time": "2025-01-10"}
    yield fact("user", "job", "welder", "I work as a welder.")
    yield fact("user", "sister", "Ines", "My sister is Ines.")
    for make, thing in product(MAKES, THINGS):
        yield fact("user", "owns", f"{make} {thing}", f"I own a {make} {thing}.")
    for name, town in zip(NAMES, cycle(TOWNS)):
        yield fact(name, "lives_in", town, f"{name} lives in {town}.")
    for project, tool in ("atlas", "Postgres"), ("borealis", "MySQL"):
        yield fact("user", "uses", tool, f"I use {tool}.") | {"scope": {"project": project}}


def _meals():
    own = [f"I ate {food} with {name} in Lyon." for food, name in zip(FOODS, NAMES, strict=False)]
    for number, text in zip(range(960), cycle(own)):
        yield {"user_id": BIG, "text": text, "time": datetime(2022, 1, 1) + timedelta(number)}
    for number, (city, dish) in zip(range(960), cycle(product(CITIES, DISHES))):
        yield {"user_id": f"顾客-{number // 16:02}", "text": f"今天在{city}吃了{dish}。"}


def _notices(count):
    """No user says a thing twice, and no two pages of 50 read alike."""
    places = zip(TOWNS, CITIES, strict=True)
    texts = [one.format(place[not one.isascii()]) for place, one in product(places, NOTICES)]
    for number, text in zip(range(count), cycle(texts[:-1])):
        yield {"user_id": f"Clerk-{number // 40:02}", "text": text, "share": True}


def fill(directory):
    with Memweir(directory) as client:
        client.publish(event | {"user_id": BIG} for event in _facts())
        client.publish(_meals())
        client.publish(_notices(HELD))
        client.publish(event | {"tenant_id": "acme"} for event in _notices(FEW))
        client.wait()
