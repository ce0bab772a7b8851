"""A value that DuckDB gives, as the text of a result's cell."""

import math
import re
from decimal import Decimal

EXACT = 15
"""The digits that a float always holds as they were written."""
NOISE = 2e-14
"""How far a sum of floats may be out, as a share of its size."""
LARGEST_NOISE = 0.004
"""Anything more could be a cent."""


def cell(value: object) -> str:
    """The value on one line, with all its digits, and a time with its zone."""
    if isinstance(value, float) and math.isfinite(value):
        return _number(_without_noise(value))
    if isinstance(value, Decimal):
        return _number(value)
    if isinstance(value, list | tuple):
        return f"({', '.join(map(cell, value))})"
    if isinstance(value, dict):
        return f"({', '.join(f'{cell(key)}: {cell(each)}' for key, each in value.items())})"
    return "" if value is None else " ".join(str(value).split())


def _without_noise(value: float) -> Decimal:
    """0.30000000000000004 is 0.3. A float that is short as it stands is kept whole."""
    whole = Decimal(repr(value))
    if len(whole.as_tuple().digits) <= EXACT:
        return whole
    rounded = (Decimal(f"{value:.{digits}g}") for digits in (EXACT - 2, EXACT))
    return next((each for each in rounded if abs(float(each) - value) <= min(abs(value) * NOISE, LARGEST_NOISE)), whole)


def _number(value: Decimal) -> str:
    """1.234 is written 1.2340, so that it cannot be read as thousands."""
    text = f"{value:f}"
    text = text.rstrip("0").removesuffix(".") if "." in text else text
    return text + "0" if re.fullmatch(r"-?[1-9]\d{0,2}\.\d{3}", text) else text
