"""The figures as tables, and as a chart."""

from collections.abc import Iterator
from typing import Any, NamedTuple
from xml.sax.saxutils import escape

from .meter import Figures


class Row(NamedTuple):
    """A figure, or the ratio of two, by their paths in the results."""

    label: str
    figure: str
    over: str | None = None


def _to_encoding(label: str, figure: str) -> tuple[Row, Row]:
    encoding = "encoder.query.p50_ms"
    return (
        Row(f"{label}, median / one query's encoding", f"{figure}.p50_ms", encoding),
        Row(f"{label}, 95th percentile / the same", f"{figure}.p95_ms", encoding),
    )


def _growth(label: str, part: str, figure: str) -> Row:
    return Row(label, f"{part}.large.{figure}", f"{part}.small.{figure}")


def _at_scale(size: str, part: str) -> tuple[Row, ...]:
    rates = f"{part}.small.events_per_s", f"{part}.large.events_per_s"
    return (
        _growth(f"{size}: recall, median ms", part, "recall.p50_ms"),
        Row(f"{size}: ingest, events/s before / after", *rates),
    )


ROWS = (
    Row("LoCoMo evidence", "memweir.quality.evidence"),
    Row("LoCoMo answer words", "memweir.quality.answer_words"),
    Row("MemDaily evidence", "memdaily.quality.evidence"),
    Row("MemDaily answer words", "memdaily.quality.answer_words"),
    Row("Text ingest / bare encoder", "memweir.events_per_s", "memweir.bare_per_s"),
    Row("Text ingest / mem0", "memweir.events_per_s", "mem0.events_per_s"),
    Row("Sensor readings / text ingest", "memweir.readings_per_s", "memweir.events_per_s"),
    Row("One add / mem0's", "memweir.add.p50_ms", "mem0.add.p50_ms"),
    *_to_encoding("Recall", "memweir.recall"),
    *_to_encoding("Recall just after an add", "memweir.recall_after_add"),
    Row("mem0's recall / memweir's", "mem0.recall.p50_ms", "memweir.recall.p50_ms"),
    Row("First recall of a user, median ms", "memweir.cold_recall.p50_ms"),
    Row("Recall during ingest, median ms", "memweir.busy_recall.p50_ms"),
    Row("Recall during ingest, 95th percentile ms", "memweir.busy_recall.p95_ms"),
    Row("Peak memory / mem0's", "memweir.peak_mb", "mem0.peak_mb"),
    *_at_scale("Ten times the users", "users"),
    _growth("Ten times the users: peak MB", "users", "peak_mb"),
    _growth("The same with a small cache: peak MB", "bounded", "peak_mb"),
    _growth("The same with a small cache: recall, median ms", "bounded", "recall.p50_ms"),
    _growth("One large user: memories", "memories", "memories"),
    *_at_scale("One large user", "memories"),
    Row("One large user: first recall, ms", "memories.large.first_recall.p50_ms"),
    Row("Small writes: commits to each store", "writes.writes"),
    _growth("Small writes: one commit, last / first, median ms", "writes", "commit.p50_ms"),
    _growth("Small writes: first recall, last / first, ms", "writes", "first_recall.p50_ms"),
)

SYSTEMS = {
    "memweir": ("memweir", "#1f6f8b"),
    "mem0": ("mem0", "#c98a2b"),
    "mem0_int8": ("mem0, int8", "#e3bf86"),
    "encoder": ("bare encoder", "#9aa0a6"),
}
"""The name and colour of each part that is compared."""

PANELS = {
    "Evidence in 500 tokens, % (more is better)": ("quality_on_peer_questions.evidence",),
    "Text ingest, events a second (more is better)": ("events_per_s",),
    "One add, median ms": ("add.p50_ms",),
    "Recall, median ms": ("recall.p50_ms", "query.p50_ms"),
    "Peak memory, MB": ("peak_mb",),
}
"""Each comparison's figure. A part that lacks the first is shown by the next."""

_WIDTH, _LEFT, _BAR, _LINE = 580, 110, 400, 22


def _at(results: Figures, path: str) -> float | None:
    """None when that part was not run, or has no such figure."""
    found: Any = results
    for key in path.split("."):
        if (found := found.get(key)) is None:
            break
    return found


def _number(value: float) -> str:
    return f"{value:,.{int(value < 100 and not isinstance(value, int))}f}"


def _compared(results: Figures, figures: tuple[str, ...]) -> dict[str, float]:
    values = {
        part: next(filter(None, (_at(results, f"{part}.{name}") for name in figures)), None)
        for part in SYSTEMS
    }
    return {part: value for part, value in values.items() if value}


def tables(results: Figures) -> str:
    """Markdown: the systems side by side, and then every figure in detail."""
    parts = [part for part in SYSTEMS if part in results]
    rows = [["Figure", *(SYSTEMS[part][0] for part in parts)]]
    for title, figures in PANELS.items():
        values = _compared(results, figures)
        rows.append([title, *(_number(values[part]) if part in values else "" for part in parts)])
    details = [["Figure", "Measured"]]
    details += filter(None, (_measured(results, row) for row in ROWS))
    return f"{_markdown(rows)}\n{_markdown(details)}" if parts else _markdown(details)


def _markdown(rows: list[list[str]]) -> str:
    ruled = [rows[0], ["---"] * len(rows[0]), *rows[1:]]
    return "".join(f"| {' | '.join(row)} |\n" for row in ruled)


def _measured(results: Figures, row: Row) -> list[str] | None:
    figure, over = _at(results, row.figure), _at(results, row.over) if row.over else 1.0
    if figure is None or over is None:
        return None
    if row.over is None:
        return [row.label, _number(figure)]
    return [row.label, f"{figure / over:.2f} ({_number(figure)} / {_number(over)})"]


def chart(results: Figures) -> str:
    lines = list(_lines(results))
    groups = (
        f'<g transform="translate(0 {at * _LINE})">{line}</g>' for at, line in enumerate(lines)
    )
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}" role="img" '
            f'height="{(len(lines) + 1) * _LINE}" font-family="sans-serif" font-size="13">',
            "<title>memweir, mem0 and the bare encoder</title>",
            '<rect width="100%" height="100%" fill="white"/>',
            *groups,
            "</svg>\n",
        ]
    )


def _lines(results: Figures) -> Iterator[str]:
    for title, figures in PANELS.items():
        if values := _compared(results, figures):
            yield f'<text x="10" y="24" font-weight="bold">{escape(title)}</text>'
        for part, value in values.items():
            name, colour = SYSTEMS[part]
            length = _BAR * value / max(values.values())
            yield (
                f'<text x="{_LEFT - 8}" y="22" text-anchor="end">{name}</text>'
                f'<rect x="{_LEFT}" y="10" width="{length:.0f}" height="15" '
                f'fill="{colour}"/>'
                f'<text x="{_LEFT + length + 6:.0f}" y="22">{_number(value)}</text>'
            )
