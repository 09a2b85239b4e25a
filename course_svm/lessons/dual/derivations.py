"""The dual's formulas, written with inner products alone. No primal gives these lines."""

from course_svm import Formulas
from course_svm.notation import Sum, gram

from .._letters import alpha, i, j, t, x, y

K = gram("K", x)
_SCORE = Sum(alpha[t] * y[t] * K[t, i], t)
_SQUARED_NORM = Sum(alpha[i] * alpha[j] * y[i] * y[j] * K[i, j], i, j)
_WITH_K = "Replace θ by its sum, multiply out, and write each inner product as an entry of K."

INNER_PRODUCT_FORM = Formulas(
    "inner_product_form",
    {
        "score": (_SCORE, _WITH_K),
        "squared_norm": (_SQUARED_NORM, _WITH_K),
        "dual": (
            Sum(alpha[t], t) - _SQUARED_NORM / 2,
            "Put your squared norm into the dual function.",
        ),
        "offset": (
            y[i] - _SCORE,
            "Multiply both sides of the equation by yᵢ, whose square is 1, and solve for θ₀.",
        ),
    },
    points=2,
    parameters=[alpha, x, y, K, t, i, j],
    multipliers=[alpha],
    without=[x],
    follows={"dual": {"squared_norm": -0.5}, "offset": {"score": -1.0}},
)
