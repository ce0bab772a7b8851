"""Raised and lowered text in plain characters, so that 10⁶ is never read as 106."""

import re

SUPERSCRIPTS, SUBSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹", "₀₁₂₃₄₅₆₇₈₉"
_SIGNS = "0123456789+-−–=()"
_UP = str.maketrans(_SIGNS + "abcdefghijklmnoprstuvwxyz", SUPERSCRIPTS + "⁺⁻⁻⁻⁼⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻ")
_DOWN = str.maketrans(_SIGNS, SUBSCRIPTS + "₊₋₋₋₌₍₎")
_RAISED = re.compile(f"[{SUPERSCRIPTS}ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻ]+")
_SHIFTED = re.compile(f"{_RAISED.pattern[:-2]}{SUBSCRIPTS}]")
_CLEAR = re.compile(r"st|nd|rd|th|er|re|[èe]me|ère|\[.*|\D{9,}")
_LEVEL = str.maketrans(SUPERSCRIPTS + SUBSCRIPTS, "0123456789" * 2)


def raised(text: str) -> str:
    """Text that is set above the line. The ending of an ordinal, and a mark in brackets, are clear as they are."""
    return text if _CLEAR.fullmatch(text.strip()) else _shifted(text, _UP, "^")


def lowered(text: str) -> str:
    return _shifted(text, _DOWN, "_") if re.search(r"[\d+−-]", text) else text


def for_search(text: str) -> str:
    """The text with CO₂ as CO2, and with a raised mark parted from its word."""
    return _RAISED.sub(r" \g<0> ", text).translate(_LEVEL) if _SHIFTED.search(text) else text


def _shifted(text: str, table: dict[int, int], sign: str) -> str:
    core = text.strip()
    if all(ord(char) in table or char in ", " for char in core) or not re.search("[0-9]", core):
        return text.translate(table)
    return text.replace(core, f"{sign}({core})")
