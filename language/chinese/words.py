"""Function words and numerals."""

from ..english.words import listed

HAN = "\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
"""The body of a character class."""

STOP_WORDS = listed(
    """
    的 了 是 在 和 吗 呢 吧 啊 呀 我 你 他 她 它 把 就 都 也
    我的 你的 他的 她的 它的 我们 你们 他们 她们 们的 什么 怎么 是什 了什 哪里 哪儿 哪个 在哪 是谁
    这个 那个 一下 一个 请问 帮我 的是
    """
)

DIGITS = {digit: number for number, digit in enumerate("零一二三四五六七八九")} | {"〇": 0, "两": 2}
MULTIPLES = {"十": 10, "百": 100, "千": 1000}
NUMERAL = f"[{''.join(DIGITS)}{''.join(MULTIPLES)}]"
"""One character of a numeral."""
