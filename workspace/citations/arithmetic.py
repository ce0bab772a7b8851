"""Working out again a figure that a claim derives from its sources."""

import ast
import math
import operator
from collections.abc import Callable

import regex

from teamroom.workspace.citations import figures

CONSTANTS = {*range(13), 24, 52, 60, 100, 365, 1000, 1e6, 1e9}
"""Numbers that a calculation may use although no source gives them."""
_OPERATORS: dict[type[ast.operator], Callable[[float, float], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: math.pow,
}


def value(calculation: str, sources: str) -> float | None:
    """The result of an expression such as "(24 - 19) / 19", or None unless it is one, on figures from the sources."""
    known = figures.known(sources)
    allowed = CONSTANTS | {abs(each) / scale for each in known for scale in (1, 100, 1e3, 1e6, 1e9)}

    def worked_out(node: ast.expr) -> float:
        match node:
            case ast.Constant(value=int(number) | float(number)) if any(math.isclose(number, each) for each in allowed):
                return float(number)
            case ast.UnaryOp(op=ast.USub()):
                return -worked_out(node.operand)
            case ast.BinOp() if type(node.op) in _OPERATORS:
                return _OPERATORS[type(node.op)](worked_out(node.left), worked_out(node.right))
        raise ValueError

    try:
        result = worked_out(ast.parse(calculation.partition("=")[0].strip()[:400], mode="eval").body)
    except (SyntaxError, ValueError, ArithmeticError):
        return None
    return result if math.isfinite(result) else None


def is_stated(result: float, claim: str) -> bool:
    """Whether the claim gives this result, rounded or not, in any scale or as a percentage."""
    for figure in figures.stated(claim):
        digits = len(regex.sub(r"\D", "", figure.text).strip("0")) or 1
        for each in (abs(result) * scale for scale in (1, 100, 1e3, 1e6, 1e9)):
            step = 10.0 ** (math.floor(math.log10(each or 1)) - max(digits, 2) + 1)
            if figure.is_near({each}) or any(abs(each - reading) <= step / 2 * 1.001 for reading in figure.readings):
                return True
    return False
