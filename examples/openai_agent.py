"""An OpenAI Agents SDK agent that remembers across sessions. Needs the "openai-agents" extra.

With no argument, a scripted model replies and its instructions are printed, so no key is needed.
For a real one: python examples/openai_agent.py MODEL
"""

import sys
import tempfile

from agents import Agent, RunConfig
from agents.testing import ScriptedModel, assistant_message

from memweir import Memweir
from memweir.app.adapters.openai_agents import MemweirRunner


def main(model: str | None = None) -> None:
    scripted = ScriptedModel([[assistant_message("Noted.")], [assistant_message("Try an apple.")]])
    agent = Agent(name="Cook", instructions="Help with cooking.", model=model or scripted)
    with tempfile.TemporaryDirectory() as directory, Memweir(directory) as memory:
        for session, said in (
            ("monday", "I am allergic to peanuts."),
            ("friday", "Suggest a snack. What am I allergic to?"),
        ):
            runner = MemweirRunner(memory, user_id="ana", session_id=session)
            result = runner.run_sync(agent, said, run_config=RunConfig(tracing_disabled=True))
            print(f"> {said}\n{result.final_output}\n")
    if scripted.last_call:
        print(f"The last call's instructions:\n{scripted.last_call.system_instructions}")


if __name__ == "__main__":
    main(*sys.argv[1:])
