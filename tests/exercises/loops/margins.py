"""Lesson 1 as a student who avoids NumPy would answer it."""

import math

from cvxopt import matrix, solvers


def decision_values(theta, theta0, X):
    return [theta0 + sum(w * v for w, v in zip(theta, x)) for x in X]


def classify(scores):
    return [-1 if score < 0 else 1 for score in scores]


def functional_margins(theta, theta0, X, y):
    return tuple(label * score for label, score in zip(y, decision_values(theta, theta0, X)))


def steps_to_boundary(theta, theta0, x, v):
    here, ahead = decision_values(theta, theta0, [x, x + v])
    return here / (here - ahead)


def project_onto_boundary(theta, theta0, X):
    length = math.hypot(*theta)
    distances = [score / length for score in decision_values(theta, theta0, X)]
    return [[v - r * w / length for v, w in zip(x, theta)] for x, r in zip(X, distances)]


def geometric_margins(theta, theta0, X, y):
    feet = project_onto_boundary(theta, theta0, X)
    guesses = classify(decision_values(theta, theta0, X))
    return [math.dist(X[t], feet[t]) * (1 if guesses[t] == y[t] else -1) for t in range(len(y))]


def two_point_classifier(a, b):
    gap2 = sum((p - q) ** 2 for p, q in zip(a, b))
    return [2 * (p - q) / gap2 for p, q in zip(a, b)], (b.T * b - a.T * a) / gap2


def solve_primal(X, y):
    size = len(X[0]) + 1  # The offset comes first.
    P = matrix([[2.0 * (i == j > 0) for i in range(size)] for j in range(size)])
    G = matrix([[-float(label * v) for v in [1, *x]] for x, label in zip(X, y)]).T
    u = solvers.qp(P, matrix([0.0] * size), G, matrix([-1.0] * len(y)))["x"]
    return u[1:], u[0]
