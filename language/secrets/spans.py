"""Where a text holds credentials: by their own shape, or by the words that introduce them.

Each search around a cue looks a fixed distance, so the cost is linear in the text.
"""

import re
from collections.abc import Iterator
from itertools import islice

from ...schemas.base import Span
from ..languages import HAN, chinese, english

en, zh = english.secrets, chinese.secrets

MASK = "[masked]"
SHORT_MASK = "*"

_MASKS = ("", MASK)
_REACH = 80
_MOST_TRIES = 5
"""How many places after one cue are looked at for its value."""


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE)


def _cue(kind: str, english: str, chinese: str) -> str:
    return rf"(?P<{kind}>(?<![a-z])(?:{english})(?![a-z])|{chinese})"


_HINT = re.compile(
    r"pas[sw]|pw|key|token|sec[ru]|cred|(?:log|sign) ?in|pin|otp|cv[vc]|code|combin|phrase|words"
    r"|auth|bearer|cookie|://|curl|mysql|redis|[码碼令钥鑰]|凭证|助记词|密保|[账帐]号|登录"
    r"|[a-z0-9_-]{16}|\d{4}[ -]\d{4}"
)
_NAME_HINT = re.compile(rf"{_HINT.pattern}|jwt|card|cc")
_SHAPES = [
    re.compile(source)
    for source in (
        r"(-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----(?:[^-]++|-(?!----))*+"
        r"(?:-----END [A-Z ]{1,50}-----)?)",
        r"(?<![A-Za-z0-9_-])((?:[sr]k[-_]|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|hf_|npm_|pypi-"
        r"|whsec_|gsk_|AIza|ya29\.|SG\.)(?=[a-z_-]{0,40}[A-Z0-9])[A-Za-z0-9_-]{16,}+"
        r"(?:\.[A-Za-z0-9_-]{16,}+)?|(?:AKIA|ASIA|LTAI)[A-Za-z0-9]{12,}+"
        r"|eyJ[A-Za-z0-9_-]{8,}+\.[A-Za-z0-9_-]{2,}+\.[A-Za-z0-9_-]*+)",
        r"://[^\s/:@]{0,100}:([^\s/]{1,200})@",
        r"(?i)\bauthorization[\"']?\s?[:=]\s?[\"']?(?:bearer|basic|token|digest) ([!#-&(-~]++)",
        r"(?i)\bauthorization: ?((?=[a-z._-]{0,40}\d)[a-z0-9._~+/=-]{8,}+)(?<!\.)",
        r"(?i)\bbearer ((?=[a-z._-]{0,40}\d)[a-z0-9._~+/=-]{8,}+)(?<!\.)",
        r"(?i)\bcookie: ?((?:[\w.-]{1,60}=[!#-&(-:<-~]++(?:; ?(?=[\w.-]{1,60}=))?)++)",
        r"(?<!\S)(?:-u|--user) ?[\"']?[\w.@-]{1,100}:(?!\d{1,5}\b)([!#-&(-_a-~]++)",
        r"(?:\bmysql\w{0,5} [^\n]{0,80}? -p|\bsshpass -p ?|\bredis-cli (?:[^\n]{0,80}? )?-a )"
        r"[\"']?([!#-&(-_a-~]++)",
        r"(?<!\S)--(?:password|token|api-key|secret) [\"']?(?![-$<])([!#-&(-_a-~]{4,}+)",
        r"(?i)[?&](?:key|sig|signature|auth|code)=([\w%.~+/=-]{12,}+)",
    )
]
_QUOTED = r"\"((?:[^\"\\\n]|\\.){1,4000}+)\"|'([^'\n]{1,4000}+)'|`([^`\n]{1,4000}+)`"
_QUOTED += r"|[“‘「]([^”’」\n]{1,200}+)[”’」]"
_BARE = rf"([^\s\"`“”‘’「」，。；、！？（）{HAN}]{{1,4000}}+)"
_VALUE = re.compile(rf"[\s:：]{{0,4}}+(?:{_QUOTED}|{_BARE})")
_FIELD = _pattern(rf"(?:{en.FIELD}|{zh.FIELD})(?:\\?[\"']\s?:|\s?=>?(?!=))")
_NAME = rf"(?:{en.FIELD}|{zh.FIELD})(?<!token(?=s))(?:s|[_-]?(?:value|\d))?"
_FIELD_NAME = _pattern(rf"{_NAME}$")
_QUOTE = r"\\?[\"']"
_IN_QUOTES = re.compile(rf"{_QUOTE}([^\"'\\\n]{{3,4000}}+){_QUOTE}")
_NAMED_APART = _pattern(
    rf"{_NAME}{_QUOTE}\s?(?:(?:,|:\s?{{)\s{{0,40}}{_QUOTE}(?:{en.VALUE_KEY}){_QUOTE}\s?:\s?"
    r"(?P<one>[^,}]{1,4000}+)|:\s?\[(?P<many>[^\]{]{1,4000}+)|,\s?(?P<paired>[^,\])]{1,4000}+))"
)
"""In JSON within a text: a value that is nested under its name, or listed beside it."""
CUE = _pattern(
    "|".join(
        (
            _cue("phrase", en.PHRASE, zh.PHRASE),
            _cue("password", en.PASSWORD, zh.PASSWORD),
            _cue("code", en.CODE, zh.CODE),
            _cue("key", f"{en.KEY}|{en.PASS}", zh.KEY),
            _cue("answer", en.ANSWER, zh.ANSWER),
        )
    )
)
_LINK = _pattern(f"{en.LINK}|{zh.LINK}")
_BREAK = _pattern(f"{en.BREAK}|{zh.BREAK}")
_NAMED_AFTER = _pattern(rf"(?<![!-~])([!-~]{{4,60}})(?:{en.NAMED_AFTER}|{zh.NAMED_AFTER})")
_SETS = _pattern(en.SETS)
_ELSEWHERE = _pattern(f"{en.ELSEWHERE}|{zh.ELSEWHERE}")
_LATER = _pattern(rf"(?:{en.LEADS_TO}|{zh.LEADS_TO})(?=([!-~]{{4,60}}+))")
_PAIR = _pattern(
    rf"(?:{en.LOGIN}|{zh.LOGIN})[^\n/]{{1,60}}?(?<=[a-z\d]) ?/ ?([!-.0-~]{{6,60}}+)(?!/)"
)
_CHINESE_VALUE = re.compile(rf"{zh.SPOKEN_DIGITS}|[{HAN}]{{1,4}}\d{{3,}}+(?![{HAN}])")
_CHINESE_WORD = re.compile(rf"[{HAN}]{{1,10}}+(?=[，。；！\s]|$)")
_CLAUSE_END = re.compile(rf"[\"')\]]?(?:[.,;!，。；！\n{HAN}]|\s*$|\s(?:and|but|now|if|so|for)\b)")
_WORDS = re.compile(r"[a-z]{2,12}(?: [a-z]{2,12}){2,23}(?![\w'’])", re.IGNORECASE)
_DIGIT_GROUPS = re.compile(r"\d{1,4}(?:[ -]\d{1,4}){1,7}(?![\w-])")
NOT_A_VALUE = _pattern(
    r"\[masked\].*|\*+|\$\{?[a-z_]+\}?|<.*>|\{.*|[~.]?/.*|https?://.*|os\.environ.*|\w+\(.*"
    r"|\d{1,3}-[a-z-]+|\d{4}-\d\d-\d\d|[^@\s]+@[a-z0-9-]+\.[a-z.]+"
)
_LABEL = re.compile(r"[A-Za-z]+-\d{1,3}|[A-Z]+-\d+|\d+(?::\d\d)?[a-z]+|v?[\w-]+(?:\.[\w-]+)+")
_CHANGE = _pattern(rf"(?:{en.CHANGE}|{zh.CHANGE})$")
_CARD = re.compile(
    r"(?<![0-9A-Za-z.+-])(?:[0-9]{13,19}|[0-9]{4}(?:[ -][0-9]{3,6}){2,4})(?![0-9A-Za-z])"
)
_PAYMENT_CARD = _pattern(f"{en.PAYMENT_CARD}|{zh.PAYMENT_CARD}")
_OTHER_NUMBER = _pattern(rf"(?:{en.OTHER_NUMBER}|{zh.OTHER_NUMBER})(?P<since>[^,.，。]*)$")


