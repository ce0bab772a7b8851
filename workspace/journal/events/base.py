"""What all events share."""

import msgspec
from msgspec import Struct

Names = tuple[str, ...]
PERSON = "you"
EVERYONE = "all"


class Event(Struct, kw_only=True, tag_field="type"):
    """A record in the journal. `seq` rises across the workspace; `path` names the member, from the top team down."""

    seq: int = 0
    time: str = ""
    run: str = ""
    path: Names = ()
    step: str | None = None

    @property
    def type(self) -> str:
        return str(self.__struct_config__.tag)


def encode(value: object) -> bytes:
    """JSON on one line. Half a surrogate pair, which UTF-8 cannot hold, becomes a question mark."""
    try:
        return msgspec.json.encode(value)
    except UnicodeEncodeError:
        import json

        return json.dumps(msgspec.to_builtins(value), ensure_ascii=False).encode("utf-8", "replace")
