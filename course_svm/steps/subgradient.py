"""Lesson 5: minimise ½‖θ‖² + C Σᵢ max(0, 1 − yᵢ θᵀxᵢ) by subgradient steps.

There is no offset here. To learn one, append a constant feature; it is then penalised too.
"""

from collections.abc import Callable
from typing import Annotated

import numpy as np

from ._inputs import (
    Array,
    Count,
    Labels,
    NonNegative,
    Points,
    Positive,
    Shape,
    Weights,
    checked,
    non_negative,
    whole,
)

Label = Annotated[float, Shape("", "a label of -1 or +1", lambda v: np.abs(v) == 1)]
Point = Annotated[Array, Shape("d")]
Order = Annotated[Array, whole("T")]
Squares = Annotated[Array, non_negative("d")]


@checked
def hinge_loss(theta: Weights, X: Points, y: Labels) -> Array:
    """ℓᵢ(θ) = max(0, 1 − yᵢ θᵀxᵢ), shape (n,).

    >>> hinge_loss([1, 0], [[2, 0], [0.5, 1], [1, 1]], [1, 1, -1])
    array([0. , 0.5, 2. ])
    """
    return np.maximum(0, 1 - y * (X @ theta))


@checked
def hinge_subgradient(theta: Weights, x: Point, y: Label) -> Array:
    """A subgradient of one example's hinge loss: −y x if y θᵀx < 1, else 0. Shape (d,).

    >>> hinge_subgradient([0, 0], [1, 2], +1)
    array([-1., -2.])
    >>> hinge_subgradient([1, 0], [1, 2], +1)  # at the kink
    array([0., 0.])
    """
    return -y * x if y * (theta @ x) < 1 else np.zeros_like(x)


@checked
def hinge_subgradient_step(
    theta: Weights, x: Point, y: Label, eta: NonNegative, C: Positive, n: Positive
) -> Array:
    """θ − η (θ + nC ∇ℓ(θ)), where (x, y) stands in for all n examples. Shape (d,).

    >>> hinge_subgradient_step([1, 0], [0, 1], +1, eta=0.5, C=1, n=4)
    array([0.5, 2. ])
    """
    return (1 - eta) * theta - eta * n * C * hinge_subgradient(theta, x, y)


@checked
def subgradient_descent(X: Points, y: Labels, C: Positive, order: Order) -> Array:
    """θ after one step for each row number in `order`, from θ = 0 with η = 1/t for t = 1, 2, …

    >>> subgradient_descent([[1, 0], [0, 1]], [1, -1], C=1, order=[0, 1])
    array([ 1., -1.])
    """
    n, d = X.shape
    if np.any(order >= n):
        raise ValueError(f"order holds row {order.max():g}, but X has rows 0 to {n - 1}")
    theta = np.zeros(d)
    for t, i in enumerate(order.astype(int), start=1):
        # hinge_subgradient_step, written out: checking its arguments costs more than the step.
        margin = y[i] * (theta @ X[i])
        theta = (1 - 1 / t) * theta
        if margin < 1:
            theta += n * C * y[i] * X[i] / t
    return theta


@checked
def adagrad_update(
    theta: Weights, G: Squares, g: Weights, eta: NonNegative, eps: NonNegative
) -> tuple[Array, Array]:
    """(θ, G) after G ← G + g² and then θ ← θ − η g / √(ε + G), entry by entry. All are (d,).

    >>> adagrad_update([0, 0], G=[0, 9], g=[100, 4], eta=1, eps=0)
    (array([-1. , -0.8]), array([10000.,    25.]))
    """
    G = G + g**2
    if np.any(eps + G == 0):
        raise ValueError("eps must be positive when a weight has had only zero gradients")
    return theta - eta * g / np.sqrt(eps + G), G


@checked
def adagrad(
    gradient: Callable[[Array], Array],
    theta: Weights,
    eta: NonNegative,
    eps: NonNegative,
    steps: Count,
) -> Array:
    """θ after `steps` Adagrad updates with g = gradient(θ), from G = 0. Shape (d,).

    >>> adagrad(lambda theta: [1, 1000] * (theta - 3), [0, 0], eta=2, eps=1e-8, steps=50).round(6)
    array([3., 3.])
    """
    theta, G = theta.copy(), np.zeros_like(theta)
    for _ in range(int(steps)):
        theta, G = adagrad_update(theta, G, gradient(theta), eta, eps)
    return theta
