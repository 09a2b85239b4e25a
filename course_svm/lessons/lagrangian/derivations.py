"""The dual of the hard margin."""

from course_svm import Derivation, Primal

from .._letters import NORM, SCORE, alpha, t, theta, theta0, y

HARD_MARGIN_DUAL = Derivation(
    "hard_margin_dual",
    Primal(NORM, [theta, theta0], {alpha[t]: y[t] * SCORE >= 1}),
    points=4,
    lines=["g", "J", "for_theta", "for_theta0", "substituted", "dual", "constraints"],
    gram="",
)
