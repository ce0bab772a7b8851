"""From the parsed command line to the settings that a client sends."""

from argparse import Namespace

from teamroom.workspace.journal.commands import Setup
from teamroom.workspace.settings import config


def setup_from(args: Namespace) -> Setup:
    given = {name: value for name in config.NAMES if (value := getattr(args, name, None)) is not None}
    flags = config.checked(given, "--{flag}")
    return Setup(
        flags=flags, standing=config.user_options(), keys=config.api_keys(), trust=getattr(args, "trust", False)
    )
