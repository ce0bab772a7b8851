"""How OpenAI's API differs when a plan pays: its list of models, the requests that it takes, and its errors."""

import time
from datetime import datetime
from typing import Any

import httpx2
import msgspec

from teamroom.agents.models.chatgpt.session import SIGN_IN, Bearer
from teamroom.agents.models.messages import CapReached, ModelError
from teamroom.agents.models.providers import Endpoint
from teamroom.agents.models.wire.refusals import Refusal
from teamroom.agents.network import http_client
from teamroom.workspace.settings import secrets
from teamroom.workspace.text.wording import duration, one_line

USAGE_PAGE = "https://chatgpt.com/settings/usage"
IN_USE = f"it is your ChatGPT plan. Manage usage at {USAGE_PAGE}"
RESUME = "`teamroom resume` goes on then, or now with another --model."
UNSUPPORTED = ("max_output_tokens", "temperature", "top_p")
NAMESPACE = "teamroom"
Json = dict[str, Any]


class Listed(msgspec.Struct):
    slug: str
    visibility: str = ""
    context_window: int | None = None
    """OpenAI does not document it, so it may be missing."""


class _Catalogue(msgspec.Struct):
    models: list[Listed]


async def models(endpoint: Endpoint) -> list[Listed]:
    """The models that the account is offered, in OpenAI's order."""
    fix = "Try again, or choose another --model."
    try:
        async with http_client(endpoint.url, auth=Bearer(endpoint.provider), timeout=20) as http:
            response = await http.get(f"{endpoint.url}/models")
        if response.is_success:
            listed = msgspec.json.decode(response.content, type=_Catalogue).models
            return [model for model in listed if model.visibility == "list"]
        if response.status_code == httpx2.codes.UNAUTHORIZED:
            fix = SIGN_IN
        why = f"HTTP {response.status_code}: {one_line(secrets.redact(response.text), 200)}"
    except httpx2.HTTPError:
        why = f"{endpoint.url} cannot be reached"
    except Refusal as refusal:
        why = refusal.said
    except msgspec.DecodeError:
        why = "the list cannot be read"
    raise ModelError(f"Your ChatGPT plan's models could not be listed ({why}). {fix}")


def body(request: Json) -> Json:
    """A Responses request as a plan takes it: with no sampling or limit, and with its tools in a namespace."""
    fitted = {name: value for name, value in request.items() if name not in UNSUPPORTED}
    if tools := request.get("tools"):
        fitted["tools"] = [{"type": "namespace", "name": NAMESPACE, "description": "Your tools.", "tools": tools}]
    fitted["input"] = [
        item | {"namespace": NAMESPACE} if item.get("type") == "function_call" else item for item in request["input"]
    ]
    return fitted


def final_error(refusal: Refusal, spec: str) -> ModelError | None:
    """The error to stop with, if OpenAI says that the request is not to be made again, in this form or another."""
    codes = refusal.code.split()
    if "subscription_sharing_usage_limit_exceeded" in codes:
        return CapReached(_cap(refusal.wait))
    if "subscription_sharing_user_not_eligible" in codes:
        fix = "This account or workspace cannot use its plan in other apps. Choose another --model."
    elif refusal.status == httpx2.codes.UNAUTHORIZED:
        fix = "If that goes on, run `teamroom login chatgpt`."
    elif refusal.status in (403, 404, 405, 501):
        fix = "/model lists the models of your plan. OpenAI may also bar a region or a workspace."
    else:
        return None
    facts = [f"HTTP {refusal.status}" if refusal.status else "", *codes[:1], refusal.request_id]
    return ModelError(f"{spec} was refused ({one_line(', '.join(filter(None, facts)), 160)}): {refusal.said}. {fix}")


def _cap(wait: float) -> str:
    """OpenAI documents no time for a cap's end, and asks that none be guessed. A Retry-After header is passed on."""
    reached = "Usage limit reached, of your ChatGPT plan or of teamroom's share of it."
    if not 0 < wait < 366 * 86400:
        return f"{reached} OpenAI did not say when it lifts: see that, and manage usage, at {USAGE_PAGE}\n{RESUME}"
    when = f"{datetime.fromtimestamp(time.time() + wait).astimezone():%a %d %b %H:%M %Z}"
    return f"{reached} It lifts in {duration(wait)}, on {when}. Manage usage at {USAGE_PAGE}\n{RESUME}"
