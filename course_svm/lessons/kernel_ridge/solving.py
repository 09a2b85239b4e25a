"""Lesson 11: the linear system, its predictions and its residuals."""

from typing import Any

import numpy as np
from numpy.random import Generator

from course_svm import Close, Exercise, Mistake

from ...steps import kernel_ridge as ridge
from .._diagnoses import COLUMNS_OF_K_NEW
from .._types import Arguments, Array
from .shared import LAM_EVERYWHERE, LAM_IGNORED, PAIR, TRIPLE, singular, system

SYSTEMS = [(PAIR, [3, 0]), (PAIR, [4, 1], 2.0), (TRIPLE, [2, -1, 1], 0.5)]
KINDS_OF_SYSTEM = {
    "a large λ": system,
    "a small λ": lambda rng: system(rng, 8, lam=(0.01, 0.05)),
    "a K without an inverse": singular,
    "the default λ": lambda rng: system(rng)[:2],
}


def _regularized(K: Array, lam: float) -> Array:
    return K + lam * np.eye(len(K))


def _inverse(K: Array, lam: float) -> Array:
    return np.linalg.inv(_regularized(K, lam))


SOLVE_KERNEL_RIDGE = Exercise(
    ridge.solve_kernel_ridge,
    points=2,
    visible=SYSTEMS,
    hidden=KINDS_OF_SYSTEM,
    compare=Close(rtol=1e-5, atol=1e-5),
    mistakes=[
        Mistake(lambda K, y, lam=1.0: np.linalg.solve(K + lam, y), LAM_EVERYWHERE),
        Mistake(
            lambda K, y, lam=1.0: np.linalg.solve(K, y),
            "The regularisation λ is missing: this fit passes through every noisy target, and "
            "fails when K has no inverse.",
        ),
        Mistake(lambda K, y, lam=1.0: ridge.solve_kernel_ridge(K, y), LAM_IGNORED),
        Mistake(
            lambda K, y, lam=1.0: np.maximum(ridge.solve_kernel_ridge(K, y, lam), 0),
            "You do not allow negative multipliers. These belong to equality constraints, and may "
            "have either sign.",
        ),
        Mistake(
            lambda K, y, lam=1.0: ridge.solve_kernel_ridge(K, y, len(y) * lam),
            "Your λ is n times too large. That fits a mean of squared errors; ours is a sum.",
        ),
        Mistake(
            lambda K, y, lam=1.0: _inverse(K, lam) * y,
            "`*` multiplies entry by entry, which leaves a matrix. Applying an inverse to y is a "
            "matrix product.",
        ),
        Mistake(
            lambda K, y, lam=1.0: y / _regularized(K, lam),
            "`/` divides entry by entry. You cannot divide by a matrix: solve the system.",
        ),
        Mistake(
            lambda K, y, lam=1.0: _regularized(K, lam) ** -1 @ y,
            "You take the reciprocal of each entry. That is not the matrix's inverse.",
        ),
        Mistake(
            lambda K, y, lam=1.0: _regularized(K, lam) @ y,
            "You multiply y by the matrix. The task is the reverse: which α does the matrix turn "
            "into y?",
        ),
        Mistake(
            lambda K, y, lam=1.0: _inverse(K.T @ K, lam) @ K.T @ y,
            "That is the primal's system, with K in the place of X. The dual's is simpler: K "
            "already is XXᵀ.",
        ),
    ],
)


def _new_points(rng: Generator, m: int, n: int) -> Arguments:
    return rng.normal(size=n), rng.uniform(size=(m, n))


KERNEL_RIDGE_PREDICT = Exercise(
    ridge.kernel_ridge_predict,
    points=1,
    visible=[([1, -2], [[3, 1], [0, 1]]), ([0.5, 1, -1], [[2, 1, 0], [4, 0, 5]])],
    hidden={
        "one new example": lambda rng: _new_points(rng, 1, 5),
        "as many new examples as training ones": lambda rng: _new_points(rng, 5, 5),
        "more new examples than training ones": lambda rng: _new_points(rng, 7, 4),
    },
    mistakes=[
        Mistake(lambda alpha, K_new: alpha @ K_new, COLUMNS_OF_K_NEW),
        Mistake(
            lambda alpha, K_new: np.sign(K_new @ alpha),
            "You take the sign, as a classifier would. In regression the score itself is the "
            "prediction.",
        ),
        Mistake(
            lambda alpha, K_new: K_new @ np.maximum(alpha, 0),
            "You keep only the positive multipliers, as if they were support vectors. Here every "
            "example counts, and those below the curve have negative multipliers.",
        ),
        Mistake(
            lambda alpha, K_new: K_new * alpha,
            "These are the separate terms. Each prediction is their sum over the training "
            "examples.",
        ),
        Mistake(
            lambda alpha, K_new: (K_new * alpha).sum(axis=0),
            "The terms are right, but you sum them over the new examples. Each prediction sums "
            "over the training examples, along a row.",
        ),
        Mistake(
            lambda alpha, K_new: (K_new * alpha).mean(axis=1),
            "You average the training examples' terms. A prediction is their sum.",
        ),
    ],
)


