"""How Chinese names times. `language.time.words` explains the groups in PATTERNS."""

from .words import NUMERAL

WEEKDAYS: dict[str, tuple[int, ...]] = {day: (n,) for n, day in enumerate("一二三四五六日")}
WEEKDAYS |= {str(n + 1): (n,) for n in range(7)} | {"天": (6,)}
WEEKDAYS |= dict.fromkeys(("末", "双休日", "休息日", "六日"), (5, 6))
WEEKDAYS |= dict.fromkeys(("工作日", "上班日", "平日", "周中"), (0, 1, 2, 3, 4))
SEASONS = {season: n for n, season in enumerate("春夏秋冬")}
SEASONS |= dict.fromkeys(("三伏天", "伏天", "暑假", "暑期"), 1)
SEASONS |= dict.fromkeys(("供暖季", "采暖季", "取暖季", "供暖期", "三九天", "寒假"), 3)
DAYPARTS = {
    "凌晨": (0, 6),
    "清晨": (4, 8),
    "早": (5, 11),
    "早上": (5, 11),
    "早晨": (5, 11),
    "上午": (6, 12),
    "中午": (11, 14),
    "午休": (12, 14),
    "午休时间": (12, 14),
    "下午": (12, 18),
    "午后": (12, 16),
    "白天": (7, 18),
    "上班时间": (9, 18),
    "工作时间": (9, 18),
    "傍晚": (17, 20),
    "晚": (18, 4),
    "晚上": (18, 4),
    "晚间": (18, 4),
    "夜": (20, 6),
    "夜里": (20, 6),
    "夜间": (20, 6),
    "夜晚": (20, 6),
    "深夜": (22, 5),
    "半夜": (23, 5),
}
MINUTES = {"半": 30, "一刻": 15, "三刻": 45}
UNITS = {"分钟": ("minute", 1), "小时": ("hour", 1), "钟头": ("hour", 1), "天": ("day", 1)}
UNITS |= dict.fromkeys(("周", "星期", "礼拜"), ("week", 1))
UNITS |= {"日": ("day", 1), "月": ("month", 1), "年": ("year", 1), "季度": ("quarter", 1)}
COUNTS = {"半": 0.5, "几": 3, "好几": 4, "些": 3, "俩": 2, "仨": 3, "十几": 14}
# 两三天 is two or three days, and not twenty-three.
COUNTS |= {pair: n for n, pair in enumerate(("一两", "两三", "三四", "四五", "五六", "六七"), 1)}
COUNTS |= {"七八": 7, "八九": 8, "三五": 4}
SHIFTS = {"上上上": -3, "上上": -2, "上": -1, "这": 0, "本": 0, "下": 1, "下下": 2}
_NEAR = {"大前": -3, "前": -2, "昨": -1, "今": 0, "明": 1, "后": 2, "大后": 3}
OFFSETS = {
    f"{word}{day}": ("day", n) for word, n in _NEAR.items() for day in ("天", "日", "儿", "个", "")
}
OFFSETS |= {f"{word.replace('昨', '去')}年": ("year", n) for word, n in _NEAR.items()}
EDGES = {"初": 0, "上旬": 0, "中": 1, "中旬": 1, "底": 2, "末": 2, "下旬": 2}
PARTS = {"上半年": (1, "half"), "下半年": (7, "half")}
PARTS |= {word: (1 + n % 4 * 3, "quarter") for n, word in enumerate("一二三四1234")}
DAYS = {word: (1 + n % 4 * 7, 7 + n % 4 * 7) for n, word in enumerate("一二三四1234")}
DAYS |= {"上半": (1, 15), "前半": (1, 15), "下半": (16, 31), "后半": (16, 31), "最后一": (24, 31)}
SIMPLIFIED = str.maketrans(
    "個這週禮後號點時間鐘頭兩幾倆來過節國慶聖誕勞動兒雙當從現為於與內會計劃準備約記開麼發說～－–",
    "个这周礼后号点时间钟头两几俩来过节国庆圣诞劳动儿双当从现为于与内会计划准备约记开么发说~--",
)
"""The traditional characters that the patterns below would meet. Offsets stay as they are."""
HOLIDAYS = {
    "元旦": (1, 1),
    "情人节": (2, 14),
    "劳动节": (5, 1),
    "五一": (5, 1),
    "儿童节": (6, 1),
    "国庆": (10, 1),
    "平安夜": (12, 24),
    "圣诞": (12, 25),
}

