"""Questions that a model answers by filling in the fields of a JSON object, and reading those fields as types."""

from typing import TypeVar

import msgspec

from teamroom.agents import prompts
from teamroom.agents.models.messages import Request, Schema, Turn

T = TypeVar("T")


def request(name: str, text: str, schema: Schema, **values: object) -> Request:
    """Ask about this text with no conversation. `name` picks the prompt, which `values` fill, and names the schema."""
    return Request(prompts.render(name, **values), [Turn("user", text, pinned=True)], schema=schema, schema_name=name)


def typed(value: object, kind: type[T]) -> T | None:
    """The value as this type, or None if it is malformed. A top-level null counts as left out."""
    if isinstance(value, dict):
        value = {key: field for key, field in value.items() if field is not None}
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError:
        return None


def items(value: object, kind: type[T]) -> list[T]:
    """The items of a list that have this type, or [] if the value is not a list."""
    found = (typed(each, kind) for each in value) if isinstance(value, list) else ()
    return [each for each in found if each is not None]
