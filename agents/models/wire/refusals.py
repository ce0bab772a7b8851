"""A server's error, whichever provider's form it has, and whether it came as a status or within a stream."""

import json
import re
import time
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any

import httpx2

OVERFLOW = re.compile(
    r"(?i)context.(length|size|window)|too many tokens|(prompt|input) is too long"
    r"|maximum number of tokens|reduce the length|context limit|max_new_tokens"
)
TOO_LARGE = re.compile(r"(?i)request.too.large")
NO_TOOLS = re.compile(r"(?i)support|enable|unknown|unrecogni|jinja|available")
NO_TOOLS_FIELD = re.compile(r"(?i)\btools\b.{0,30}not (allowed|permitted)")
BUSY = (429, 503, 529)
"""The statuses with which a server asks all its callers to slow down."""


@dataclass
class Refusal(Exception):
    said: str
    code: str = ""
    status: int | None = None
    """The HTTP status, or None if the reply had begun."""
    wait: float = 0
    """The seconds that the server asked for."""
    request_id: str = ""

    @classmethod
    def of(cls, body: object, response: httpx2.Response | None = None) -> "Refusal":
        error = _inner(body)
        wait = max(_retry_delay(error), _retry_after(response) if response else 0)
        code = " ".join(str(error[key]) for key in ("code", "type") if error.get(key))
        request_id = response.headers.get("x-request-id", "") if response else ""
        return cls(_text(body), code, response.status_code if response else None, wait, request_id)

    @property
    def is_overflow(self) -> bool:
        """A rate limit may speak of too many tokens too, and passes unless the one request is too large for it."""
        said = f"{self.said} {self.code}"
        return bool(TOO_LARGE.search(said) or (self.status != 429 and OVERFLOW.search(said)))

    @property
    def is_bad_call(self) -> bool:
        """Whether the server checked the model's tool call, as Groq does, and found it wrong."""
        return "tool_use_failed" in self.code

    @property
    def is_of_tools(self) -> bool:
        """Whether the server says that it takes no tools."""
        named = re.search("(?i)tool|function", self.said) and NO_TOOLS.search(self.said)
        return bool(named or NO_TOOLS_FIELD.search(self.said))

    @property
    def is_out_of_credit(self) -> bool:
        return self.status == httpx2.codes.PAYMENT_REQUIRED or "insufficient_quota" in self.code

    @property
    def is_transient(self) -> bool:
        passing = self.status is None or self.status in (408, 409, 429) or self.status >= 500
        return passing and not self.is_out_of_credit


def _inner(body: object) -> dict[str, Any]:
    if isinstance(body, list) and body:
        return _inner(body[0])
    if not isinstance(body, dict):
        return {}
    return _inner(body["error"]) if isinstance(body.get("error"), dict) else body


def _text(error: object) -> str:
    if isinstance(error, list) and error:
        return _text(error[0])
    if not isinstance(error, dict):
        return str(error)
    inner = error.get("message") or error.get("error") or error.get("detail")
    said = _text(inner) if inner else json.dumps(error)
    match error:
        case {"metadata": {"raw": cause}} if cause:  # from the provider behind OpenRouter
            return f"{said}: {cause if isinstance(cause, str) else _text(cause)}"
    return said


def _retry_delay(error: dict[str, Any]) -> float:
    """The wait that Gemini gives in its error's body."""
    for detail in error["details"] if isinstance(error.get("details"), list) else ():
        if isinstance(detail, dict) and (found := re.fullmatch(r"(\d+\.?\d*)s", str(detail.get("retryDelay")))):
            return float(found[1])
    return 0


def _retry_after(response: httpx2.Response) -> float:
    value = response.headers.get("retry-after", "0")
    try:
        return float(value) if value[:1].isdigit() else parsedate_to_datetime(value).timestamp() - time.time()
    except ValueError:
        return 0
