"""Asking the person."""

from teamroom.agents.tools.context import ToolContext
from teamroom.agents.tools.tool import tool


@tool(asks=True)
async def ask_human(context: ToolContext, question: str) -> str:
    """Ask the person something that only they can tell you, and wait for the answer. Ask about the request only if it
    has readings that would lead to quite different work, and otherwise take the likeliest."""
    ask = await context.agent.ask(context.call, kind="question", text=question)
    if ask.verdict == "deny":
        return f"The person chose not to answer. {ask.answer}".strip()
    return f"The person answers: {ask.answer or 'Yes.'}"
