"""English words that carry no fact of their own."""

from teamroom.workspace.text.language import STOP_WORDS

NEGATIONS = frozenset("not no never none neither nor without cannot nicht kein keine nie 不 没 没有 未 无".split())  # noqa: SIM905
_FILLERS = (
    "according additionally also am any article been being both but document each either furthermore having however "
    "indeed into just meanwhile moreover notably notes overall page passage reports s said says so source sources "
    "states still such these those thus too while whom whose yet 的 了 是 在 和 于"
)
FILLERS = STOP_WORDS | frozenset(_FILLERS.split())
"""Words that a claim may add to its source and still be the same claim."""
_OPENERS = (
    "above across after against all almost along already although always among another answer around because before "
    "behind below besides between beyond born built despite down due during earlier early even ever every fewer few "
    "finally first following found further given half hence here if including inside instead it's known last late "
    "later least less like likewise made many may more most much near nearly nevertheless new next now often once one "
    "only other others otherwise out outside over people per perhaps prior rather research second several should "
    "since some sometimes soon summary than therefore third though through throughout today together total toward "
    "under unless unlike until up upon using via well whereas whether within would yes"
)
OPENERS = FILLERS | NEGATIONS | frozenset(_OPENERS.split())
"""Words that often open a sentence, and so are not names even when capitalised."""
