"""Reading the lessons, for the tests that loop over them."""

import functools
import os

import nbformat
import pytest

from course_svm.lessons import CAPSTONE, LESSONS
from course_svm.material import SOLUTIONS

SEEDS = range(int(os.environ.get("COURSE_SVM_TEST_SEEDS", "2")))
REVIEWS = ("04b_review", "07b_review", "13b_review", "15_mock_exam")
every_lesson = pytest.mark.parametrize("lesson", LESSONS)
# The capstone has no steps, and its checks are slow: tests/exercises/test_capstone.py tries them.
every_lesson_and_capstone = pytest.mark.parametrize("lesson", [*LESSONS, CAPSTONE])


def notebook(lesson, root=SOLUTIONS):
    return nbformat.read(root / lesson / f"{lesson}.ipynb", as_version=4)


def is_figure(cell):
    return "figure" in cell.metadata.get("tags", [])


@functools.cache
def answers(lesson, root=SOLUTIONS):
    """What a notebook defines when its figures and checks are left out."""
    namespace = {"__name__": "__main__"}
    for cell in notebook(lesson, root).cells:
        is_test = cell.metadata.get("nbgrader", {}).get("grade")
        if cell.cell_type == "code" and not is_figure(cell) and not is_test:
            exec(cell.source, namespace)
    return namespace
