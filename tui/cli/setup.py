"""From the parsed command line to the settings that a client sends."""

from argparse import Namespace

from teamroom.workspace import settings
from teamroom.workspace.commands import Setup


def setup_from(args: Namespace) -> Setup:
    given = {name: value for name in settings.NAMES if (value := getattr(args, name, None)) is not None}
    flags = settings.checked(given, "--{flag}")
    return Setup(
        flags=flags, standing=settings.standing(), keys=settings.api_keys(), trust=getattr(args, "trust", False)
    )
