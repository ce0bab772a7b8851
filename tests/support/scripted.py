"""A Chat Completions server on loopback whose replies come from a Python function.

The function takes an `Asked` and returns text, a `call(...)`, a list of calls, or a `Raw` response. It may also
be a generator of text pieces, which lets a test hold a stream open.
"""

import json
import re
import sys
import threading
import time
import zlib
from dataclasses import dataclass, field
from types import GeneratorType

from tests.support import loopback

USAGE = {"prompt_tokens": 100, "completion_tokens": 10}


@dataclass
class Asked:
    body: dict
    headers: dict
    time: float = field(default_factory=time.monotonic)
    dropped: threading.Event = field(default_factory=threading.Event)

    @property
    def messages(self):
        return self.body["messages"]

    @property
    def format(self):
        """Its schema and that schema's name, in either API."""
        chat = self.body.get("response_format", {}).get("json_schema")
        return chat or self.body.get("text", {}).get("format") or {}

    @property
    def name(self):
        return self.format.get("name")

    @property
    def who(self):
        found = re.search(r"^You are (.+?)\.", self.messages[0]["content"], re.MULTILINE)
        return found[1] if found else ""

    @property
    def text(self):
        return "\n".join(message["content"] or "" for message in self.messages[1:])

    @property
    def last(self):
        return self.messages[-1]["content"]

    @property
    def task(self):
        return re.search(r"^(?:Your task|The person asks): (.*)", self.text, re.MULTILINE)[1]

    @property
    def turn(self):
        return sum(message["role"] == "assistant" for message in self.messages)

    @property
    def results(self):
        return [message["content"] for message in self.messages if message["role"] == "tool"]


@dataclass
class Raw:
    body: str | bytes
    status: int = 200
    headers: dict = field(default_factory=dict)


def call(name, /, **arguments):
    return {"name": name, "arguments": json.dumps(arguments)}


def write(file_name, content, **more):
    return call("write_document", file_name=file_name, content=content, **more)


def step(id, owner, deliverable, task, after=(), file_name=None):
    return {"id": id, "owner": owner, "deliverable": deliverable, "task": task, "after": after, "file_name": file_name}


def plan(*steps):
    return call("make_plan", steps=steps)


def contract(*names, chart=False, instructions=(), reads=(), **more):
    """A name may be None, or a pair with its action."""
    files = [
        dict(zip(("file_name", "action"), each if isinstance(each, tuple) else [each], strict=False)) for each in names
    ]
    files += [{"file_name": name, "action": "read"} for name in reads]
    return {"files": files, "chart": chart, "instructions": list(instructions), **more}


def choice(*calls, **said):
    """A small model's choice of tools. A call is an action, such as "edit", or a table's tool, and a file's name."""
    tools = [(action if "_" in action else f"{action}_document", name) for action, name in calls]
    return {"calls": [{"tool": tool, "file_name": name} for tool, name in tools], **said}


def claims_in(asked):
    """Each claim that a judge is asked about: its number, its words, its passages' texts, and the figures they lack."""
    passages = dict(re.findall(r"(?s)\[(S\d+)\] [^\n]*\n<data>[^\n]*\n(.*?)</data>", asked.last))
    for number, ids, claim, rest in re.findall(r"Claim (\d+), on ([^:]+): (.*)((?:\n\(.*)*)", asked.last):
        lacking = re.search(r"as written: (.*)\.\)", rest)
        yield int(number), claim, [passages[id] for id in ids.split(", ") if id in passages], lacking and lacking[1]


def judge(asked):
    """Verdicts that follow code's hint: a claim is supported unless its passages lack one of its figures.

    A heading or a remark on a file is no claim, nor is what has no figure and under half its words in a passage.
    """
    if "verdicts" not in (fields := asked.format["schema"]["properties"]):
        return dict.fromkeys(fields, True)
    verdicts = []
    for number, claim, passages, lacking in claims_in(asked):
        words = set(re.findall(r"\w{3,}", claim.lower())) - {"the", "and", "that", "was"}
        shared = {text: len(words & set(re.findall(r"\w+", text.lower()))) for text in "\n".join(passages).split("\n")}
        best = max(shared, key=shared.get, default="")
        verdict = "unsupported" if lacking or not passages else "supported"
        is_factual = re.search(r"\b\d", claim) or shared.get(best, 0) >= max(len(words) / 2, 1)
        if claim.startswith("#") or ".md" in claim or not is_factual:
            verdict = "no_claim"
        reason = f"the source does not have {lacking}" if lacking else ""
        verdicts.append({"claim": number, "quotes": [best], "reason": reason, "verdict": verdict})
    return {"verdicts": verdicts}


def command(name, /, **args):
    """A turn of AutoGPT's."""
    thoughts = {"text": "Hm.", "reasoning": "So.", "plan": ["- one", "- two"], "criticism": "", "speak": f"Now {name}."}
    return json.dumps({"thoughts": thoughts, "command": {"name": name, "args": args}})


def in_turn(*replies):
    """One reply for each turn of a conversation, and the last for ever after."""
    return lambda asked: replies[min(asked.turn, len(replies) - 1)]


def cast(**scripts):
    """A script for each member, by name."""
    return lambda asked: scripts[asked.who](asked)


def chunk(delta=None, finish=None):
    return {"choices": [{"index": 0, "delta": delta or {}, "finish_reason": finish}]}


