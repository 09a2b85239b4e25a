"""The pencil problems and concept questions, with their answers. No kit holds this package."""

from dataclasses import replace

from ..tasks.problem.graded import EXAMPLE
from ..tasks.problem.variant import Problem
from ._examples import EXAMPLES
from .dual import problems as dual
from .feature_maps import problems as feature_maps
from .kernel_ridge import problems as kernel_ridge
from .kernel_selection import problems as kernel_selection
from .kernels import pictures
from .kernels import problems as kernels
from .lagrangian import problems as lagrangian
from .margins import problems as margins
from .multiclass import problems as multiclass
from .scaling import problems as scaling
from .soft_margin import problems as soft_margin
from .softmax import problems as softmax
from .structured_kernels import problems as structured_kernels
from .subgradient import problems as subgradient

_ALL = [
    margins.PROBLEM,
    lagrangian.PROBLEM,
    *dual.PROBLEMS,
    soft_margin.PROBLEM,
    *subgradient.PROBLEMS,
    multiclass.PROBLEM,
    softmax.PROBLEM,
    feature_maps.PROBLEM,
    kernels.PROBLEM,
    pictures.PROBLEM,
    structured_kernels.PROBLEM,
    kernel_ridge.PROBLEM,
    kernel_selection.PROBLEM,
    scaling.PROBLEM,
]


def _named(problem: Problem, name: str) -> Problem:
    return replace(problem, name=name, in_use={EXAMPLE: EXAMPLES[name]} if name in EXAMPLES else {})


PROBLEMS = {problem.name: _named(problem, problem.name) for problem in _ALL}
# A student's variant follows from the problem's name. Under NAME_2 to NAME_4 she gets other ones,
# for a later assignment.
GRADED = PROBLEMS | {
    f"{name}_{round_}": _named(problem, f"{name}_{round_}")
    for name, problem in PROBLEMS.items()
    for round_ in (2, 3, 4)
}
