"""What the person has allowed for good in a workspace: web searches, or any address on a site.

Each line of the file is signed for this user and this folder, so one that came with a copied workspace allows nothing.
"""

from contextlib import suppress

from teamroom.workspace.folder import Folder
from teamroom.workspace.journal import events
from teamroom.workspace.settings import seal

FILE = "allowed.txt"


def keep(folder: Folder, permission: str) -> None:
    try:
        with (folder.state / FILE).open("ab") as file:
            file.write(b"\n" + _line(folder, permission))
    except OSError as error:
        raise folder.unwritable(error) from None


def is_kept(folder: Folder, permission: str) -> bool:
    with suppress(OSError):
        return _line(folder, permission) in (folder.state / FILE).read_bytes().splitlines()
    return False


def _line(folder: Folder, permission: str) -> bytes:
    return f"{permission}: {seal.of(events.encode([folder.key, FILE, permission]))}".encode()
