"""One reply of a chat endpoint: the model's answer, or what to do about its absence."""

from typing import Any, NamedTuple

import httpx
from pydantic_core import from_json

_PASSING = (408, 409, 425, 429)
_KEY = "Check the key in the variable that extractor.api_key_env names."
_CREDIT = "Check the account's credit."
_MODEL = "Check extractor.model, and that extractor.base_url ends as the server expects (/v1)."
_ADVICE_BY_STATUS = {
    401: _KEY,
    402: _CREDIT,
    403: "Check that the key may use extractor.model.",
    404: _MODEL,
}
_ADVICE_BY_WORDS = {
    _CREDIT: ("credit", "balance", "billing", "insufficient_quota", "arrear", "余额"),
    _KEY: ("api key", "api_key", "api-key", "apikey"),
    _MODEL: ("not found", "not_found", "not exist", "invalid model", "unknown model"),
}
"""Providers give these faults other statuses too, such as 400."""


class Reply(NamedTuple):
    """With no whole reply, `status` is 408 after a time-out and otherwise 0."""

    status: int
    cause: str
    """Never quotes the body: servers repeat the key and the prompt in their errors."""
    complaint: str = ""
    """The start of a failure's body, in lower case."""
    choice: dict[str, Any] | None = None
    """The completion. Only a reply that has one is a success."""

    @property
    def is_passing(self) -> bool:
        return self.status == 0 or self.status in _PASSING or self.status >= 500

    @property
    def is_rate_limit(self) -> bool:
        """A request that is too large for the limit gets 429 as well, but waiting is no cure."""
        return self.status == 429 and "too large" not in self.complaint

    @property
    def advice(self) -> str:
        """What an operator should check. Empty if the fault will pass."""
        if self.status in _ADVICE_BY_STATUS:
            return _ADVICE_BY_STATUS[self.status]
        if self.is_passing:
            return _CREDIT if "insufficient_quota" in self.complaint else ""
        for advice, signs in _ADVICE_BY_WORDS.items():
            if any(sign in self.complaint for sign in signs):
                return advice
        return "Check extractor.base_url, extractor.model, the key and the account's credit."

    @property
    def answer(self) -> str:
        """The model's words, without its reasoning."""
        content = (self.choice or {}).get("message", {}).get("content")
        if isinstance(content, list):
            parts = (part.get("text") for part in content if isinstance(part, dict))
            return "".join(text for text in parts if isinstance(text, str))
        return content if isinstance(content, str) else ""

    @property
    def is_cut_off(self) -> bool:
        return (self.choice or {}).get("finish_reason") == "length"


def reply_of(status: int, body: bytes) -> Reply:
    complaint = body[:4000].decode(errors="replace").lower()
    if status != 200:
        cause = f"answers HTTP {status} {httpx.codes.get_reason_phrase(status)}"
        return Reply(status, cause.strip(), complaint)
    try:
        data = from_json(body)
    except ValueError:
        data = None
    # A gateway that has already sent 200 puts the provider's error in the body.
    match data:
        case {"error": {"code": int(code)}} | {"choices": [{"error": {"code": int(code)}}, *_]} if (
            400 <= code < 600
        ):
            return Reply(code, f"answers HTTP 200 with the error {code}", complaint)
        case {"choices": [{"message": dict()} as choice, *_]} if not choice.get("error"):
            return Reply(status, "answers", choice=choice)
        case _:
            return Reply(status, "answers HTTP 200 with no chat completion", complaint)
