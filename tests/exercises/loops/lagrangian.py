"""Lesson 2 as a student who avoids NumPy would answer it."""

import functools
import math

import sympy


@functools.cache
def _at_turning_point(formula, variable):
    return formula.subs(variable, sympy.solve(sympy.diff(formula, variable), variable)[0])


def one_variable_dual(alpha, m, c):
    u = sympy.Symbol("u")
    return _at_turning_point((u - m) ** 2 - alpha * (u - c), u)


def _shortfalls(theta, theta0, X, y):
    return [1 - s * (theta0 + sum(w * v for w, v in zip(theta, x))) for x, s in zip(X, y)]


def lagrangian(theta, theta0, alpha, X, y):
    fines = [a * short for a, short in zip(alpha, _shortfalls(theta, theta0, X, y))]
    return sum(w * w for w in theta) / 2 + sum(fines)


def primal_value(theta, theta0, X, y):
    if max(_shortfalls(theta, theta0, X, y)) > 1e-6:
        return math.inf
    return lagrangian(theta, theta0, [0] * len(y), X, y)


def lagrangian_gradients(theta, theta0, alpha, X, y):
    d_theta, d_theta0 = list(theta), 0
    for a, x, label in zip(alpha, X, y):
        d_theta = [g - a * label * v for g, v in zip(d_theta, x)]
        d_theta0 -= a * label
    return [d_theta, d_theta0]


def theta_from_alpha(alpha, X, y):
    return [sum(alpha[t] * y[t] * X[t][j] for t in range(len(y))) for j in range(len(X[0]))]


def dual_function(alpha, X, y):
    if min(alpha) < -1e-6 or abs(sum(a * label for a, label in zip(alpha, y))) > 1e-6:
        return -math.inf
    return lagrangian(theta_from_alpha(alpha, X, y), 7, alpha, X, y)  # Any offset will do.


def best_scaled_bound(alpha, theta):
    c, total, norm2 = sympy.symbols("c total norm2")
    best = _at_turning_point(c * total - c**2 * norm2 / 2, c)
    return best.xreplace({total: sum(alpha), norm2: sum(w**2 for w in theta)})
