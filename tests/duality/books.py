"""The primals of the books, in the letters that the tests use."""

from course_svm import Primal
from course_svm.notation import Eq, Sum, dot, index, labels, n, scalar, scalars, vector, vectors

w, centre = vector("w"), vector("c")
b, C, R, rho, nu, eps, lam, delta = map(scalar, ["b", "C", "R", "rho", "nu", "eps", "lam", "delta"])
xi, xi_star, r, c, z = map(scalars, ["xi", "xi_star", "r", "c", "z"])
alpha, alpha_star, beta, beta_star = map(scalars, ["alpha", "alpha_star", "beta", "beta_star"])
x, y, t, i, j = vectors("x"), labels("y"), index("t"), index("i"), index("j")

norm, f = dot(w, w) / 2, dot(w, x[t]) + b
slack = {alpha[t]: y[t] * f >= 1 - xi[t], beta[t]: xi[t] >= 0}
tube = {
    alpha[t]: z[t] - f <= eps + xi[t],
    alpha_star[t]: f - z[t] <= eps + xi_star[t],
    beta[t]: xi[t] >= 0,
    beta_star[t]: xi_star[t] >= 0,
}
distance = dot(x[t] - centre, x[t] - centre)

PRIMALS = {
    "hard margin": Primal(norm, [w, b], {alpha[t]: y[t] * f >= 1}),
    "hard margin, no offset": Primal(norm, [w], {alpha[t]: y[t] * dot(w, x[t]) >= 1}),
    "soft margin": Primal(norm + C * Sum(xi[t], t), [w, b, xi], slack),
    "soft margin, no offset": Primal(
        norm + C * Sum(xi[t], t), [w, xi], slack | {alpha[t]: y[t] * dot(w, x[t]) >= 1 - xi[t]}
    ),
    "penalised offset": Primal(norm + b**2 / 2 + C * Sum(xi[t], t), [w, b, xi], slack),
    "squared slack": Primal(norm + C * Sum(xi[t] ** 2, t), [w, b, xi], {alpha[t]: slack[alpha[t]]}),
    "costs": Primal(norm + Sum(c[t] * xi[t], t), [w, b, xi], slack),
    "nu-SVM": Primal(
        norm - nu * rho + Sum(xi[t], t) / n,
        [w, b, xi, rho],
        slack | {alpha[t]: y[t] * f >= rho - xi[t], delta: rho >= 0},
    ),
    "one-class": Primal(
        norm + Sum(xi[t], t) / (nu * n) - rho,
        [w, xi, rho],
        slack | {alpha[t]: dot(w, x[t]) >= rho - xi[t]},
    ),
    "epsilon-SVR": Primal(norm + C * Sum(xi[t] + xi_star[t], t), [w, b, xi, xi_star], tube),
    "nu-SVR": Primal(
        norm + C * (nu * eps + Sum(xi[t] + xi_star[t], t) / n),
        [w, b, xi, xi_star, eps],
        tube | {delta: eps >= 0},
    ),
    "least squares": Primal(
        norm + C * Sum(r[t] ** 2, t) / 2, [w, b, r], {alpha[t]: Eq(1 - r[t], y[t] * f)}
    ),
    "ridge": Primal(
        lam * norm + Sum(r[t] ** 2, t) / 2, [w, r], {beta[t]: Eq(z[t] - dot(w, x[t]), r[t])}
    ),
    "ball": Primal(R**2, [centre, R], {alpha[t]: distance <= R**2}),
    "ball with slack": Primal(
        R**2 + C * Sum(xi[t], t), [centre, R, xi], slack | {alpha[t]: distance <= R**2 + xi[t]}
    ),
}
