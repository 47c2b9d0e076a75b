"""Every code block of docs/agents.md, and the examples that it links to."""

import asyncio
import json
import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
from agents.testing import ScriptedModel, assistant_message
from frameworks import ALLERGY, ScriptedChat
from mcp import Client, StdioServerParameters

from memweir import Memweir

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs" / "agents.md").read_text(encoding="utf-8")
BLOCKS = re.findall(r"^```(\w*)\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL)


def blocks(language):
    return [code for named, code in BLOCKS if named == language]


def test_no_block_goes_untested():
    assert {language for language, _ in BLOCKS} == {"json", "python"}


@pytest.mark.parametrize("code", blocks("python"), ids=lambda code: code.split()[1])
def test_python_blocks_carry_a_fact_into_a_later_prompt(code, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    if "MemweirRunner" in code:
        model = ScriptedModel([[assistant_message("Noted.")], [assistant_message("Nuts.")]])
        exec(code, {"model": model})
        assert "peanuts" in model.last_call.system_instructions
    else:
        model = ScriptedChat(script=["Noted.", "Nuts."])
        exec(code, {"model": model})
        assert model.prompts[1][0].type == "system" and "peanuts" in model.prompts[1][0].text


@pytest.mark.parametrize("code", blocks("json"), ids=["host"])
def test_the_hosts_settings_start_a_server(code, tmp_path):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = {"HOME": str(tmp_path), "PATH": path}
    server = StdioServerParameters(**json.loads(code)["mcpServers"]["memweir"], env=environment)

    async def remember():
        async with Client(server) as client:
            await client.call_tool("remember", {"quote": ALLERGY})

    with Memweir(tmp_path / ".memweir") as memory:
        asyncio.run(remember())
        assert [one.text for one in memory.memories(user_id="ana")] == [ALLERGY]


@pytest.mark.parametrize("name", ["mcp_client.py", "langgraph_agent.py", "openai_agent.py"])
def test_examples_show_the_card(name, capfd, monkeypatch):
    monkeypatch.setattr(sys, "argv", [name])
    runpy.run_path(str(ROOT / "examples" / name), run_name="__main__")
    assert "peanuts" in capfd.readouterr().out.partition("<memory_card>")[2]


def test_the_coding_agent_gets_each_projects_own_rules_and_lessons(capfd):
    runpy.run_path(str(ROOT / "examples" / "coding_agent.py"), run_name="__main__")
    cards = capfd.readouterr().out.split("# borealis")
    words = ("tabs", "English", "--legacy-peer-deps", "two spaces", "German")
    assert [[word for word in words if word in card] for card in cards] == [
        ["tabs", "English", "--legacy-peer-deps"],
        ["two spaces", "German"],
    ]


def test_a_missing_extra_is_named():
    code = """
import sys
from importlib import import_module
from memweir import UnavailableError
from memweir.app.cli.main import main

sys.modules.update(langchain=None, agents=None, mcp=None)
for name in ("langgraph", "openai_agents"):
    try:
        import_module(f"memweir.app.adapters.{name}")
    except UnavailableError as error:
        print(error, file=sys.stderr)
sys.exit(main(["mcp", "--user", "ana"]))
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.returncode == 1
    assert re.findall(r'its "(.*?)" extra', done.stderr) == ["langgraph", "openai-agents", "mcp"]
