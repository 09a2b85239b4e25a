"""Lesson 5: Adagrad."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from course_svm import Exercise, Mistake

from ...steps import subgradient
from .._functions import affine
from .._types import Arguments, Array
from .shared import ONE_STEP_ONLY

update = subgradient.adagrad_update


def _state(rng: Generator, G: Any, scale: Any, eps: float) -> Arguments:
    return rng.normal(size=4), G * np.ones(4), scale * rng.normal(size=4), rng.uniform(0.1, 2), eps


def _divided_by(root: Callable[[Array, Array, float], Any]) -> Callable[..., tuple[Array, Array]]:
    """An update that keeps G properly, and divides by `root(old G, new G, eps)`."""
    return lambda theta, G, g, eta, eps: (theta - eta * g / root(G, G + g**2, eps), G + g**2)


ADAGRAD_UPDATE = Exercise(
    update,
    points=2,
    visible=[
        ([1, 1], [0, 0], [4, 0], 1.0, 9.0),
        ([0, 2, -1], [8, 2, 20], [-4, 1, 2], 0.5, 1.0),
    ],
    hidden={
        "the first step, with a zero in the gradient": lambda rng: _state(
            rng, 0, rng.permutation([0, 1e-4, 1, 1]), 1e-8
        ),
        "a later step, with a large ε": lambda rng: _state(rng, rng.uniform(1, 9, 4), 2, 0.5),
        "gradients of very different sizes": lambda rng: _state(
            rng, rng.uniform(1, 2, 4) * [1e-6, 1e-2, 1, 1e6], [1e-3, 0.1, 1, 1e3], 1e-6
        ),
    },
    mistakes=[
        Mistake(
            _divided_by(lambda old, new, eps: -np.sqrt(eps + new)),
            "You add the step, so the objective rises. The gradient is the direction in which the "
            "objective rises.",
        ),
        Mistake(
            _divided_by(lambda old, new, eps: np.sqrt(new)),
            "ε is missing. Without it, a weight that has had only zero gradients gets 0/0.",
        ),
        Mistake(
            _divided_by(lambda old, new, eps: eps + np.sqrt(new)),
            "Your ε is outside the root. Some libraries put it there, but here it is inside.",
        ),
        Mistake(
            _divided_by(lambda old, new, eps: np.sqrt(eps + old)),
            "You divide by the old G. It must already include this gradient, or the first step "
            "is divided by almost nothing.",
        ),
        Mistake(
            _divided_by(lambda old, new, eps: eps + new),
            "You divide by a sum of squares. Only its root has the units of a gradient.",
        ),
        Mistake(
            lambda theta, G, *rest: (update(theta, G, *rest)[0], G),
            "θ is right, but you return the old G, so the next step would not include this "
            "gradient.",
        ),
        Mistake(
            lambda theta, G, *rest: update(theta, 0 * G, *rest),
            "Your G holds only the newest gradient. It is a running sum over all steps so far.",
        ),
        Mistake(
            lambda theta, G, g, eta, eps: (theta - eta * g / np.sqrt(eps + G + g @ g), G + g @ g),
            "You add the same number, ‖g‖², to every entry of G. Each weight keeps the squares "
            "of its own entry.",
        ),
        Mistake(
            lambda theta, G, g, eta, eps: (theta - eta * g / np.sqrt(eps + G + g), G + g),
            "G adds up the gradients themselves, which can cancel. It should add up their squares.",
        ),
        Mistake(
            lambda theta, G, g, eta, eps: (update(theta, G, g, eta, eps)[0], G + g**2 + eps),
            "θ is right, but the G that you return includes ε, which would be added again at "
            "every step.",
        ),
        Mistake(
            _divided_by(lambda old, new, eps: 2 * (eps + new)),
            "Python reads `a ** 1/2` as half of a. A fractional power needs brackets.",
        ),
        Mistake(
            lambda *case: update(*case)[0],
            "You return θ alone. The next step needs the new G too, so return the pair.",
        ),
    ],
)


def _quadratic(A: Any, b: Any) -> Callable[[Array], Array]:
    """The gradient of ½ θᵀAθ + bᵀθ."""
    return partial(affine, np.array(A, dtype=float), np.array(b, dtype=float))


def _run(rng: Generator, steps: int, scale: Any = 1) -> Arguments:
    root = rng.normal(size=(5, 3)) * scale
    gradient = _quadratic(root.T @ root, rng.normal(size=3))
    return gradient, rng.normal(size=3), rng.uniform(0.1, 0.5), rng.uniform(0.01, 1), steps


def _with_state(
    gradient: Any, theta: Array, eta: float, eps: float, steps: int, decay: int = 0
) -> tuple[Array, Array]:
    G = np.zeros(len(theta))
    for t in range(1, steps + 1):
        theta, G = update(theta, G, gradient(theta), eta / t**decay, eps)
    return theta, G


def _restarts_G(gradient: Any, theta: Array, eta: float, eps: float, steps: int) -> Array:
    for _ in range(steps):
        theta = subgradient.adagrad(gradient, theta, eta, eps, 1)
    return theta


def _from_zero(rng: Generator) -> Arguments:
    gradient, theta, *rest = _run(rng, 3)
    return gradient, np.zeros_like(theta), *rest


ADAGRAD = Exercise(
    subgradient.adagrad,
    points=2,
    visible=[
        (_quadratic([[1]], [0]), [4], 1.0, 9.0, 1),
        (_quadratic([[1, 0], [0, 10]], [0, 0]), [4, 1], 0.5, 1.0, 3),
        (_quadratic([[2, 1], [1, 2]], [-3, 0]), [1, 2], 1.0, 1.0, 0),
    ],
    hidden={
        "no step, one step and two": lambda rng: [_run(rng, steps) for steps in (0, 1, 2)],
        "many steps": lambda rng: _run(rng, 12),
        "badly scaled weights": lambda rng: _run(rng, 6, [0.1, 1, 100]),
        "a start from θ = 0": _from_zero,
    },
    mistakes=[
        Mistake(
            _restarts_G,
            "G starts again from 0 at every step, so the steps hardly shrink. It must be kept from "
            "each step to the next.",
        ),
        Mistake(
            lambda gradient, theta, *rest: subgradient.adagrad(
                lambda _: gradient(theta), theta, *rest
            ),
            "Every step uses the gradient at the starting point. Compute it again at each new θ.",
        ),
        Mistake(
            lambda gradient, theta, eta, eps, steps: subgradient.adagrad(
                gradient, theta, eta, eps, max(0, steps - 1)
            ),
            "You take one step too few.",
        ),
        Mistake(
            lambda gradient, theta, eta, eps, steps: subgradient.adagrad(
                gradient, theta, eta, eps + 1, steps
            ),
            "Your G starts at 1. Before the first gradient, the sum of squares is empty.",
        ),
        Mistake(
            lambda gradient, theta, *rest: subgradient.adagrad(gradient, 0 * theta, *rest),
            "You start from θ = 0. Here the starting point is an argument.",
        ),
        Mistake(
            _with_state,
            "You return G as well. It is only the optimiser's internal state: the task asks for θ "
            "alone.",
        ),
        Mistake(
            lambda gradient, theta, eta, eps, steps: _with_state(
                gradient, theta, eta, eps, steps, decay=1
            )[0],
            "You divide η by the number of the step. Here η stays fixed, and the growing G "
            "shrinks the steps.",
        ),
        Mistake(
            lambda gradient, theta, eta, eps, steps: subgradient.adagrad(
                gradient, theta, eta, eps, steps + 1
            ),
            "You take one step too many.",
        ),
        Mistake(
            lambda gradient, theta, eta, eps, steps: (
                subgradient.adagrad(gradient, theta, eta, eps, 1) if steps else None
            ),
            ONE_STEP_ONLY,
        ),
    ],
)
