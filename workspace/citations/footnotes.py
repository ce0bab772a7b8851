"""Citations in the form of footnotes: a marker such as [^1], [1] or ¹ in a sentence, and its note further down."""

import unicodedata

import regex

MARKER = regex.compile(
    r"[ \t]?(?<!`)\[(?:\^(?<label>[\w-]{1,30})|(?<label>S\d{1,4}|\d{1,3})(?:, ?(?<label>S\d{1,4}|\d{1,3}))*)\](?![(`])"
    r"|(?<=[.,;!?”\"])(?<label>[⁰¹²³⁴-⁹]+)"
)
_NOTE = regex.compile(
    r"(?m)^[-* ]*(?:\[\^?(?<label>[\w-]{1,30})(?:, ?(?<label>S\d+))*\]:?|(?<label>[⁰¹²³⁴-⁹]+)|(?<label>\d{1,4})\.)"
    r" +(?<text>\S.*)"
)


class Footnotes:
    def __init__(self, text: str, *, with_ids: bool = False) -> None:
        """`with_ids` takes a list of references by source id for notes too, where those ids are not known."""
        markers = [(each.start(), _labels(each)) for each in MARKER.finditer(_NOTE.sub(_without_label, text))]
        first_use = {label: at for at, labels in reversed(markers) for label in labels}
        found, last_list = list(_NOTE.finditer(text)), len(text)
        for note in reversed(found):
            if text[note.end() : last_list].strip():
                break
            last_list = note.start()
        self._notes: dict[str, regex.Match[str]] = {}
        for note in found:
            for label in _labels(note):
                is_id = (
                    bool(regex.fullmatch(r"S\d+", label)) and "^" not in note[0][: note.start("text") - note.start()]
                )
                could_be_prose = is_id or note[0].lstrip("-* ")[0] in "0123456789"
                is_placed = note.start() >= last_list or not could_be_prose
                if first_use.get(label, len(text)) < note.start() and is_placed and (with_ids or not is_id):
                    self._notes.setdefault(label, note)

    def of(self, sentence: str) -> list[str]:
        """The text of each note that the sentence refers to."""
        labels = (label for marker in MARKER.finditer(sentence) for label in _labels(marker))
        return [self._notes[label]["text"] for label in labels if label in self._notes]

    def holds(self, at: int) -> bool:
        """Whether this place in the text is inside a note."""
        return any(note.start() <= at < note.end() for note in self._notes.values())


def _labels(found: regex.Match[str]) -> list[str]:
    return [unicodedata.normalize("NFKC", label) for label in found.captures("label")]


def _without_label(note: regex.Match[str]) -> str:
    return str(note["text"]).rjust(len(note[0]))
