"""Working with colleagues. The members of a supervisor's team have these without their being listed."""

from teamroom.agents.tools.context import Teamwork, ToolContext
from teamroom.agents.tools.result import ToolResult
from teamroom.agents.tools.tool import tool
from teamroom.workspace.errors import Problem
from teamroom.workspace.journal.events import Outcome


@tool(alone=True)
async def send_message(context: ToolContext, to: str, text: str, wait: bool = False) -> ToolResult:
    """Write to a colleague, to a whole team, or to "lead". One who is not at work is woken to reply. With wait, the
    result is their reply."""
    return ToolResult(await _teamwork(context).send_message(context, to, text, wait), Outcome.SENT)


@tool()
async def read_finding(context: ToolContext, colleague: str) -> str:
    """Read in full what a colleague, such as searcher-2, has found, with the passages to cite."""
    return _teamwork(context).read_finding(context, colleague)


@tool(alone=True)
async def add_teammate(context: ToolContext, name: str, role: str, tools: list[str], model: str | None = None) -> str:
    """Make a specialist that the work needs and no member is. role tells them who they are. You can give them a step
    in the same reply."""
    return _teamwork(context).add_teammate(name, role, tools, model)


def _teamwork(context: ToolContext) -> Teamwork:
    if context.teamwork is None:
        raise Problem("You have no team here.")
    return context.teamwork