def may_hold_one(text: str) -> bool:
    """A quick test that most texts fail."""
    return _HINT.search(text.lower()) is not None


def marked_spans(text: str) -> list[Span]:
    """The credentials that their own shape or their field's name gives away."""
    if not may_hold_one(text):
        return []
    spans = [found.span(1) for shape in _SHAPES for found in shape.finditer(text)]
    return [*spans, *_fields(text), *_named_apart(text)]


def secret_spans(text: str) -> list[Span]:
    """The credentials' spans. They may overlap."""
    if not may_hold_one(text):
        return []
    spans = marked_spans(text)
    spans += _cards(text)
    for cue in CUE.finditer(text):
        if span := _value_after(text, cue) or _value_before(text, cue):
            spans.append(span)
        spans += _values_further_on(text, cue)
    pairs = (_trimmed(text, pair.span(1)) for pair in _PAIR.finditer(text))
    spans += [span for span in pairs if is_strong(text[slice(*span)])]
    return [(start, end) for start, end in spans if text[start:end].strip("*.,;)") not in _MASKS]


def names_a_secret(field: str) -> bool:
    return _NAME_HINT.search(end := field[-_REACH:].lower()) is not None and bool(
        _FIELD_NAME.search(end)
    )


def is_distinctive(value: str) -> bool:
    """Whether it could not be an ordinary word: it has digits, symbols or inner capitals."""
    return len(value) >= 4 and re.search(r"[\d!@#$%^&*+=_~]|[a-z][A-Z]", value) is not None


