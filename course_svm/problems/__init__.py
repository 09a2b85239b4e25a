"""The pencil problems and concept questions, with their answers. No kit holds this package."""

from dataclasses import replace

from . import (
    dual,
    feature_maps,
    kernel_ridge,
    kernel_selection,
    kernels,
    lagrangian,
    margins,
    multiclass,
    pictures,
    scaling,
    soft_margin,
    softmax,
    structured_kernels,
    subgradient,
)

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
PROBLEMS = {problem.name: problem for problem in _ALL}
# A student's variant follows from the problem's name. Under NAME_2 to NAME_4 she gets other ones,
# for a later assignment.
GRADED = PROBLEMS | {
    f"{name}_{round_}": replace(problem, name=f"{name}_{round_}")
    for name, problem in PROBLEMS.items()
    for round_ in (2, 3, 4)
}
