"""Lesson 9 as a student who avoids NumPy would answer it."""

import math
import statistics

import numpy as np
import sympy
from cvxopt import matrix, solvers


def quadratic_kernel_features(X):
    rows = []
    for x in X:
        row = [1] + [math.sqrt(2) * a for a in x]
        for i, a in enumerate(x):
            row += [a * a] + [math.sqrt(2) * a * b for b in x[i + 1 :]]
        rows.append(row)
    return rows


def polynomial_kernel(X, Z, degree, gamma, c):
    return kernel_matrix(lambda x, z: (gamma * sum(x * z) + c) ** degree, X, Z)


def gaussian_kernel(X, Z, gamma):
    return kernel_matrix(lambda x, z: math.exp(-gamma * math.dist(x, z) ** 2), X, Z)


def gaussian_feature(x, gamma, k):
    scaled = sympy.sqrt(2 * gamma) * x
    return scaled**k / sympy.sqrt(sympy.gamma(k + 1) * sympy.E ** (scaled**2))


def kernel_matrix(k, A, B):
    rows = []
    for i in range(len(A)):
        rows.append([k(A[i], B[j]) for j in range(len(B))])
    return rows


def is_psd(K):
    allowance = 1e-8 * max(abs(entry) for row in K for entry in row)
    if any(abs(K[i][j] - K[j][i]) > allowance for i in range(len(K)) for j in range(i)):
        return False
    return all(value.real >= -allowance for value in np.linalg.eigvals(K))


def normalize_kernel(K):
    indices = range(len(K))
    return [[K[i][j] / math.sqrt(K[i][i] * K[j][j]) for j in indices] for i in indices]


def fit_kernel_svm(K, y, C):
    n, indices = len(y), range(len(y))
    Q = matrix([[float(y[i] * y[j] * K[i][j]) for j in indices] for i in indices])
    G = matrix([[sign * float(i == j) for sign in (-1, 1) for i in indices] for j in indices])
    h, A = matrix([0.0] * n + [C] * n), matrix([float(label) for label in y], (1, n))
    alpha = list(solvers.qp(Q, matrix([-1.0] * n), G, h, A, matrix(0.0))["x"])
    free = [i for i in indices if 0.01 * C < alpha[i] < 0.99 * C]
    implied = [y[i] - sum(alpha[t] * y[t] * K[t][i] for t in indices) for i in free]
    return [alpha, statistics.median(implied)]


def min_kernel_features(top):
    """Another map than the reference's: its columns alternate, and some are negative."""
    return [[f * (k <= x) for k in range(1, top + 1) for f in (-x, 1)] for x in range(top + 1)]


def not_a_kernel(radius):
    """Another witness than the reference's: a star in the plane."""
    return [(0, 0), *((0.9 * radius * a, 0.9 * radius * b) for a, b in [(1, 0), (0, 1), (-1, 0)])]
