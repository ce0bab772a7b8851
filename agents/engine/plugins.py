"""The plugins and tools that an engine has beyond its own: a program's, and those installed under an entry point."""

import functools
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import Any

from teamroom.agents.tools import builtin
from teamroom.agents.tools.functions import from_function
from teamroom.agents.tools.tool import Tool
from teamroom.workspace.errors import Problem, suggest
from teamroom.workspace.text.wording import one_line

GROUP = "teamroom.plugins"
HOOKS = ("on_start", "on_message", "on_error", "on_interrupt", "on_terminate")


@dataclass
class Plugins:
    objects: list[object] = field(default_factory=list)
    tools: dict[str, Tool] = field(default_factory=dict)
    load_errors: list[str] = field(default_factory=list)
    """A sentence for each installed plugin that could not be loaded."""
    _functions: dict[str, Callable[..., Any]] = field(default_factory=dict)

    def add_plugin(self, plugin: object) -> None:
        plugin = plugin() if isinstance(plugin, type) else plugin
        if not any(hasattr(plugin, name) for name in ("tools", *HOOKS)):
            near = [suggest(name, HOOKS) for name in dir(plugin) if name.startswith("on_")]
            advice = near[0] if near else f"Give it `tools`, or any of {', '.join(HOOKS)}."
            raise Problem(f"{name_of(plugin)} is not a plugin. {advice}")
        for function in getattr(plugin, "tools", ()):
            self.add_tool(function)
        self.objects.append(plugin)

    def add_tool(self, function: Callable[..., Any]) -> str:
        if not callable(function):
            raise Problem(f"{function!r} is not a tool. Give a function, or the name of a built-in tool.")
        tool = from_function(function)
        if tool.name in builtin.by_name() or self._functions.setdefault(tool.name, function) != function:
            raise Problem(f"There is already a tool called {tool.name}. Give the function another name.")
        self.tools[tool.name] = tool
        return tool.name


def name_of(plugin: object) -> str:
    return str(getattr(plugin, "__name__", type(plugin).__name__))


@functools.cache
def installed() -> Plugins:
    """The plugins that are installed under the entry point, loaded once."""
    from importlib.metadata import entry_points

    found = Plugins()
    for entry in entry_points(group=GROUP):
        try:
            found.add_plugin(entry.load())
        except (Exception, SystemExit) as error:
            why = one_line(str(error) if isinstance(error, Problem) else repr(error)).rstrip(".")
            found.load_errors.append(f"The plugin {entry.name} could not be loaded: {why}.")
    return found


def check_tool(name: str, own: Collection[str] = ()) -> str:
    """Advice, if no built-in tool, installed plugin or function among `own` has this name."""
    known = {*builtin.by_name(), *own}
    if name in known or name in installed().tools:
        return ""
    return " ".join([suggest(name, [*sorted(known), *installed().tools]), *installed().load_errors])
