"""What other programs, and people, call an event's roles and fields."""


def _by_word(meanings: dict[str, str]) -> dict[str, str]:
    return {word: meaning for meaning, words in meanings.items() for word in words.split()}


ROLES = _by_word(
    {
        "user": "user human customer client me 用户 客户 我",
        "assistant": "assistant gpt chatgpt chat_gpt claude bard bing model ai bot chatbot "
        "agent function_call 助手 助理 机器人 客服",
        "system": "system developer 系统",
        "tool": "tool function observation function_response 工具",
        "sensor": "sensor 传感器",
    }
)

FIELDS = _by_word(
    {
        "user_id": "user_id userid uid user username user_name customer_id 用户 用户id 用户名",
        "tenant_id": "tenant_id tenant 租户",
        "id": "id event_id",
        "session_id": "session_id session conversation_id conversation chat_id thread_id "
        "会话 会话id",
        "role": "role 角色",
        "speaker": "speaker sender author from who 发送者 发送人 发言人 说话人",
        "text": "text content message msg body utterance entry memory 内容 消息 文本 消息内容 正文",
        "time": "time timestamp datetime date_time ts when created_at created create_time sent_at "
        "recorded_at last_changed last_updated 时间 时间戳 日期时间 发送时间",
        "date": "date day 日期",
        "location": "location place 地点 位置",
        "share": "share",
        "signals": "signals",
        "action": "action 动作",
        "proposals": "proposals",
        "metadata": "metadata",
    }
)

COLUMNS = FIELDS | _by_word(
    {
        "intent": "intent",
        "tool": "tool",
        "params": "params",
        "outcome": "outcome",
        "signal": "entity_id signal sensor sensor_id metric 传感器 指标",
        "reading": "state value reading 数值 值 读数 状态",
    }
)
"""A table may spread an action over columns, or give one named reading a row."""

NO_READING = frozenset(
    ("unavailable", "unknown", "nan", "inf", "-inf", "n/a", "na", "#n/a", "null", "-", "--")
)

LISTS_OF_RECORDS = ("events", "results", "memories", "data")
"""The keys under which an export wraps its records."""

_YEAR = "january february march april may june july august september october november december"
MONTHS = _YEAR.split()
