"""Asking the person before a query or an address that a model wrote leaves a run that has read their files."""

from collections.abc import Callable

import httpx2

from teamroom.agents.tools.context import ToolContext
from teamroom.agents.web import addresses, permissions
from teamroom.agents.web.services.base import Service
from teamroom.workspace.errors import Problem
from teamroom.workspace.journal.events import Ask
from teamroom.workspace.sources import exposure

SEARCHES = "web searches"
"""The one permission that covers every search service."""


async def permit_search(context: ToolContext, tool: str, among: list[Service], query: str) -> None:
    """Return once the query may be sent, or raise a Problem. One approval covers the rest of the run."""

    def is_permitted() -> bool:
        return any(ask.permission == SEARCHES for ask in _approved(context)) or _stands(context, SEARCHES)

    if {tool, "web_search"} & set(context.options.allow_tool) or not _is_exposed(context) or is_permitted():
        return
    await context.web.refuse_if_offline(among)
    question = (
        f"{context.agent.name} wants to search the web, and this run has read your files. "
        "Approving lets it send this query, and the run's later ones."
    )
    await _ask(context, is_permitted, tool, SEARCHES, question, query)


async def permit_fetch(context: ToolContext, tool: str, url: httpx2.URL) -> None:
    """Return once the address may be fetched, or raise a Problem. An approval covers that address alone."""
    site = f"any address on {url.netloc.decode()}"

    def is_permitted() -> bool:
        is_approved = any((ask.permission, ask.detail) == (site, str(url)) for ask in _approved(context))
        return is_approved or _stands(context, site)

    if tool in context.options.allow_tool or not _is_exposed(context) or is_permitted() or _is_given(context, url):
        return
    question = (
        f"{context.agent.name} wants to fetch an address, and this run has read your files. "
        "It came from neither you, a search result nor a page, so it could carry their text."
    )
    await _ask(context, is_permitted, tool, site, question, str(url))


def _is_exposed(context: ToolContext) -> bool:
    return exposure.is_exposed(context.files.journal, context.history.run)


def _approved(context: ToolContext) -> list[Ask]:
    asks = context.history.asks.values()
    return [ask for ask in asks if ask.kind == "approval" and ask.verdict in ("approve", "always")]


def _stands(context: ToolContext, permission: str) -> bool:
    return permissions.is_kept(context.files.folder, permission)


def _is_given(context: ToolContext, url: httpx2.URL) -> bool:
    """Whether the address came whole from the person, a search result or a page. No file or agent can vouch for one."""
    if addresses.is_in(url, context.persons_words()):
        return True
    if addresses.is_in(url, context.history.queries):  # a result may only echo it
        return False
    found = list(filter(exposure.is_from_web, context.history.sources.values()))
    is_result = any(addresses.is_same(url, origin) for origin in {each.origin for each in found})
    return is_result or addresses.is_in(url, (each.text for each in found))


async def _ask(
    context: ToolContext, is_permitted: Callable[[], bool], tool: str, permission: str, question: str, detail: str
) -> None:
    """Ask until the call is permitted or refused. If a parallel step is asking the same, wait for that answer first."""
    own, asks = context.call, context.history.asks
    while not is_permitted():
        if answered := next((ask for ask in asks.values() if ask.call == own and ask.state == "answered"), None):
            raise Problem(f"The person refused this call, so nothing was sent. {answered.answer}".strip())
        under_way = [ask.call for ask in asks.values() if ask.state == "open" and ask.permission == permission]
        call = under_way[0] if under_way and own not in under_way else own
        await context.agent.ask(call, kind="approval", text=question, detail=detail, tool=tool, permission=permission)
