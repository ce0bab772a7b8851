"""What the person is owed, in plain words."""

from teamroom.workspace.journal import contract_text
from teamroom.workspace.journal.events import Contract, Owed


def of(contract: Contract | None) -> list[str]:
    if contract is None:
        return []
    found = [*(f"Read {name}" for name in contract.reads), *map(_file, contract.files)]
    if contract.chart:
        found.append("Draw a chart")
    lengths = map(contract_text.length, contract.lengths)
    return [*found, *(each[0].upper() + each[1:] for each in lengths), *contract.instructions]


def _file(owed: Owed) -> str:
    return f"{(owed.action or 'write').capitalize()} {owed.file_name or 'a file'}"