_START = rf"(?<![\d.])(?:(?<!{NUMERAL})|(?<=[周期拜][一二三四五六]))"
_SMALL = rf"(?:\d{{1,2}}|{NUMERAL}{{1,3}})"
_COUNT = rf"(?P<count>\d{{1,4}}|{NUMERAL}{{1,4}}|半|[好十]几|[几俩仨])"
_UNIT = (
    r" ?[来多]?个?(?P<half>半)?多?(?P<unit>分钟|小时|钟头|天|周|星期|礼拜|(?<=[个多半俩仨])月|年)"
    r"(?P<last_half>半)?多?"
)
_WEEK = "(?:周|星期|礼拜)"
_DAY = (
    r"(?P<weekday>六日|[一二三四五六日天末1-7](?![个次遍\d])"
    r"(?<!一(?=[起直共定般样些]))(?<!天(?=[气天])))"
)
_SHIFT = r"(?<![马早晚加以楼路网一])(?P<shift>上上上?|下下|[上这本下])一?个?"
_EDGE = r"(?P<edge>[上中下]旬|初(?![中一二三次])|底|末|中(?![午国心文学秋考]))"
_DAYPARTS = "|".join(part for part in sorted(DAYPARTS, key=len, reverse=True) if len(part) > 1)
_MINUTE = rf"半|[一三]刻|[0-5]\d(?![\d度%])|{_SMALL}(?=分)|[二三四五]十五?(?!度)"

PATTERNS = [
    r"(?<![以之目提然最今如从往])(?P<offset>大?[前后][天年])",
    r"(?<![如至说证聪发过失])(?P<offset>[昨今明][天日儿]|[昨今明]个(?=儿)|前儿(?=个)|[去今明]年)",
    r"(?<![以之目提然最今如从往饭睡])(?P<offset>前)(?P<daypart>晚)(?![上餐饭点])",
    r"(?<![如至说证聪发])(?P<offset>[昨今明])(?P<daypart>[早晚夜])上?",
    r"(?P<every>每)(?P<daypart>[早晚])上?",
    rf"{_SHIFT}(?P<unit>周|星期|礼拜){_DAY}?",
    rf"{_SHIFT}(?P<unit>月)份?{_EDGE}?",
    rf"{_SHIFT}(?P<unit>季度)",
    r"(?:第|(?<![上下这每前后]))(?P<part>[一二三四1-4])(?:(?<=第.)个)?季度",
    r"(?<=年)的?第(?P<part>[一二三四1-4])季",
    r"(?P<days>[上下]半|(?<=[月份的])[前后]半)个?月",
    r"(?<=[月份])的?第?(?P<days>(?<=第)[一二三四1-4]|最后一)个?(?:周|星期|礼拜)",
    rf"{_START}(?P<month>{_SMALL}) ?月份? ?(?P<day>{_SMALL})[日号]? ?[到至和、~—-] ?"
    rf"(?P<last_day>{_SMALL}) ?[日号]",
    rf"(?<=月)(?P<day>{_SMALL})[到至和、~—-](?P<last_day>{_SMALL})[日号]",
    r"(?P<part>[上下]半年)",
    rf"{_SHIFT}(?P<season>[春夏秋冬])[天季]",
    rf"{_START}(?!(?:19|20)\d\d ?年){_COUNT}{_UNIT}[以之]?(?:(?P<back>前)|(?P<ahead>后))",
    rf"(?<![经不超难度])(?P<ahead>再?过){_COUNT}{_UNIT}",
    r"(?P<back>前)(?P<count>[两几些])(?P<unit>天|年|周)",
    rf"(?P<window>)(?:(?P<back>最近|过去|近|这(?=[两几三半]))|(?P<ahead>未来|接下来))的?{_COUNT}{_UNIT}",
    rf"{_START}(?P<year>(?:19|20)\d\d|[一二][九〇零][〇零一二三四五六七八九]{{2}}) ?年{_EDGE}?",
    rf"{_START}(?P<weak>)(?P<year>\d\d)年",
    rf"{_START}(?P<month>[01]?\d)[./](?P<day>[0-3]?\d)(?:[日号]|那天|当天)",
    rf"{_START}(?P<month>{_SMALL})(?=[、到至和~—-]{_SMALL}月)",
    rf"{_START}(?P<month>[一二三四五六七八])(?=[二三四五六七八九]月)",
    r"(?<=[一二三四五六七八])(?P<month>[二三四五六七八九])月份?",
    rf"{_START}(?P<month>{_SMALL}) ?月份?(?: ?(?P<day>{_SMALL}) ?[日号]|{_EDGE})?",
    rf"{_START}(?P<weak>)(?P<day>{_SMALL})[日号](?![楼线门床房院机位店馆厅])",
    rf"(?<![年的])(?P<unit>[月年])(?=[初底末]){_EDGE}",
    rf"(?<=年)(?P<weak>)(?:的?年)?{_EDGE}",
    rf"{_START}(?P<holiday>{'|'.join(HOLIDAYS)})节?(?!{NUMERAL}|[路街广])",
    r"(?P<every>)(?P<season>[春夏秋冬])(?:天|季|日|(?P<daypart>夜))",
    rf"(?P<every>)(?P<season>{'|'.join(name for name in SEASONS if name[1:])})(?:期间)?",
    r"(?<=年)(?P<weak>)的?(?P<season>[春夏秋冬])[天季]?(?![节晚运])",
    r"(?P<every>[入大盛寒])(?P<season>[春夏秋冬])(?:天的?|季|(?<!大.))",
    r"(?P<every>)(?P<season>[春夏秋冬])(?=[春夏秋冬])",
    r"(?<=[春夏秋冬])(?P<every>)(?P<season>[春夏秋冬])(?:两?[天季]节?)?",
    rf"(?<![两几])(?:(?P<every>每)[个逢]?)?{_WEEK}{_DAY}",
    rf"(?<=[一二三四五六][、到至和])(?P<weak>){_DAY}(?![点月号十度])",
    r"(?:(?<=[周期拜][一二三四五])|(?<=[周期拜][一二三][二三四五]))(?P<weak>)"
    r"(?P<weekday>[二三四五六日])(?![点月号十度个次])",
    r"(?P<every>每?个?)(?P<weekday>工作日|上班日|平日|周中(?!午)|双休日|休息日)",
    rf"(?P<daypart>{_DAYPARTS})(?!好)",
    rf"(?P<daypart>[早晚])(?={_SMALL}[点:])",
    r"(?P<every>每[天日年]?)(?P<weak>)",
    rf"{_START}(?P<hour>{_SMALL}) ?(?:点(?<!一点)|(?<=十一)点|点(?=[钟半整])|时(?![间候]))[钟整]?"
    rf"(?:(?P<minute>{_MINUTE})分?)?(?![建意要原问内])",
    r"(?<=[午晨夜])(?P<hour>一)点",
    rf"{_START}(?P<hour>{_SMALL})[到至~-](?P<last_hour>{_SMALL})点",
]

