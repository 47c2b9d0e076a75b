"""Where a text holds credentials: by their own shape, or by the words that introduce them.

Each search around a cue looks a fixed distance, so the cost is linear in the text.
"""

import re
from collections.abc import Iterator

from ..schemas.base import Span
from .chinese import secrets as zh
from .chinese.words import HAN
from .english import secrets as en
from .english.words import STOP_WORDS

MASK = "[masked]"
SHORT_MASK = "*"

_MASKS = ("", MASK)
_REACH = 80


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE)


def _cue(kind: str, english: str, chinese: str) -> str:
    return rf"(?P<{kind}>(?<![a-z])(?:{english})(?![a-z])|{chinese})"


_HINT = re.compile(
    r"pass|pw|key|token|secret|cred|login|pin|otp|cv[vc]|code|phrase|words|auth|bearer|cookie|://"
    r"|curl|mysql|[码碼令钥鑰]|凭证|助记词|[a-z0-9_-]{16}|\d{4}[ -]\d{4}"
)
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
        r"(?i)\bbearer ((?=[a-z._-]{0,40}\d)[a-z0-9._~+/=-]{8,}+)(?<!\.)",
        r"(?i)\bcookie: ?((?:[\w.-]{1,60}=[!#-&(-:<-~]++(?:; ?(?=[\w.-]{1,60}=))?)++)",
        r"(?<!\S)(?:-u|--user) ?[\"']?[\w.@-]{1,100}:(?!\d{1,5}\b)([!#-&(-_a-~]++)",
        r"(?:\bmysql\w{0,5} [^\n]{0,80}? -p|\bsshpass -p ?)[\"']?([!#-&(-_a-~]++)",
        r"(?<!\S)--(?:password|token|api-key|secret) [\"']?(?![-$<])([!#-&(-_a-~]{4,}+)",
        r"(?i)[?&](?:key|sig|signature|auth|code)=([\w%.~+/=-]{12,}+)",
    )
]
_QUOTED = r"\"((?:[^\"\\\n]|\\.){1,4000}+)\"|'([^'\n]{1,4000}+)'|`([^`\n]{1,4000}+)`"
_QUOTED += r"|[“‘「]([^”’」\n]{1,200}+)[”’」]"
_BARE = rf"([^\s\"`“”‘’「」，。；、！？（）{HAN}]{{1,4000}}+)"
_VALUE = re.compile(rf"[\s:：]{{0,4}}+(?:{_QUOTED}|{_BARE})")
_FIELD = _pattern(rf"(?:{en.FIELD}|{zh.FIELD})(?:\\?[\"']\s?:|\s?=>?(?!=))")
_FIELD_NAME = _pattern(rf"(?:{en.FIELD}|{zh.FIELD})(?<!token(?=s))s?$")
_CUE = _pattern(
    "|".join(
        (
            _cue("phrase", en.PHRASE, zh.PHRASE),
            _cue("password", en.PASSWORD, zh.PASSWORD),
            _cue("code", en.CODE, zh.CODE),
            _cue("key", en.KEY, zh.KEY),
        )
    )
)
_LINK = _pattern(f"{en.LINK}|{zh.LINK}")
_BREAK = _pattern(f"{en.BREAK}|{zh.BREAK}")
_NAMED_AFTER = _pattern(rf"(?<![!-~])([!-~]{{4,60}})(?:{en.NAMED_AFTER}|{zh.NAMED_AFTER})")
_CLAUSE_END = re.compile(rf"[\"')\]]?(?:[.,;!，。；！\n{HAN}]|\s*$|\s(?:and|but|now|if|so|for)\b)")
_WORDS = re.compile(r"[a-z]{2,12}(?: [a-z]{2,12}){2,23}(?![\w'’])", re.IGNORECASE)
_DIGIT_GROUPS = re.compile(r"\d{1,4}(?:[ -]\d{1,4}){1,7}(?![\w-])")
_NOT_A_VALUE = _pattern(
    r"\[masked\].*|\*+|\$\{?[a-z_]+\}?|<.*>|\{.*|[~.]?/.*|https?://.*|os\.environ.*|\w+\(.*"
    r"|\d{1,3}-[a-z-]+|\d{4}-\d\d-\d\d|[^@\s]+@[a-z0-9-]+\.[a-z.]+"
)
_CARD = re.compile(
    r"(?<![0-9A-Za-z.+-])(?:[0-9]{13,19}|[0-9]{4}(?:[ -][0-9]{3,6}){2,4})(?![0-9A-Za-z])"
)
_PAYMENT_CARD = _pattern(f"{en.PAYMENT_CARD}|{zh.PAYMENT_CARD}")
_OTHER_NUMBER = _pattern(rf"(?:{en.OTHER_NUMBER}|{zh.OTHER_NUMBER})(?P<since>[^,.，。]*)$")


def secret_spans(text: str) -> list[Span]:
    """The credentials' spans. They may overlap."""
    if not _HINT.search(text.lower()):
        return []
    spans = [found.span(1) for shape in _SHAPES for found in shape.finditer(text)]
    spans += _cards(text)
    spans += _fields(text)
    for cue in _CUE.finditer(text):
        if span := _value_after(text, cue) or _value_before(text, cue):
            spans.append(span)
    return [(start, end) for start, end in spans if text[start:end].strip("*.,;)") not in _MASKS]


def names_a_secret(field: str) -> bool:
    return _FIELD_NAME.search(field[-_REACH:]) is not None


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
        if not (_NOT_A_VALUE.fullmatch(word) or word.lower() in ("true", "false", "null", "none")):
            reached = end
            if len(word) > 2:
                yield start, end


def _value_at(text: str, at: int) -> tuple[Span, bool] | None:
    """The next word or quotation, and whether it is a quotation."""
    found = _VALUE.match(text, at)
    if found is None or found.lastindex is None:
        return None
    start, end = found.span(found.lastindex)
    if found.lastindex < _VALUE.groups:
        return (start, end), True
    return (start, start + len(text[start:end].rstrip(".,;:?)'"))), False


def _value_after(text: str, cue: re.Match[str]) -> Span | None:
    kind, ahead = str(cue.lastgroup), text[cue.end() : cue.end() + _REACH]
    if ahead[:1] in ("'", '"', "=") and not ahead.startswith("'s"):
        return None
    if stop := _BREAK.search(ahead):
        ahead = ahead[: stop.start()]
    for link in _LINK.finditer(ahead):
        # "The password policy is strict" is about something else; "... for the router is" is not.
        gap = ahead[: link.start()].strip(" ,.;!").lower().split()
        about_it = not gap or gap[0] in en.GOES_ON or not gap[0].isascii()
        plain = about_it and link[0].lower() not in ("to", "as", "be")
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
        return None
    (start, end), quoted = value
    word = text[start:end]
    if _NOT_A_VALUE.fullmatch(word) or (not quoted and text[end : end + 1] in tuple(zh.MEASURES)):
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
    if (words := _WORDS.match(text, start)) and _is_phrase(words[0].lower().split(), kind):
        return words.span()
    word = word.rstrip("!").lower()
    ordinary = word in STOP_WORDS or word in en.DESCRIPTIONS or word.endswith(("ed", "ing", "ly"))
    ends_clause = _CLAUSE_END.match(text, start + len(word))
    return (start, end) if len(word) >= 4 and not ordinary and ends_clause else None


def _is_phrase(words: list[str], kind: str) -> bool:
    """Whether these are words picked at random, and not the rest of a sentence."""
    grammar = sum(word in STOP_WORDS or word.endswith(("ed", "ly")) for word in words)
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
