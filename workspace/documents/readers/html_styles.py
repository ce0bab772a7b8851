"""What a page's styles hide or strike out, on a desktop's screen. cssselect2 matches the rules to the elements."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import cssselect2
import tinycss2

Element = Any
SCREEN = {"width": 1280, "height": 800}
"""Pixels."""
PIXELS = {"px": 1, "": 1, "em": 16, "rem": 16, "pt": 4 / 3}
OFF_SCREEN = -999
MOVING = ("animation", "transition", "transform", "will-change")
"""With one of these, what is transparent is waiting to fade in."""
PROPERTIES = {"display", "visibility", "opacity", "font-size", "text-decoration", "text-decoration-line", "overflow"}
PROPERTIES |= {"position", "left", "top", "text-indent", "height", "max-height", *MOVING}
PROPERTIES |= {"color", "background", "background-color", "background-image"}
_TELLING = re.compile(
    r"display\s*:\s*none|visibility\s*:|line-through|(?:opacity|font-size|height)\s*:\s*0(?![.\d]*[1-9])|-\d{3}", re.I
)
"""Styles with none of these hide and strike nothing, and need not be matched."""


class _Setting(NamedTuple):
    name: str
    value: str
    is_important: bool


def apply(root: Element, css: str = "") -> int:
    """Remove the text that is hidden, and write what is struck as ~~30~~. Returns how many words were removed."""
    if not (styles := styles_of(root, css, _TELLING)):
        return 0
    removed = 0
    has_script = root.find(".//{*}script") is not None
    due = [(root, _Inherited())]
    while due:
        element, inherited = due.pop()
        if _name(element) in ("head", "script", "style", "noscript", "template", "svg", "nav"):
            continue
        style = styles.get(element, {})
        if _name(element) in ("html", "body"):  # which a script would show
            style = {}
        if _is_gone(style, may_fade_in=has_script and _name(element) != "span"):
            removed += _words("".join(element.xpath(".//text()[not(parent::script|parent::style)]")))
            keeps_its_place = _name(element) in ("td", "th") and style.get("display") != "none"
            attributes = dict(element.attrib) if keeps_its_place else {"hidden": ""}
            element.clear(keep_tail=True)
            element.attrib.update(attributes)
            continue
        own = inherited.within(style)
        if own.is_unseen or own.is_struck:
            if own.is_unseen:
                removed += _words(" ".join([element.text or "", *(each.tail or "" for each in element)]))
            element.text = own.written(element.text)
            for child in element:
                child.tail = own.written(child.tail)
        due += [(child, own) for child in element if isinstance(child.tag, str)]
    return removed


def styles_of(root: Element, css: str, telling: re.Pattern[str]) -> dict[Element, dict[str, str]]:
    """Each element's properties, or nothing if no style has what is `telling`."""
    sheets = root.xpath("//*[local-name()='style'][not(ancestor::noscript|ancestor::template)]")
    css = "\n".join([css, *(each.text or "" for each in sheets if _is_for_screen(each.get("media", "")))])
    if not telling.search(";".join([css, *root.xpath("//@style|//@color")])):
        return {}
    matcher = cssselect2.Matcher()
    for selector, settings in _rules(tinycss2.parse_stylesheet(css, skip_comments=True, skip_whitespace=True)):
        matcher.add_selector(selector, settings)
    return {each.etree_element: _style(each, matcher) for each in _wrapped(root)}


class _Inherited(NamedTuple):
    is_invisible: bool = False
    has_no_size: bool = False
    is_struck: bool = False

    @property
    def is_unseen(self) -> bool:
        return self.is_invisible or self.has_no_size

    def within(self, style: dict[str, str]) -> "_Inherited":
        visibility, size = style.get("visibility", "inherit"), style.get("font-size", "inherit")
        is_relative = bool(re.fullmatch(r"inherit|[\d.]+(?:em|%)", size))
        return _Inherited(
            self.is_invisible if visibility == "inherit" else visibility in ("hidden", "collapse"),
            _pixels(size) == 0 or (is_relative and self.has_no_size),
            self.is_struck or "line-through" in style.get("text-decoration", ""),
        )

    def written(self, text: str | None) -> str:
        return "" if self.is_unseen else re.sub(r"(?s)\S(?:.*\S)?", r"~~\g<0>~~", text or "")


