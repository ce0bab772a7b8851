"""The search services, a module each, as their own documentation describes them."""

import functools
import importlib
import pkgutil
from types import ModuleType

from teamroom.agents.web.services.base import Service
from teamroom.workspace.settings.config import Options


def engines(options: Options, keys: dict[str, str]) -> list[Service]:
    """The services that `web_search` tries, in order: those of the modules with a RANK, as far as they are set up."""
    return [service for module in _ranked() if (service := module.configured(options, keys))]


@functools.cache
def _ranked() -> list[ModuleType]:
    modules = [importlib.import_module(f"{__name__}.{each.name}") for each in pkgutil.iter_modules(__path__)]
    return sorted((module for module in modules if hasattr(module, "RANK")), key=lambda module: module.RANK)
