"""Turn a stated procedure or lesson into a skill, and carry a skill over to another tool."""

import re
from collections.abc import Sequence
from itertools import takewhile

from ...schemas.base import Span
from ...schemas.event import Event
from ...schemas.findings import Candidate
from ...schemas.memory import Memory
from ..languages import HAN, chinese, english
from ..text.lexicon import any_of
from ..text.terms import terms
from .tools import (
    CODE,
    introduced_tools,
    is_given_up,
    known_tools,
    name_pattern,
    other_tools,
    programs,
    rivals_of,
)

en, zh = english.skills, chinese.skills

_MOST_STEPS = 100
_MOST_TOOLS = 20
_OPENING = 400
"""The task is looked for in this many characters."""

_HAN = re.compile(f"[{HAN}]")
_GOALS = {False: [any_of(goal) for goal in en.GOALS], True: [any_of(goal) for goal in zh.GOALS]}
_MARKER = r"(?:[-*•]\s|\(?\d{1,2}[.)、）](?!\d)|[①-⑳])"
_ITEM = any_of(rf"(?:^|(?<=[\s:：；。])){_MARKER}")
_SEQUENCE = any_of(en.SEQUENCE, zh.SEQUENCE)
_STEP_END = any_of(r"[;；。\n→]|\.(?!\S)|->", _ITEM.pattern, _SEQUENCE.pattern)
_COMMA = any_of(r",(?: and\b)?(?!\d)|[，、]")
_CONTINUES = any_of(rf"\s*(?:{_MARKER}|`|{en.CONTINUES}|{zh.CONTINUES})")
_LESSON_LABEL = any_of(en.LESSON_LABEL, zh.LESSON_LABEL)
_LESSON = any_of(en.LESSON, zh.LESSON)
_REVISION = any_of(en.REVISION, zh.REVISION)
_TOOL_LEAD = f"(?:{en.WITH}|{en.AT}|{zh.WITH}|{zh.AT})"
_STOP = "|".join(sorted(english.words.STOP_WORDS | {"first", "next", "finally", "instead"}))
_ARGUMENTS = (
    rf"(?: (?!(?:{_STOP})(?![\w-]))(?:\"[^\"]{{0,200}}\"|[!#-'*+/-:<-~-]|\.(?=\S))++){{1,12}}"
)


def skill_spans(
    text: str, clause_spans: Sequence[Span], is_skill: Sequence[bool]
) -> list[list[int]]:
    """The clauses of each procedure, as indexes. A heading and list items go with their skill."""
    groups: list[list[int]] = []
    previous = ""
    for at, (start, end) in enumerate(clause_spans):
        clause = text[start:end].strip()
        lead = text[max(0, start - 6) : start].rpartition("\n")[2]
        carries_on = (
            _CONTINUES.match(clause) or _ITEM.search(lead) or previous.endswith((":", "："))
        )
        both_teach = at > 0 and is_skill[at] and any(is_skill[one] for one in groups[-1][-2:])
        is_new = _LESSON_LABEL.match(clause) or _GOALS[False][0].match(clause[:_OPENING])
        if groups and (carries_on or (both_teach and not is_new)):
            groups[-1].append(at)
        else:
            groups.append([at])
        previous = clause
    return [group for group in groups if any(is_skill[at] for at in group)]


def skill_candidate(text: str, event: Event, tools: Sequence[str]) -> Candidate:
    """The skill that the text states. `tools` are the names that a tagger found in it."""
    label = _LESSON_LABEL.match(text)
    body = text[label.end() :].strip() if label else text
    goal, rest = goal_of(body)
    tool = (event.action.tool if event.action else None) or _tool(text, goal, tools)
    steps = _steps(rest)
    revises = _REVISION.search(text) is not None
    is_procedure = len(steps) > 1 and bool(_SEQUENCE.search(body) or _ITEM.search(body))
    warns = bool(label or (_LESSON.search(text) and not revises))
    lesson = bool(label) or (not is_procedure and (warns or not (goal or revises or steps[1:])))
    return Candidate(
        kind="skill",
        text=text,
        intent=event.action.intent if event.action else _task(goal, tool),
        tool=tool,
        steps=[] if lesson else steps,
        lesson=lesson,
        revises=revises,
    )


