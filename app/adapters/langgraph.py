"""LangGraph: `MemweirMiddleware` for `create_agent`, and `with_memory` for a graph of your own."""

import asyncio
import json
import threading
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from typing import Any
from uuid import UUID

from ...schemas.base import DEFAULT_TENANT
from ...schemas.errors import InvalidInputError
from ...schemas.ids import derive
from ..client.async_client import AsyncMemweir
from ..client.client import Memweir
from ..extras import needs_extra
from .conversation import Conversation, Turn, client_of, turns_of

with needs_extra("langgraph"):
    from langchain.agents.middleware import AgentMiddleware, AgentState, ModelRequest, ModelResponse
    from langchain_core.language_models import LanguageModelInput
    from langchain_core.messages import (
        AIMessage,
        BaseMessage,
        HumanMessage,
        SystemMessage,
        ToolMessage,
        convert_to_messages,
    )
    from langchain_core.prompt_values import PromptValue
    from langchain_core.runnables import Runnable, RunnableConfig, RunnableLambda, ensure_config
    from langgraph.runtime import Runtime, get_runtime

__all__ = ["MemweirMiddleware", "with_memory"]

_IDS_KEPT = 10_000


class MemweirMiddleware(AgentMiddleware[AgentState[Any], Any]):
    """Put the card in an agent's system prompt, and record its turns.

    A `user_id` or `tenant_id` that is not given here comes from each run's context, or else from
    its `configurable`, and so does a `scope`, as `memory_scope`. The `thread_id` is the session.
    """

    def __init__(
        self,
        memory: Memweir | AsyncMemweir,
        *,
        user_id: str | None = None,
        tenant_id: str | None = None,
        scope: Mapping[str, str] | None = None,
        budget: int = 500,
        recent: int = 0,
    ) -> None:
        self._memory = _GraphMemory(memory, user_id, tenant_id, scope, budget, recent)

    # A reply is recorded from the state, at the next call or the end of the run. By then other
    # middleware has redacted it, and a person has edited its tool calls.
    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse]
    ) -> ModelResponse:
        response = handler(self._with_card(request))
        self._memory.record(request.state["messages"])
        return response

    async def awrap_model_call(
        self,
        request: ModelRequest[Any],
        handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse]],
    ) -> ModelResponse:
        response = await handler(await asyncio.to_thread(self._with_card, request))
        await asyncio.to_thread(self._memory.record, request.state["messages"])
        return response

    def after_agent(self, state: AgentState[Any], runtime: Runtime[Any]) -> None:
        self._memory.record(state["messages"])

    async def aafter_agent(self, state: AgentState[Any], runtime: Runtime[Any]) -> None:
        await asyncio.to_thread(self._memory.record, state["messages"])

    def _with_card(self, request: ModelRequest[Any]) -> ModelRequest[Any]:
        if card := self._memory.card(request.messages):
            return request.override(system_message=_joined(request.system_message, card))
        return request


def with_memory(
    model: Runnable[LanguageModelInput, AIMessage],
    memory: Memweir | AsyncMemweir,
    *,
    user_id: str | None = None,
    tenant_id: str | None = None,
    scope: Mapping[str, str] | None = None,
    budget: int = 500,
    recent: int = 0,
) -> Runnable[LanguageModelInput, AIMessage]:
    """A chat model that is shown the card and whose turns are recorded. Bind its tools first.

    The keywords are those of `MemweirMiddleware`.
    """
    remembered = _GraphMemory(memory, user_id, tenant_id, scope, budget, recent)

    def prompt(messages: list[BaseMessage]) -> list[BaseMessage]:
        if not (card := remembered.card(messages)):
            return messages
        if messages and isinstance(first := messages[0], SystemMessage):
            return [_joined(first, card), *messages[1:]]
        return [SystemMessage(card), *messages]

    def call(given: LanguageModelInput, config: RunnableConfig, **options: Any) -> AIMessage:
        messages = _messages(given)
        reply = model.invoke(prompt(messages), config, **options)
        remembered.record([*messages, _checked(reply)])
        return reply

    async def acall(given: LanguageModelInput, config: RunnableConfig, **options: Any) -> AIMessage:
        messages = _messages(given)
        reply = await model.ainvoke(await asyncio.to_thread(prompt, messages), config, **options)
        await asyncio.to_thread(remembered.record, [*messages, _checked(reply)])
        return reply

    return RunnableLambda(call, acall, name="memweir")


