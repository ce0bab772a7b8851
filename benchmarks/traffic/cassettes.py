"""The exchanges with models in a folder of VCR cassettes."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import yaml

APIS = {"/chat/completions": "chat", "/responses": "responses", "/messages": "messages"}
OTHER_APIS = re.compile(r"(?i)generateContent$|/converse(-stream)?$|/v2/chat$")
"""Gemini's, Bedrock's and Cohere's own."""
PROVIDERS = {
    "api.openai.com": "openai",
    "openai.azure.com": "azure",
    "api.anthropic.com": "anthropic",
    "generativelanguage.googleapis.com": "gemini",
    "openrouter.ai": "openrouter",
    "api.groq.com": "groq",
    "api.deepseek.com": "deepseek",
    "api.mistral.ai": "mistral",
    "router.huggingface.co": "huggingface",
    "ollama.com": "ollama",
    "localhost:11434": "ollama",
}


@dataclass
class Exchange:
    place: str
    url: str
    api: str
    request: dict
    status: int
    body: str

    @property
    def provider(self) -> str:
        """teamroom's name for the provider, or "other" for a server that it has no entry for."""
        host = urlsplit(self.url).netloc
        return next((name for known, name in PROVIDERS.items() if host.endswith(known)), "other")

    @property
    def is_stream(self) -> bool:
        return bool(re.search(r"(?m)^data:", self.body))


def read(folder: Path, left_out: Counter[str]) -> Iterator[list[Exchange]]:
    """Each cassette's exchanges in the APIs that teamroom speaks. Those in others are counted in `left_out`."""
    for path in sorted(folder.rglob("*.yaml")):
        found = []
        for number, each in enumerate(yaml.load(path.read_bytes(), yaml.CSafeLoader).get("interactions", ()), 1):
            if "request" not in each:  # a log of WebSocket frames or of gRPC
                continue
            request, response = each["request"], each["response"]
            url = request.get("uri", "")
            api = next((api for end, api in APIS.items() if urlsplit(url).path.endswith(end)), None)
            if api and request["method"] == "POST":
                place = f"{path.relative_to(folder)}#{number}"
                sent, status = json.loads(_body(request)), response["status"]["code"]
                found.append(Exchange(place, url, api, sent, status, _body(response)))
            elif OTHER_APIS.search(urlsplit(url).path):
                left_out["in an API that teamroom does not speak"] += 1
        yield found


def _body(message: dict) -> str:
    body = message.get("parsed_body", message.get("body"))
    if isinstance(body, dict):
        body = body["string"] if body.keys() == {"string"} else json.dumps(body)
    return body.decode() if isinstance(body, bytes) else body if isinstance(body, str) else json.dumps(body)
