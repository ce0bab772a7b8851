"""An ACP agent, written with the protocol's SDK, that follows a script. Its argument is the script's JSON file.

The script has `turns`, a list of actions for each prompt, and optionally `start`, the actions before it serves. An
action is a list: the name of a method below, and its arguments. The prompts are counted across processes, and all that
it is told and finds is added to `heard.jsonl` beside the script.
"""

import asyncio
import json
import os
import subprocess
import sys
from contextlib import suppress
from itertools import count
from pathlib import Path

import acp
from acp import schema

SCRIPT = json.loads(Path(sys.argv[1]).read_text())
HEARD = Path(sys.argv[1]).with_name("heard.jsonl")
OPTIONS = [
    schema.PermissionOption(option_id=kind, name=kind, kind=kind)
    for kind in ("allow_always", "allow_once", "reject_always", "reject_once")
]


def note(**fields):
    with HEARD.open("a") as file:
        file.write(json.dumps(fields) + "\n")


class Agent:
    def __init__(self):
        self.cancelled, self.ids, self.ending = asyncio.Event(), map(str, count()), "end_turn"

    def on_connect(self, client):
        self.client = client

    async def initialize(self, protocol_version, **_):
        note(pid=os.getpid(), environment=dict(os.environ))
        ways = [schema.AuthMethodAgent(id="login", name="Log in", description="Run `sample login`")]
        return schema.InitializeResponse(protocol_version=SCRIPT.get("version", protocol_version), auth_methods=ways)

    async def new_session(self, cwd, mcp_servers=None, **_):
        if SCRIPT.get("signed_out"):
            raise acp.RequestError.auth_required()
        self.folder, self.servers = Path(cwd), mcp_servers
        note(folder=cwd)
        return schema.NewSessionResponse(session_id="s")

    async def prompt(self, session_id, prompt, **_):
        turn = sum("prompt" in json.loads(line) for line in HEARD.read_text().splitlines())
        self.cancelled.clear()
        self.ending = "end_turn"
        note(prompt=prompt[0].text)
        for name, *arguments in SCRIPT["turns"][min(turn, len(SCRIPT["turns"]) - 1)]:
            if not self.cancelled.is_set():
                await getattr(self, name)(*arguments)
        return schema.PromptResponse(stop_reason="cancelled" if self.cancelled.is_set() else self.ending)

    async def cancel(self, session_id, **_):
        note(cancelled=True)
        self.cancelled.set()

    async def update(self, kind, tag, /, **fields):
        await self.client.session_update("s", kind(session_update=tag, **fields))

    async def say(self, text):
        await self.update(schema.AgentMessageChunk, "agent_message_chunk", content={"type": "text", "text": text})

    async def think(self, text):
        await self.update(schema.AgentThoughtChunk, "agent_thought_chunk", content={"type": "text", "text": text})

    async def plan(self, items):
        entries = [{"content": text, "status": status, "priority": "high"} for text, status in items.items()]
        await self.update(schema.AgentPlanUpdate, "plan", entries=entries)

    async def spend(self, dollars, tokens):
        cost, total = {"amount": dollars, "currency": "USD"}, {"total_tokens": tokens, "output_tokens": 10}
        await self.update(schema.UsageUpdate, "usage_update", used=1, size=9, cost=cost, cumulative_usage=total)

    async def begin(self, kind, title, name=None):
        """Announce a call with nothing in it, and then describe it, as real agents do."""
        self.call, places = next(self.ids), [{"path": str(self.folder / name)}] if name else None
        await self.update(schema.ToolCallStart, "tool_call", tool_call_id=self.call, title=kind, kind=kind)
        await self.progress(title=title, locations=places, raw_input={"command" if kind == "execute" else "of": title})

    async def progress(self, **fields):
        await self.update(schema.ToolCallProgress, "tool_call_update", tool_call_id=self.call, **fields)

    async def end(self, ok=True):
        await self.progress(status="completed" if ok else "failed")

    async def permit(self, **fields):
        call = schema.ToolCallUpdate(tool_call_id=self.call, **fields)
        answer = await self.client.request_permission(session_id="s", tool_call=call, options=OPTIONS)
        note(permission=(chosen := getattr(answer.outcome, "option_id", "cancelled")))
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
        if ok := await self.permit(content=[{"type": "diff", "path": str(path), "old_text": old, "new_text": new}]):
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
                note(fs=(await self.client.read_text_file("s", path, *lines)).content)
            else:
                await self.client.write_text_file(session_id="s", path=path, content=text)
                note(fs="written")
        except acp.RequestError as error:
            note(fs=f"refused: {error}")

    async def tool(self, name, arguments):
        """Call one of teamroom's tools, with leave asked as Claude Code does."""
        from mcp import Client
        from mcp.client.stdio import StdioServerParameters

        await self.begin("other", f"mcp__teamroom__{name}")
        await self.permit()
        async with Client(StdioServerParameters(command=self.servers[0].command, args=self.servers[0].args)) as server:
            note(tools=[each.name for each in (await server.list_tools()).tools])
            note(result=(await server.call_tool(name, arguments)).content[0].text)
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
        raise acp.RequestError(-32603, text)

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
    await acp.run_agent(agent)


asyncio.run(main())
