"""Scripted models for the agent frameworks, and what their tests share. Tracing is off."""

import os

for name in ("LANGSMITH_TRACING", "LANGSMITH_TRACING_V2", "LANGCHAIN_TRACING_V2"):
    os.environ[name] = "false"
os.environ["OPENAI_AGENTS_DISABLE_TRACING"] = "1"

from langchain_core.language_models import BaseChatModel  # noqa: E402
from langchain_core.messages import AIMessage  # noqa: E402
from langchain_core.outputs import ChatGeneration, ChatResult  # noqa: E402

ALLERGY = "I am allergic to peanuts."
QUESTION = "What am I allergic to?"


class ScriptedChat(BaseChatModel):
    """Each step is a reply, an exception to raise, or a function of the prompt."""

    script: list
    prompts: list = []

    @property
    def _llm_type(self):
        return "scripted"

    def bind_tools(self, tools, **options):
        return self

    def _generate(self, messages, stop=None, run_manager=None, **options):
        self.prompts.append(messages)
        step = self.script.pop(0)
        if isinstance(step, Exception):
            raise step
        reply = step(messages) if callable(step) else step
        message = AIMessage(reply) if isinstance(reply, str) else reply
        return ChatResult(generations=[ChatGeneration(message=message)])


def recorded(memory, user_id, **tenant):
    """Each event as its role, and its text or its tool call."""
    return [
        (event.role, event.text or (event.action.tool, event.action.params))
        for event in memory.export(user_id=user_id, **tenant).events
    ]
