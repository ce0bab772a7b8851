"""Working out again a figure that a claim derives from its sources."""

import ast
import math
import operator
from collections.abc import Callable

import regex

from teamroom.workspace.citations import figures

FACTORS: set[float] = {*range(13), 24, 52, 60, 100, 365, 1000, 1e6, 1e9}
"""Numbers that a calculation may multiply or divide by, although no source gives them."""
TERMS: set[float] = {0, 1, 100}
"""Those that it may add or subtract, as for a count or a percentage."""
_OPERATORS: dict[type[ast.operator], Callable[[float, float], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: math.pow,
}


def value(calculation: str, sources: str) -> float | None:
    """The result of an expression such as "(24 - 19) / 19", or None unless it is one.

    It must work on figures from the sources, or be a count, which is written as a sum of ones.
    """
    known = {abs(each) / scale for each in figures.known(sources) for scale in (1, 100, 1e3, 1e6, 1e9)}
    used = list[float]()

    def worked_out(node: ast.expr, constants: set[float]) -> float:
        match node:
            case ast.Constant(value=int(number) | float(number)):
                if any(math.isclose(number, each) for each in known | constants):
                    used.append(number)
                    return float(number)
            case ast.UnaryOp(op=ast.USub()):
                return -worked_out(node.operand, constants)
            case ast.BinOp() if type(node.op) in _OPERATORS:
                allowed = TERMS if isinstance(node.op, ast.Add | ast.Sub) else FACTORS
                return _OPERATORS[type(node.op)](worked_out(node.left, allowed), worked_out(node.right, allowed))
        raise ValueError

    expression = regex.sub(r"(?<=\d),(?=\d{3}\b)", "", calculation.partition("=")[0].strip()[:800])
    try:
        result = worked_out(ast.parse(expression, mode="eval").body, TERMS)
    except (SyntaxError, ValueError, ArithmeticError):
        return None
    is_grounded = set(used) == {1} or any(math.isclose(number, each) for number in used for each in known)
    return result if is_grounded and math.isfinite(result) else None


def gives(result: float, figure: str, claim: str) -> bool:
    """Whether this figure of the claim is the result, rounded or not. The result may leave out its scale or %."""
    if not (stated := next((each for each in figures.stated(claim) if each.text == figure), None)):
        return False
    scales = [1.0, *([1e3, 1e6, 1e9] if stated.scales else [])]
    scales += [100] if regex.search(rf"{regex.escape(figure)}\s*[%％]", claim) else []
    return any(stated.rounds(abs(result) * scale) or stated.is_near(abs(result) * scale) for scale in scales)
