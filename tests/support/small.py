"""A script for a model in schema mode, which answers each kind of thing that the small strategy asks."""

import json


def offered(asked):
    """The schema of each tool's arguments, if this is a choice among tools."""
    options = asked.format.get("schema", {}).get("anyOf", [])
    return {each["properties"]["tool"]["const"]: each["properties"]["arguments"] for each in options}


def small(text="red red sky", *, answer="Ada Brenn built it.", lines=(), prefers=(), code="print(1)", **arguments):
    """`text` goes into files, whose `lines` it names to change. It takes a tool that it `prefers`, or the first."""
    arguments = {"query": "lighthouse built", "unit": "words", "answered": True} | arguments

    def value(each, asked):
        return each(asked) if callable(each) else each

    def script(asked):
        assert "tools" not in asked.body
        fields = asked.format.get("schema", {}).get("properties", {})
        if tools := offered(asked):
            name = next((name for name in prefers if name in tools), next(iter(tools)))
            wanted = tools[name]["properties"]
            chosen = {key: arguments[key] if key in arguments else each["enum"][0] for key, each in wanted.items()}
            return json.dumps({"tool": name, "arguments": chosen})
        if "lines" in fields:
            return json.dumps({"lines": lines, "text": value(text, asked).split("\n")})
        if fields:
            said = {key: arguments[key] for key in ("answered", "query") if key in fields}
            return json.dumps({key: each.get("enum", ["verse.md"])[0] for key, each in fields.items()} | said)
        if "between <file>" in asked.last:
            said = value(text, asked)
            return f"<file>\n{said}\n</file>" if isinstance(said, str) and "<file>" not in said else said
        if "one SQL query" in asked.last:
            return f"```sql\n{value(code, asked)}\n```"
        return f"```python\n{value(code, asked)}\n```" if "Python program that" in asked.last else value(answer, asked)

    return script
