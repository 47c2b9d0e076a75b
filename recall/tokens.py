"""The default measure of a card's length."""

import re

# Hangul, radicals, punctuation, kana, ideographs and their full-width forms.
_CJK = re.compile(
    "[\u1100-\u11ff\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff\ufe30-\ufe4f\uff00-\uffef"
    "\U00020000-\U000323af]+"
)


def count_tokens(text: str) -> int:
    """One token for each CJK character, plus one for every four others, rounded up."""
    narrow = len(text if text.isascii() else _CJK.sub("", text))
    return len(text) - narrow + (narrow + 3) // 4
