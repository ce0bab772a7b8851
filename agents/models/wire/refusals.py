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
_TOOLS = r"(?<![\w.])(tools|(tool|function)[ _-](use|calling|calls?|choice))\b(?![\[.]\w)"
NO_TOOLS = re.compile(
    rf"(?i)(not|n't|that) supports? (the use of |the )?\W?{_TOOLS}"
    rf"|{_TOOLS}\W*(with \w+ |param\w* |field )?((is|are) )?(currently )?"
    r"(unsupported|disabled|not (currently |yet )?(supported|enabled|allowed|permitted|available))"
    rf"|(unsupported|unknown|unrecogni[sz]ed) (request )?(param\w*|field|argument)s?( supplied)?\W+{_TOOLS}"
    rf"|{_TOOLS}.{{0,30}}(inputs are not permitted|requires --(jinja|enable-auto-tool-choice))"
)
"""The ways in which servers say that they take no tools at all."""
BAD_CALL = re.compile(
    r"(?i)error parsing tool call|failed to parse (input at pos|xml|tool call(?! arguments))|xml syntax error"
    r"|the model produced output that does not match"
)
"""How Ollama's and llama.cpp's errors begin when they cannot read the model's call. The rest may be its own words."""
TOOL_NAMED = re.compile(r"(?i)schema for (?:function|tool) \W{0,2}([\w-]+)")
TOOL_NUMBERED = re.compile(
    r"(?i)(?:tools|function_?declarations)[.\[](\d+)\]?\.(?:custom\.|function\.)?(?:input_?schema|parameters)"
)
OF_THE_LIMIT = re.compile(r"max_(completion_|output_)?tokens")
LONGEST_REPLY = re.compile(
    r"(?:less than or equal to|at most|\d > |maximum output tokens|range of max_tokens is \[1,)\W*(\d+)"
)
AFFORDABLE = re.compile(r"can only afford (\d+)")
TOKENS_A_MINUTE = re.compile(r"\(TPM\): Limit (\d+)")
BUSY = (402, 429, 503, 529)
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
        """Whether the server could not read the model's tool call, or checked it, as Groq does, and found it wrong."""
        return "tool_use_failed" in self.code or bool(BAD_CALL.match(self.said))

    @property
    def is_of_tools(self) -> bool:
        """Whether the server says that it takes no tools."""
        return bool(NO_TOOLS.search(self.said))

    @property
    def is_of_a_schema(self) -> bool:
        return bool(re.search(r"(?i)schema|\.parameters\b", self.said))

    @property
    def is_of_thinking(self) -> bool:
        """Whether Claude refuses thinking that was sent back, as it does once anything before that has changed."""
        return "thinking` block" in self.said

    @property
    def largest_request(self) -> int | None:
        """The tokens of a prompt and its reply's limit together that the account's rate limit can ever let through."""
        found = TOKENS_A_MINUTE.search(self.said)
        return int(found[1]) if found and TOO_LARGE.search(self.said) else None

    def tool_among(self, names: list[str]) -> str | None:
        """The tool whose schema the server refuses, if it says which, by name or by place."""
        if (named := TOOL_NAMED.search(self.said)) and named[1] in names:
            return named[1]
        numbered = TOOL_NUMBERED.search(self.said)
        return names[int(numbered[1])] if numbered and int(numbered[1]) < len(names) else None

    def limit_below(self, sent: int) -> int | None:
        """A lower limit on the reply to try, if the model cannot write so much or the credit does not cover it."""
        if not OF_THE_LIMIT.search(self.said):
            return None
        if self.is_out_of_credit:  # the credit goes on falling, so some is kept in hand
            affordable = AFFORDABLE.search(self.said)
            return min(int(affordable[1]), sent) * 4 // 5 if affordable else sent // 2
        stated = LONGEST_REPLY.search(self.said)
        return int(stated[1]) if stated and int(stated[1]) < sent else None

    @property
    def is_out_of_credit(self) -> bool:
        """A 402 that names a wait is OpenRouter's, and passes once the calls in flight have been paid for."""
        return (self.status == httpx2.codes.PAYMENT_REQUIRED and not self.wait) or "insufficient_quota" in self.code

    @property
    def is_transient(self) -> bool:
        passing = self.status is None or self.status in (402, 408, 409, 429) or self.status >= 500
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
