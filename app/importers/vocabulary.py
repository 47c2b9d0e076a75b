"""What other programs, and people, call an event's roles and fields."""


def _by_word(meanings: dict[str, str]) -> dict[str, str]:
    return {word: meaning for meaning, words in meanings.items() for word in words.split()}


ROLES = _by_word(
    {
        "user": "user human customer client me 用户 客户 我",
        "assistant": "assistant gpt chatgpt claude bard bing model ai bot chatbot agent "
        "function_call 助手 助理 机器人 客服",
        "system": "system developer 系统",
        "tool": "tool function observation function_response 工具",
        "sensor": "sensor 传感器",
    }
)