def _is_gone(style: dict[str, str], *, may_fade_in: bool) -> bool:
    """Whether an element is out of sight, with all that is in it."""

    def is_far(name: str) -> bool:
        return (_pixels(style.get(name, "")) or 0) <= OFF_SCREEN

    fades_in = may_fade_in or not style.keys().isdisjoint(MOVING)
    is_flat = 0 in (_pixels(style.get("height", "")), _pixels(style.get("max-height", "")))
    return (
        style.get("display") == "none"
        or (_pixels(style.get("opacity", "")) == 0 and not fades_in)
        or (is_flat and style.get("overflow") == "hidden")
        or (style.get("position") in ("absolute", "fixed") and (is_far("left") or is_far("top")))
        or is_far("text-indent")
    )


def _wrapped(root: Element) -> Iterator[Any]:
    wrap = cssselect2.ElementWrapper.from_html_root if root.tag == "html" else cssselect2.ElementWrapper.from_xml_root
    yield from wrap(root).iter_subtree()


def _style(element: Any, matcher: Any) -> dict[str, str]:
    """An element's properties. A more specific rule wins, then its own style, and then what is !important."""
    settings = [each for _, _, pseudo, rule in matcher.match(element) if not pseudo for each in rule]
    settings += _settings(element.etree_element.get("style", ""))
    return {each.name: each.value for each in sorted(settings, key=lambda each: each.is_important)}


def _rules(rules: list[Any]) -> Iterator[tuple[Any, list[_Setting]]]:
    for rule in rules:
        if rule.type == "qualified-rule" and (settings := _settings(rule.content)):
            with suppress(cssselect2.SelectorError):  # a browser skips such a rule too
                yield from ((selector, settings) for selector in cssselect2.compile_selector_list(rule.prelude))
        elif rule.type == "at-rule" and rule.content:
            kind, condition = rule.lower_at_keyword, tinycss2.serialize(rule.prelude).strip()
            is_supported = kind == "supports" and not condition.startswith("not")
            if kind == "layer" or is_supported or (kind == "media" and _is_for_screen(condition)):
                yield from _rules(tinycss2.parse_rule_list(rule.content, skip_comments=True, skip_whitespace=True))


def _settings(block: Any) -> list[_Setting]:
    declarations = (each for each in tinycss2.parse_blocks_contents(block) if each.type == "declaration")
    return [
        _Setting(each.lower_name.removesuffix("-line"), tinycss2.serialize(each.value).strip().lower(), each.important)
        for each in declarations
        if each.lower_name in PROPERTIES
    ]


def _is_for_screen(media: str) -> bool:
    """Whether a list of media queries, such as "print, screen and (min-width: 40em)", holds."""
    for query in media.lower().split(","):
        terms = re.findall(r"\([^)]*\)|\w+", query)
        if all(_holds(term) for term in terms if term not in ("not", "only", "and")) != ("not" in terms):
            return True
    return False


def _holds(term: str) -> bool:
    found = re.fullmatch(r"\((?:(min|max)-(?:device-)?)?(width|height)([:<>])=?(.+)\)", term.replace(" ", ""))
    if not found or (limit := _pixels(found[4])) is None:
        return term in ("all", "screen")
    return SCREEN[found[2]] >= limit if found[1] == "min" or found[3] == ">" else SCREEN[found[2]] <= limit


def _pixels(length: str) -> float | None:
    found = re.fullmatch(r"(-?\d*\.?\d+)([a-z%]*)", length)
    return float(found[1]) * PIXELS.get(found[2], 1) if found else None


def _name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def _words(text: str) -> int:
    return len(re.findall(r"\w+", text))
