"""The built-in tools. Each function here that is decorated with `@tool()` is one, under its own name."""

import functools
import importlib
import pkgutil

from teamroom.agents.tools.tool import Tool


@functools.cache
def by_name() -> dict[str, Tool]:
    modules = [importlib.import_module(f"{__name__}.{each.name}") for each in pkgutil.iter_modules(__path__)]
    return {each.name: each for module in modules for each in vars(module).values() if isinstance(each, Tool)}
