"""Lesson 7 as a student who avoids NumPy would answer it."""

import math

import sympy


def _scores(W, x):
    return [sum(a * b for a, b in zip(w, x)) for w in W]


def _penalty(W, lam):
    return sum(lam * entry**2 for w in W for entry in w)


def softmax(scores):
    rows = [[math.exp(s - max(row)) for s in row] for row in scores]
    return [[entry / sum(row) for entry in row] for row in rows]


def softmax_loss(W, X, y, lam):
    total = _penalty(W, lam)
    for x, label in zip(X, y):
        s = _scores(W, x)
        total += max(s) - s[label] + math.log(sum(math.exp(entry - max(s)) for entry in s))
    return total


def two_class_softmax_loss(lead):
    return -sympy.log(sympy.exp(lead) / (sympy.exp(lead) + 1))


def softmax_gradient(W, X, y, lam):
    gradient = [[2 * lam * entry for entry in w] for w in W]
    for x, label in zip(X, y):
        for j, p in enumerate(softmax([_scores(W, x)])[0]):
            for k in range(len(x)):
                gradient[j][k] += (p - 1 if j == label else p) * x[k]
    return gradient


def _shortfall_and_rival(W, x, label):
    s = _scores(W, x)
    rival = max((j for j in range(len(W)) if j != label), key=lambda j: s[j])
    return 1 + s[rival] - s[label], rival


def ranking_loss(W, X, y, lam):
    return _penalty(W, lam) + sum(max(0, _shortfall_and_rival(W, *xy)[0]) for xy in zip(X, y))


def ranking_subgradient(W, X, y, lam):
    gradient = [[2 * lam * entry for entry in w] for w in W]
    for x, label in zip(X, y):
        shortfall, rival = _shortfall_and_rival(W, x, label)
        if shortfall > 0:
            for k in range(len(x)):
                gradient[rival][k] += x[k]
                gradient[label][k] -= x[k]
    return gradient
