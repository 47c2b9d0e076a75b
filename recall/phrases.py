"""The words that recall writes on a card, and those it looks for in a question."""

from collections.abc import Sequence
from typing import NamedTuple


class Phrases(NamedTuple):
    topics: str
    summary: str
    relevant: str
    recent: str
    kinds: dict[str, str]
    roles: dict[str, str]
    shared: str
    shared_by_other: str
    session: str
    scoped: str
    ended: str
    past: str
    starts: str
    until: str
    condition: str
    negation: str
    opened: str
    wanted: str
    last_wanted: str
    answered: str
    unanswered: str
    months: Sequence[str]
    times: dict[str, str]
    """How a period of each grain is written."""


_MONTHS = "January February March April May June July August September October November December"

ENGLISH = Phrases(
    topics="[Topics]",
    summary="[Summary]",
    relevant="[Relevant]",
    recent="[Recent]",
    kinds={"preference": "preference", "policy": "routine", "skill": "how-to"},
    roles={"user": "user", "assistant": "assistant", "tool": "tool", "sensor": "sensor"},
    shared="shared",
    shared_by_other="shared by another user",
    session="this chat only",
    scoped="for {}",
    ended="no longer true since {}",
    past="in the past",
    starts="from {}",
    until="until {}",
    condition="only if {}",
    negation="not ",
    opened='The user began with "{}"',
    wanted='then asked "{}"',
    last_wanted='last asked "{}"',
    answered="the last request is answered",
    unanswered="the last request has no reply yet",
    months=_MONTHS.split(),
    times={
        "day": "{day} {month} {year}",
        "week": "week of {day} {month} {year}",
        "month": "{month} {year}",
        "season": "from {month} {year}",
        "year": "{year}",
    },
)

CHINESE = Phrases(
    topics="[话题]",
    summary="[摘要]",
    relevant="[相关信息]",
    recent="[最近消息]",
    kinds={"preference": "偏好", "policy": "习惯", "skill": "做法"},
    roles={"user": "用户", "assistant": "助手", "tool": "工具", "sensor": "传感器"},
    shared="共享",
    shared_by_other="其他用户共享",
    session="仅限本次对话",
    scoped="适用于 {}",
    ended="{}起不再成立",
    past="过去的情况",
    starts="{}起",
    until="至{}",
    condition="仅当 {}",
    negation="不是",
    opened='用户先说"{}"',
    wanted='接着问"{}"',
    last_wanted='最后问"{}"',
    answered="最后的请求已回复",
    unanswered="最后的请求尚未回复",
    months=[f"{month}月" for month in range(1, 13)],
    times={
        "day": "{year}年{month}{day}日",
        "week": "{year}年{month}{day}日那周",
        "month": "{year}年{month}",
        "season": "{year}年{month}起",
        "year": "{year}年",
    },
)

LANGUAGES = (ENGLISH, CHINESE)

EARLIER = (
    r"(?<!\bis )(?<!\bare )(?<!\bget )(?<!\bbe )(?<!m )\bused to\b|\bdid \w+(?: \w+)? use to\b"
    r"|\b(?:previous(?:ly)?|former(?:ly)?|originally|ex|in the past|back then|over the years)\b"
    r"|\b(?:my|his|her|their|our) (?:old|last|first|past)\b(?! name)"
    r"|\bha(?:ve|s) \w+ (?:ever \w+|lived|worked|had|owned)\b"
    r"|\b(?:did|was|were|had)\b.{0,80}\b(?:before|earlier|prior|ever|ago|first|until|then)\b"
    r"|(?<![\d点号日天])[以之]前(?!.{0,4}[要该需得先请记])|过去(?=.*[哪什啥谁])|从前|曾[经在]|原[来先]"
    r"|当时|那时|最初|前[任夫妻]|前[男女]朋?友|上一[个家份任]|[住待干用养有]过"
)
"""It asks about a state that may be over."""

