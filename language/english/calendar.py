"""How English names times. `language.time.words` explains the groups in PATTERNS."""

from collections.abc import Iterable

from .words import NUMERAL, NUMERALS

_MONTH_NAMES = """january february march april may june july august september october november
    december"""
_DAY_NAMES = "monday tuesday wednesday thursday friday saturday sunday"

MONTHS = {name: n for n, name in enumerate(_MONTH_NAMES.split(), 1)}
MONTHS |= {name[:3]: n for name, n in MONTHS.items()} | {"sept": 9}
WEEKDAYS: dict[str, tuple[int, ...]] = {name: (n,) for n, name in enumerate(_DAY_NAMES.split())}
WEEKDAYS |= {"weekend": (5, 6)}
WEEKDAYS |= dict.fromkeys(
    ("weekday", "workday", "work day", "working day", "business day", "school day"), (0, 1, 2, 3, 4)
)
_SHORT_DAYS = {name[:3]: (n,) for n, name in enumerate(_DAY_NAMES.split())}
_SHORT_DAYS |= {"tues": (1,), "thur": (3,), "thurs": (3,)}
_LONG_DAYS = "|".join(WEEKDAYS)
WEEKDAYS |= _SHORT_DAYS | {"weeknight": (0, 1, 2, 3, 4), "during the week": (0, 1, 2, 3, 4)}
WEEKDAYS |= {"school night": (0, 1, 2, 3, 6)}
SEASONS = {"spring": 0, "summer": 1, "autumn": 2, "fall": 2, "winter": 3}
DAYPARTS = {
    "dawn": (4, 7),
    "morning": (5, 12),
    "lunchtime": (11, 14),
    "afternoon": (12, 18),
    "daytime": (7, 18),
    "during the day": (7, 18),
    "office hours": (9, 18),
    "working hours": (9, 18),
    "work hours": (9, 18),
    "business hours": (9, 18),
    "dusk": (17, 20),
    "dinnertime": (17, 21),
    "evening": (17, 24),
    "night": (19, 6),
    "nighttime": (19, 6),
    "overnight": (21, 6),
    "nite": (19, 6),
}
MEALS = {"breakfast": (6, 10), "lunch": (11, 14), "dinner": (17, 21), "supper": (17, 22)}
HALF_YEARS = {"colder": 3, "cold": 3, "cooler": 3, "warmer": 1, "warm": 1, "hot": 1, "hotter": 1}
"""The season that "the colder months" stand for."""
CLOCK_NAMES = {"noon": 12, "midday": 12, "midnight": 24}
MINUTES = {"half past": 30, "quarter past": 15, "quarter to": -15}
UNITS = {name: (name, 1) for name in ("minute", "hour", "day", "week", "month", "year")}
UNITS |= {"min": ("minute", 1), "hr": ("hour", 1), "night": ("day", 1), "yr": ("year", 1)}
UNITS |= dict.fromkeys(("morning", "evening"), ("day", 1))
UNITS |= {"wk": ("week", 1), "mo": ("month", 1), "mth": ("month", 1), "quarter": ("quarter", 1)}
UNITS |= {"fortnight": ("week", 2), "decade": ("year", 10)}
COUNTS = {"a": 1, "an": 1, "half a": 0.5, "half an": 0.5, "a couple of": 2, "a couple": 2}
COUNTS |= {"couple of": 2, "a few": 3, "few": 3, "several": 4}
SHIFTS = {"last": -1, "this past": -1, "previous": -1, "this": 0, "next": 1, "this coming": 1}
SHIFTS |= {"before last": -2, "after next": 2}
OFFSETS = {
    "day before yesterday": ("day", -2),
    "the other day": ("day", -2),
    "night before last": ("day", -2),
    "yesterday": ("day", -1),
    "yday": ("day", -1),
    "today": ("day", 0),
    "tonight": ("day", 0),
    "tonite": ("day", 0),
    "tomorrow": ("day", 1),
    "tmrw": ("day", 1),
    "tmr": ("day", 1),
    "day after tomorrow": ("day", 2),
}
EDGES = {"early": 0, "start": 0, "beginning": 0, "mid": 1, "middle": 1, "late": 2, "end": 2}
HOLIDAYS = {
    "new year's day": (1, 1),
    "valentine's day": (2, 14),
    "halloween": (10, 31),
    "christmas eve": (12, 24),
    "christmas day": (12, 25),
    "christmas": (12, 25),
    "boxing day": (12, 26),
    "new year's eve": (12, 31),
}
_ORDINAL_NAMES = """first second third fourth fifth sixth seventh eighth ninth tenth eleventh
    twelfth thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"""
