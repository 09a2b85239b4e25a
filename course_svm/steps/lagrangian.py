"""Lesson 2: the Lagrangian of the hard margin, and its primal and dual problems."""

import numpy as np

from ._inputs import Array, Labels, Number, PerPoint, Points, Weights, checked
from .margins import functional_margins

_FEASIBLE = 1e-6  # A constraint missed by no more than this counts as met.


@checked
def lagrangian(theta: Weights, theta0: Number, alpha: PerPoint, X: Points, y: Labels) -> float:
    """J(θ, θ₀; α) = ½‖θ‖² − Σₜ αₜ [yₜ(θᵀxₜ + θ₀) − 1].

    >>> lagrangian([2], 0, [1, 3], [[-1], [1]], [-1, 1])
    -2.0
    """
    return float(theta @ theta / 2 - alpha @ (functional_margins(theta, theta0, X, y) - 1))


@checked
def primal_value(theta: Weights, theta0: Number, X: Points, y: Labels) -> float:
    """The maximum of J over α ≥ 0: ½‖θ‖² if every margin is at least 1 − 1e-6, else ∞.

    >>> [primal_value([theta], 0, [[-1], [1]], [-1, 1]) for theta in (2, 0.5)]
    [2.0, inf]
    """
    feasible = np.all(functional_margins(theta, theta0, X, y) >= 1 - _FEASIBLE)
    return float(theta @ theta / 2) if feasible else np.inf


@checked
def lagrangian_gradients(
    theta: Weights, theta0: Number, alpha: PerPoint, X: Points, y: Labels
) -> tuple[Array, float]:
    """∂J/∂θ = θ − Σₜ αₜ yₜ xₜ, as (d,), and ∂J/∂θ₀ = −Σₜ αₜ yₜ.

    >>> lagrangian_gradients([2], 0, [1, 4], [[-1], [1]], [-1, 1])
    (array([-3.]), -3.0)
    """
    return theta - theta_from_alpha(alpha, X, y), float(-alpha @ y)


@checked
def theta_from_alpha(alpha: PerPoint, X: Points, y: Labels) -> Array:
    """θ = Σₜ αₜ yₜ xₜ, as (d,): where ∂J/∂θ vanishes.

    >>> theta_from_alpha([0.5, 0.5], [[-1], [1]], [-1, 1])
    array([1.])
    """
    return (alpha * y) @ X


@checked
def dual_function(alpha: PerPoint, X: Points, y: Labels) -> float:
    """The minimum of J over θ and θ₀: Σₜ αₜ − ½‖Σₜ αₜ yₜ xₜ‖² if Σₜ αₜ yₜ = 0, else −∞.

    A negative αₜ bounds nothing and gives −∞ too. Both conditions may be missed by 1e-6.

    >>> [dual_function(alpha, [[-1], [1]], [-1, 1]) for alpha in ([0.5, 0.5], [0.5, 1])]
    [0.5, -inf]
    """
    theta = theta_from_alpha(alpha, X, y)
    feasible = abs(alpha @ y) <= _FEASIBLE and np.all(alpha >= -_FEASIBLE)
    return float(alpha.sum() - theta @ theta / 2) if feasible else -np.inf