def transfer(candidate: Candidate | Memory, query: str) -> str | None:
    """The skill without its tool's commands, if the query asks about another tool; else None."""
    tool = candidate.tool
    if not tool or name_pattern(tool).search(query):
        return None
    others = other_tools(query, tool, candidate.text)
    # A fix is all in its commands, and a pasted error names all kinds of things.
    is_fix = isinstance(candidate, Candidate) and candidate.lesson and candidate.steps
    if not others or (is_fix and set(rivals_of(tool)).isdisjoint(map(str.lower, others))):
        return None
    text = candidate.text
    text += "".join(f"; {step}" for step in candidate.steps if step not in text)
    words = zh if _HAN.search(text) else en
    return words.TRANSFERRED.format(tool=tool, text=_abstract(text, tool, words.EQUIVALENT))


def goal_of(text: str) -> tuple[str, str]:
    """The words that name the task, and the text that holds the steps."""
    patterns = _GOALS[_HAN.search(text[:_OPENING]) is not None]
    for pattern in patterns:
        found = pattern.search(text[:_OPENING])
        if found and not _CONTINUES.match(found["goal"]):
            return found["goal"], text if pattern is patterns[-1] else text[found.end() :]
    return "", text


def _tool(text: str, goal: str, tagged: Sequence[str]) -> str | None:
    # The tagger also marks pieces of Chinese verbs, which nothing introduces.
    tagged = [t for t in tagged if t.isascii() or re.search(_TOOL_LEAD + re.escape(t), text)]
    named = [*introduced_tools(goal), *known_tools(goal), *(t for t in tagged if t in goal)]
    named += [*programs(text), *tagged, *known_tools(text), *introduced_tools(text)]
    names = list(dict.fromkeys(name.strip("` ") for name in named))[:_MOST_TOOLS]
    return next((name for name in names if name and not is_given_up(name, text)), None)


def _task(goal: str, tool: str | None) -> str | None:
    if tool:
        goal = re.sub(f"{_TOOL_LEAD}?{name_pattern(tool).pattern}[里中上]?", " ", goal, flags=re.I)
    words = [word for word in re.findall(r"[^\W_]+", goal.casefold()) if terms(word)]
    return "_".join(words[:6]) or None


def _steps(text: str) -> list[str]:
    """Split at list marks and words of sequence, or failing those at commas; never inside code."""
    plain = CODE.sub(lambda code: "x" * len(code[0]), text)
    colon = re.match(r"[^,，。`\n]{0,12}[:：]", plain)
    first = colon.end() if colon else 0
    cuts = [cut.span() for cut in _STEP_END.finditer(plain, first)]
    if len(_ITEM.findall(plain)) < 2:
        cuts = sorted(cuts + [cut.span() for cut in _COMMA.finditer(plain, first)])
    starts = [first, *(end for _, end in cuts)]
    ends = [*(start for start, _ in cuts), len(text)]
    steps = (text[start:end].strip(" \t,:，：.") for start, end in zip(starts, ends, strict=True))
    return [step for step in steps if terms(step)][:_MOST_STEPS]


def _abstract(text: str, tool: str, equivalent: str) -> str:
    """Drop a command that only shows how; of one that is the whole step, keep the verb."""
    name = name_pattern(tool).pattern
    typed = f"(?-i:{name_pattern(tool.lower()).pattern}){_ARGUMENTS}"
    command = f"(?:{CODE.pattern}|{typed})"

    def gist(found: re.Match[str]) -> str:
        words = found["command"].strip("`").split()
        if not found["command"].startswith("`"):
            said = list(takewhile(str.isalpha, words[1:]))
            return " ".join(said) or (found["run"] or "") + equivalent
        if words[1:] and words[1].isalpha():
            return words[1]
        return (found["run"] or "") + equivalent

    shown = f"(?:{en.CONNECTOR}){command}\\)?|(?:{zh.CONNECTOR}){command}(?:）|(?= ?[{HAN}])) ?"
    text = re.sub(shown, "", text, flags=re.I)
    text = re.sub(f"(?P<run>{en.RUN}|{zh.RUN})?(?P<command>{command})", gist, text, flags=re.I)
    return re.sub(f" ?(?:{en.WITH}|{zh.WITH}){name} ?(?=[:,.：，{HAN}])", "", text, flags=re.I)
