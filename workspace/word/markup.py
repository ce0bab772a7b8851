"""The names in a Word file's XML, and small operations on its elements."""

import copy
from collections.abc import Iterable

from docx.oxml import OxmlElement
from lxml import etree

from teamroom.workspace.documents.readers.packages import Element

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
ID, AUTHOR = f"{W}id", f"{W}author"
INSERTED = (f"{W}ins", f"{W}moveTo")
DELETED = (f"{W}del", f"{W}moveFrom")
HISTORY = (*INSERTED, *DELETED, *(W + each for each in ("cellIns", "cellDel", "cellMerge", "numberingChange")))
COMMENT_MARKS = tuple(f"{W}comment{each}" for each in ("RangeStart", "RangeEnd", "Reference"))
SPACE = "{http://www.w3.org/XML/1998/namespace}space"


def make(tag: str, *children: Element | None, **attributes: str) -> Element:
    element = OxmlElement(f"w:{tag}", {W + key: value for key, value in attributes.items()})
    element.extend(each for each in children if each is not None)
    return element


def child(element: Element | None, path: str) -> Element | None:
    """What stands at a path such as "pPr/pStyle"."""
    for name in path.split("/"):  # far quicker than `find`
        element = None if element is None else next(element.iterchildren(W + name), None)
    return element


def value(element: Element | None, path: str, default: str = "") -> str:
    return default if (found := child(element, path)) is None else str(found.get(f"{W}val", default))


def number(element: Element | None, path: str, default: int) -> int:
    return int(text) if (text := value(element, path)).isdecimal() else default


def is_on(setting: Element | None) -> bool:
    return setting is not None and setting.get(f"{W}val") not in ("0", "false", "off")


def name_of(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def remove(element: Element) -> None:
    element.getparent().remove(element)


def unwrap(element: Element) -> None:
    for each in list(element):
        element.addprevious(each)
    remove(element)


def formatting(properties: Element | None, without: Iterable[str] = ()) -> Element | None:
    """A copy of an element's properties for a new one, which has no share in anyone's tracked changes."""
    if properties is None:
        return None
    found, unwanted = copy.deepcopy(properties), {*HISTORY, *(W + each for each in without)}
    for each in list(found.iterdescendants(f"{W}*")):
        if each.tag in unwanted or each.tag.endswith("Change"):
            remove(each)
    return found


def look_of(properties: Element | None) -> str:
    """What is equal for two sets of properties that look the same."""
    settings = () if properties is None else properties.iterchildren(etree.Element)
    seen = (each for each in settings if name_of(each) not in ("lang", "noProof", "rPrChange", "rPr", "pPrChange"))
    return repr([(name_of(each), sorted(each.attrib.items())) for each in seen])
