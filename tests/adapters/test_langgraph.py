import asyncio
import operator
import uuid
from dataclasses import dataclass
from typing import Annotated, TypedDict

import pytest
from frameworks import ALLERGY, QUESTION, ScriptedChat, recorded
from langchain.agents import create_agent
from langchain.agents.middleware import (
    HumanInTheLoopMiddleware,
    PIIMiddleware,
    SummarizationMiddleware,
)
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage
from langchain_core.output_parsers import StrOutputParser
from langchain_core.prompts import ChatPromptTemplate
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from langgraph.types import Command

from memweir import AsyncMemweir, InvalidInputError
from memweir.app.adapters.langgraph import MemweirMiddleware, with_memory


@tool
def weather(city: str) -> str:
    """The weather in a city."""
    return f"It is raining in {city}."


def calls(*cities):
    made = [{"name": "weather", "args": {"city": c}, "id": uuid.uuid4().hex} for c in cities]
    return AIMessage("", tool_calls=made)


def by_middleware(model, memory, saver=None, tools=(weather,), others=(), **options):
    middleware = [MemweirMiddleware(memory, **options), *others]
    return create_agent(
        model, tools, system_prompt="Be brief.", middleware=middleware, checkpointer=saver
    )


def by_hand(model, memory, saver=None, tools=(weather,), **options):
    prompt = ChatPromptTemplate([("system", "Be brief."), ("placeholder", "{messages}")])
    chat = prompt | with_memory(model, memory, **options) | (lambda reply: {"messages": [reply]})
    graph = StateGraph(MessagesState).add_node("chat", chat).add_node("tools", ToolNode(tools))
    graph.add_edge(START, "chat").add_conditional_edges("chat", tools_condition)
    return graph.add_edge("tools", "chat").compile(checkpointer=saver)


@pytest.fixture(params=[by_middleware, by_hand])
def build(request):
    return request.param


def thread(user, name="t1"):
    return {"configurable": {"user_id": user, "thread_id": name}}


def run(agent, how, given, config):
    async def stream():
        return [chunk async for chunk in agent.astream(given, config, stream_mode="messages")]

    return {
        "invoke": lambda: agent.invoke(given, config),
        "stream": lambda: list(agent.stream(given, config, stream_mode="messages")),
        "ainvoke": lambda: asyncio.run(agent.ainvoke(given, config)),
        "astream": lambda: asyncio.run(stream()),
    }[how]()


@pytest.mark.parametrize("how", ["invoke", "stream", "ainvoke", "astream"])
def test_turns_are_recorded_once_and_the_card_stays_out_of_the_state(memory, user, build, how):
    model = ScriptedChat(script=["Noted.", calls("Oslo", "Rome"), calls("Oslo"), "Wet.", "Nuts."])
    saver = InMemorySaver()
    for said in (ALLERGY, "How is the weather?"):
        # A new agent each time, as after a restart.
        output = run(build(model, memory, saver), how, {"messages": [said]}, thread(user))
    run(build(model, memory, saver), how, {"messages": [QUESTION]}, thread(user, "t2"))

    assert recorded(memory, user) == [
        ("user", ALLERGY),
        ("assistant", "Noted."),
        ("user", "How is the weather?"),
        ("assistant", ("weather", {"city": "Oslo"})),
        ("assistant", ("weather", {"city": "Rome"})),
        ("tool", "It is raining in Oslo."),
        ("tool", "It is raining in Rome."),
        ("assistant", ("weather", {"city": "Oslo"})),
        ("tool", "It is raining in Oslo."),
        ("assistant", "Wet."),
        ("user", QUESTION),
        ("assistant", "Nuts."),
    ]
    assert model.prompts[0][0].content == "Be brief."
    system, question = model.prompts[-1]
    assert system.text.startswith("Be brief.\n\n") and "peanuts" in system.text
    assert question.text == QUESTION
    assert "<memory_card>" in model.prompts[-2][0].text
    assert "memory_card" not in repr([output, *saver.list(None)])


def test_a_history_resent_without_ids_adds_only_the_new_exchange(memory, user, build):
    agent, history = build(ScriptedChat(script=["Go on."] * 3), memory), []
    for _ in range(3):
        history.append({"role": "user", "content": "Yes."})
        reply = agent.invoke({"messages": history[-3:]}, thread(user))["messages"][-1]
        history.append({"role": "assistant", "content": reply.text})
    assert recorded(memory, user) == [("user", "Yes."), ("assistant", "Go on.")] * 3


