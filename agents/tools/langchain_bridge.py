"""A LangChain tool, by import path. No other module touches LangChain's tools."""

import pkgutil
import re
import warnings
from typing import Any

from teamroom.agents.models.messages import ToolSpec
from teamroom.agents.tools import functions
from teamroom.agents.tools.tool import Tool
from teamroom.workspace.errors import Problem
from teamroom.workspace.text.wording import one_line


def load(path: str) -> Tool:
    """Import a LangChain tool as a Tool. `path` names one, or a class or function that makes one from no arguments."""
    from langchain_core.tools import BaseTool
    from langchain_core.utils.function_calling import convert_to_openai_function

    try:
        with warnings.catch_warnings(action="ignore"):  # langchain-community warns of its own sunset
            found = pkgutil.resolve_name(path)
            made = found if isinstance(found, BaseTool) else found()
    except ModuleNotFoundError as error:
        package = (error.name or path).partition(".")[0].replace("_", "-")
        raise Problem(f"{path} cannot be imported: {error}. Check the path, or pip install {package}.") from None
    except Exception as error:
        raise Problem(f"{path} cannot be used: {one_line(repr(error))}. Name a tool that needs no arguments.") from None
    if not isinstance(made, BaseTool):
        raise Problem(f"{path} is not a LangChain tool. Name a BaseTool, or something that makes one.")

    async def call(**arguments: Any) -> Any:
        return await made.ainvoke(arguments.get("__arg1", arguments))  # its name for a tool's one plain input

    name, described = re.sub(r"[^a-zA-Z0-9_-]", "_", made.name)[:64], convert_to_openai_function(made)
    spec = ToolSpec(name, one_line(made.description, 1000), described["parameters"])
    return Tool(spec, functions.wrap_external(name, call), None)
