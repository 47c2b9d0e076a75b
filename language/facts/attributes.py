"""The one vocabulary of attributes and relations. Any other word is an attribute too, as typed."""

import re
import unicodedata

from ..languages import chinese, english
from ..text import grammar

en, zh = english.attributes, chinese.attributes

_LANGUAGES = (en, zh)

_FAMILIES = {
    "spouse": ("wife", "husband"),
    "partner": ("girlfriend", "boyfriend", "fiancee", "fiance"),
}
"""Names for one slot."""

_KINDS = {
    "brother": ("older brother", "younger brother"),
    "sister": ("older sister", "younger sister"),
    "sibling": ("brother", "sister"),
    "parent": ("mother", "father"),
    "child": ("son", "daughter"),
    "grandmother": ("paternal grandmother", "maternal grandmother"),
    "grandfather": ("paternal grandfather", "maternal grandfather"),
    "aunt": ("paternal aunt", "maternal aunt"),
    "uncle": ("paternal uncle", "maternal uncle"),
    "cousin": zh.COUSINS,
    "friend": ("best friend",),
    "pet": ("dog", "cat"),
}
"""Narrower relations. Each has its own slot, and answers a question about the wider one."""

_ONE_RELATION = frozenset({
    "spouse", "partner", "mother", "father", "mother-in-law", "father-in-law", "manager",
    "landlord", "doctor", "dentist", "therapist", "vet", "lawyer", "accountant", "nanny",
    "assistant", "mentor", "coach",
})  # fmt: skip
_MANY = frozenset({
    "nationality", "studied", "owns", "uses", "allergy", "health", "medication", "diet", "speaks",
    "hobby", "member_of", "description", "lives_with",
})  # fmt: skip
_FEMALE = re.compile(r"wife|girl|fiancee|mother|daughter|sister|aunt|niece|[姐妹]")
_MALE = re.compile(r"husband|boy|fiance|father|son\b|brother|uncle|nephew|[哥弟]")


def _listed(words: str) -> list[str]:
    return [word for word in words.split(", ") if word]


