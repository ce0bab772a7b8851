"""The text of a page that cannot be seen, as it is transparent or has its background's colour."""

import re

from tinycss2.color3 import parse_color

from teamroom.workspace.documents.document import unseen_notices
from teamroom.workspace.documents.readers import html_styles
from teamroom.workspace.documents.readers.html_styles import Element

Colour = tuple[float, ...] | None
"""Red, green, blue and opacity, from 0 to 1; or None if it is not known."""
WHITE, BLACK = (1, 1, 1, 1), (0, 0, 0, 1)
FAINT = 0.06
_TELLING = re.compile(r"(?i)color\s*:|#[0-9a-f]{3}|white")


def notices(root: Element, css: str = "") -> list[str]:
    """A notice of such text. It is still read, since a script or a picture may put another colour behind it."""
    if not (styles := html_styles.styles_of(root, css, _TELLING)):
        return []
    is_all_known = bool(css) or not root.xpath("//*[local-name()='link'][contains(@rel, 'stylesheet')]")
    found: list[tuple[str, str]] = []
    due: list[tuple[Element, Colour, Colour]] = [(root, BLACK, WHITE if is_all_known else None)]
    while due:
        element, ink, ground = due.pop()
        style = styles.get(element, {})
        if written := style.get("color") or element.get("color"):
            ink = _colour(written)
        ground = _behind(element, style, ground)
        if _is_unseen(ink, ground):
            found.append((" ".join([element.text or "", *(each.tail or "" for each in element)]), ""))
        children = (each for each in element if isinstance(each.tag, str))
        due += [(each, ink, ground) for each in children if not each.tag.endswith(("head", "script", "style", "nav"))][
            ::-1
        ]
    return unseen_notices(found)


def _behind(element: Element, style: dict[str, str], outer: Colour) -> Colour:
    written = style.get("background-color") or style.get("background") or element.get("bgcolor") or "transparent"
    own = _colour(written)
    if own and own[3] == 1 and "background-image" not in style:
        return own
    is_clear = own is not None and own[3] == 0 and "background-image" not in style
    return outer if is_clear and style.get("position") not in ("absolute", "fixed") else None


def _is_unseen(ink: Colour, ground: Colour) -> bool:
    if not ink or not ground:
        return False
    return ink[3] * max(abs(one - other) for one, other in zip(ink[:3], ground[:3], strict=True)) < FAINT


def _colour(text: str) -> Colour:
    found = parse_color(text)
    return tuple(found) if isinstance(found, tuple) else None
