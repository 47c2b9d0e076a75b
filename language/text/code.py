"""Finds the code, logs and stack traces in a message, fenced or not."""

import re
from collections.abc import Iterator

from ...schemas.base import Span
from .terms import HAN

_LEVEL = r"(?:TRACE|DEBUG|INFO|NOTICE|WARN(?:ING)?|ERROR|FATAL|CRITICAL|SEVERE)\b"
_LOGGED = re.compile(
    rf"[\[\d][\d\s:.,/TZ+\[\]|-]{{7,40}}(?:\S{{1,40}} +){{0,3}}\W{{0,3}}{_LEVEL}|\[{_LEVEL}"
    r"|Traceback \(|File \".*\", line \d|at [\w$.<>]+ ?\(.*\)$|(?:time|ts|level)=\S+ \w+="
)
"""One such line is enough."""
_CODE = re.compile(
    r"(?:async |export |pub |static )*(?:def|class|function|func|fn|const|let|var|interface|struct"
    r"|public|private|protected|enum) [^,.]*[(={:]|import [\w.{*\"(]+(?:$|[,;]| as | from |.*[;}])"
    r"|from [\w.]+ import |(?:if|elif|for|while|with|except|try|else|finally)\b.*:$|#include|#!/"
    r"|(?:SELECT|FROM|WHERE|INSERT|UPDATE|CREATE|ALTER|GROUP|ORDER|RUN|COPY|CMD|WORKDIR) \S"
    r"|(?:await |return |raise )?[\w.$]+\(.*[(),;]$|[\w.\[\]\"']+(?:: \S+)? [-+:|]?= .*[(\[{\"'._]"
    r"|.*[{\[(]$|.*[(=].*;$|[\])}]+[,;]?$|\"{3}|'{3}|//|/\*|</?\w+[ >]|\"[^\"]+\": |\{\""
    rf"|{_LEVEL}|npm (?:ERR|WARN|error)|(?:Caused by: )?[\w.]*(?:Error|Exception)(?::|$)|at \S+:\d",
    re.ASCII,
)
_GOES_ALONG = re.compile(r"\s|$|[#@*]|--|[\w.]+ ?= ?\S|return\b|end$|[\w-]+:(?: \S+)?$", re.ASCII)
"""Such a line is code only among code."""
_WORDS = r"[A-Za-z][a-z'’]*+(?:[,:]? (?:[A-Za-z'’]++|\d++)(?![\w(=])){%d,}"
_SENTENCE = re.compile(rf"(?=[A-Z]){_WORDS % 2}[.!?]?|[{HAN}][{HAN}，。！？、]+")
_PROSE = re.compile(rf"{_WORDS % 1}|[{HAN}][{HAN}，、]{{2,}}")
_IMPORT = re.compile(r"^[ \t]*(?:from [\w.]+ )?import [\w.]+(?: as \w+)?(?=[ \t]*(?:$|[#;]))", re.M)
_SNAKE = re.compile(r"_|(?<=[a-z])(?=[A-Z])")
_LINE = re.compile(r"^.*$", re.MULTILINE)
_LONGEST = 400
_MOST_CHUNKS = 250


def code_spans(text: str) -> list[Span]:
    """Whole lines, in stretches short enough to embed. A plain sentence in a fence is not code."""
    size = max(_LONGEST, len(text) // _MOST_CHUNKS)
    chunks: list[Span] = []
    for run in _runs(text):
        opened = len(chunks)
        for start, end in run:
            if len(chunks) > opened and end - chunks[-1][0] <= size:
                chunks[-1] = chunks[-1][0], end
            else:
                chunks += [(at, min(at + size, end)) for at in range(start, end, size)]
    return chunks


def prose_in(code: str) -> list[str]:
    """Its comments, messages and other runs of plain words. An import only looks like one."""
    found = _PROSE.findall(_IMPORT.sub("", code))
    return [words[:_LONGEST] for words in dict.fromkeys(found)]


def spaced(name: str) -> str:
    """`orderId` and `order_id` as words."""
    return _SNAKE.sub(" ", name)


def _runs(text: str) -> Iterator[list[Span]]:
    run: list[Span] = []
    weight, in_fence, in_string = 0, False, False
    for found in _LINE.finditer(text):
        line = found[0].strip()
        head = line[:_LONGEST]
        is_fence = line.startswith("```") and line.count("```") == 1
        in_fence ^= is_fence
        if is_fence or in_fence:
            own = 0 if not found[0][:1].isspace() and _SENTENCE.fullmatch(head) else 2
        else:
            own = 2 if _LOGGED.match(head) else int(bool(_CODE.match(head)))
        belongs = own or in_string or (not in_fence and _GOES_ALONG.match(found[0]))
        if belongs and not is_fence and (own or weight) and line.count('"""') % 2:
            in_string = not in_string and text.find('"""', found.end()) > 0
        if line and belongs:
            start = found.start() + found[0].index(line[0])
            run.append((start, start + len(line)))
            weight += own
        if not belongs or (is_fence and not in_fence) or not (line or weight):
            yield run if weight > 1 else []
            run, weight = [], 0
    yield run if weight > 1 else []
