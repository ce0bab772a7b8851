"""An ACP agent that follows a script. Its argument is the script's JSON file.

The script has `turns`, a list of actions for each prompt, and optionally `start`, the actions before it serves. An
action is a list: the name of a method below, and its arguments. The prompts are counted across processes, and all that
it is told and finds is added to `heard.jsonl` beside the script.

It uses no SDK, as importing one takes seconds for each process. benchmarks/outside tries the real programs.
"""

import asyncio
import json
import os
import subprocess
import sys
from contextlib import suppress
from itertools import count
from pathlib import Path

SCRIPT = json.loads(Path(sys.argv[1]).read_text())
HEARD = Path(sys.argv[1]).with_name("heard.jsonl")
KINDS = SCRIPT.get("options", ("allow_always", "allow_once", "reject_always", "reject_once"))
OPTIONS = [{"optionId": kind, "name": kind, "kind": kind} for kind in KINDS]


class RpcError(Exception):
    """Its arguments are a code and a message."""


def line_of(**message):
    return json.dumps({"jsonrpc": "2.0", **message}) + "\n"


def send(**message):
    sys.stdout.write(line_of(**message))
    sys.stdout.flush()


def note(**fields):
    with HEARD.open("a") as file:
        file.write(json.dumps(fields) + "\n")


