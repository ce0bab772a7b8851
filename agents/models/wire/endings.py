"""Why a reply ended, in any provider's words. Only a reason that is known to be good makes it whole."""

WHOLE = (
    "stop",
    "tool_calls",
    "function_call",
    "eos",  # Together
    "eos_token",  # Hugging Face
    "stop_sequence",  # Hugging Face, Anthropic and Cohere
    "end_turn",  # Anthropic
    "tool_use",
    "complete",  # Cohere
    "tool_call",
    "completed",  # the Responses API
)
TOO_LONG = ("length", "model_length", "max_tokens", "max_output_tokens", "model_context_window_exceeded")
FILTERED = ("content_filter", "refusal", "safety", "recitation", "prohibited_content", "blocklist", "spii")
BROKEN = ("malformed_response", "missing_thought_signature", "too_many_tool_calls")
BAD_CALL = ("function_call_filter", "malformed_function_call", "unexpected_tool_call")
"""Gemini's, when it could not read the model's call."""


class CutShort(Exception):
    """The provider ended the reply early, for a reason other than its length."""

    def __init__(self, reason: str) -> None:
        self.reason = reason
        self.is_filtered = _kind(reason) in FILTERED


def is_bad_call(reason: str) -> bool:
    return _kind(reason) in BAD_CALL


def is_too_long(reason: str, upstream: str = "") -> bool:
    """Whether a reply ran out of tokens. If it is not whole for any other reason, raise CutShort.

    `upstream` is the reason that a gateway such as OpenRouter was given. It counts only if it is known to be bad.
    """
    if _kind(upstream) in (*TOO_LONG, *FILTERED, *BROKEN):
        reason = upstream
    if _kind(reason) not in (*WHOLE, *TOO_LONG):
        raise CutShort(reason if upstream in ("", reason) else f"{reason}: {upstream}")
    return _kind(reason) in TOO_LONG


def _kind(reason: str) -> str:
    """A reason without its detail, as in Gemini's "content_filter: RECITATION"."""
    return reason.partition(":")[0].strip().lower()
