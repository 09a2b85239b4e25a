"""From a point near the optimum to the optimum itself, by an active-set method."""

import numpy as np

from .. import EPS, Array
from .program import QuadraticProgram


def polish(p: QuadraticProgram, x: Array, z: Array, nu: Array) -> tuple[Array, Array, Array]:
    """Solve the optimality conditions exactly, from a point near the optimum.

    A constraint is active where its multiplier outweighs its slack. Newton steps keep the active
    ones tight. A step stops where a slack or a multiplier reaches 0, and that one changes sides.
    """
    n = len(x)
    active = z * abs(x).max() > np.maximum(p.slack(x), 0) * z.max()
    active[n : 2 * n] &= ~active[:n]
    damping, work = 1e-9, 0
    for _ in range(20 + 4 * len(z)):
        x = np.where(active[:n], p.lower, np.where(active[n : 2 * n], p.upper, x))
        z = np.where(active, np.maximum(z, 0), 0)
        dx, dz, dnu = _newton_step(p, x, z, nu, active, damping)
        room = np.where(active, z, np.maximum(p.slack(x), 0))
        fall = np.where(active, -dz, np.r_[-dx, dx, p.G @ dx])
        noise = 8 * EPS * np.where(active, p.gradient_size(x, z, nu).max(), abs(x).max())
        blocks = np.flatnonzero(fall > room + noise)
        reach = room[blocks] / fall[blocks]
        step = reach.min(initial=1)
        x, z, nu = x + step * dx, z + step * dz, nu + step * dnu
        work += (n - int(active[: 2 * n].sum())) ** 3 + 10 * n**2
        if work > 30 * max(n, 300) ** 3:  # About what cvxopt took.
            break
        if len(blocks):
            active[blocks[reach.argmin()]] ^= True
        elif damping < 1e-16 or p.gap(x, z, nu) < 8 * EPS:
            break
        else:
            damping /= 100
    for bound in (p.lower, p.upper):
        x = np.where(abs(x - bound) <= 16 * EPS * max(abs(x).max(), p.small), bound, x)
    return np.clip(x, p.lower, p.upper), np.maximum(z, 0), nu


def _newton_step(
    p: QuadraticProgram, x: Array, z: Array, nu: Array, active: Array, damping: float
) -> tuple[Array, Array, Array]:
    """The change that zeroes the gradient with the active constraints tight.

    Damping gives a singular system, as from repeated rows or a flat objective, a short solution.
    """
    n = len(x)
    free = ~(active[:n] | active[n : 2 * n])
    rows, sides = np.r_[p.A, p.G[active[2 * n :]]], np.r_[p.b, p.h[active[2 * n :]]]
    curvature = abs(p.P.diagonal()).max() or 1.0
    system = np.block([
        [p.P[np.ix_(free, free)] + damping * curvature * np.eye(free.sum()), rows[:, free].T],
        [rows[:, free], -damping / curvature * np.eye(len(rows))],
    ])  # fmt: skip
    gradient = p.gradient(x, z, nu)
    dx, dz = np.zeros(n), np.zeros(len(z))
    try:
        change = np.linalg.solve(system, np.r_[-gradient[free], sides - rows @ x])
    except np.linalg.LinAlgError:
        return dx, dz, 0 * nu
    dx[free], drows = np.split(change, [free.sum()])
    pull = gradient + p.P @ dx + drows @ rows
    dz[active] = np.r_[pull[active[:n]], -pull[active[n : 2 * n]], drows[len(nu) :]]
    return dx, dz, drows[: len(nu)]