PAST_TENSE = r"\b(?:did|was|were|had)\b|什么时候|啥时候"
PRESENT = r"\b(?:now|currently|current|these days|nowadays|still|at present)\b|现在|目前|如今|当前"
LATELY = r"\b(?:recent(?:ly)?|lately|latest|last time|newest)\b|最近|近来|上次|刚才|刚刚|最新"
WHEN = (
    r"\bwhen\b|\bhow long\b|\b(?:what|which) (?:day|date|time|week|month|year)\b"
    r"|什么时候|啥时候|何时|哪一?[天年]|几[月号点]|多久"
)
HAPPENINGS = (
    r"\b(?:happen(?:ed|ing)?|do(?:ne|ing)?|(?:g[eo]t(?:ting)? )?up to|(?:going|went) on"
    r"|show|tell|list|recap|summari[sz]e"
    r"|talk(?:ed)?|sa(?:y|id)|news?|(?:any|every|some)thing|things|stuff|events?|activit(?:y|ies))\b"
    r"|发生|经历|活动|安排|事[情儿]?|[做干聊说忙]"
)
"""With a time and little else, these ask for everything from that time."""
ADVICE = (
    r"\b(?:suggest\w*|recommend\w*|advi[cs]e|ideas?|tips?|options?|best|good|nice|help)\b"
    r"|\b(?:should|shall|can|could) (?:i|we|you)\b|\bhow (?:do|would) (?:i|we)\b"
    r"|\b(?:what|where|how) to\b|\b(?:i|we)(?:'d| would)? (?:need|want|like to)\b"
    r"|\blooking for\b|\bwould you\b"
    r"|(?:^|[.!?,] |please |let's )(?:plan|book|find|pick|choose|order|buy|get|give|make|set|put"
    r"|play|arrange|schedule|organi[sz]e|reserve|prepare|write|draft|create|build|design|cook)\b"
    r"|推荐|建议|帮我|帮忙|给我|替我|安排|规划|计划一|攻略|主意|[订挑选点找来做写][一个点份些家首部杯]|预[订定]"
    r"|[该要想][^，。？]{0,4}(?:什么|啥|哪|怎么)|(?:什么|啥|哪).{0,6}(?:好|合适)|[吃喝穿点玩送]点?(?:什么|啥)"
    r"|怎么[去走办做选弄]|去哪"
)
"""It asks for advice, or for something to be done."""
AGENDA = (
    r"\b(?:reminders?|remind me (?:of|about)|coming up|upcoming|to-?dos?|agenda|appointments|"
    r"my (?:plans|schedule|calendar|diary)|(?:have|got) (?:on|planned)|(?:need|have) to do|due)\b"
    r"|提醒|待办|日程|(?:什么|啥|哪些)(?:事|安排|计划)"
)
"""A query that asks what is planned."""
PROFILE = (
    r"\b(?:know|remember|tell me|learn(?:ed|t)|have)\b.{0,20}\babout (?:me|myself)\W*$"
    r"|\bwho am i\b|\bmy (?:profile|preferences)\W*$"
    r"|(?:知道|了解|记得|记住)了?(?:关于)?我的?(?:什么|啥|多少|哪些)"
    r"|对我.{0,3}了解|关于我(?:的(?:信息|情况)|\W*你)|我是谁|介绍一?下我(?:自己)?\W*$"
)
"""It asks for all that is known of the user."""
PLEASANTRY = (
    r"(?:hi|hello|hey|thanks|thank you|cheers|okay|ok|yes|yeah|no|sure|great|cool|bye|goodbye"
    r"|good (?:morning|afternoon|evening|night)|there|a lot|so much"
    r"|[你您]好|嗨|哈|谢|多谢|好的?|嗯|行|收到|再见|早上好|晚安|在吗|[啊呀啦哦吧了]|\W){1,24}+"
)
"""A message of these alone asks for nothing."""
REFERS_BACK = r"\b(?:he|she|they|it|him|her|his|them|their|there)\b|[他她它]|[这那][个些里儿边]"
FIRST_PERSON = r"\b(?:i|me|my|mine|we|our)\b|我"

FUNCTION_CHARACTERS = frozenset(
    "的了是在和吗呢吧啊呀哦嘛我你他她它们把就都也还又很太这那个些么什怎哪谁啥有不没要会能给对从到"
    "一下上来去说着过得地请帮与及或"
)
"""Chinese characters that say little alone."""

PARTICLES = (
    "的了是在和吗呢吧啊呀哦嘛我你他她它们把就也还又很太这那个些么什怎哪谁啥不没要给对从到"
    "请帮与及或有去"
)
"""Those of them that are seldom inside a noun, so that a phrase ends there."""
NOUN_LEADS = "a an the my your his her our their some any about for of with from near on in at"
VAGUE = """thing stuff way lot bit time day week month year today tonight yesterday tomorrow morning
    night one last next new good great really something anything first now ok okay thanks yes hi
    hello image photo Monday Tuesday Wednesday Thursday Friday Saturday Sunday"""
VAGUE_CHINESE = """今天 明天 昨天 现在 最近 时候 时间 早上 上午 中午 下午 晚上 可以 一下 一些 一般
    东西 事情 觉得 知道 告诉 谢谢 附近 然后 已经 非常 特别 比较 可能 应该"""
"""Words that make no topic."""
ASKS = r"[?？吗呢]|\b(?:how|what|tell me|show|check|current|latest)\b|多少|几度|怎[么样]|如何|.不."
WANTS = r"\b(?:like|prefer|want|usually|should|set)\b|喜欢|习惯|调|设"
"""With these, a question is about the level that someone wants, and not about a reading."""
DEGREES = r"(?:几|多少)度"
