"""A primal solved directly, without its dual and without the normal form."""

import cvxopt
import numpy as np
from scipy.optimize import linprog, minimize

from course_svm.notation.trees import free_indices
from course_svm.notation.values import value


class Direct:
    """The primal as functions of one vector, whose matrices come from finite differences."""

    def __init__(self, primal, data):
        n, d = np.shape(data["x"])
        self.primal, self.data = primal, data | {"n": n}
        letters = [unknown.tree.letter for unknown in primal.unknowns]
        self.shapes = {u.name: (n,) * u.rank + (d,) * u.vector for u in letters}
        self.sizes = [int(np.prod(shape)) for shape in self.shapes.values()]
        self.relations = [statement.relations[0] for _, statement in primal.constraints]

    def joined(self, fit):
        return np.concatenate([np.ravel(fit[name]) for name in self.shapes])

    def at(self, tree, u):
        """A row of values for each row of `u`."""
        parts = zip(self.shapes.items(), np.split(u, np.cumsum(self.sizes), axis=1))
        unknowns = {name: part.reshape(len(u), *shape) for (name, shape), part in parts}
        values = value(tree, self.data | unknowns, free_indices(tree))
        return values.reshape(len(u), -1) if values.ndim else np.full((len(u), 1), values)

    def objective(self, u):
        return self.at(self.primal.objective.tree, np.atleast_2d(u))[:, 0]

    def residuals(self, u, equations):
        chosen = [r for r in self.relations if (r.sign == "==") == equations]
        u = np.atleast_2d(u)
        return np.hstack([np.zeros((len(u), 0)), *(self.at(r.residual, u) for r in chosen)])

    def violation(self, u):
        both = np.c_[self.residuals(u, False), abs(self.residuals(u, True))]
        return both.max(initial=0)

    def optimum(self):
        """The optimal value, or "infeasible" or "unbounded"."""
        size = sum(self.sizes)
        zero, steps = np.zeros(size), np.eye(size)
        ahead, behind, middle = (self.residuals(u, False) for u in (steps, -steps, zero))
        if not np.allclose(ahead + behind, 2 * middle):
            return self._with_quadratic_constraints(size)
        G, h = (ahead - middle).T, -middle[0]
        b = -self.residuals(zero, True)[0]
        A = (self.residuals(steps, True) + b).T
        constant, single = self.objective(zero)[0], self.objective(steps)
        pairs = self.objective((steps + steps[:, None]).reshape(-1, size)).reshape(size, size)
        P = (pairs - single - single[:, None] + constant).round(11)
        q = (single - self.objective(-steps)) / 2
        if not linprog(zero, G, h, A, b, (None, None)).success:
            return "infeasible"
        flat = np.r_[A, P]
        if linprog(q, G, 0 * h, flat, np.zeros(len(flat)), (-1, 1)).fun < -1e-8:
            return "unbounded"
        options = {
            "show_progress": False,
            "abstol": 1e-9,
            "reltol": 1e-11,
            "feastol": 1e-9,
            "kktreg": 1e-10,
        }
        matrices = map(cvxopt.matrix, (P, q, G, h, A, b))
        result = cvxopt.solvers.qp(*matrices, kktsolver="ldl", options=options)
        return result["primal objective"] + constant

    def _with_quadratic_constraints(self, size):
        met = {"type": "ineq", "fun": lambda u: -self.residuals(u, False)[0]}
        result = minimize(
            lambda u: self.objective(u)[0],
            np.ones(size),
            method="SLSQP",
            jac="3-point",
            constraints=met,
            options={"ftol": 1e-12, "maxiter": 500},
        )
        return result.fun
