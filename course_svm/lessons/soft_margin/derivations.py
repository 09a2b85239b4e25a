"""The duals of the soft margin, with and without an offset."""

from course_svm import Derivation, Primal, Sum, dot

from .._letters import (
    MARGIN_AND_SLACK,
    NORM,
    WITH_SLACK,
    C,
    alpha,
    beta,
    t,
    theta,
    theta0,
    x,
    xi,
    y,
)

SOFT_MARGIN_DUAL = Derivation(
    "soft_margin_dual",
    Primal(NORM + C * Sum(xi[t], t), [theta, theta0, xi], WITH_SLACK),
    points=4,
    lines=[
        "g_margin",
        "g_slack",
        "J",
        "for_theta",
        "for_theta0",
        "for_xi",
        "substituted",
        "dual",
        "constraints",
    ],
    called=MARGIN_AND_SLACK,
)
NO_OFFSET_DUAL = Derivation(
    "no_offset_dual",
    Primal(
        NORM + C * Sum(xi[t], t),
        [theta, xi],
        {alpha[t]: y[t] * dot(theta, x[t]) >= 1 - xi[t], beta[t]: xi[t] >= 0},
    ),
    points=2,
    lines=["J", "for_theta", "for_xi", "dual", "constraints"],
)