ORDINALS = {name: n for n, name in enumerate(_ORDINAL_NAMES.split(), 1)}
ORDINALS |= {f"twenty-{name}": 20 + n for name, n in ORDINALS.items() if n < 10}
ORDINALS |= {"thirtieth": 30, "thirty-first": 31}
_RANKS = {"first": 0, "1st": 0, "second": 1, "2nd": 1, "third": 2, "3rd": 2, "fourth": 3, "4th": 3}
_QUARTERS = {f"{word} quarter": (1 + 3 * n, "quarter") for word, n in _RANKS.items()}
_HALVES = {f"{word} half": (1 + 6 * n, "half") for word, n in _RANKS.items() if n < 2}
_HALVES |= {"latter half": (7, "half"), "last quarter": (10, "quarter")}
_CODES = {code: (3 * n - 2, "quarter") for n in range(1, 5) for code in (f"q{n}", f"{n}q")}
_CODES |= {"h1": (1, "half"), "h2": (7, "half")}
PARTS = _QUARTERS | _HALVES | _CODES | {"final quarter": (10, "quarter")}
"""A part of a year, as its first month and its length."""
DAYS = {f"{word} week": (1 + 7 * n, 7 + 7 * n) for word, n in _RANKS.items()}
DAYS |= {"last week": (24, 31), "first half": (1, 15), "second half": (16, 31)}
"""A part of a month, as its first and last day."""


def _any(words: Iterable[str]) -> str:
    return "|".join(sorted(words, key=len, reverse=True)).replace("'", "['’]")


_MONTH = rf"(?P<month>{_any(MONTHS)})\b"
_NTH = rf"(?:the )?(?P<day>[0-3]?\d|{_any(ORDINALS)})(?:st|nd|rd|th)?\b"
_TO_NTH = r"(?: ?[-–/&] ?| (?:to|and|or|through|thru|until|till) )" + _NTH.replace("<", "<last_")
_A_MONTH = rf"(?:{_any(MONTHS)})\b"
_YEAR = r"(?P<year>(?:19|20)\d\d)(?![\w%]|[.,:-]\d)"
_COUNT = rf"(?P<count>\d{{1,4}}(?:\.5)?|{_any(COUNTS)}|{NUMERAL})"
_UNIT = rf"(?P<unit>{_any(UNITS)})s?"
_LENGTH = rf"{_COUNT}(?P<half> and a half)? {_UNIT}(?P<last_half> and a half)?"
_SHIFT = r"(?<!the )(?<!my )(?<!our )(?P<shift>last|this past|this coming|this|next|previous)"
_SEASON = rf"(?P<season>{_any(SEASONS)})(?: ?time| months)?"
_HOUR = rf"(?:[0-2]?\d|{NUMERAL}|{_any(CLOCK_NAMES)})"
_MERIDIEM = r"[ap]\.m\.?|[ap]m\b"
_NO_MEASURE = r"(?![\w%°]|[.,:]\d| ?(?:degree|percent|per cent|min|hour|day|week|month|year|%|°))"
_BEFORE_HOUR = "|".join(
    f"(?<=\\b{word} )"
    for word in ("at", "after", "before", "until", "till", "by", "around", "past")
)

