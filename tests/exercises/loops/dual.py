"""Lesson 3 as a student who avoids NumPy would answer it."""

import statistics

import sympy
from cvxopt import matrix, solvers


def gram_matrix(X, Z=None):
    return [[sum(a * b for a, b in zip(x, z)) for z in (X if Z is None else Z)] for x in X]


def signed_gram(K, y):
    return [[y[i] * y[j] * K[i][j] for j in range(len(y))] for i in range(len(y))]


def _double_sum(alpha, K, y):
    pairs = [(i, j) for i in range(len(y)) for j in range(len(y))]
    return sum(alpha[i] * alpha[j] * y[i] * y[j] * K[i][j] for i, j in pairs)


def dual_objective(alpha, K, y):
    return sum(alpha) - _double_sum(alpha, K, y) / 2


def two_point_alpha(K11, K12, K22):
    a = sympy.Symbol("a")
    return sympy.solve(sympy.diff(2 * a - a**2 * (K11 - K12 - K12 + K22) / 2, a), a)[0]


def solve_dual(K, y):
    n = len(y)
    P = matrix([[float(q) for q in row] for row in signed_gram(K, y)])
    G = matrix([[-float(i == j) for j in range(n)] for i in range(n)])
    A = matrix([float(label) for label in y], (1, n))
    return solvers.qp(P, matrix([-1.0] * n), G, matrix([0.0] * n), A, matrix(0.0))["x"]


def support_vectors(alpha):
    return {t for t, a in enumerate(alpha) if a > 1e-6 * max(alpha)}


def offset_median(alpha, K, y):
    return statistics.median(
        y[i] - sum(alpha[t] * y[t] * K[t][i] for t in range(len(y))) for i in support_vectors(alpha)
    )


def discriminant(alpha, theta0, K_new, y):
    return tuple(theta0 + sum(a * s * k for a, s, k in zip(alpha, y, row)) for row in K_new)


def kernel_margin(alpha, K, y):
    return _double_sum(alpha, K, y) ** -0.5


def margin_from_multipliers(alpha):
    return 1 / sympy.sqrt(sum(alpha[t] for t in range(len(alpha))))
