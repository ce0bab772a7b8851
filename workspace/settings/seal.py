"""Signatures that only this user can make, for what is stored in a workspace and must not be taken from a stranger."""

import hmac
import os
import secrets
from contextlib import suppress

from teamroom.workspace.errors import Problem
from teamroom.workspace.settings import home


def of(message: bytes) -> str:
    return hmac.new(_secret(), message, "sha256").hexdigest()


def _secret() -> bytes:
    path = home.state_dir() / "seal.key"
    try:
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            draft = path.with_suffix(f".{os.getpid()}")
            draft.touch(0o600)
            draft.write_bytes(secrets.token_bytes(32))
            with suppress(FileExistsError):  # another engine was first
                path.hardlink_to(draft)
            draft.unlink()
        return path.read_bytes()
    except OSError as error:
        raise Problem(f"{path} cannot be used: {error.strerror}. Set TEAMROOM_HOME to a folder of yours.") from None
