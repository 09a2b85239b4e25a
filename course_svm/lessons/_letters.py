"""The letters in which the lessons state their primals."""

from course_svm.notation import dot, index, labels, scalar, scalars, vector, vectors

theta, theta0, x, y = vector("theta"), scalar("theta0"), vectors("x"), labels("y")
xi, xi_prime, r, c = scalars("xi"), scalars("xi_prime"), scalars("r"), scalars("c")
alpha, beta, mu, mu_prime = scalars("alpha"), scalars("beta"), scalars("mu"), scalars("mu_prime")
C, lam, eps = scalar("C"), scalar("lam"), scalar("eps")
t, i, j = index("t"), index("i"), index("j")
target = scalars("y")  # in regression

NORM = dot(theta, theta) / 2
SCORE = dot(theta, x[t]) + theta0
WITH_SLACK = {alpha[t]: y[t] * SCORE >= 1 - xi[t], beta[t]: xi[t] >= 0}
MARGIN_AND_SLACK = {"g_alpha": "g_margin", "g_beta": "g_slack"}
