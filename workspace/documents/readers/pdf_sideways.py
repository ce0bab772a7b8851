"""Sideways text on an upright page of a PDF, such as a stamp in its margin."""

from liteparse.types import TextItem

MARGIN = 0.08
"""The share of a page's width, at each side, that is margin even where other text reaches into it."""


def is_upright(item: TextItem) -> bool:
    return abs((item.rotation + 180) % 360 - 180) < 2


def stamps(items: list[TextItem], width: float) -> list[TextItem]:
    """The sideways text in the margins, in the order in which it reads."""
    sideways = [each for each in items if 45 < each.rotation % 180 < 135]
    upright = list(filter(is_upright, items)) if sideways else []
    left = max(min((each.x for each in upright), default=0), MARGIN * width)
    right = min(max((each.x + each.width for each in upright), default=width), (1 - MARGIN) * width)
    found = [each for each in sideways if not left <= each.x <= right]
    return sorted(found, key=lambda each: (round(each.x / 4), each.y if each.rotation < 180 else -each.y))
