"""Questions that a model answers by filling in the fields of a JSON object, and reading those fields as types."""

from typing import TypeVar

import msgspec

from teamroom.agents import prompts
from teamroom.agents.models.messages import Request, Schema, Turn

T = TypeVar("T")


def request(name: str, text: str, schema: Schema, **values: object) -> Request:
    """A request about this text alone. `name` is that of its prompt, which takes the `values`, and of its schema."""
    return Request(prompts.render(name, **values), [Turn("user", text, pinned=True)], schema=schema, schema_name=name)


def typed(value: object, kind: type[T]) -> T | None:
    """The value as this type, or None if it is malformed. A field that is null counts as left out."""
    if isinstance(value, dict):
        value = {key: field for key, field in value.items() if field is not None}
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError:
        return None


def items(listed: object, kind: type[T]) -> list[T]:
    """Those items of a list that have this type. Anything but a list has none."""
    found = (typed(each, kind) for each in listed) if isinstance(listed, list) else ()
    return [each for each in found if each is not None]
