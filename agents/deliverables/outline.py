"""An outline: a file that a later step writes from."""

from teamroom.agents.deliverables.file import File


class Outline(File):
    name = "outline"
    is_finished_text = False
