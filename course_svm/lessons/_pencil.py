"""The pencil problems as exercises, so that a test cell can check them."""

from typing import Any

from ..tasks.function.exercise import Exercise, PencilExercise
from ..tasks.problem.graded import EXAMPLE, Form, sheet_for
from ..tasks.problem.variant import Problem


def as_exercise(problem: Problem) -> Exercise:
    def reference() -> dict[str, Any]:
        """The results for the id in an instructor's notebook."""
        return problem.solve(**sheet_for(problem, 0, EXAMPLE).given).answer

    reference.__name__ = problem.name
    case = (Form(problem.parts),)
    hidden = {"your variant": lambda rng: case}
    return PencilExercise(reference, problem.points, [case], hidden, problem=problem)
