"""Tool calls that a server has left in the text, in the form that the model's chat template taught it."""

import ast
import json
import re
from collections.abc import Callable
from typing import Any

from teamroom.agents.models.messages import Schema, ToolSpec
from teamroom.agents.models.wire.json_text import parse_json
from teamroom.workspace.journal.events import Call

Tools = dict[str, Schema]
"""Each tool's parameters, by its name."""
Parsed = tuple[str, Any] | None
"""A tool's name and its arguments, or None for a text that is not in that form."""
FORMS = (
    r"<tool_call>(.*?)</tool_call>",  # Qwen, Hermes, GLM
    r"(<function=.*?</function>)(?:\s*</tool_call>)?",  # Qwen, which often drops the opening tag; Llama
    r"<\|tool_call>(.*?)(?:<tool_call\|>|\Z)(?:<\|tool_response>)?",  # Gemma 4
    r"<start_function_call>(.*?)<end_function_call>(?:<start_function_response>)?",  # FunctionGemma
    r"```tool_(?:code|call)\n(.*?)\n?```",  # Gemma 3
    r"\[TOOL_CALLS\]([\w-]+\[ARGS\].*?)(?=\[TOOL_CALLS\]|\Z)",  # Mistral
    r"\A(call:[\w-]+\{.*\})\Z",  # Gemma's, with its tokens dropped
)
CALL = re.compile(rf"(?s)(?:{'|'.join(FORMS)})\s*")
GEMMA_TEXT = re.compile(r'(?s)<\|"\|>(.*?)<\|"\|>|<escape>(.*?)<escape>|("(?:[^"\\]|\\.)*")|([^\W\d][\w-]*)(?=\s*:)')


def read(text: str, tools: list[ToolSpec]) -> tuple[str, list[Call]] | None:
    """The words before the calls that the text ends with, and those calls. None unless every one of them is whole.

    A call that stands within a sentence or a code block, or that more words follow, is being shown and not made.
    """
    if not (first := CALL.search(text)) or _is_shown(before := text[: first.start()]):
        return None
    offered, calls, at = {tool.name: tool.parameters for tool in tools}, [], first.start()
    while at < len(text):
        if not (found := CALL.match(text, at)) or not (call := _call(found[found.lastindex or 0].strip(), offered)):
            return None
        calls.append(call)
        at = found.end()
    words = before.removesuffix("<tool_call>\n").strip()
    return None if words and any(call.name not in offered for call in calls) else (words, calls)


def marked(text: str) -> list[str]:
    """Each stretch of the text that has the form of a call."""
    return [found[0] for found in CALL.finditer(text)]


def plain_name(name: str, offered: set[str]) -> str:
    """A tool's name without the namespace or the channel's tokens that gpt-oss leaves on it."""
    bare = name.partition("<|")[0].strip().removeprefix("functions.")
    shorter = re.sub(r"(?:commentary|analysis)?(?:json)?$", "", bare)
    return next((each for each in (name, bare, shorter) if each in offered), name)


def _is_shown(before: str) -> bool:
    is_in_a_sentence = bool(before) and not before.rstrip(" ").endswith(("\n", ".", "!", "。"))
    return is_in_a_sentence or before.count("```") % 2 == 1


def _call(text: str, tools: Tools) -> Call | None:
    parsers: tuple[Callable[[str, Tools], Parsed], ...] = (_json, _qwen, _glm, _gemma, _mistral, _python)
    for parse in parsers:
        if (found := parse(text, tools)) and isinstance(found[1], dict):
            return Call("", found[0], json.dumps(found[1], ensure_ascii=False))
    return None


def _json(text: str, _: Tools) -> Parsed:
    match parse_json(text):
        case {"name": str(name)} as fields:
            arguments = fields.get("arguments", fields.get("parameters", {}))
            return name, parse_json(arguments) if isinstance(arguments, str) else arguments
    return None


def _qwen(text: str, tools: Tools) -> Parsed:
    if not (found := re.fullmatch(r"(?s)<function=([^>\s]+)>\s*(.*)</function>", text)):
        return None
    pair = r"<parameter=([^>\s]+)>\n?(.*?)\n?</parameter>\s*(?=<parameter=|\Z)"
    return found[1], parse_json(found[2]) or _pairs(pair, found[2], tools.get(found[1], {}))


def _glm(text: str, tools: Tools) -> Parsed:
    if not (found := re.fullmatch(r"(?s)([\w.-]+)\s*(<arg_key>.*)?", text)):
        return None
    pair = r"<arg_key>(.*?)</arg_key>\s*<arg_value>(.*?)</arg_value>\s*(?=<arg_key>|\Z)"
    return found[1], _pairs(pair, found[2] or "", tools.get(found[1], {}))


def _pairs(pattern: str, text: str, parameters: Schema) -> dict[str, Any] | None:
    """The arguments in a text that holds nothing else. These forms quote no value, so the schema says which is text."""
    pair, found, at = re.compile(pattern, re.DOTALL), {}, 0
    while at < len(text):
        if not (given := pair.match(text, at)) or "</parameter>\n" in given[2] or "\n<parameter=" in given[2]:
            return None
        found[given[1]], at = _typed(given[2], parameters.get("properties", {}).get(given[1])), given.end()
    return found


def _typed(value: str, schema: object) -> Any:
    if _takes_text(schema):
        return value
    parsed = parse_json(value.lower() if value in ("True", "False") else value)
    return value if parsed is None and value not in ("null", "None") else parsed


def _takes_text(schema: object) -> bool:
    if not isinstance(schema, dict):
        return False
    has_words = any(isinstance(each, str) for each in schema.get("enum", ()))
    return has_words or "string" in schema.get("type", ()) or any(map(_takes_text, schema.get("anyOf", ())))


def _gemma(text: str, _: Tools) -> Parsed:
    """Its arguments are JSON, but with bare keys, and a token in place of each quotation mark."""

    def quoted(found: re.Match[str]) -> str:
        return found[3] or json.dumps(found[found.lastindex or 0])

    found = re.fullmatch(r"(?s)call:([\w.-]+)\s*(\{.*\})", text)
    return (found[1], parse_json(GEMMA_TEXT.sub(quoted, found[2]))) if found else None


def _mistral(text: str, _: Tools) -> Parsed:
    name, mark, arguments = text.partition("[ARGS]")
    return (name, parse_json(arguments)) if mark else None


def _python(text: str, _: Tools) -> Parsed:
    """A call with literal arguments by name, which may be inside `print()`. Nothing is run."""
    try:
        match ast.parse(text, mode="eval").body:
            case ast.Call(func=ast.Name("print"), args=[ast.Call() as call]) | (ast.Call() as call) if not call.args:
                arguments = {each.arg: ast.literal_eval(each.value) for each in call.keywords}
                return ast.unparse(call.func).rpartition(".")[2], json.loads(json.dumps(arguments))
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        return None
    return None
