"""`python -m teamroom.tui.cli`, with which the screen runs a command of this same install."""

import sys

from teamroom.tui.cli.main import main

sys.exit(main())
