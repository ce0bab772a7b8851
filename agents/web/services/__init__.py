"""The search services, a module each, as their own documentation describes them."""

import importlib

from teamroom.agents.web.services.base import Service
from teamroom.workspace.settings.config import Options

ENGINES = ("tavily", "serpapi", "searxng", "keyless")
"""The modules that `web_search` tries, in order. Each has `configured(options, keys)`, for a Service or None."""


def engines(options: Options, keys: dict[str, str]) -> list[Service]:
    """The general search services that are set up, in the order that they are tried."""
    found = (importlib.import_module(f"{__name__}.{name}").configured(options, keys) for name in ENGINES)
    return [service for service in found if service]
