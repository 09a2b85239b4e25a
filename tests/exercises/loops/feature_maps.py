"""Lesson 8 as a student who avoids NumPy would answer it."""

import itertools
import math

import sympy

from tests.exercises.loops.kernels import fit_kernel_svm


def circle_features(X):
    return [[1, x1 * x1, x2 * x2] for x1, x2 in X]


def quadratic_features(X):
    return [[1, *x] + [a * b for i, a in enumerate(x) for b in x[i:]] for x in X]


def circle_weights(a, b, r):
    x1, x2 = sympy.symbols("x1 x2")
    score = sympy.Poly(r**2 - (x1 - a) ** 2 - (x2 - b) ** 2, x1, x2)
    return sympy.Matrix([score.coeff_monomial(m) for m in quadratic_features([[x1, x2]])[0]])


def transform_and_fit(phi, X, y, C):
    Z = phi(X)
    K = [[sum(a * b for a, b in zip(u, v)) for v in Z] for u in Z]
    alpha, theta0 = fit_kernel_svm(K, y, C)
    return [sum(a * label * z for a, label, z in zip(alpha, y, column)) for column in Z.T], theta0


def polynomial_features(X, degree):
    exponents = itertools.product(range(degree + 1), repeat=len(X[0]))
    kept = [powers for powers in exponents if sum(powers) <= degree]
    return [[math.prod(map(pow, x, powers)) for powers in kept] for x in X]


def polynomial_dimension(d, degree):
    count = 1
    for k in range(1, degree + 1):
        count *= (d + k) / k
    return count
