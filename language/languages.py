"""The two languages, each as one object whose members are its tables: `english.calendar`."""

from . import chinese, english

LANGUAGES = (english, chinese)
HAN = chinese.words.HAN
"""The Chinese characters, as the inside of a character class."""

__all__ = ["HAN", "LANGUAGES", "chinese", "english"]
