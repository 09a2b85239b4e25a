"""The second try is left out only where it would run the same code as the first."""

import pytest
from nbformat.v4 import new_code_cell

from course_svm.classroom.grading.programs import Definitions
from course_svm.classroom.handins.reading import read_notebook
from course_svm.classroom.handins.repair import repair
from tests.classroom.grading import small

WRONG = "def length(x):\n    return x @ x\n"


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return small.new_course(tmp_path_factory.mktemp("course"))


def is_tidy(course, notebook):
    return Definitions(repair(notebook, read_notebook(course.released(small.LESSON)))).is_tidy()


@pytest.mark.parametrize(
    "beside, tidy",
    [
        ("", True),
        ("def helper(x):\n    return x", True),
        ("def sum(x):\n    return 0", False),
        ("def data():\n    return 0", False),
        ("def signed_gram(K, y):\n    return K", False),
        ("np.sqrt = np.square", False),
        ("def broken(:", False),
    ],
)
def test_an_answer_cell_may_only_add_functions_with_new_names(course, beside, tidy):
    assert is_tidy(course, small.worked(course, length=WRONG + beside)) is tidy


def test_a_cell_of_her_own_calls_for_a_second_try(course):
    notebook = small.worked(course, length=WRONG)
    notebook.cells.append(new_code_cell("def helper(x):\n    return x"))
    assert not is_tidy(course, notebook)


def test_another_order_of_cells_calls_for_a_second_try(course):
    notebook = small.worked(course, length=WRONG)
    notebook.cells.remove(answer := small.cell(notebook, "length"))
    notebook.cells.append(answer)
    assert not is_tidy(course, notebook)
