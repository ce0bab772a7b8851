"""The markers of a list's items, by which people refer to them."""

ROMAN = dict(m=1000, cm=900, d=500, cd=400, c=100, xc=90, l=50, xl=40, x=10, ix=9, v=5, iv=4, i=1)  # noqa: C408


def of(kind: str, number: int) -> str:
    if kind.endswith("alpha") and number > 0:
        text = chr(ord("a") + (number - 1) % 26) * min((number + 25) // 26, 9)
    elif kind.endswith("roman") and 0 < number < 4000:
        text = ""
        for letters, value in ROMAN.items():
            count, number = divmod(number, value)
            text += letters * count
    else:
        return "-" if kind == "bullet" else f"{number}."
    return f"{text.upper() if kind.startswith('upper') else text}."