PATTERNS = [
    rf"(?P<offset>{_any(OFFSETS)})",
    r"(?P<offset>to(?P<daypart>night|nite))",
    r"(?P<offset>(?P<daypart>night) before last)",
    rf"{_SHIFT} (?P<unit>week|month|quarter|year|wk|mth|yr)",
    rf"(?:(?P<unit>week|month|year)|(?P<weekday>{_LONG_DAYS})|{_SEASON})"
    r" (?P<shift>before last|after next)",
    rf"{_COUNT} (?:(?P<weekday>{_LONG_DAYS})|{_SEASON})s (?P<back>ago|back)",
    rf"{_COUNT} (?P<unit>week)s? (?P<ahead>on|from) (?P<weekday>{_LONG_DAYS})(?!s)",
    rf"{_SHIFT} (?:(?P<weekday>{_LONG_DAYS}|{_any(_SHORT_DAYS)})|{_SEASON}|{_MONTH})",
    rf"{_SHIFT} (?P<daypart>morning|afternoon|evening|night|nite)",
    rf"{_LENGTH}(?: or so)? (?P<back>ago|back)",
    rf"(?P<ahead>in|within) (?:about |around )?(?>{_LENGTH})(?!(?: or so)? (?:ago|back)\b)",
    rf"{_LENGTH} (?P<ahead>from now|from today)",
    rf"(?P<window>)(?:(?P<back>the last|past)|(?P<ahead>the next|the coming)) (?:{_COUNT} )?{_UNIT}"
    r"(?! of\b)",
    rf"(?P<window>)(?:(?P<back>last|previous)|(?P<ahead>next)) {_COUNT} {_UNIT}(?! of\b)",
    rf"(?P<weak>)(?P<part>{_any(_QUARTERS | _CODES)}|final quarter)"
    r"(?![^ -~]| of (?:the|an?) (?!year))",
    rf"(?P<part>{_any(_CODES)})(?= ?[^\x00-\x7f])",
    rf"(?P<part>{_any(_CODES)})(?: ?['’]| FY ?|(?<=q))(?P<year>\d\d)",
    rf"{_YEAR.partition('(?!')[0]}-?(?P<part>{_any(_CODES)})",
    rf"(?:the )?(?P<part>{_any(PARTS)}) of(?: the year|(?= (?:\d{{4}}|(?:last|this|next) year)))",
    rf"(?:the )?(?P<days>{_any(DAYS)}) (?:of|in)(?= {_A_MONTH}| (?:last|this|next) month)",
    rf"{_MONTH}\.? {_NTH}{_TO_NTH}{_NO_MEASURE}(?! ?(?:{_MERIDIEM}|(?:of )?{_A_MONTH}))",
    rf"{_NTH}{_TO_NTH}(?: of | ){_MONTH}",
    r"(?P<edge>start|beginning|middle|end) of the (?P<unit>week|month|year)",
    rf"(?P<weak>)(?P<edge>{_any(EDGES)})",
    rf"{_MONTH}\.? {_NTH}{_NO_MEASURE}(?! ?(?:{_MERIDIEM}))(?:,? {_YEAR})?",
    rf"{_NTH}(?: of |[ -]){_MONTH}(?! (?:be|have|not|need)\b)(?:,?[ -]{_YEAR})?",
    rf"{_MONTH},?(?: of)? {_YEAR}",
    rf"(?P<weak>){_MONTH}(?!['’]s)",
    r"(?P<weak>)['’](?P<year>\d\d)(?!['’])",
    rf"(?P<weak>){_YEAR}(?! (?!was|is|as|this|his|its)[a-z]+s\b)",
    r"(?P<weak>)the (?P<day>[0-3]?\d)(?:st|nd|rd|th)(?! (?!at|of|and|to|i|we|in|for)\w+\b)",
    rf"(?P<weak>)(?P<holiday>{_any(HOLIDAYS)})",
    rf"(?P<weak>){_SEASON}(?P<every>(?<=er)s|(?<=time)"
    r"|(?= (?:setting|routine|schedule|default|temperature)s?\b| ?=))?",
    rf"(?P<every>)(?:the )?(?P<season>{_any(HALF_YEARS)}) (?:months|season)",
    rf"(?P<every>)(?:at|during|over) (?P<daypart>{_any(MEALS)})(?: ?time)?",
    rf"(?P<weekday>{_any(_SHORT_DAYS)})(?=(?: ?[-–/&,] ?| to | and )(?:{_any(_SHORT_DAYS)})\b)",
    rf"(?P<weekday>{_LONG_DAYS}|during the week)(?P<every>s)?",
    r"(?P<weekday>(?:week|school )(?P<daypart>night))(?P<every>s)?",
    rf"(?P<weak>)(?P<weekday>{_any(_SHORT_DAYS)})(?-i:(?<!the sun))",
    rf"(?P<weak>)(?!overnight|during)(?P<daypart>{_any(DAYPARTS)})(?P<every>s)?(?! mode)",
    r"(?P<every>)(?P<daypart>overnight|during the day)",
    r"(?P<every>every|each)(?: day| other)?(?P<weak>)",
    rf"(?P<hour>{_HOUR})(?:[:.](?P<minute>[0-5]\d))? ?(?:(?P<meridiem>{_MERIDIEM})|o['’]clock)",
    r"(?P<hour>[0-2]?\d):(?P<minute>[0-5]\d)(?::\d\d)?",
    rf"(?P<minute>{_any(MINUTES)}) (?P<hour>{_HOUR})(?: ?(?P<meridiem>{_MERIDIEM}))?",
    rf"(?P<hour>{_any(CLOCK_NAMES)})",
    rf"(?P<bare>{_BEFORE_HOUR})(?P<hour>{_HOUR}){_NO_MEASURE}(?! (?!at|on|in|every|each|to|and"
    r"|this|next|last|or|i|we|turn|set|play|switch|start|stop|please|don|do|mute|dim)[a-z]+s\b)",
    rf"(?:(?:from|between) |(?=\d\d?(?::\d\d)? ?(?:-|to) ?\d\d?(?::\d\d| ?[ap]m)))(?P<hour>{_HOUR})"
    rf"(?::(?P<minute>[0-5]\d))? ?(?P<meridiem>{_MERIDIEM})? ?(?:to|and|until|till|[-–]) ?"
    rf"(?P<last_hour>{_HOUR})(?::(?P<last_minute>[0-5]\d))?(?: ?(?P<last_meridiem>{_MERIDIEM}))?"
    rf"{_NO_MEASURE}(?! (?:of )?{_A_MONTH})",
]
"""Each is matched as whole words."""

