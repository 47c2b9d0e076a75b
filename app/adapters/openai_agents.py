"""The OpenAI Agents SDK: `MemweirRunner` takes the place of `Runner`.

Turns are taken from a run's result. Hooks would also see what a guardrail goes on to block, and
the history as handoffs rewrite it.
"""

import asyncio
import dataclasses
import inspect
from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from itertools import dropwhile, takewhile
from typing import Any

from ...schemas.base import DEFAULT_TENANT
from ..client.async_client import AsyncMemweir
from ..client.client import Memweir
from ..extras import needs_extra
from .conversation import Conversation, Turn, client_of, turns_of

with needs_extra("openai-agents"):
    from agents import (
        Agent,
        RunConfig,
        Runner,
        RunResult,
        RunResultStreaming,
        RunState,
        StreamEvent,
        ToolApprovalItem,
        TResponseInputItem,
    )
    from agents.run_config import CallModelData, ModelInputData

__all__ = ["MemweirRunner"]

Input = str | list[TResponseInputItem] | RunState[Any]
Item = Mapping[str, Any]

_FILTER = "call_model_input_filter"
_CALLS = ("function_call", "custom_tool_call", "mcp_call")
_RESULTS = ("function_call_output", "custom_tool_call_output", "mcp_call")
_PROMPTS = ("system", "developer")


class MemweirRunner:
    """Run agents for one user, with the card in their instructions, and record the turns.

    Each method takes the keywords of the `Runner` method of its name.
    """

    def __init__(
        self,
        memory: Memweir | AsyncMemweir,
        *,
        user_id: str,
        session_id: str | None = None,
        tenant_id: str = DEFAULT_TENANT,
        scope: Mapping[str, str] | None = None,
        budget: int = 500,
        recent: int = 0,
    ) -> None:
        self._conversation = Conversation(client_of(memory), tenant_id, user_id, session_id, scope)
        self._budget, self._recent = budget, recent

    async def run(self, starting_agent: Agent[Any], input: Input, **options: Any) -> RunResult:
        said = _said(input)
        result = await Runner.run(starting_agent, input, **self._with_card(said, options))
        await asyncio.to_thread(self._record, said, result)
        return result

    def run_sync(self, starting_agent: Agent[Any], input: Input, **options: Any) -> RunResult:
        said = _said(input)
        result = Runner.run_sync(starting_agent, input, **self._with_card(said, options))
        self._record(said, result)
        return result

    def run_streamed(
        self, starting_agent: Agent[Any], input: Input, **options: Any
    ) -> RunResultStreaming:
        """The turns are recorded when `stream_events` has been read to its end."""
        said = _said(input)
        result = Runner.run_streamed(starting_agent, input, **self._with_card(said, options))
        stream_events, recorded = result.stream_events, False

        async def recording() -> AsyncIterator[StreamEvent]:
            nonlocal recorded
            async for event in stream_events():
                yield event
            if not recorded:
                recorded = True
                await asyncio.to_thread(self._record, said, result)

        result.stream_events = recording
        return result

    def _with_card(self, said: list[Turn], options: dict[str, Any]) -> dict[str, Any]:
        """The options with a filter that adds the card, after any filter of the caller's."""
        config: RunConfig | dict[str, Any] = options.get("run_config") or {}
        own = config.get(_FILTER) if isinstance(config, dict) else config.call_model_input_filter
        card: str | None = None

        async def add_card(call: CallModelData[Any]) -> ModelInputData:
            nonlocal card
            data = own(call) if own else call.model_data
            data = await data if inspect.isawaitable(data) else data
            if card is None:
                query = "\n".join(turn["text"] for turn in said or _last_said(data.input))
                fetch = self._conversation.card
                card = await asyncio.to_thread(fetch, query, self._budget, self._recent)
            instructions = "\n\n".join(filter(None, (data.instructions, card)))
            return dataclasses.replace(data, instructions=instructions or None)

        if isinstance(config, dict):
            return options | {"run_config": config | {_FILTER: add_card}}
        return options | {"run_config": dataclasses.replace(config, **{_FILTER: add_card})}

    def _record(self, said: list[Turn], result: RunResult | RunResultStreaming) -> None:
        # A run that waits for an approval returns its items again when it is resumed.
        items = [] if result.interruptions else result.new_items
        made = (item.to_input_item() for item in items if not isinstance(item, ToolApprovalItem))
        self._conversation.record([*said, *_turns(made)])


def _said(input: Input) -> list[Turn]:
    """What the user says in this run: the messages of theirs that end its input."""
    if isinstance(input, str):
        return turns_of({"role": "user", "content": input})
    if isinstance(input, RunState):
        return []
    items = map(_fields, reversed(input))
    return _turns([*takewhile(lambda item: item.get("role") in ("user", *_PROMPTS), items)][::-1])


def _last_said(history: Sequence[TResponseInputItem]) -> list[Turn]:
    later_first = dropwhile(lambda item: _fields(item).get("role") != "user", reversed(history))
    return _said([*later_first][::-1])


def _turns(items: Iterable[Any]) -> list[Turn]:
    """Reasoning, prompts and the calls of hosted tools other than MCP are not turns."""
    messages: list[Item] = []
    for item in map(_fields, items):
        if item.get("role") in ("user", "assistant"):
            messages.append({"role": item["role"], "content": item.get("content")})
        if item.get("type") in _CALLS:
            messages.append({"role": "assistant", "tool_calls": [item]})
        if item.get("type") in _RESULTS:
            messages.append({"role": "tool", "content": item.get("output")})
    return [turn for message in messages for turn in turns_of(message)]


def _fields(item: Any) -> Item:
    return item if isinstance(item, Mapping) else item.model_dump()
