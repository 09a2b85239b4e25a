"""The other duals as a student who avoids NumPy would solve them."""

import sympy
from cvxopt import matrix, solvers


def squared_slack_term(alpha, C):
    xi = sympy.Symbol("xi")
    terms = C * xi**2 - alpha * xi
    return terms.subs(xi, sympy.solve(terms.diff(xi), xi)[0])


def solve_squared_slack_dual(K, y, C):
    n = len(y)
    P = matrix([[y[i] * y[j] * K[i][j] + (i == j) / 2 / C for i in range(n)] for j in range(n)])
    G = matrix([[-1.0 * (i == j) for i in range(n)] for j in range(n)])
    balance = matrix([float(label) for label in y], (1, n)), matrix(0.0)
    return solvers.qp(P, matrix([-1.0] * n), G, matrix([0.0] * n), *balance)["x"]


def _in_boxes(P, q, tops, signs):
    n = len(q)
    G = matrix([[s * (i == j) for i in range(n) for s in (1.0, -1.0)] for j in range(n)])
    h = matrix([float(bound) for top in tops for bound in (top, 0)])
    return solvers.qp(matrix(P), matrix(q), G, h, matrix(signs, (1, n)), matrix(0.0))["x"]


def solve_class_cost_dual(K, y, c):
    P = [[a * b * k for b, k in zip(y, row)] for a, row in zip(y, K)]
    return _in_boxes(P, [-1.0] * len(y), c, list(y))


def solve_regression_dual(K, y, C, eps):
    unknowns = [(t, sign) for t in range(len(y)) for sign in (1.0, -1.0)]
    P = [[a * b * K[i][j] for i, a in unknowns] for j, b in unknowns]
    q = [eps - sign * y[t] for t, sign in unknowns]
    both = list(_in_boxes(P, q, [C] * len(q), [sign for _, sign in unknowns]))
    return both[::2], both[1::2]