def _plain(word: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", word).casefold().replace("_", " ").split())


_RELATIONS = frozenset((*en.RELATIONS, *zh.RELATIONS, *zh.COUSINS))
_CANONICAL = {cousin: cousin for cousin in zh.COUSINS} | {
    _plain(word): name
    for language in _LANGUAGES
    for name, words in (language.ATTRIBUTES | language.RELATIONS).items()
    for word in (name, *_listed(words))
}
_FAMILY = {member: name for name, members in _FAMILIES.items() for member in members}
_WIDER = {member: name for name, members in _KINDS.items() for member in members}
_VERBS = frozenset(verb for language in _LANGUAGES for verb in language.VERBS.split())
_ARTICLE = re.compile(f"^{en.ARTICLES}")
_IDLE = re.compile("|".join(language.IDLE_IN_VALUE for language in _LANGUAGES))
WEDDING = re.compile("|".join(language.WEDDING for language in _LANGUAGES), re.IGNORECASE)
_TITLE = re.compile(f"^{en.TITLES}")
# Words this short or common name an attribute only where one is expected, not in running text.
_TOO_COMMON = frozenset(_listed("has, have, own, use, called, named, home, pay, 有, 用, 叫, 住"))
_NAMING = sorted(_CANONICAL.keys() - _TOO_COMMON, key=lambda word: (-len(word), word))
# The guards spare most places in a text from being tried against every word.
_MENTION = re.compile(
    r"(?<![a-z])(?=[!-~])(?:{})(?![a-z])|(?![\x00-\x7f])(?:{})".format(
        "|".join(re.escape(word) for word in _NAMING if word[0].isascii()),
        "|".join(word for word in _NAMING if not word[0].isascii()),
    )
)


def canonical(attribute: str) -> str:
    """One name for an attribute or relation, in either language: 老婆 and "Wife" give `wife`."""
    if attribute in _RELATIONS or attribute in en.ATTRIBUTES:
        return attribute
    word = _ARTICLE.sub("", _plain(attribute))
    return _CANONICAL.get(word, word)


def family(attribute: str) -> str:
    """The name of the slot that the attribute fills: `wife` and `husband` give `spouse`."""
    name = canonical(attribute)
    return _FAMILY.get(name, name)


def wider(attribute: str) -> tuple[str, ...]:
    """The attribute's family, then each wider relation: 姐姐 is a `sister` and a `sibling`."""
    names = [family(attribute)]
    while names[-1] in _WIDER:
        names.append(_WIDER[names[-1]])
    return tuple(names)


def is_relation(attribute: str) -> bool:
    return canonical(attribute) in _RELATIONS


def is_pet(word: str) -> bool:
    """Whether an attribute, or what someone owns, is an animal."""
    key = value_key("", word)
    animals = (one for language in _LANGUAGES for one in _listed(language.ANIMALS))
    named = (name for one in (key, *mentioned(key)) for name in wider(one))
    return "pet" in named or any(key == one or key.endswith(f" {one}") for one in animals)


def is_plural(noun: str) -> bool:
    return re.search(en.PLURAL, _plain(noun)) is not None


def is_known(attribute: str) -> bool:
    return _plain(attribute) in _CANONICAL


def gender(relation: str) -> str | None:
    """`f` or `m`, where the relation implies one."""
    name = canonical(relation)
    return "f" if _FEMALE.search(name) else "m" if _MALE.search(name) else None


def holds_many(attribute: str) -> bool:
    """Whether a second value joins the first (allergies) rather than replacing it (home)."""
    name = family(attribute)
    if name in _RELATIONS:
        return name not in _ONE_RELATION
    if name in en.ATTRIBUTES or name in _MANY:
        return name in _MANY
    if not name:
        return False
    # A plural ("kids") or a verb ("teaches") leaves room for more.
    first = name.split()[0]
    verb = name in _VERBS or (first.removesuffix("ing") in _VERBS and first == name)
    return verb or (first.endswith("s") and not name.endswith(en.NOT_PLURAL))


def ends(attribute: str, value: str | None = None) -> tuple[str, ...]:
    """The families that stop holding when this starts: a spouse is no longer a partner."""
    name = family(attribute)
    if name == "spouse":
        return ("partner",)
    if any(
        entity_key(value or "") in _listed(lang.UNATTACHED.get(name, "")) for lang in _LANGUAGES
    ):
        return ("spouse", "partner") if name == "marital_status" else ("works_at",)
    return ()


def entity_key(name: str) -> str:
    """A name without its case, article or title. Digits count: pump-7 is not pump-8."""
    words = _TITLE.sub("", _ARTICLE.sub("", _plain(name)))
    return words.strip(" .,;:!?\"'“”‘’「」《》。") or words


def value_key(attribute: str, value: str) -> str:
    """Equal for two wordings of one value, such as 已婚 and "married"."""
    key = entity_key(value)
    married = any(key in _listed(language.MARRIED) for language in _LANGUAGES)
    return "married" if married and family(attribute) == "marital_status" else _IDLE.sub("", key)


def alike(one: str, other: str) -> bool:
    """Whether one value key is the other, or a part of it: "van" and "camper van"."""
    short, long = sorted((one, other), key=len)
    if not short or any(map(str.isdigit, short)):
        return bool(short) and short == long
    return f" {short} " in f" {long} " if short.isascii() else short in long


def is_placeholder(attribute: str, value: str) -> bool:
    """Whether the value only stands for whatever the attribute holds, as in "I quit my job"."""
    name, key = family(attribute), entity_key(value)
    if family(value) == name and (name in _RELATIONS or name in _MANY):
        return True
    words = (f"{one.ANYTHING}, {one.PLACEHOLDERS.get(name, '')}" for one in _LANGUAGES)
    return any(key in _listed(listed) for listed in words if key)


def mentioned(text: str) -> list[str]:
    """The attributes and relations that the text's words name, in order."""
    return [_CANONICAL[word] for word in _MENTION.findall(_plain(text))]


def relation_words(text: str) -> list[tuple[int, int]]:
    """Where the text names a relation."""
    found = _MENTION.finditer(text.lower()) if len(text.lower()) == len(text) else ()
    return [word.span() for word in found if _CANONICAL[word[0]] in _RELATIONS]


def labelled(attribute: str, value: str, owner: str | None, like: str = "") -> str:
    """ "Tom's job: welder", in the language of `like` or else of the value and its owner."""
    language = grammar.language_of(like or f"{owner} {value}")
    words = (zh.ATTRIBUTES | zh.RELATIONS).get(attribute) if language is grammar.zh else None
    name = _listed(words)[0] if words else attribute.replace("_", " ")
    name = language.OWNED.format(owner=owner, thing=name) if owner else name
    return language.LABELLED.format(attribute=name, value=value)