_NAMES = [*MONTHS, *WEEKDAYS, *SEASONS, *DAYPARTS, *CLOCK_NAMES, *UNITS, *OFFSETS, *NUMERALS]
_NAMES += [*MEALS, "season"]
HINTS = frozenset(
    {name.removesuffix(" before last").split()[-1] + end for name in _NAMES for end in ("", "s")}
    | {f"{season}time" for season in SEASONS}
    | {"christmas", "halloween", "clock", "pm", "half", *"0123456789"}
) - {"one", "ones"}
"""Text with none of these words or digits names no time."""
GLUE = r",? ?(?:(?:at|on|of|in|around|about) )?(?:the )?|-"
"""What may stand between the parts of one time."""
LEAD_IN = (
    r"\b(?:in|on|at|since|until|till|by|from|during|before|after|through|throughout|over|for|around"
    r"|outside(?: of)?|between|all|come|except|it['’]s|it is) (?:the |a )?"
)
"""What makes a word such as May or spring a time."""
EVERY = r"(?:every|each)\b"
OWN_LEAD_IN = r"(?:from|between|during|every|each|overnight|at|over)\b"
RANGE = r" ?(?:to|through|thru|until|till|[-–]) ?(?:the )?"
LIST = r",? ?(?:and|or|&|/|,) ?(?:the )?"
PAST = (
    r"\b(?:was|were|did|had|went|got|since|back|[a-z]{2,20}[^e]ed|saw|met|ate|took|made|came|ran"
    r"|bought|sold|left|lost|found|flew|drove|paid|sent|spent|won|wrote|told|gave|broke|began)\b"
)
PLANNING = (
    r"\b(?:am|is|are|do|does|have|has|can|could|shall|works|suits|see you)\b|['’](?:s|m|re)\b"
)
"""With no other tense to go by, the present puts a weekday ahead."""
FUTURE = (
    r"\b(?:will|going to|gonna|until|till|due|plan(?:s|ning)?|upcoming|scheduled|remind|deadline"
    r"|(?:need|have|want) to|(?:am|is|are|i['’]m|we['’]re) [a-z]{2,20}ing)\b|['’]ll\b"
    r"|\b(?:i|we|they|he|she|it) (?:start|begin|join|move|leave)s?\b"
)

AFTER = (r"\b(?:after|past|from|later than) $", r"^ (?:onwards?|or later)\b")
BEFORE = (r"\b(?:before|until|till|by|earlier than) $", r"^ or earlier\b")
EXCEPT = (
    r"\b(?:except|not|unless|apart from|other than"
    r"|rather than|instead of|outside(?: of)?) (?:[\w'’]+ ){0,2}$",
    "(?!)",
)
SINCE = (
    r"\b(?:since|starting(?: from| in)?) (?:the )?$",
    r"^ (?:onwards?|(?:to|until|till) now|to date)\b",
)
LATER = (r"\b(?:after|later than) (?:the )?$", "(?!)")
EARLIER = (r"\b(?:before|prior to|earlier than) (?:the )?$", "(?!)")
UP_TO = (r"\b(?:until|till|up to|by) (?:the )?$", "(?!)")
WEEK_OF = (r"\bweek (?:of|beginning|starting|commencing) (?:the )?$", "(?!)")
UNTIL = (r"\b(?:until|till|til|(?<!all )through|up to) (?:the )?$", "(?!)")
FOR = (r"\bfor $", "(?!)")
THROUGH = (r"\bthrough (?:the )?$", r"^ inclusive\b")
"""Patterns for the words before a time, and for those after it."""
