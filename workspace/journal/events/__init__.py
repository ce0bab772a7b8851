"""Everything that happens in a run, a file for each subject. docs/events.md says which types and fields are public."""

import msgspec

from teamroom.workspace.journal.events import earlier
from teamroom.workspace.journal.events.base import *
from teamroom.workspace.journal.events.base import Event
from teamroom.workspace.journal.events.charts import *
from teamroom.workspace.journal.events.claims import *
from teamroom.workspace.journal.events.contracts import *
from teamroom.workspace.journal.events.files import *
from teamroom.workspace.journal.events.memories import *
from teamroom.workspace.journal.events.messages import *
from teamroom.workspace.journal.events.models import *
from teamroom.workspace.journal.events.plans import *
from teamroom.workspace.journal.events.refreshes import *
from teamroom.workspace.journal.events.runs import *
from teamroom.workspace.journal.events.sources import *
from teamroom.workspace.journal.events.steering import *
from teamroom.workspace.journal.events.tables import *
from teamroom.workspace.journal.events.tools import *

TYPES: dict[str, type[Event]] = {str(kind.__struct_config__.tag): kind for kind in Event.__subclasses__()}


def decode(kind: str, body: bytes | str) -> Event:
    return earlier.completed(msgspec.json.decode(body, type=TYPES[kind]))