def sse(*chunks, done=True):
    lines = [f"data: {json.dumps(each, ensure_ascii=False)}\n\n" for each in chunks]
    return "".join(lines) + "data: [DONE]\n\n" * done


def refusal(status, message, **headers):
    return Raw(json.dumps({"error": {"message": message}}), status, headers)


class ScriptedServer(loopback.Server):
    def __init__(self, script=None, port=0):
        super().__init__(_Handler, port)
        self.script = script
        self.asked, self.structured = [], []
        self.fields = {"contract": contract(), "review": {"unmet": []}, "verdict": {}, "answer": {}}
        self.fields |= {"claims": judge, "choice": self._choose_as_owed, "meant": {"file": "right"}}
        """The replies to structured requests, by name: fields, or a script. They are kept in `structured`."""
        self.paths = ("/chat/completions",)
        self.width, self.synonyms, self.embedded = 256, {}, []
        self.pages = {"/v1/models": {"data": [{"id": "scripted"}]}}
        self.url = f"{self.origin}/v1"

    def without_tools(self, parameters=3_000_000_000):
        """Say, as llama-server does, that the chat template has no tools, and how large the model is."""
        self.pages["/v1/models"]["data"][0] |= {"owned_by": "llamacpp", "meta": {"n_params": parameters}}
        self.pages["/props"] = {
            "default_generation_settings": {"n_ctx": 4096},
            "chat_template_caps": {"supports_tools": False},
        }

    def embed(self, text):
        """A count of its longer words, each hashed to a place."""
        self.embedded.append(text)
        places = [zlib.crc32(self.synonyms.get(word, word).encode()) for word in re.findall(r"\w{4,}", text.lower())]
        return [sum(place % self.width == at for place in places) for at in range(self.width)]

    def owes(self, *names, **terms):
        self.fields["contract"] = contract(*names, **terms)

    def _choose_as_owed(self, _):
        """A small model's choice of tools, which agrees with the contract that it last gave."""
        owed = self.fields["contract"]
        owed = owed(self.named("contract")[-1]) if callable(owed) else owed
        named = [(each.get("action") or "edit", each["file_name"]) for each in owed["files"] if each["file_name"]]
        is_on_data = owed.get("needs") == "calculation" or (owed["chart"] and not owed.get("creative"))
        new = [("write", "verse.md") for each in owed["files"] if not (each["file_name"] or is_on_data)]
        return choice(*named, *new)

    def named(self, name):
        return [asked for asked in self.structured if asked.name == name]

    def by(self, who):
        return [asked for asked in self.asked if asked.who == who]

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


class _Handler(loopback.Handler):
    disable_nagle_algorithm = True

    def do_GET(self):
        page = self.server.pages.get(self.path)
        self._send(page if isinstance(page, Raw) else Raw(json.dumps(page or {}), 404 if page is None else 200))

    def do_POST(self):
        data = self.rfile.read(size := int(self.headers["Content-Length"]))
        if len(data) < size:
            return
        if self.path == "/v1/embeddings":
            rows = [{"index": at, "embedding": self.server.embed(t)} for at, t in enumerate(json.loads(data)["input"])]
            self._send(Raw(json.dumps({"data": rows[::-1]})))
            return
        if not self.path.endswith(self.server.paths):
            self.do_GET()
            return
        asked = Asked(json.loads(data), {name.lower(): value for name, value in self.headers.items()})
        if asked.name in self.server.fields:
            self.server.structured.append(asked)
            reply = self.server.fields[asked.name]
            reply = reply(asked) if callable(reply) else reply
            reply = json.dumps(reply) if isinstance(reply, dict) and "arguments" not in reply else reply
            if self.path.endswith("/responses") and isinstance(reply, str):
                reply = Raw(sse({"type": "response.output_text.delta", "delta": reply}, {"type": "response.completed"}))
        else:
            self.server.asked.append(asked)
            reply = self.server.script(asked)
        try:
            self._send(reply) if isinstance(reply, Raw) else self._stream(reply)
        except ConnectionError:
            asked.dropped.set()

    def _send(self, raw):
        body = raw.body.encode() if isinstance(raw.body, str) else raw.body
        self.send_response(raw.status)
        for name, value in {"Content-Length": len(body), **raw.headers}.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        self.wfile.write(body)

    def _stream(self, reply):
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        calls = 0
        for piece in reply if isinstance(reply, list | GeneratorType) else [reply]:
            if isinstance(piece, str):
                delta = {"content": piece}
            else:
                delta = {"tool_calls": [{"index": calls, "id": f"call_{calls}", "function": piece}]}
                calls += 1
            self.wfile.write(sse(chunk(delta), done=False).encode())
        ending = chunk(finish="tool_calls" if calls else "stop")
        self.wfile.write(sse(ending, {"choices": [], "usage": USAGE}).encode())


class Gate:
    """Holds a reply open, with keep-alives, until the test lets it finish."""

    def __init__(self):
        self.reached, self._opened = threading.Event(), threading.Event()

    def hold(self, *then, first=""):
        yield first
        self.reached.set()
        deadline = time.monotonic() + 100
        while not self._opened.wait(0.02) and time.monotonic() < deadline:
            yield ""
        yield from then

    def wait(self):
        assert self.reached.wait(60), "the model was never asked"

    def open(self):
        self._opened.set()