def test_a_failed_call_is_retried_without_doubling_or_losing_a_turn(memory, user, build):
    script = [OSError("down"), calls("Oslo"), OSError("down"), "Wet."]
    model, saver = ScriptedChat(script=script), InMemorySaver()
    for said in (ALLERGY, "How is the weather?"):
        with pytest.raises(OSError, match="down"):
            build(model, memory, saver).invoke({"messages": [said]}, thread(user))
    build(model, memory, saver).invoke(None, thread(user))
    assert recorded(memory, user) == [
        ("user", ALLERGY),
        ("user", "How is the weather?"),
        ("assistant", ("weather", {"city": "Oslo"})),
        ("tool", "It is raining in Oslo."),
        ("assistant", "Wet."),
    ]


def test_a_card_that_is_repeated_is_not_recorded(memory, user, build):
    @tool
    def note(text: str) -> dict:
        """Write a note."""
        return {"saved": text}

    def card(prompt):
        return prompt[0].text.removeprefix("Be brief.\n\n")

    def write(prompt):
        call = {"name": "note", "args": {"text": f"Copy: {card(prompt)}"}, "id": "1"}
        return AIMessage(card(prompt), tool_calls=[call])

    memory.add(ALLERGY, user_id=user)
    model = ScriptedChat(script=[write, lambda prompt: f"I know this: {card(prompt)[:-5]}"])
    state = build(model, memory, tools=[note]).invoke({"messages": [QUESTION]}, thread(user))
    assert all("peanuts" in message.text for message in state["messages"][1:])
    assert recorded(memory, user)[1:] == [
        ("user", QUESTION),
        ("assistant", ("note", {"text": "Copy: "})),
        ("tool", '{"saved": "Copy: "}'),
        ("assistant", "I know this: "),
    ]


def test_an_erased_turn_does_not_return_from_the_checkpoint(memory, user, build):
    model, saver = ScriptedChat(script=["Noted.", "Hello."]), InMemorySaver()
    build(model, memory, saver).invoke({"messages": [ALLERGY]}, thread(user))
    memory.erase(user_id=user)
    build(model, memory, saver).invoke({"messages": ["Hi."]}, thread(user))
    assert recorded(memory, user) == [("user", "Hi."), ("assistant", "Hello.")]


def test_a_summary_is_not_the_users_words(memory, user):
    writer = ScriptedChat(script=["I live in Atlantis."] * 5)
    summarise = SummarizationMiddleware(writer, trigger=("messages", 3), keep=("messages", 1))
    model = ScriptedChat(script=["Noted.", calls("Oslo"), "Wet."])
    agent = by_middleware(model, memory, InMemorySaver(), others=[summarise])
    for said in (ALLERGY, "How is the weather?"):
        state = agent.invoke({"messages": [said]}, thread(user))
    assert "Atlantis" in state["messages"][0].text
    assert "How is the weather?" not in [message.text for message in state["messages"]]
    assert [said for _, said in recorded(memory, user)] == [
        ALLERGY,
        "Noted.",
        "How is the weather?",
        ("weather", {"city": "Oslo"}),
        "It is raining in Oslo.",
        "Wet.",
    ]


def test_an_interrupted_call_is_recorded_as_it_was_edited(memory, user):
    model, saver = ScriptedChat(script=[calls("Oslo"), "Wet."]), InMemorySaver()
    edit = {"type": "edit", "edited_action": {"name": "weather", "args": {"city": "Rome"}}}
    for given in ({"messages": ["How is the weather?"]}, Command(resume={"decisions": [edit]})):
        review = HumanInTheLoopMiddleware({"weather": True})
        by_middleware(model, memory, saver, others=[review]).invoke(given, thread(user))
    turns = recorded(memory, user)
    assert [role for role, _ in turns] == ["user", "assistant", "tool", "assistant"]
    assert "It is raining in Rome." in turns[2][1]


def test_other_middleware_redacts_first(memory, user):
    redact = PIIMiddleware("email", apply_to_output=True)
    agent = by_middleware(ScriptedChat(script=["Sent to b@example.com"]), memory, others=[redact])
    agent.invoke({"messages": ["Write to a@example.com"]}, thread(user))
    assert [said for _, said in recorded(memory, user)] == [
        "Write to [REDACTED_EMAIL]",
        "Sent to [REDACTED_EMAIL]",
    ]


def test_a_tool_result_that_ends_the_run_is_recorded(memory, user):
    direct = weather.model_copy(update={"return_direct": True})
    agent = by_middleware(ScriptedChat(script=[calls("Oslo")]), memory, tools=[direct])
    agent.invoke({"messages": ["How is the weather?"]}, thread(user))
    assert recorded(memory, user)[2:] == [("tool", "It is raining in Oslo.")]


