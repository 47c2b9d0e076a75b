"""The SDKs' own objects give the same events as their dicts.

The OpenAI classes are the real ones. Anthropic's are pydantic models with the same fields.
"""

from openai.types.chat import ChatCompletion
from openai.types.responses import Response
from pydantic import create_model

from memweir.app import calls
from memweir.app.importers.messages import events_for

BASE = {"user_id": "ana", "session_id": "s1"}
CALL = {"id": "c1", "type": "function", "function": {"name": "weather", "arguments": '{"at": 1}'}}
REPLY = {"role": "assistant", "content": "Looking.", "tool_calls": [CALL]}


def read(*messages):
    return events_for(calls.AddMessages.of(BASE, messages=messages).messages, BASE, [])


def model(**fields):
    return create_model("Block", **dict.fromkeys(fields, (object, ...)))(**fields)


def test_a_chat_completion_its_choice_and_its_message():
    choice = {"index": 0, "finish_reason": "tool_calls", "message": REPLY}
    whole = ChatCompletion(id="1", created=1, model="m", object="chat.completion", choices=[choice])
    message = whole.choices[0].message
    assert [event.action and event.action.params for event in read(REPLY)] == [None, {"at": 1}]
    for given in (whole, whole.choices[0], message, REPLY | {"tool_calls": message.tool_calls}):
        assert read(given) == read(REPLY)


def test_a_response_and_its_items():
    said = {"type": "output_text", "text": "Looking.", "annotations": []}
    output = [
        {"type": "reasoning", "id": "r", "summary": []},
        {"type": "message", "id": "m", "role": "assistant", "content": [said]},
        {"type": "function_call", "call_id": "c1", "name": "weather", "arguments": '{"at": 1}'},
    ]
    response = Response.construct(id="1", object="response", output=output)
    assert read(response) == read(*response.output) == read(*output)
    assert [event.text or event.action.intent for event in read(response)] == [
        "Looking.",
        "weather",
    ]


def test_an_anthropic_message_and_its_blocks_inside_a_dict():
    blocks = [
        {"type": "thinking", "thinking": "Hm.", "signature": "x"},
        {"type": "text", "text": "Looking.", "citations": None},
        {"type": "tool_use", "id": "c1", "name": "weather", "input": {"at": 1}},
    ]
    content = [model(**block) for block in blocks]
    rest = {"id": "1", "type": "message", "stop_reason": "tool_use", "container": None}
    plain = read({"role": "assistant", "content": blocks})
    assert [event.text or event.action.intent for event in plain] == ["Looking.", "weather"]
    assert read({"role": "assistant", "content": content}) == plain
    assert read(model(role="assistant", content=content, **rest)) == plain
