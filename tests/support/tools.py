"""A tool's context with no engine behind it: real files, journal, sources and memory, and an agent of plain data."""

import math
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from teamroom.agents.instructions import Instructions
from teamroom.agents.models.embedding import Embedder
from teamroom.agents.retrieval.memory import Memory
from teamroom.agents.retrieval.source_store import SourceStore
from teamroom.agents.teams.roster import Agent
from teamroom.agents.tools.context import ToolContext
from teamroom.agents.tools.records import CallRecord
from teamroom.agents.web.client import Web
from teamroom.workspace.files.files import Files
from teamroom.workspace.folder import Folder
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal.journal import Journal
from teamroom.workspace.settings.config import Options


@dataclass
class PlainAgent:
    journal: Journal
    name: str = "tester"
    task: str = ""
    member: Agent = field(default_factory=Agent)
    contract: ev.Contract = field(default_factory=ev.Contract)
    warnings: list = field(default_factory=list)
    is_computing: bool = False
    window: int = 32000

    async def owed_files(self):
        return []

    def words(self):
        return []

    def emit(self, event):
        return self.journal.append(event)

    def warn(self, text, unread=False):
        self.warnings.append(text)

    def show_progress(self, text, fraction):
        pass


@asynccontextmanager
async def tool_context(root):
    folder, options = Folder(root), Options(keyless_search=False)
    folder.prepare()
    with Journal(folder, write=True) as journal:
        agent, files = PlainAgent(journal), Files(journal)
        instructions = Instructions(folder, agent.warn)
        sources = SourceStore([], files, Embedder(None, agent.show_progress), agent, instructions.guards)
        calls = CallRecord(began=math.inf)  # so that what a test puts in the folder was there first
        web = Web(lambda: options, {}, agent.warn)
        yield ToolContext(agent, options, files, sources, web, Memory(journal), instructions, None, calls=calls)
        await sources.close()
        web.close()
