"""The dual of ridge regression."""

from course_svm import Derivation, Eq, Primal, Sum, dot

from .._letters import NORM, beta, lam, r, t, target, theta, x

RIDGE_DUAL = Derivation(
    "ridge_dual",
    Primal(
        lam * NORM + Sum(r[t] ** 2, t) / 2,
        [theta, r],
        {beta[t]: Eq(target[t] - dot(theta, x[t]), r[t])},
    ),
    points=3,
    lines=["h", "J", "for_theta", "for_r", "dual", "constraints"],
)
