"""The tools and commands that a text names."""

import re

from ..languages import HAN, chinese, english
from ..text.lexicon import Lexicon, any_of
from ..text.terms import terms

en, zh = english.skills, chinese.skills

CODE = re.compile(r"```[^`]{0,4000}+```|`[^`\n]{1,500}+`")

_FAMILIES = Lexicon(en.TOOLS, zh.TOOLS)
_NAME = r"(?P<name>[A-Za-z][A-Za-z0-9_+#-]{1,40}+)"
_WITH = any_of(rf"(?:{en.WITH}|{zh.WITH})`?{_NAME}")
_AT = any_of(rf"(?:{en.AT}|{zh.AT}){_NAME}")
_PROGRAM = re.compile(rf"`+(?:(?:ba|z)?sh\n|\n)?(?:\$ |sudo )?{_NAME}(?=[ `\n])")
_REPLACED = any_of(en.REPLACED, zh.REPLACED)
_ADOPTED = any_of(en.ADOPTED, zh.ADOPTED)
_FAULTED = any_of(en.FAULTED, zh.FAULTED)
_USING = any_of(rf"{en.USING}{_NAME}", rf"^(?P<opening>[a-z][a-z0-9]{{2,30}}) ?[{HAN}]")
_REACH = 45


def family_of(tool: str) -> str | None:
    """The job that a well-known tool does."""
    return next(iter(_FAMILIES.concepts(tool)), None)


def known_tools(text: str) -> list[str]:
    return [text[slice(*hit.span)] for hit in _FAMILIES.find(text)]


def introduced_tools(text: str) -> list[str]:
    """Names that the wording presents as tools: "with Helm", "in Excel", 用svn."""
    names = [
        name
        for found in _WITH.finditer(text)
        if (name := found["name"]).lower() not in english.words.STOP_WORDS
        and (family_of(name) or not name.islower() or not found[0].isascii())
    ]
    return names + [found["name"] for found in _AT.finditer(text) if family_of(found["name"])]


def other_tools(query: str, tool: str, text: str) -> list[str]:
    """What the query would use in place of the tool of the skill that `text` states."""
    family = family_of(tool)
    rivals = [name for name in known_tools(query) if family and family_of(name) == family]
    names = introduced_tools(query)
    names += [found["name"] or found["opening"] for found in _USING.finditer(query)]
    # "In Leeds" is no tool, unless the skill names its own in that way: "in Excel".
    is_parallel = any(found["name"] == tool for found in _AT.finditer(text))
    for name in (found["name"] for found in _AT.finditer(query)):
        names += [name] * (
            is_parallel if name.istitle() else not (name.islower() or name.isupper())
        )
    said = {*terms(text)}
    return rivals + [name for name in names if not said.issuperset(terms(name))]


def programs(text: str) -> list[str]:
    """The first word of each command in backticks."""
    return [first["name"] for code in CODE.finditer(text) if (first := _PROGRAM.match(code[0]))]


def name_pattern(tool: str) -> re.Pattern[str]:
    return any_of(rf"(?<![A-Za-z0-9_.-]){re.escape(tool)}(?![A-Za-z0-9_])")


def is_given_up(tool: str, text: str) -> bool:
    """Whether the text names the tool as the one to stop using."""
    return any(
        _REPLACED.search(text, max(0, name.start() - _REACH), name.start())
        or _FAULTED.match(text, name.end())
        for name in name_pattern(tool).finditer(text)
    )


def is_taken_up(tool: str, text: str) -> bool:
    """Whether the text names the tool as the one to use from now on."""
    return any(
        _ADOPTED.search(text, max(0, name.start() - _REACH), name.start())
        for name in name_pattern(tool).finditer(text)
    )


def rivals_of(tool: str) -> list[str]:
    """The tools that could take its place in one project."""
    groups = (*en.STACKS, en.TOOLS.get(family_of(tool) or "", ""))
    names = next((g.split(", ") for g in groups if tool.lower() in g.split(", ")), [])
    own = names_of(tool)
    return [name for name in names if name not in own]


def names_of(tool: str) -> list[str]:
    """Its product's name and its commands, in lower case."""
    groups = (group.split(", ") for group in en.ALIASES)
    return next((group for group in groups if tool.lower() in group), [tool.lower()])


def tools_run(text: str) -> list[str]:
    """Each command's program, and the well-known ones that it starts, as in `npx jest`."""
    commands = " ".join(code[0] for code in CODE.finditer(text))
    return [*programs(text), *known_tools(commands)]
