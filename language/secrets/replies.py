"""A message that asks for a credential, and the credential in a reply that does not name it."""

import re

from ...schemas.base import Span
from ..languages import HAN, chinese, english
from .spans import CUE, NOT_A_VALUE, is_distinctive, is_phrase, is_strong, may_hold_one

en, zh = english.secrets, chinese.secrets

PERHAPS = "perhaps"
"""Stands for a kind when the request is indirect or old: only what looks like a secret is one."""

_TAIL = 400
"""A request comes at the end of a message, and its answer at the start of the reply."""
_HEAD = 240
_PROMPTS = ("?", "？", ":", "：")
_SENTENCE = re.compile(r"(?:[^.!?\n。！？]|\.(?=\S))++[.!?。！？]?")
_ASKS, _ASKS_ABOUT, _AFTER_NAME, _LEAD_IN, _SIGN_OFF = (
    re.compile(source, re.IGNORECASE)
    for source in (
        f"{en.ASKS}|{zh.ASKS}",
        f"{en.ASKS_ABOUT}|{zh.ASKS_ABOUT}",
        rf"\s*(?:$|[^\w\s]|(?:{'|'.join(sorted(en.GOES_ON))}|{en.AFTER_NAME})\b|{zh.AFTER_NAME})",
        rf"(?:\s*+(?:{en.LEAD_IN}|{zh.LEAD_IN})[\s,:.!，：。！-]*+)*+\s*+",
        rf"[\s,.，。]*+(?:{en.SIGN_OFF}|{zh.SIGN_OFF})?[\s.!。！]*+$",
    )
)
_TOKEN = re.compile(r"\d{1,4}(?:[ -]\d{1,4}){1,7}(?![\w-])|[!#-&(-_a-~]++")
_QUOTED = re.compile(r"[\"'`“‘「](.+)[\"'`”’」]")


def asked_for(text: str) -> str | None:
    """The kind of credential that a message asks for: password, phrase, code, key or answer."""
    tail, found = text[-_TAIL:], None
    for sentence in _SENTENCE.findall(tail) if may_hold_one(tail) else ():
        for cue in CUE.finditer(sentence):
            if not _AFTER_NAME.match(sentence, cue.end()) or _ASKS_ABOUT.search(sentence):
                continue
            prompt = len(sentence.split()) <= 4 and sentence[cue.end() :].strip(" *") in _PROMPTS
            if prompt or _ASKS.search(sentence):
                return cue.lastgroup
            found = PERHAPS if sentence.rstrip().endswith(("?", "？", "吗")) else found
    return found


def reply_spans(text: str, kind: str) -> list[Span]:
    """The credentials in a reply to a request for this kind."""
    lead_in = _LEAD_IN.match(text, 0, _HEAD)
    start = lead_in.end() if lead_in else 0
    sign_off = _SIGN_OFF.search(text, start) if len(text) <= _HEAD else None
    if sign_off and _is_answer(text[start : sign_off.start()], kind):
        # "!" may end the sentence or the password.
        return [(start, sign_off.start() + text.startswith("!", sign_off.start()))]
    spans: list[Span] = []
    for token in _TOKEN.finditer(text):
        # Further into a long reply, words such as sha256 are far likelier than a secret.
        if token.start() > start and len(text) > _HEAD:
            break
        word = token[0].rstrip(".,;:?)")
        is_code = kind != "key" and token.start() == start and re.fullmatch(r"\d[\d -]{3,}", word)
        is_long_enough = kind != "key" or len(word) >= 8
        if (
            (is_strong(word) and is_long_enough)
            or is_code
            or (kind == "code" and re.fullmatch(r"\d{4,8}", word))
        ):
            spans.append((token.start(), token.start() + len(word)))
    return spans


def _is_answer(said: str, kind: str) -> bool:
    """Whether all that was said is the credential, and not "no idea" or "one moment"."""
    words = said.lower().split()
    if not words or NOT_A_VALUE.fullmatch(said) or said.endswith(("?", "？")):
        return False
    if re.search(f"[{HAN}]", said):
        is_short = kind in ("password", "answer") and re.fullmatch(f"[{HAN}]{{2,8}}", said)
        is_word = is_short and not re.search(zh.NO_ANSWER, said)
        return bool(is_word or re.fullmatch(zh.SPOKEN_DIGITS, said) or _QUOTED.fullmatch(said))
    if len(words) == 1 and (is_distinctive(said) or (kind == "code" and said.isdecimal())):
        return words[0] not in en.DESCRIPTIONS
    if kind in (PERHAPS, "code"):
        return False
    ordinary = (english.words.STOP_WORDS, en.DESCRIPTIONS, en.NO_ANSWERS)
    usual = [word for word in words if any(word.strip(",.") in some for some in ordinary)]
    if kind == "key":
        return len(words) == 1 and len(said) >= 16
    if _QUOTED.fullmatch(said) or (len(words) > 3 and _is_random(words, kind)):
        return True
    is_plain = len(words) == 1 or (len(words) <= 3 and "".join(words).isalpha())
    return len(said) >= 4 and is_plain and not usual


def _is_random(words: list[str], kind: str) -> bool:
    return "".join(words).isalpha() and is_phrase(words, kind)
