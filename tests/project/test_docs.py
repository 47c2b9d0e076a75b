"""The docs against the product. Pages that need a server or a broker are run by their area."""

import json
import re
import runpy
import shlex
from pathlib import Path

import pytest

from memweir import Memweir, Settings
from memweir.app.cli.main import main
from memweir.schemas.policy import GatePolicy

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
RUNNABLE = [
    "README.md",
    *(
        f"docs/{name}.md"
        for name in (
            "python",
            "mem0",
            "understanding",
            "policies",
            "tools",
            "operating",
            "tenants",
            "settings",
        )
    ),
]


def read(page):
    return (ROOT / page).read_text(encoding="utf-8")


def blocks(page):
    return re.findall(r"^```(\w*)\n(.*?)^```", read(page), re.MULTILINE | re.DOTALL)


def dotted(values, prefix=""):
    for key, value in values.items():
        if isinstance(value, dict):
            yield from dotted(value, f"{key}.")
        else:
            yield prefix + key, value


def run_command(line, capsys):
    program, *words = shlex.split(line.removeprefix("$ "), comments=True)
    target = words.pop() if ">" in words else None
    assert program == "memweir"
    status = main([word for word in words if word != ">"])
    printed = capsys.readouterr()
    assert status == 0, (line, printed.err)
    assert printed.out, line
    if target:
        Path(target).write_text(printed.out, encoding="utf-8")


@pytest.mark.parametrize("page", RUNNABLE)
def test_examples_run_in_order_and_print_what_the_page_shows(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    names, before = {}, None
    for language, code in blocks(page):
        if language == "python":
            exec(code, names)
        elif language == "toml":
            Path(re.match(r"# (\w+\.toml)", code)[1]).write_text(code, encoding="utf-8")
        elif language == "console":
            for line in code.splitlines():
                run_command(line, capsys)
        elif before == "python":
            assert capsys.readouterr().out == code
        before = language


def test_generated_parts_are_current():
    for path, text in runpy.run_path(str(ROOT / "docs" / "generate.py"))["pages"]().items():
        assert read(path) == text, "run python docs/generate.py"


def test_every_setting_is_listed_with_its_default():
    rows = re.findall(r"^\| `([\w.]+)` \| (?:`(.*?)` )?\|", read("docs/settings.md"), re.MULTILINE)
    listed = {key: json.loads(default or "null") for key, default in rows}
    assert listed == dict(dotted(Settings().model_dump()))


def test_every_policy_key_and_call_is_explained():
    for key, _ in dotted(GatePolicy().model_dump()):
        assert f"`{key}`" in read("docs/operating.md")
    for call in (name for name in vars(Memweir) if not name.startswith("_")):
        assert f"{call}(" in read("docs/python.md")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"^```.*?^```", "", read(page), flags=re.MULTILINE | re.DOTALL)
    for link in re.findall(r"\]\((?!https?:)(\S+?)\)", prose):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.*)", read(target), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
    assert page.name == "README.md" or f"docs/{page.name}" in read("README.md")