def _fields(text: str) -> Iterator[Span]:
    reached = 0
    for field in _FIELD.finditer(text):
        if field.start() < reached or not (value := _value_at(text, field.end())):
            continue
        (start, end), quoted = value
        if not quoted and (cut := re.search(r"[&;,]\w{1,40}=|[,}]\W*$", text[start:end])):
            end = start + cut.start()
        word = text[start:end]
        if not (NOT_A_VALUE.fullmatch(word) or word.lower() in ("true", "false", "null", "none")):
            reached = end
            if len(word) > 2:
                yield start, end


def _named_apart(text: str) -> Iterator[Span]:
    for found in _NAMED_APART.finditer(text):
        for value in _IN_QUOTES.finditer(text, *found.span(str(found.lastgroup))):
            # A name may be followed by another, as in a list of required fields.
            is_sure = found.lastgroup != "paired" or is_distinctive(value[1].replace("_", ""))
            if is_sure and not NOT_A_VALUE.fullmatch(value[1]):
                yield value.span(1)


def _value_at(text: str, at: int) -> tuple[Span, bool] | None:
    """The next word or quotation, and whether it is a quotation."""
    found = _VALUE.match(text, at)
    if found is None or found.lastindex is None:
        return None
    start, end = found.span(found.lastindex)
    if found.lastindex < _VALUE.groups:
        return (start, end), True
    return _trimmed(text, (start, end)), False


def _trimmed(text: str, span: Span) -> Span:
    return span[0], span[0] + len(text[slice(*span)].rstrip(".,;:?)'"))


def is_strong(word: str) -> bool:
    """Whether it looks like a password by itself, and not like a host, a ticket or a size."""
    is_mixed = re.search(r"[A-Za-z]", word) and re.search(r"[\d!@#$%^&*]", word.rstrip("!"))
    is_other = NOT_A_VALUE.fullmatch(word) or _LABEL.fullmatch(word)
    return len(word) >= 6 and bool(is_mixed) and not (is_other or word.lower() in en.DESCRIPTIONS)


def _values_further_on(text: str, cue: re.Match[str]) -> Iterator[Span]:
    """In "my password, which I keep forgetting, is X" or "from X to Y", only its look tells."""
    if cue.lastgroup not in ("password", "code"):
        return
    stop = _ELSEWHERE.search(text, cue.end(), cue.end() + 2 * _REACH)
    limit = stop.start() if stop else cue.end() + 2 * _REACH
    for found in islice(_LATER.finditer(text, cue.end(), limit + _REACH), _MOST_TRIES):
        start, end = _trimmed(text, found.span(1))
        word = text[start:end]
        is_change = _CHANGE.search(text[cue.end() : start]) and re.fullmatch(r"\d{4,8}", word)
        if start < limit and word[0] not in "\"'`" and (is_strong(word) or is_change):
            yield start, end


