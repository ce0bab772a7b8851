"""Asking the person before a call takes effect."""

from teamroom.agents.tools.context import ToolContext
from teamroom.agents.tools.result import ToolError
from teamroom.workspace.journal.events import Outcome
from teamroom.workspace.text.wording import spelt_out


class Refused(ToolError):
    """The person said no. Its text is for a model, and `answer` is what they added."""

    def __init__(self, what: str, answer: str) -> None:
        super().__init__(f"The person refused this {what}. {answer}".strip(), Outcome.REFUSED)
        self.answer = answer


async def seek(
    context: ToolContext,
    tool: str,
    question: str,
    detail: str,
    *,
    is_overwrite: bool = False,
    in_person: bool = False,
    part: str = "",
    table: str = "",
) -> None:
    """Ask the person to approve a call, unless a flag or an earlier "always" does. Raise an error if they refuse.

    --yes approves only an overwrite. A call that needs a second approval tells it from the first by `part`.
    """
    key = context.call + part
    own = next((ask for ask in context.history.asks.values() if ask.call == key), None)
    always = any(ask.tool == tool and ask.verdict == "always" for ask in context.history.asks.values())
    standing = always or tool in context.options.allow_tool or (is_overwrite and context.options.yes)
    if standing and not in_person and not (own and own.verdict == "deny"):
        context.agent.withdraw_ask(key)
        return
    question, detail = spelt_out(question), spelt_out(detail)  # the person must see all that they approve
    ask = await context.agent.ask(key, kind="approval", text=question, detail=detail, tool=tool, table=table)
    if ask.verdict not in ("approve", "always"):
        raise Refused("change" if is_overwrite else "call", ask.answer)
