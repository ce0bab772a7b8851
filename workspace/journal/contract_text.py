"""A contract as lines that a person can read and edit."""

import re
from typing import get_args, get_type_hints

from msgspec import convert
from msgspec.structs import replace

from teamroom.workspace.errors import Problem
from teamroom.workspace.journal.events import Contract, Length, Owed

UNNAMED = "(any name)"
FORM = "write: FILE (or edit, move, delete), read: FILE, chart, length: at most 200 words [in FILE], - INSTRUCTION"
_ACTIONS = ("write", "edit", "move", "delete", "keep")
_BOUNDS, _UNITS = (get_args(get_type_hints(Length)[field]) for field in ("bound", "unit"))
_LENGTH = re.compile(
    rf"(?P<bound>{'|'.join(_BOUNDS).replace('_', ' ')}) (?P<amount>[1-9]\d{{0,6}}) "
    rf"(?P<unit>{'|'.join(unit[:-1] for unit in _UNITS)})s?(?: in (?P<file_name>.+))?"
)


def lines(contract: Contract) -> list[str]:
    """The contract's terms, one a line. An empty contract has no lines."""
    found = [
        *(f"read: {name}" for name in contract.reads),
        *(f"{each.action or 'write'}: {each.file_name or UNNAMED}" for each in contract.files),
        *["chart"] * contract.chart,
        *(f"length: {length(each)}" for each in contract.lengths),
        *(f"- {each}" for each in contract.instructions),
    ]
    return [" ".join(line.splitlines()) for line in found]


def edited(contract: Contract, text: str) -> Contract:
    """The contract with its terms replaced by those in `text`. Fields that the lines do not show are kept."""
    new = replace(contract, files=[], chart=False, instructions=[], lengths=[], reads=[])
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        label, _, rest = (part.strip() for part in line.partition(":"))
        label = label.lower()
        if line.startswith("-"):
            new.instructions += filter(None, [line[1:].strip()])
        elif line.lower() == "chart":
            new.chart = True
        elif label in _ACTIONS:
            new.files.append(convert({"action": label, "file_name": None if rest in ("", UNNAMED) else rest}, Owed))
        elif label == "read" and rest:
            new.reads.append(rest)
        elif label == "length" and (found := _LENGTH.fullmatch(rest)):
            spelt = {"bound": found["bound"].replace(" ", "_"), "unit": f"{found['unit']}s"}
            new.lengths.append(convert(found.groupdict() | spelt, Length, strict=False))
        elif line:
            raise Problem(f"Line {number} should be one of these: {FORM}.")
    return new


def length(owed: Length) -> str:
    unit = owed.unit[:-1] if owed.amount == 1 else owed.unit
    where = f" in {owed.file_name}" if owed.file_name else ""
    return f"{owed.bound.replace('_', ' ')} {owed.amount} {unit}{where}"
