"""A family of primals whose duals no lesson derives."""

import itertools

from course_svm import DerivationFamily, Eq, Primal, Sum, dot
from course_svm.notation import gram, index, labels, n, scalar, scalars, vector, vectors

theta, theta0, p, x = vector("theta"), scalar("theta0"), vector("p"), vectors("x")
xi, alpha, beta, mu, c, s = map(scalars, ["xi", "alpha", "beta", "mu", "c", "s"])
C, lam, eps, t = scalar("C"), scalar("lam"), scalar("eps"), index("t")

CHOICES = {
    "task": ("classification", "regression"),
    "loss": ("linear", "squared", "least squares"),
    "offset": ("free", "none", "penalised"),
    "costs": ("constant", "each example", "mean", "lambda"),
    "margins": ("constant", "each example"),
    "prior": ("no", "yes"),
}


def primal(task: str, loss: str, offset: str, costs: str, margins: str, prior: str) -> Primal:
    """The primal with one of the `CHOICES` for each of its parts."""
    distance = theta - p if prior == "yes" else theta
    objective = (lam if costs == "lambda" else 1) * dot(distance, distance) / 2
    if offset == "penalised":
        objective += theta0**2 / 2
    slack = xi[t] if loss == "linear" else xi[t] ** 2
    objective += {
        "constant": C * Sum(slack, t),
        "each example": Sum(c[t] * slack, t),
        "mean": C * Sum(slack, t) / n,
        "lambda": Sum(slack, t),
    }[costs]

    f = dot(theta, x[t]) + (0 if offset == "none" else theta0)
    if task == "classification":
        y, margin = labels("y"), s[t] if margins == "each example" else 1
        inequalities = [y[t] * f >= margin - xi[t]]
        equation = Eq(margin - y[t] * f, xi[t])
    else:
        y, tube = scalars("y"), s[t] if margins == "each example" else eps
        inequalities = [y[t] - f <= tube + xi[t], f - y[t] <= tube + xi[t]]
        equation = Eq(y[t] - f, xi[t])
    constraints = {
        "linear": [*inequalities, xi[t] >= 0],
        "squared": inequalities,
        "least squares": [equation],
    }[loss]
    unknowns = [theta, xi] if offset == "none" else [theta, theta0, xi]
    return Primal(objective, unknowns, dict(zip([alpha[t], beta[t], mu[t]], constraints)))


def about_data(task: str, loss: str, offset: str, costs: str, margins: str, prior: str) -> str:
    """What the letters of this primal stand for, in Markdown."""
    positive = [{"each example": "$c_t$", "lambda": r"$\lambda$ (`lam`)"}.get(costs, "$C$")]
    if margins == "each example":
        positive.append("$s_t$")
    elif task == "regression" and loss != "least squares":
        positive.append(r"$\varepsilon$ (`eps`)")
    verb = "are given positive numbers" if positive[1:] else "is a given positive number"
    vector = ", and $p$ is a given vector" if prior == "yes" else ""
    return f"In this problem, {' and '.join(positive)} {verb}{vector}."


def _is_member(task: str, loss: str, offset: str, costs: str, margins: str, prior: str) -> bool:
    """Each member has a part that no lesson's derivation has."""
    if (task, loss) == ("regression", "least squares") and margins != "constant":
        return False  # It has no margin.
    return offset == "penalised" or margins == "each example" or prior == "yes"


MEMBERS = [
    dict(zip(CHOICES, choices))
    for choices in itertools.product(*CHOICES.values())
    if _is_member(*choices)
]
YOUR_OWN_DUAL = DerivationFamily(
    "your_own_dual",
    primal,
    points=4,
    members=MEMBERS,
    letters=[theta, theta0, xi, alpha, beta, mu, x, scalars("y"), gram("K", x), p, s, c]
    + [C, lam, eps, t, index("i"), index("j"), n],
    text=about_data,
    title="A dual of your own",
    pool=120,
)
