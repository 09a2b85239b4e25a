"""Lesson 4 as a student who avoids NumPy would answer it."""

import statistics

from cvxopt import matrix, solvers


def _dot(u, v):
    return sum(a * b for a, b in zip(u, v))


def slacks(theta, theta0, X, y):
    return [max(0, 1 - label * (_dot(theta, x) + theta0)) for x, label in zip(X, y)]


def soft_primal_objective(theta, theta0, X, y, C):
    return _dot(theta, theta) / 2 + sum(C * xi for xi in slacks(theta, theta0, X, y))


def soft_lagrangian(theta, theta0, xi, alpha, beta, X, y, C):
    total = _dot(theta, theta) / 2
    for t in range(len(y)):
        constraint = y[t] * (_dot(theta, X[t]) + theta0) - 1 + xi[t]
        total += C * xi[t] - alpha[t] * constraint - beta[t] * xi[t]
    return total


def solve_soft_dual(K, y, C, offset=True):
    n = len(y)
    P = matrix([[float(y[i] * y[j] * K[i][j]) for i in range(n)] for j in range(n)])
    G = matrix([[s * (i == j) for i in range(n) for s in (1.0, -1.0)] for j in range(n)])
    balance = (matrix([float(label) for label in y], (1, n)), matrix(0.0)) if offset else ()
    return solvers.qp(P, matrix([-1.0] * n), G, matrix([float(C), 0.0] * n), *balance)["x"]


def offset_interval(x_minus, x_plus, C):
    return [label - C * x_plus * x + C * x_minus * x for x, label in [(x_minus, -1), (x_plus, 1)]]


def _pushes(alpha, K, y):
    return [sum(a * label * k for a, label, k in zip(alpha, y, row)) for row in K]


def _kinds(alpha, C):
    return [
        "zero" if a <= 1e-6 * max(alpha) else "free" if a < C * (1 - 1e-6) else "bounded"
        for a in alpha
    ]


def soft_offset_median(alpha, K, y, C):
    votes, floors, ceilings = [], [], []
    for kind, label, push in zip(_kinds(alpha, C), y, _pushes(alpha, K, y)):
        if kind == "free":
            votes.append(label - push)
        elif (kind, label) in [("zero", 1), ("bounded", -1)]:
            floors.append(label - push)
        else:
            ceilings.append(label - push)
    return statistics.median(votes or [max(floors), min(ceilings)])


def kkt_violation(alpha, theta0, K, y, C):
    worst = 0
    for kind, label, push in zip(_kinds(alpha, C), y, _pushes(alpha, K, y)):
        m = label * (push + theta0)
        worst = max(worst, {"zero": 1 - m, "free": abs(m - 1), "bounded": m - 1}[kind])
    return worst


def duality_gap(alpha, theta0, K, y, C):
    margins = [label * (push + theta0) for label, push in zip(y, _pushes(alpha, K, y))]
    return sum(a * (m - 1) + C * max(0, 1 - m) for a, m in zip(alpha, margins))


def standardize_features(X, X_train):
    columns = [(statistics.fmean(c), statistics.pstdev(c)) for c in zip(*X_train)]
    return [[(v - mean) / spread for v, (mean, spread) in zip(row, columns)] for row in X]