def test_one_agent_serves_many_users_at_once(memory, adapters_data, user, build):
    @dataclass
    class Context:
        user_id: str
        tenant_id: str

    foods = {"north": "peanuts", "south": "shellfish"}
    model = ScriptedChat(script=["Noted."] * 2 + [lambda prompt: prompt[0].text] * 2)

    async def converse():
        async with AsyncMemweir(adapters_data) as client:
            agent = build(model, client)

            def say(tenant, said):
                return agent.ainvoke({"messages": [said]}, context=Context(user, tenant))

            await asyncio.gather(*(say(t, f"I am allergic to {f}.") for t, f in foods.items()))
            return await asyncio.gather(*(say(tenant, QUESTION) for tenant in foods))

    north, south = (state["messages"][-1].text for state in asyncio.run(converse()))
    assert "peanuts" in north and "shellfish" not in north
    assert "shellfish" in south and "peanuts" not in south


def test_a_fixed_user_cannot_be_overridden_and_a_missing_one_is_an_error(memory, user, build):
    model, session = ScriptedChat(script=["Hello."]), uuid.uuid4()
    with pytest.raises(InvalidInputError, match="names no user"):
        build(model, memory).invoke({"messages": ["Hi."]})
    build(model, memory, user_id=user).invoke({"messages": ["Hi."]}, thread("other", session))
    assert [event.session_id for event in memory.export(user_id=user).events] == [str(session)] * 2
    assert recorded(memory, "other") == []


def test_parts_are_recorded_as_their_text(memory, user):
    memory.add(ALLERGY, user_id=user)
    thought = [{"type": "reasoning", "reasoning": "Hmm."}, {"type": "text", "text": "Nuts."}]
    model = ScriptedChat(script=[AIMessage(thought)])
    rules = {"type": "text", "text": "Be brief.", "cache_control": {"type": "ephemeral"}}
    picture = {"type": "image", "base64": "AAAA", "mime_type": "image/png"}
    asked = HumanMessage([picture, {"type": "text", "text": QUESTION}])
    with_memory(model, memory, user_id=user).invoke([SystemMessage([rules]), asked])
    kept, card = model.prompts[0][0].content
    assert kept == rules and "peanuts" in card["text"]
    assert recorded(memory, user)[1:] == [("user", QUESTION), ("assistant", "Nuts.")]


def test_a_state_whose_messages_have_no_ids(memory, user):
    class State(TypedDict):
        messages: Annotated[list, operator.add]

    chat = with_memory(ScriptedChat(script=["Go on."] * 2), memory)
    graph = StateGraph(State).add_node("chat", lambda s: {"messages": [chat.invoke(s["messages"])]})
    agent = graph.add_edge(START, "chat").compile(checkpointer=InMemorySaver())
    for _ in range(2):
        agent.invoke({"messages": [("user", "Yes.")]}, thread(user))
    assert recorded(memory, user) == [("user", "Yes."), ("assistant", "Go on.")] * 2


def test_a_model_called_outside_a_graph_records_each_call(memory, user):
    chat = with_memory(ScriptedChat(script=["Go on."] * 2), memory, user_id=user)
    for _ in range(2):
        chat.invoke("Yes.")
    assert recorded(memory, user) == [("user", "Yes."), ("assistant", "Go on.")] * 2


@pytest.mark.parametrize("said", ["word " * 120_000, "half a pair \ud83d"], ids=["long", "broken"])
def test_a_turn_that_cannot_be_kept_does_not_stop_the_thread(memory, user, caplog, said):
    agent = by_middleware(ScriptedChat(script=["Pardon?"]), memory)
    agent.invoke({"messages": [said]}, thread(user))
    assert recorded(memory, user) == [("assistant", "Pardon?")]
    assert caplog.text.count("A turn of role user was not recorded") == 1


def test_misuse_is_named(memory, user):
    with pytest.raises(InvalidInputError, match="Memweir or an AsyncMemweir, not str"):
        MemweirMiddleware("./memory")
    parsed = ScriptedChat(script=["Hello."]) | StrOutputParser()
    with pytest.raises(InvalidInputError, match="parser after it"):
        with_memory(parsed, memory, user_id=user).invoke("Hi.")


def test_the_scope_is_the_adapters_or_else_the_runs(memory, user, build):
    config = {"configurable": {"user_id": user, "memory_scope": {"agent": "run"}}}
    for options in ({"scope": {"agent": "fixed"}}, {}):
        build(ScriptedChat(script=["Hi."]), memory, **options).invoke({"messages": ["Hi"]}, config)
    scopes = [event.scope["agent"] for event in memory.export(user_id=user).events]
    assert scopes == ["fixed", "fixed", "run", "run"]
