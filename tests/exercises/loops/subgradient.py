"""Lesson 5 as a student who avoids NumPy would answer it."""

import math


def _margin(theta, x, y):
    return sum(y * a * b for a, b in zip(theta, x))


def hinge_loss(theta, X, y):
    return [max(0, 1 - _margin(theta, x, label)) for x, label in zip(X, y)]


def hinge_subgradient(theta, x, y):
    return [0 if _margin(theta, x, y) >= 1 else -y * entry for entry in x]


def hinge_subgradient_step(theta, x, y, eta, C, n):
    return [w - eta * (w + C * n * g) for w, g in zip(theta, hinge_subgradient(theta, x, y))]


def subgradient_descent(X, y, C, order):
    theta = [0] * len(X[0])
    for t in range(len(order)):
        theta = hinge_subgradient_step(theta, X[order[t]], y[order[t]], 1 / (t + 1), C, len(X))
    return theta


def implied_multiplier(k, T, n, C):
    return C * (k / (T / n))


def adagrad_update(theta, G, g, eta, eps):
    theta, G = list(theta), list(G)
    for j in range(len(theta)):
        G[j] += g[j] * g[j]
        theta[j] -= eta / math.sqrt(G[j] + eps) * g[j]
    return theta, G


def adagrad(gradient, theta, eta, eps, steps):
    G = [0] * len(theta)
    while steps > 0:
        theta, G = adagrad_update(theta, G, gradient(theta), eta, eps)
        steps -= 1
    return theta
