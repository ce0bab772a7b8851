"""The YAML between two lines of dashes at the top of a Markdown file, as agents and skills have it."""

import json
import re
from contextlib import suppress
from typing import Any

from teamroom.workspace.errors import Problem

_BLOCK = re.compile(r"\s*---[ \t]*\n(.*?)^---[ \t]*$\n?", re.DOTALL | re.MULTILINE)
_KEYS = "name|tools|disallowedTools|permissions?|permissionMode|model|mode|color|temperature|maxTurns|steps|disabled?"
_DESCRIPTION = re.compile(rf"^description:(.*?)(?=^(?:{_KEYS}):|\Z)", re.DOTALL | re.MULTILINE)


def split(text: str, name: str) -> tuple[dict[str, Any] | None, str]:
    """The fields, or None if there is no front matter, and the rest of the text. `name` is for an error."""
    import yaml

    if not (block := _BLOCK.match(text)):
        return None, text
    with suppress(yaml.YAMLError, ValueError, RecursionError):
        if isinstance(fields := yaml.safe_load(block[1]) or {}, dict):
            return fields, text[block.end() :]
    # The programs that these files are written for take a description as it stands, colons and all.
    quoted = _DESCRIPTION.sub(
        lambda found: f"description: {json.dumps(found[1].strip(), ensure_ascii=False)}\n", block[1]
    )
    with suppress(yaml.YAMLError, ValueError, RecursionError):
        if isinstance(fields := yaml.safe_load(quoted), dict):
            return fields, text[block.end() :]
    raise Problem(f"The front matter of {name} is not valid YAML. Write `key: value` lines, and quote odd values.")
