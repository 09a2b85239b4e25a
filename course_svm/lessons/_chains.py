"""The course's derivations. Each is a reference, in the student's notation, and a list of lines."""
# A reference's parameters are all SymPy letters, so annotations would say nothing.
# ruff: noqa: ANN001
# mypy: allow-untyped-defs, allow-incomplete-defs

import inspect
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ..tasks.derivation.chain import Line
from ..tasks.derivation.letters import Letter
from ..tasks.derivation.notation import Eq, Sum, dot
from ..tasks.derivation.rules import Contains, Feasible, Stationary, Substitution
from ..tasks.derivation.task import ChainTask

Lines = dict[str, Any]
LETTERS = {
    letter.name: letter
    for letter in (
        Letter("theta", "θ", "unknown", vector=True),
        Letter("theta0", "θ₀", "unknown"),
        Letter("xi", "ξ", "unknown", 1),
        Letter("r", "r", "unknown", 1),
        Letter("alpha", "α", "unknown", 1),
        Letter("beta", "β", "unknown", 1),
        Letter("x", "x", "data", 1, vector=True),
        Letter("y", "y", "label", 1),
        Letter("K", "K", "gram", 2),
        Letter("C", "C", "data"),
        Letter("c", "c", "data", 1),
        Letter("lam", "λ", "data"),
        Letter("eps", "ε", "data"),
        *(Letter(index, index, "index") for index in "tij"),
    )
}


def derivation(
    reference: Callable[..., Lines], points: float, *lines: Line, regression: bool = False
) -> ChainTask:
    """The exercise to write these `lines`. The reference's parameters are keys of `LETTERS`."""
    known = LETTERS | {"y": replace(LETTERS["y"], role="target")} if regression else LETTERS
    letters = tuple(known[name] for name in inspect.signature(reference).parameters)
    return ChainTask(reference.__name__, points, reference, letters, lines)


def _stationary(by: str) -> Line:
    letter = LETTERS[by]
    shown = f"{letter.shown}ₜ" if letter.indices else letter.shown
    advice = f"Find every term of J with {shown}, differentiate, and set the total to 0."
    return Line(f"for_{by}", "equation", advice, follows=Stationary("J", by))


def _lagrangian(weights: dict[str, str | float] | None = None) -> Line:
    advice = "Start from the objective, and add each constraint's function times its multiplier."
    return Line("J", "formula", advice, follows=Contains(weights) if weights else None)


_STANDARD = "Move everything to one side, so that the constraint says: this expression ≤ 0."
_VANISH = "Use the other stationarity conditions to remove the remaining primal unknowns."
_RECIPE = "On paper, write the Lagrangian, find the stationarity conditions, and substitute them."
_SOURCES = (
    "The constraints come from the multipliers' signs, and from the stationarity conditions that "
    "contain no primal unknown."
)
_SUBSTITUTED = Line(
    "substituted",
    "formula",
    "Replace every θ in J by the best θ, and keep all the other terms.",
    ("theta",),
    Substitution("J", {"theta": "for_theta"}),
)
_PRIMAL = ("theta", "theta0", "xi", "r")
_DUAL = Line("dual", "formula", _RECIPE, _PRIMAL)
_CONSTRAINTS = Line("constraints", "constraints", _SOURCES)


def hard_margin_dual(theta, theta0, alpha, x, y, t, i, j) -> Lines:
    g = 1 - y[t] * (dot(theta, x[t]) + theta0)
    balance = Sum(alpha[t] * y[t], t)
    products = alpha[i] * alpha[j] * y[i] * y[j] * dot(x[i], x[j])
    dual = Sum(alpha[t], t) - Sum(products, i, j) / 2
    return {
        "g": g,
        "J": dot(theta, theta) / 2 + Sum(alpha[t] * g, t),
        "for_theta": Eq(theta, Sum(alpha[t] * y[t] * x[t], t)),
        "for_theta0": Eq(balance, 0),
        "substituted": dual - theta0 * balance,
        "dual": dual,
        "constraints": [alpha[t] >= 0, Eq(balance, 0)],
    }


HARD_MARGIN_DUAL = derivation(
    hard_margin_dual,
    4,
    Line("g", "formula", _STANDARD),
    _lagrangian({"g": "alpha"}),
    _stationary("theta"),
    _stationary("theta0"),
    _SUBSTITUTED,
    Line("dual", "formula", _VANISH, _PRIMAL, Substitution("substituted", vanish=("theta0",))),
    replace(_CONSTRAINTS, without=_PRIMAL, follows=Feasible(("alpha",), ("for_theta0",))),
)


def _squared_norm(alpha, y, K, i, j) -> Any:
    return Sum(alpha[i] * alpha[j] * y[i] * y[j] * K[i, j], i, j)


def inner_product_form(alpha, x, y, K, t, i, j) -> Lines:
    score = Sum(alpha[t] * y[t] * K[t, i], t)
    squared_norm = _squared_norm(alpha, y, K, i, j)
    return {
        "score": score,
        "squared_norm": squared_norm,
        "dual": Sum(alpha[t], t) - squared_norm / 2,
        "offset": y[i] - score,
    }


_WITH_K = "Replace θ by its sum, multiply out, and write each inner product as an entry of K."
INNER_PRODUCT_FORM = derivation(
    inner_product_form,
    2,
    Line("score", "formula", _WITH_K, ("x",)),
    Line("squared_norm", "formula", f"{_WITH_K} Each sum needs its own index.", ("x",)),
    Line(
        "dual",
        "formula",
        "Put your squared norm into the dual function.",
        ("x",),
        Contains({"squared_norm": -0.5}),
    ),
    Line(
        "offset",
        "formula",
        "Multiply both sides of the equation by yᵢ, whose square is 1, and solve for θ₀.",
        ("x",),
        Contains({"score": -1.0}),
    ),
)


