"""A LangGraph agent that remembers across threads. Needs the "langgraph" extra.

With no argument, a stand-in model replies with its system prompt, so no key is needed.
For a real one: python examples/langgraph_agent.py PROVIDER:MODEL
"""

import sys
import tempfile
from typing import Any

from langchain.agents import create_agent
from langchain_core.language_models import SimpleChatModel
from langchain_core.messages import BaseMessage
from langgraph.checkpoint.memory import InMemorySaver

from memweir import Memweir
from memweir.app.adapters.langgraph import MemweirMiddleware


class StandIn(SimpleChatModel):
    @property
    def _llm_type(self) -> str:
        return "stand-in"

    def _call(self, messages: list[BaseMessage], *_: Any, **__: Any) -> str:
        return messages[0].text


def main(model: str | None = None) -> None:
    with tempfile.TemporaryDirectory() as directory, Memweir(directory) as memory:
        agent = create_agent(
            model or StandIn(),
            system_prompt="Help with cooking.",
            middleware=[MemweirMiddleware(memory)],
            checkpointer=InMemorySaver(),
        )
        for thread, said in (
            ("monday", "I am allergic to peanuts."),
            ("friday", "Suggest a snack. What am I allergic to?"),
        ):
            config = {"configurable": {"user_id": "ana", "thread_id": thread}}
            state = agent.invoke({"messages": [said]}, config)
            print(f"> {said}\n{state['messages'][-1].text}\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
