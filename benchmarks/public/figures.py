"""A share with its interval, and whether two contenders differ by more than chance."""

import math

Z = 1.96


def share(passed: int, size: int) -> str:
    """With Wilson's 95% interval."""
    middle = (passed + Z * Z / 2) / (size + Z * Z)
    half = Z * math.sqrt(passed * (size - passed) / size + Z * Z / 4) / (size + Z * Z)
    return f"{passed} of {size} ({middle - half:.0%} to {middle + half:.0%})"


def sign_test(wins: int, losses: int) -> float:
    """The two-sided p of the requests on which only one of them passed."""
    tail = sum(math.comb(wins + losses, each) for each in range(min(wins, losses) + 1))
    return min(1.0, 2 * tail / 2 ** (wins + losses))