def ridge_shrinkage(mu: Any, lam: Any) -> Any:
    """The share of an eigenvector of K, with eigenvalue μ, that the fit keeps."""
    return mu / (mu + lam)


RIDGE_SHRINKAGE = Exercise(
    ridge_shrinkage,
    points=1,
    symbolic=True,
    visible=[(3, 1), (2, 2), (1, 4)],
    hidden={
        "an eigenvalue above λ": lambda rng: (rng.uniform(2, 9), rng.uniform(0.1, 0.9)),
        "an eigenvalue below λ": lambda rng: (rng.uniform(0.1, 0.9), rng.uniform(2, 9)),
    },
    mistakes=[
        Mistake(
            lambda mu, lam: 1 / (mu + lam),
            "That factor turns y into α. One more step gives the fitted values.",
        ),
        Mistake(
            lambda mu, lam: lam / (mu + lam),
            "That is the share left in the residuals. The task asks for the share that is fitted.",
        ),
        Mistake(
            lambda mu, lam: mu * (mu + lam),
            "You apply K + λI to y. The system asks the reverse: which α does that matrix turn "
            "into y?",
        ),
        Mistake(
            lambda mu, lam: (mu + lam) / mu,
            "The fraction is inverted: your fit grows with λ. A penalty can only shrink it.",
        ),
        Mistake(
            lambda mu, lam: mu / mu + lam,
            "Brackets are missing: Python divides before it adds.",
        ),
        Mistake(
            lambda mu, lam: mu**2 / (mu**2 + lam),
            "μ is an eigenvalue of K, which already is XXᵀ. Do not square it.",
        ),
    ],
)


def _zero_target(rng: Generator) -> Arguments:
    K, y, lam = system(rng)
    return K, np.append(0, y[1:]), lam


RIDGE_LOO_RESIDUALS = Exercise(
    ridge.ridge_loo_residuals,
    points=3,
    visible=SYSTEMS,
    hidden=KINDS_OF_SYSTEM | {"a target of 0": _zero_target},
    compare=Close(rtol=1e-5, atol=1e-5),
    mistakes=[
        Mistake(
            lambda K, y, lam=1.0: lam * _inverse(K, lam) @ y,
            "These are the training residuals. Each example helped to fit the curve that it is "
            "measured against, so they are too small.",
        ),
        Mistake(
            lambda K, y, lam=1.0: _inverse(K, lam) @ y * (np.diag(K) + lam),
            "Your residual is αᵢ(Kᵢᵢ + λ). That takes example i's term out of the fit, but leaves "
            "the other multipliers as they were. The diagonal of an inverse is not the inverse of "
            "the diagonal.",
        ),
        Mistake(
            lambda K, y, lam=1.0: _inverse(K, lam) @ y / (np.diag(K) + lam),
            "You divide by the diagonal of K + λI. The derivation ends with that of its inverse.",
        ),
        Mistake(
            lambda K, y, lam=1.0: y - ridge.ridge_loo_residuals(K, y, lam),
            "These are the left-out predictions. The task asks for the difference between each "
            "target and its prediction.",
        ),
        Mistake(
            lambda *case: -ridge.ridge_loo_residuals(*case),
            "The sign is reversed: a residual is the target minus the prediction.",
        ),
        Mistake(lambda K, y, lam=1.0: ridge.ridge_loo_residuals(K, y), LAM_IGNORED),
        Mistake(
            lambda K, y, lam=1.0: _inverse(K, lam) @ y / _inverse(K, lam),
            "You divide by the whole of G. Each example needs only its own diagonal entry.",
        ),
        Mistake(
            lambda K, y, lam=1.0: _inverse(K, lam) @ y * np.diag(_inverse(K, lam)),
            "You multiply by the diagonal of G. Solve entry i of the equation for eᵢ again.",
        ),
        Mistake(
            lambda K, y, lam=1.0: y / np.diag(_inverse(K, lam)),
            "Your numerators are the targets. They should be the multipliers of the fit to all "
            "the examples.",
        ),
        Mistake(
            lambda K, y, lam=1.0: (G := np.linalg.inv(K + lam)) @ y / np.diag(G),
            LAM_EVERYWHERE,
        ),
        Mistake(
            lambda K, y, lam=1.0: _inverse(K, lam) @ y / np.diag(np.linalg.inv(K)),
            "Your denominators come from the inverse of K alone. G includes λ too.",
        ),
    ],
)
