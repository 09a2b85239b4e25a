"""State a primal, and get its dual. No kit carries this package.

`recipe` has a function for each step, on the normal form of `forms`. `board` writes the results as
lines with reasons, and `solving` finds and certifies the optimum for given data.
"""

from .errors import Infeasible, NotConvex, OutOfScope, Unbounded
from .primal import Primal

__all__ = ["Infeasible", "NotConvex", "OutOfScope", "Primal", "Unbounded"]
