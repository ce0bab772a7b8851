"""From the parsed command line to the settings that a client sends."""

import os
from argparse import Namespace
from pathlib import Path

from teamroom.workspace.folder import Folder
from teamroom.workspace.journal.commands import Setup
from teamroom.workspace.settings import config


def path_of(args: Namespace, folder: Folder) -> Path:
    """Where the FILE argument is: as given, or in the workspace if that was named or it is only there."""
    prefer_workspace = args.workspace or not os.path.lexists(args.file)
    return folder.locate(args.file)[1] if prefer_workspace and folder.has(args.file) else Path(args.file)


def setup_from(args: Namespace) -> Setup:
    given = {name: value for name in config.NAMES if (value := getattr(args, name, None)) is not None}
    flags = config.checked(given, "--{flag}")
    return Setup(
        flags=flags,
        standing=config.user_options(),
        keys=config.api_keys(),
        key_files=config.key_files(),
        trust=getattr(args, "trust", False),
        cwd=config.current_folder(),
    )
