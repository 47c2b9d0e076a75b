"""A coding agent's memory of two projects, over MCP. Needs the "mcp" extra.

The calls to `remember` and `recall` are the ones that the agent's model would make. Its host
records each command that was run, since the MCP tools take only the user's own words.
"""

import asyncio
import sys
import tempfile

from mcp import Client, StdioServerParameters

from memweir import Memweir

ATLAS, BOREALIS = {"project": "atlas"}, {"project": "borealis"}
SAID = [
    ("Always write commit messages in English.", None),
    ("Always use tabs for indentation.", ATLAS),
    ("Always use two spaces for indentation.", BOREALIS),
    ("Always write commit messages in German.", BOREALIS),
]
RUN_IN_ATLAS = [
    ("npm install", "failure", "npm ERR! ERESOLVE unable to resolve dependency tree"),
    ("npm install --legacy-peer-deps", "success", "added 1312 packages in 41s"),
]
TASK = "Install the dependencies, fix the indentation and write a commit message"


def record_commands(memory: Memweir) -> None:
    """What a host's hook does after each command."""
    for command, outcome, output in RUN_IN_ATLAS:
        action = {"intent": "install_dependencies", "params": {"command": command}}
        memory.add(
            output, user_id="ana", role="tool", scope=ATLAS, action=action | {"outcome": outcome}
        )


async def work(data: str) -> None:
    arguments = ["-m", "memweir", "mcp", "--user", "ana", "--data", data]
    async with Client(StdioServerParameters(command=sys.executable, args=arguments)) as tools:
        for quote, scope in SAID:
            await tools.call_tool("remember", {"quote": quote, "scope": scope})
        for scope in (ATLAS, BOREALIS):
            card = await tools.call_tool("recall", {"query": TASK, "scope": scope})
            print(f"# {scope['project']}\n{card.content[0].text}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory, Memweir(directory) as host:
        record_commands(host)
        asyncio.run(work(directory))
