"""The dual's formulas, written with inner products alone. No primal gives these lines."""

from course_svm.notation import Sum, gram
from course_svm.notation.trees import letters

from ...tasks.derivation.chain import Line, Worksheet
from ...tasks.derivation.rules import Contains
from ...tasks.derivation.task import Formulas
from .._letters import alpha, i, j, t, x, y


def _inner_product_form() -> Worksheet:
    K = gram("K", x)
    score = Sum(alpha[t] * y[t] * K[t, i], t)
    squared_norm = Sum(alpha[i] * alpha[j] * y[i] * y[j] * K[i, j], i, j)
    with_k = "Replace θ by its sum, multiply out, and write each inner product as an entry of K."
    in_dual = "Put your squared norm into the dual function."
    solve = "Multiply both sides of the equation by yᵢ, whose square is 1, and solve for θ₀."
    lines = (
        Line("score", "formula", with_k, ("x",)),
        Line("squared_norm", "formula", with_k, ("x",)),
        Line("dual", "formula", in_dual, ("x",), Contains({"squared_norm": -0.5})),
        Line("offset", "formula", solve, ("x",), Contains({"score": -1.0})),
    )
    formulas = (score, squared_norm, Sum(alpha[t], t) - squared_norm / 2, y[i] - score)
    right = {line.name: formula.tree for line, formula in zip(lines, formulas)}
    given = tuple(letters(each.tree)[0] for each in (alpha, x, y, K, t, i, j))
    return Worksheet(given, (), ("alpha",), lines, right)


INNER_PRODUCT_FORM = Formulas("inner_product_form", _inner_product_form(), points=2)
