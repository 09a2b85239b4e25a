"""The duals that come without a scaffold: their middle lines are optional."""

from course_svm import Derivation, Primal, Sum

from .._letters import (
    MARGIN_AND_SLACK,
    NORM,
    SCORE,
    WITH_SLACK,
    C,
    alpha,
    beta,
    c,
    eps,
    mu,
    mu_prime,
    t,
    target,
    theta,
    theta0,
    xi,
    xi_prime,
    y,
)

SQUARED_SLACK_DUAL = Derivation(
    "squared_slack_dual",
    Primal(
        NORM + C * Sum(xi[t] ** 2, t), [theta, theta0, xi], {alpha[t]: y[t] * SCORE >= 1 - xi[t]}
    ),
    points=2,
)
CLASS_COST_DUAL = Derivation(
    "class_cost_dual",
    Primal(NORM + Sum(c[t] * xi[t], t), [theta, theta0, xi], WITH_SLACK),
    points=2,
    called=MARGIN_AND_SLACK,
)
REGRESSION_DUAL = Derivation(
    "regression_dual",
    Primal(
        NORM + C * Sum(xi[t] + xi_prime[t], t),
        [theta, theta0, xi, xi_prime],
        {
            alpha[t]: target[t] - SCORE <= eps + xi[t],
            beta[t]: SCORE - target[t] <= eps + xi_prime[t],
            mu[t]: xi[t] >= 0,
            mu_prime[t]: xi_prime[t] >= 0,
        },
    ),
    points=2,
)