def soft_margin_dual(theta, theta0, xi, alpha, beta, x, y, K, C, t, i, j) -> Lines:
    g_margin = 1 - xi[t] - y[t] * (dot(theta, x[t]) + theta0)
    balance = Sum(alpha[t] * y[t], t)
    dual = Sum(alpha[t], t) - _squared_norm(alpha, y, K, i, j) / 2
    return {
        "g_margin": g_margin,
        "g_slack": -xi[t],
        "J": dot(theta, theta) / 2 + Sum(C * xi[t] + alpha[t] * g_margin - beta[t] * xi[t], t),
        "for_theta": Eq(theta, Sum(alpha[t] * y[t] * x[t], t)),
        "for_theta0": Eq(balance, 0),
        "for_xi": Eq(C, alpha[t] + beta[t]),
        "substituted": dual - theta0 * balance + Sum((C - alpha[t] - beta[t]) * xi[t], t),
        "dual": dual,
        "constraints": [alpha[t] >= 0, alpha[t] <= C, Eq(balance, 0)],
    }


_NO_BETA = replace(
    _CONSTRAINTS,
    advice=f"{_SOURCES} Eliminate β, but keep what its sign says about α.",
    without=(*_PRIMAL, "beta"),
)
SOFT_MARGIN_DUAL = derivation(
    soft_margin_dual,
    4,
    Line("g_margin", "formula", _STANDARD),
    Line("g_slack", "formula", _STANDARD),
    _lagrangian({"g_margin": "alpha", "g_slack": "beta"}),
    _stationary("theta"),
    _stationary("theta0"),
    _stationary("xi"),
    _SUBSTITUTED,
    Line("dual", "formula", _VANISH, _PRIMAL, Substitution("substituted", vanish=("theta0", "xi"))),
    replace(_NO_BETA, follows=Feasible(("alpha", "beta"), ("for_theta0",), {"beta": "for_xi"})),
)


def no_offset_dual(theta, xi, alpha, beta, x, y, K, C, t, i, j) -> Lines:
    lines = soft_margin_dual(theta, 0, xi, alpha, beta, x, y, K, C, t, i, j)
    return lines | {"constraints": [alpha[t] >= 0, alpha[t] <= C]}


NO_OFFSET_DUAL = derivation(
    no_offset_dual,
    2,
    _lagrangian(),
    _stationary("theta"),
    _stationary("xi"),
    replace(_DUAL, follows=Substitution("J", {"theta": "for_theta"}, ("xi",))),
    replace(_NO_BETA, follows=Feasible(("alpha", "beta"), (), {"beta": "for_xi"})),
)


def squared_slack_dual(alpha, x, y, K, C, t, i, j) -> Lines:
    each = alpha[t] - alpha[t] ** 2 / (4 * C)
    return {
        "dual": Sum(each, t) - _squared_norm(alpha, y, K, i, j) / 2,
        "constraints": [alpha[t] >= 0, Eq(Sum(alpha[t] * y[t], t), 0)],
    }


SQUARED_SLACK_DUAL = derivation(squared_slack_dual, 2, _DUAL, _CONSTRAINTS)


def class_cost_dual(alpha, x, y, K, c, t, i, j) -> Lines:
    return {
        "dual": Sum(alpha[t], t) - _squared_norm(alpha, y, K, i, j) / 2,
        "constraints": [alpha[t] >= 0, alpha[t] <= c[t], Eq(Sum(alpha[t] * y[t], t), 0)],
    }


CLASS_COST_DUAL = derivation(class_cost_dual, 2, _DUAL, _CONSTRAINTS)


def regression_dual(alpha, beta, x, y, K, C, eps, t, i, j) -> Lines:
    each = y[t] * (alpha[t] - beta[t]) - eps * (alpha[t] + beta[t])
    products = alpha[i] * alpha[j] - 2 * alpha[i] * beta[j] + beta[i] * beta[j]
    boxes = [alpha[t] >= 0, alpha[t] <= C, beta[t] >= 0, beta[t] <= C]
    return {
        "dual": Sum(each, t) - Sum(products * K[i, j], i, j) / 2,
        "constraints": [*boxes, Eq(Sum(alpha[t] - beta[t], t), 0)],
    }


REGRESSION_DUAL = derivation(regression_dual, 2, _DUAL, _CONSTRAINTS, regression=True)


def ridge_dual(theta, r, beta, x, y, K, lam, t, i, j) -> Lines:
    h = y[t] - dot(theta, x[t]) - r[t]
    products = Sum(beta[i] * beta[j] * K[i, j], i, j)
    return {
        "h": h,
        "J": lam * dot(theta, theta) / 2 + Sum(r[t] ** 2 / 2 + beta[t] * h, t),
        "for_theta": Eq(lam * theta, Sum(beta[t] * x[t], t)),
        "for_r": Eq(r[t], beta[t]),
        "dual": Sum(beta[t] * y[t] - beta[t] ** 2 / 2, t) - products / (2 * lam),
        "constraints": [],
    }


RIDGE_DUAL = derivation(
    ridge_dual,
    3,
    Line("h", "formula", "Subtract the residual from the expression that defines it."),
    _lagrangian({"h": "beta"}),
    _stationary("theta"),
    _stationary("r"),
    Line(
        "dual",
        "formula",
        "Put the best θ and r into J, and write each inner product as an entry of K.",
        (*_PRIMAL, "x"),
        Substitution("J", {"theta": "for_theta", "r": "for_r"}),
    ),
    replace(_CONSTRAINTS, advice=f"{_SOURCES} Does the multiplier of an equation have a sign?"),
    regression=True,
)