HINT = r"[天日年月周期拜点时钟早晚夜午晨春夏秋冬节儿]|元旦|国庆|圣诞|五一|[季暑寒号]"
GLUE = r" ?的? ?"
EVERY = "每"
RANGE = r" ?(?:到|至|~|—)(?:[次来]年|第二[年天]|次日)? ?"
LIST = r"[、和或跟与及]|或者|以及|"
PAST = r"了|过|曾|那时"
PLANNING = r"吧|可以|有|怎么样|方便|见(?![到面])"
FUTURE = r"要|将|打算|计划|准备|提醒|截止|直到|为止|预约|记得|得去"

AFTER = (r"(?:过了|晚于|超过)$", r"^(?:[以之过]?后|开始|起(?!床))")
BEFORE = (r"(?:早于|不到|直到)$", r"^(?:[以之]?前|为止)")
EXCEPT = (r"(?:除了|除|非|不是)$", r"^(?:除外|[以之]外)")
SINCE = (r"自从?$", r"^(?:以来|至今|到现在|到目前|开始|起(?!床))")
LATER = ("(?!)", r"^[以之过]?后")
EARLIER = ("(?!)", r"^[以之]?前(?!后)")
UP_TO = (r"(?:直到|截[止至]到?)$", r"^为止")
WEEK_OF = ("(?!)", r"^那一?个?(?:周|星期|礼拜)")
UNTIL = (r"(?:直到|截[止至]到?|持续到|一直到|有效期[到至])$", r"^(?:为止|[以之]?前|[之以]?内)")
THROUGH = ("(?!)", r"^(?:[之以]?内|结束)")
"""Patterns for the words before a time, and for those after it."""