class Agent:
    def __init__(self):
        self.cancelled, self.ids, self.ending = asyncio.Event(), map(str, count()), "end_turn"
        self.asked = {}

    async def serve(self):
        lines, answering = asyncio.StreamReader(limit=10**8), []
        await asyncio.get_running_loop().connect_read_pipe(lambda: asyncio.StreamReaderProtocol(lines), sys.stdin)
        async for line in lines:
            match json.loads(line):
                case {"method": "session/cancel"}:
                    note(cancelled=True)
                    self.cancelled.set()
                case {"method": method, "id": id, "params": params}:
                    self.cancelled.clear()
                    answering.append(asyncio.create_task(self.answer(id, method, params)))
                case {"id": id, "error": error}:
                    self.asked.pop(id).set_exception(RpcError(error["code"], error["message"]))
                case {"id": id, "result": result}:
                    self.asked.pop(id).set_result(result)

    async def answer(self, id, method, params):
        methods = {"initialize": self.initialize, "session/new": self.new_session, "session/prompt": self.prompt}
        try:
            send(id=id, result=await methods[method](params))
        except Exception as error:
            code, message = error.args if isinstance(error, RpcError) else (-32603, repr(error))
            send(id=id, error={"code": code, "message": message})

    async def ask(self, method, **params):
        self.asked[id := next(self.ids)] = answer = asyncio.Future()
        send(id=id, method=method, params={"sessionId": "s", **params})
        return await answer

    async def initialize(self, params):
        note(pid=os.getpid(), environment=dict(os.environ))
        ways = [{"id": "login", "name": "Log in", "description": "Run `sample login`"}]
        return {"protocolVersion": SCRIPT.get("version", params["protocolVersion"]), "authMethods": ways}

    async def new_session(self, params):
        if SCRIPT.get("signed_out"):
            raise RpcError(-32000, "Authentication required")
        self.folder, self.servers = Path(params["cwd"]), params["mcpServers"]
        note(folder=params["cwd"])
        return {"sessionId": "s"}

    async def prompt(self, params):
        turn = sum("prompt" in json.loads(line) for line in HEARD.read_text().splitlines())
        self.ending = "end_turn"
        note(prompt=params["prompt"][0]["text"])
        for name, *arguments in SCRIPT["turns"][min(turn, len(SCRIPT["turns"]) - 1)]:
            if not self.cancelled.is_set():
                await getattr(self, name)(*arguments)
        return {"stopReason": "cancelled" if self.cancelled.is_set() else self.ending}

    def update(self, tag, /, **fields):
        send(method="session/update", params={"sessionId": "s", "update": {"sessionUpdate": tag, **fields}})

    async def say(self, text):
        self.update("agent_message_chunk", content={"type": "text", "text": text})

    async def think(self, text):
        self.update("agent_thought_chunk", content={"type": "text", "text": text})

    async def plan(self, items):
        entries = [{"content": text, "status": status, "priority": "high"} for text, status in items.items()]
        self.update("plan", entries=entries)

    async def spend(self, dollars, tokens):
        cost, total = {"amount": dollars, "currency": "USD"}, {"totalTokens": tokens, "outputTokens": 10}
        self.update("usage_update", used=1, size=9, cost=cost, cumulativeUsage=total)

    async def begin(self, kind, title, name=None):
        """Announce a call with nothing in it, and then describe it, as real agents do."""
        self.call, places = next(self.ids), [{"path": str(self.folder / name)}] if name else None
        self.update("tool_call", toolCallId=self.call, title=kind, kind=kind)
        await self.progress(title=title, locations=places, rawInput={"command" if kind == "execute" else "of": title})

    async def progress(self, **fields):
        self.update("tool_call_update", toolCallId=self.call, **fields)

    async def end(self, ok=True):
        await self.progress(status="completed" if ok else "failed")

    async def permit(self, **fields):
        call = {"toolCallId": self.call, **fields}
        answer = await self.ask("session/request_permission", toolCall=call, options=OPTIONS)
        note(permission=(chosen := answer["outcome"].get("optionId", "cancelled")))
        return chosen.startswith("allow")

    async def read(self, name):
        await self.begin("read", "Read", name)
        note(read=(self.folder / name).read_text())
        await self.end()

    async def look(self):
        note(files=sorted(str(path.relative_to(self.folder)) for path in self.folder.rglob("*") if path.is_file()))

    async def write(self, name, text):
        """Write with no leave asked, as a shell command would."""
        await self.begin("edit", "Write", name)
        (path := self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        path.write_text(text)
        await self.end()

    async def remove(self, name):
        (self.folder / name).unlink()

    async def link(self, name, target):
        (self.folder / name).symlink_to(target)

    async def edit(self, name, old, new):
        await self.begin("edit", "Edit", name)
        path = self.folder / name
        if ok := await self.permit(content=[{"type": "diff", "path": str(path), "oldText": old, "newText": new}]):
            path.write_text(path.read_text().replace(old, new) if old else new)
        await self.end(ok)

    async def command(self, text):
        await self.begin("execute", text)
        await self.end(await self.permit())

    async def fs(self, name, text=None, lines=(None, None)):
        """Have the client read or write a file."""
        path = str(self.folder / name)
        try:
            if text is None:
                note(fs=(await self.ask("fs/read_text_file", path=path, line=lines[0], limit=lines[1]))["content"])
            else:
                await self.ask("fs/write_text_file", path=path, content=text)
                note(fs="written")
        except RpcError as error:
            note(fs=f"refused: {error.args[1]}")

    async def tool(self, name, arguments):
        """Call one of teamroom's tools, with leave asked as Claude Code does."""
        await self.begin("other", f"mcp__teamroom__{name}")
        await self.permit()
        command, pipe = [self.servers[0]["command"], *self.servers[0]["args"]], subprocess.PIPE
        server = await asyncio.create_subprocess_exec(*command, stdin=pipe, stdout=pipe, limit=10**8)

        async def request(method, **params):
            server.stdin.write(line_of(id=next(self.ids), method=method, params=params).encode())
            return json.loads(await server.stdout.readline())["result"]

        about = {"name": "sample", "version": "1"}
        await request("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=about)
        server.stdin.write(line_of(method="notifications/initialized").encode())
        note(tools=[each["name"] for each in (await request("tools/list"))["tools"]])
        note(result=(await request("tools/call", name=name, arguments=arguments))["content"][0]["text"])
        server.stdin.close()
        await server.wait()
        await self.end()

    async def hold(self, name="go"):
        """Wait for a file of this name beside the script, or to be cancelled."""
        note(holding=True)
        while not (HEARD.with_name(name).exists() or self.cancelled.is_set()):
            with suppress(TimeoutError):
                await asyncio.wait_for(self.cancelled.wait(), 0.02)

    async def hang(self):
        note(holding=True)
        await asyncio.Event().wait()

    async def stop(self, reason):
        self.ending = reason

    async def fail(self, text):
        raise RpcError(-32603, text)

    async def crash(self, code):
        os._exit(code)

    async def print(self, text, stream=1):
        os.write(stream, f"{text}\n".encode())

    async def spawn(self):
        """Leave a process in a session of its own, whose parent has gone, and which ignores SIGTERM."""
        script = "trap '' TERM; sleep 300 </dev/null >/dev/null 2>&1 & echo $!"
        note(pid=int(subprocess.run(["sh", "-c", script], capture_output=True, start_new_session=True).stdout))


async def main():
    agent = Agent()
    for name, *arguments in SCRIPT.get("start", []):
        await getattr(agent, name)(*arguments)
    await agent.serve()


asyncio.run(main())
