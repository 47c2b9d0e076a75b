"""English wording of preferences. The patterns are matched on lower-case text."""

from .words import FROM_NOW_ON

MANNER = (
    r"\b(?:(?:dis)?likes?|loves?|enjoys?|adores?|hates?|prefers?|(?:can't|cannot) (?:stand|bear)|"
    r"fan|into|really|always|never|please|pls|plz|honestly|actually|any ?more|no longer|"
    rf"{FROM_NOW_ON}|these days|now|instead|user)\b"
)
"""Words that say how something is wanted, and not what."""
FORBIDS = r"\b(?:never|not|no|stop|avoid|without|hate|dislike)\b|n't\b"
RANKS = r"\b(?:prefer\w*|favou?rite|rather|only|always|default)\b"
ANY_ANSWER = (
    "answer reply response respond explanation explain keep give want make write use need "
    "talk speak address tone style language format thing"
)
"""Words that speak of answers in general, and of no particular kind."""
BEFORE_SIDE = r"(?:\b(?:\w+ and|\w+ly|full|plain|proper|much more|a (?:lot|bit) more) )?"
AFTER_SIDE = r" and \w+(?: (?:with|to|for) (?:me|us))?\W*$"

CHOICES = (
    "in english | in chinese, in mandarin | in french | in german | in spanish | in japanese | "
    "in korean | in italian | in portuguese | in russian | in dutch | in arabic | in hindi",
    "celsius, centigrade | fahrenheit",
    "metric, kilometres, kilometers, kilograms | imperial, miles",
    "short, shorter, brief, briefly, concise, concisely, terse, succinct, to the point, snappy, "
    "pithy, one-liners | long, longer, lengthy, detailed, detail, thorough, thoroughly, verbose, "
    "in-depth, in depth, comprehensive, elaborate, exhaustive, at length",
    "formal, formally, businesslike | casual, informal, casually, informally, relaxed, chatty, "
    "laid-back, conversational, colloquial",
    "window | aisle",
    "dark mode, dark theme | light mode, light theme",
    "tabs | spaces",
    "bullet points, bullets | prose, paragraphs",
    "british, uk spelling | american, us spelling",
    "24-hour | 12-hour",
)
"""Sides that exclude each other. `chinese.tastes` lists the same choices in the same order."""
