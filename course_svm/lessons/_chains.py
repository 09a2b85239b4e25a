"""The course's derivations: each is a primal in the lessons' letters."""

from course_svm import Derivation, Primal

from ..notation import Eq, Sum, dot, gram, index, labels, scalar, scalars, vector, vectors
from ..notation.trees import letters
from ..tasks.derivation.chain import Line, Worksheet
from ..tasks.derivation.rules import Contains
from ..tasks.derivation.task import Formulas

theta, theta0, x, y = vector("theta"), scalar("theta0"), vectors("x"), labels("y")
xi, xi_prime, r, c = scalars("xi"), scalars("xi_prime"), scalars("r"), scalars("c")
alpha, beta, mu, mu_prime = scalars("alpha"), scalars("beta"), scalars("mu"), scalars("mu_prime")
C, lam, eps = scalar("C"), scalar("lam"), scalar("eps")
t, i, j = index("t"), index("i"), index("j")
target = scalars("y")  # in regression

_NORM = dot(theta, theta) / 2
_SCORE = dot(theta, x[t]) + theta0
_WITH_SLACK = {alpha[t]: y[t] * _SCORE >= 1 - xi[t], beta[t]: xi[t] >= 0}
_MARGIN_AND_SLACK = {"g_alpha": "g_margin", "g_beta": "g_slack"}

HARD_MARGIN_DUAL = Derivation(
    "hard_margin_dual",
    Primal(_NORM, [theta, theta0], {alpha[t]: y[t] * _SCORE >= 1}),
    points=4,
    lines=["g", "J", "for_theta", "for_theta0", "substituted", "dual", "constraints"],
    gram="",
)
SOFT_MARGIN_DUAL = Derivation(
    "soft_margin_dual",
    Primal(_NORM + C * Sum(xi[t], t), [theta, theta0, xi], _WITH_SLACK),
    points=4,
    lines=[
        "g_margin",
        "g_slack",
        "J",
        "for_theta",
        "for_theta0",
        "for_xi",
        "substituted",
        "dual",
        "constraints",
    ],
    called=_MARGIN_AND_SLACK,
)
NO_OFFSET_DUAL = Derivation(
    "no_offset_dual",
    Primal(
        _NORM + C * Sum(xi[t], t),
        [theta, xi],
        {alpha[t]: y[t] * dot(theta, x[t]) >= 1 - xi[t], beta[t]: xi[t] >= 0},
    ),
    points=2,
    lines=["J", "for_theta", "for_xi", "dual", "constraints"],
)
SQUARED_SLACK_DUAL = Derivation(
    "squared_slack_dual",
    Primal(
        _NORM + C * Sum(xi[t] ** 2, t), [theta, theta0, xi], {alpha[t]: y[t] * _SCORE >= 1 - xi[t]}
    ),
    points=2,
)
CLASS_COST_DUAL = Derivation(
    "class_cost_dual",
    Primal(_NORM + Sum(c[t] * xi[t], t), [theta, theta0, xi], _WITH_SLACK),
    points=2,
    called=_MARGIN_AND_SLACK,
)
REGRESSION_DUAL = Derivation(
    "regression_dual",
    Primal(
        _NORM + C * Sum(xi[t] + xi_prime[t], t),
        [theta, theta0, xi, xi_prime],
        {
            alpha[t]: target[t] - _SCORE <= eps + xi[t],
            beta[t]: _SCORE - target[t] <= eps + xi_prime[t],
            mu[t]: xi[t] >= 0,
            mu_prime[t]: xi_prime[t] >= 0,
        },
    ),
    points=2,
)
RIDGE_DUAL = Derivation(
    "ridge_dual",
    Primal(
        lam * _NORM + Sum(r[t] ** 2, t) / 2,
        [theta, r],
        {beta[t]: Eq(target[t] - dot(theta, x[t]), r[t])},
    ),
    points=3,
    lines=["h", "J", "for_theta", "for_r", "dual", "constraints"],
)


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
