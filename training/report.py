"""How the heads do on the lines that were held back."""

from collections import defaultdict
from collections.abc import Sequence

from memweir.language.model.heads import VALUE_TAGS, Scored

from .lines import Line


def table(lines: Sequence[Line], found: Sequence[Scored]) -> str:
    """For each label, the share given that label; for fact values, the share found."""
    rights: dict[str, tuple[list[bool], list[bool]]] = defaultdict(lambda: ([], []))
    for line, scored in zip(lines, found, strict=True):
        for name in (line.label, "every label"):
            rights[name][line.chinese].append(scored.label == line.label)
        for span in line.spans if line.label == "fact" else ():
            if span.tag in VALUE_TAGS:
                covering = [t for t in scored.tags if t.start <= span.start and span.end <= t.end]
                rights["value: covered"][line.chinese].append(bool(covering))
                exact = any(tuple(span) == tagged[:4] for tagged in covering)
                rights["value: exact, tag and mark"][line.chinese].append(exact)
    rows = [f"{'':28}{'English':>16}{'Chinese':>16}"]
    for name, languages in sorted(rights.items()):
        cells = (f"{100 * sum(one) / max(1, len(one)):.0f}% of {len(one)}" for one in languages)
        rows.append(f"{name:28}" + "".join(f"{cell:>16}" for cell in cells))
    return "\n".join(rows)