def _value_after(text: str, cue: re.Match[str]) -> Span | None:
    kind, ahead = str(cue.lastgroup), text[cue.end() : cue.end() + _REACH]
    if ahead[:1] in ("'", '"', "=") and not ahead.startswith("'s"):
        return None
    if stop := _BREAK.search(ahead):
        ahead = ahead[: stop.start()]
    for link in islice(_LINK.finditer(ahead), _MOST_TRIES):
        # "The password policy is strict" is about something else; "... for the router is" is not.
        gap = ahead[: link.start()].strip(" ,.;!").lower().split()
        about_it = not gap or gap[0] in en.GOES_ON or not gap[0].isascii()
        is_set = not gap and _SETS.search(text, max(0, cue.start() - _REACH), cue.start())
        plain = about_it and (link[0].lower() not in ("to", "as", "be") or bool(is_set))
        if about_it or link[0] in ":=：":
            span = _secret_at(text, cue.end() + link.end(), kind, plain=plain)
            if span:
                return span
    return None if ahead[:1] in "-_/" else _secret_at(text, cue.end(), kind, plain=False)


def _value_before(text: str, cue: re.Match[str]) -> Span | None:
    found = _NAMED_AFTER.search(text, max(0, cue.start() - _REACH), cue.start())
    if found is None or not _CLAUSE_END.match(text, cue.end()):
        return None
    return _secret_at(text, found.start(1), str(cue.lastgroup), plain=False)


def _secret_at(text: str, at: int, kind: str, *, plain: bool) -> Span | None:
    """The credential that starts here, if any. With `plain`, ordinary words may be one."""
    value = _value_at(text, at)
    if value is None:
        said = (_CHINESE_WORD if kind == "answer" else _CHINESE_VALUE).match(text, at)
        return said.span() if said and plain and kind != "key" else None
    (start, end), quoted = value
    word = text[start:end]
    if NOT_A_VALUE.fullmatch(word) or (not quoted and text[end : end + 1] in tuple(zh.MEASURES)):
        return None
    if kind != "key" and (groups := _DIGIT_GROUPS.match(text, start)) and len(groups[0]) > 4:
        return groups.span()
    if kind == "code":
        end = start + len(word := word.rstrip("!"))
        is_code = re.fullmatch(r"(?=.*\d)[A-Za-z\d-]{3,24}", word)
        return (start, end) if is_code else None
    if kind == "key":
        is_key = len(word) >= 8 and " " not in word and re.search(r"\d|[a-z][A-Z]|\w{20}", word)
        return (start, end) if is_key else None
    if quoted or (is_distinctive(word) and word.lower() not in en.DESCRIPTIONS):
        return start, end
    if not plain:
        return None
    if (words := _WORDS.match(text, start)) and is_phrase(words[0].lower().split(), kind):
        return words.span()
    word = word.rstrip("!").lower()
    # Amid Chinese, a word in Latin letters is no English description.
    is_english = text[start - 1 : start].isascii()
    ordinary = word in english.words.STOP_WORDS or word in en.DESCRIPTIONS
    ordinary = ordinary or (is_english and re.fullmatch(en.INFLECTED, word))
    ends_clause = _CLAUSE_END.match(text, start + len(word))
    return (start, end) if len(word) >= 4 and not ordinary and ends_clause else None


def is_phrase(words: list[str], kind: str) -> bool:
    """Whether these are words picked at random, and not the rest of a sentence."""
    grammar = sum(word in english.words.STOP_WORDS or word.endswith(("ed", "ly")) for word in words)
    if kind == "phrase":
        return grammar * 4 < len(words)
    return len(words) > 3 and not grammar


def _cards(text: str) -> Iterator[Span]:
    for number in _CARD.finditer(text):
        digits = re.sub(r"\D", "", number[0])
        before = text[max(0, number.start() - 40) : number.start()]
        other = _OTHER_NUMBER.search(before)
        is_issued = digits[0] in "23456" and _passes_luhn(digits)
        if other and not (is_issued and _PAYMENT_CARD.search(other["since"])):
            continue
        if 13 <= len(digits) <= 19 and (is_issued or _PAYMENT_CARD.search(before)):
            yield number.span()


def _passes_luhn(digits: str) -> bool:
    weighted = (int(digit) * (1 + place % 2) for place, digit in enumerate(reversed(digits)))
    return sum(sum(divmod(number, 10)) for number in weighted) % 10 == 0
