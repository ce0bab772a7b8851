"""The search services, a module each, as their own documentation describes them."""

import functools
import importlib
import pkgutil
from collections.abc import Collection
from types import ModuleType

from msgspec.structs import replace

from teamroom.agents.web.services.base import Service
from teamroom.workspace.settings.config import Options


def engines(options: Options, keys: dict[str, str], key_files: Collection[str] = ()) -> list[Service]:
    """The services that `web_search` tries, in order: those of the modules with a RANK, as far as they are set up.

    `key_files` names the keys that came from ./.env. They count only if the person has set up no service otherwise.
    """
    exported = {name: key for name, key in keys.items() if name not in key_files}
    has_own = bool(_set_up(replace(options, keyless_search=False), exported))
    return _set_up(options, exported if has_own else keys)


def _set_up(options: Options, keys: dict[str, str]) -> list[Service]:
    return [service for module in _ranked() if (service := module.configured(options, keys))]


@functools.cache
def _ranked() -> list[ModuleType]:
    modules = [importlib.import_module(f"{__name__}.{each.name}") for each in pkgutil.iter_modules(__path__)]
    return sorted((module for module in modules if hasattr(module, "RANK")), key=lambda module: module.RANK)