class _GraphMemory:
    """Serves whichever user and thread the run in progress names."""

    def __init__(
        self,
        memory: Memweir | AsyncMemweir,
        user_id: str | None,
        tenant_id: str | None,
        scope: Mapping[str, str] | None,
        budget: int,
        recent: int,
    ) -> None:
        self._client = client_of(memory)
        self._fixed = {"user_id": user_id, "tenant_id": tenant_id, "memory_scope": scope}
        self._budget, self._recent = budget, recent
        self._guard = threading.Lock()
        self._sent: dict[str, None] = {}
        """The latest ids. They only save writes: the log would recognise a repeat too."""

    def card(self, messages: Sequence[BaseMessage]) -> str:
        said = [message for message in _exchange(messages) if isinstance(message, HumanMessage)]
        query = "\n".join(message.text for message in list(filter(_is_users, said)) or said)
        return self._conversation().card(query, self._budget, self._recent)

    def record(self, messages: Sequence[BaseMessage]) -> None:
        conversation = self._conversation()
        turns = [turn for turn in _turns(messages, conversation) if turn["id"] not in self._sent]
        conversation.record(turns)
        with self._guard:
            self._sent.update((turn["id"], None) for turn in turns)
            while len(self._sent) > _IDS_KEPT:
                del self._sent[next(iter(self._sent))]

    def _conversation(self) -> Conversation:
        configurable = ensure_config().get("configurable", {})
        context = getattr(get_runtime(), "context", None)

        def named(name: str) -> Any:
            own = (
                context.get(name) if isinstance(context, Mapping) else getattr(context, name, None)
            )
            places = self._fixed.get(name), own, configurable.get(name)
            value = next((value for value in places if value is not None), None)
            return str(value) if isinstance(value, UUID) else value

        if (user_id := named("user_id")) is None:
            raise InvalidInputError(
                "The run names no user. Give user_id to the adapter, in the run's context, "
                'or as {"configurable": {"user_id": ...}}.'
            )
        tenant_id = DEFAULT_TENANT if (given := named("tenant_id")) is None else given
        return Conversation(
            self._client, tenant_id, user_id, named("thread_id"), named("memory_scope")
        )


def _is_users(message: BaseMessage) -> bool:
    """LangChain's own summaries and notices are human messages too, but name their source."""
    return isinstance(message, HumanMessage) and "lc_source" not in message.additional_kwargs


def _exchange(messages: Sequence[BaseMessage]) -> Sequence[BaseMessage]:
    """From what the user last said to the end. All of it, if a summary has replaced those words."""
    start = max((at for at, message in enumerate(messages) if _is_users(message)), default=0)
    while start and not isinstance(messages[start - 1], AIMessage | ToolMessage):
        start -= 1
    return messages[start:]


def _turns(messages: Sequence[BaseMessage], conversation: Conversation) -> Iterator[Turn]:
    """The exchange's turns, each with an id that is the same whenever its message is seen again."""
    whose = conversation.tenant_id, conversation.user_id, conversation.session_id
    if conversation.scope:
        whose = *whose, sorted(conversation.scope.items())
    exchange = _exchange(messages)
    for at, message in enumerate(exchange):
        if not (plain := _plain(message)):
            continue
        # Only the add_messages reducer gives every message an id, but a model's reply has one.
        ahead = (f"{later.id}-{step}" for step, later in enumerate(exchange[at:]) if later.id)
        name = next(ahead, at)
        for number, turn in enumerate(turns_of(plain)):
            # Checkpoints need not keep the order of a tool call's arguments.
            content = json.dumps(turn, sort_keys=True, default=str)
            yield turn | {"id": f"message-{derive(*whose, name, number, content)}"}


def _plain(message: BaseMessage) -> dict[str, Any] | None:
    text = str(message.text)
    if isinstance(message, AIMessage):
        calls = [{"name": call["name"], "arguments": call["args"]} for call in message.tool_calls]
        return {"role": "assistant", "content": text, "tool_calls": calls}
    if isinstance(message, ToolMessage):
        return {"role": "tool", "content": text}
    return {"role": "user", "content": text, "name": message.name} if _is_users(message) else None


def _joined(system: SystemMessage | None, card: str) -> SystemMessage:
    """One system message, because some providers refuse a second."""
    if system is None:
        return SystemMessage(card)
    if isinstance(system.content, str):
        return system.model_copy(update={"content": f"{system.content}\n\n{card}"})
    return system.model_copy(update={"content": [*system.content, {"type": "text", "text": card}]})


def _messages(given: LanguageModelInput) -> list[BaseMessage]:
    if isinstance(given, PromptValue):
        return given.to_messages()
    return convert_to_messages([given] if isinstance(given, str) else given)


def _checked(reply: object) -> BaseMessage:
    if isinstance(reply, BaseMessage):
        return reply
    raise InvalidInputError(
        f"with_memory needs a model that returns a message, not {type(reply).__name__}. "
        "Put any parser after it."
    )
