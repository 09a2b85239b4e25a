from copy import deepcopy

import nbformat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output

from course_svm.cells import grade_id
from course_svm.classroom.demo.samples import to_bytes, worked
from course_svm.classroom.handins.decoding import parse_notebook
from course_svm.classroom.handins.reading import read_notebook
from course_svm.classroom.handins.repair import has_markers, repair
from course_svm.material import NOTEBOOKS, SOLUTIONS
from tests.classroom.toy import LESSON, cell, source_notebook


def repaired(notebook, released):
    hand_in = repair(parse_notebook(to_bytes(notebook)), released)
    nbformat.validate(hand_in.notebook)
    return hand_in


def run(hand_in):
    """The names left by her code in her order, without the checks."""
    names = {}
    for each in hand_in.script:
        if not grade_id(each).startswith("test_"):
            exec(each.source, names)
    return names


def insert_after(notebook, cell_id, *cells):
    at = notebook.cells.index(cell(notebook, cell_id)) + 1
    notebook.cells[at:at] = cells


def strip(notebook):
    for each in notebook.cells:
        each.metadata = {}
        del each["id"]


def test_a_sound_notebook_is_left_as_it_is(toy_worked, toy_blank):
    for notebook in (toy_worked, toy_blank):
        hand_in = repaired(notebook, toy_blank)
        assert (hand_in.notebook, hand_in.notes, hand_in.flags) == (notebook, [], [])


@settings(max_examples=40)
@given(st.data())
def test_shuffling_copying_and_deleting_given_cells_costs_nothing(toy_template, data):
    blank = read_notebook(toy_template.released(LESSON))
    right = worked(source_notebook(), blank)
    answers = [cell(right, name) for name in ("double", "square", "why", "when")]
    others = data.draw(st.lists(st.sampled_from(right.cells + blank.cells), max_size=25))
    damaged = deepcopy(right)
    damaged.cells = data.draw(st.permutations(answers + others))
    hand_in = repaired(damaged, blank)
    assert (hand_in.notebook, hand_in.flags) == (right, [])
    assert hand_in.notes


@pytest.mark.parametrize("where", ["task-double", "double", "summary"])
@pytest.mark.parametrize("copied", [True, False])
def test_every_attempt_runs_where_she_put_it(toy_worked, toy_blank, where, copied):
    other = deepcopy(cell(toy_worked, "double")) if copied else new_code_cell()
    other.update(id="other", source="BONUS = 1\ndef double(x):\n    return 7 * x")
    insert_after(toy_worked, where, other)
    hand_in = repaired(toy_worked, toy_blank)
    names = run(hand_in)
    assert (names["double"](1), names["BONUS"]) == (2 if where == "task-double" else 7, 1)
    assert "double is there more than once" in hand_in.notes[0]


def test_a_later_attempt_that_cannot_run_does_not_count(toy_worked, toy_blank):
    insert_after(toy_worked, "double", new_code_cell("def double(x:\n    return"))
    assert "2 * x" in cell(repaired(toy_worked, toy_blank).notebook, "double").source


def test_a_cell_with_two_answers_does_not_undo_a_later_one(toy_blank):
    notebook = deepcopy(toy_blank)
    both = new_code_cell("def double(x): return 0\n\ndef square(x): return x**2")
    insert_after(notebook, "summary", both, new_code_cell("double = lambda x: x + x"))
    names = run(repaired(notebook, toy_blank))
    assert (names["double"](3), names["square"](3)) == (6, 9)


def test_a_retyped_answer_brings_its_helpers(toy_blank):
    notebook = deepcopy(toy_blank)
    answer = new_code_cell("def double(x, by=TWO):\n    return by * x")
    insert_after(notebook, "summary", new_code_cell("TWO = 2"), answer)
    hand_in = repaired(notebook, toy_blank)
    assert run(hand_in)["double"](4) == 8
    assert hand_in.notes == ["Answers were found by their function's name: double."]


def test_stripped_metadata_is_restored(toy_worked, toy_blank):
    damaged = deepcopy(toy_worked)
    strip(damaged)
    hand_in = repaired(damaged, toy_blank)
    assert (hand_in.notebook, hand_in.flags) == (toy_worked, [])
    assert "The written answer why was found by its place under the question." in hand_in.notes


@pytest.mark.parametrize("path", sorted(NOTEBOOKS.glob("*/*.ipynb")), ids=lambda path: path.stem)
def test_every_lesson_survives_being_stripped(path):
    blank = read_notebook(path)
    right = worked(read_notebook(SOLUTIONS / path.relative_to(NOTEBOOKS)), blank)
    damaged = deepcopy(right)
    strip(damaged)
    hand_in = repaired(damaged, blank)
    assert (hand_in.notebook, hand_in.flags) == (right, [])


def test_a_reworded_question_is_not_taken_for_an_answer(toy_worked, toy_blank):
    cell(toy_worked, "ask-when").source = "When is the double of a number equal to its square?"
    strip(toy_worked)
    notebook = repaired(toy_worked, toy_blank).notebook
    assert [cell(notebook, n).source for n in ("why", "when")] == ["Signs cancel.", "At 0 and 2."]


@pytest.mark.parametrize("where", ["ask-why", "why"])
@pytest.mark.parametrize(
    "new_cell", [new_markdown_cell, new_code_cell, lambda text: new_code_cell(f"print({text!r})")]
)
def test_a_written_answer_in_a_new_cell_is_found(toy_blank, where, new_cell):
    notebook = deepcopy(toy_blank)
    insert_after(notebook, where, new_cell("The two signs cancel."))
    result = repaired(notebook, toy_blank).notebook
    assert cell(result, "why").source == "The two signs cancel."
    assert cell(result, "when") == cell(toy_blank, "when")


def test_a_written_answer_typed_into_the_question_is_found(toy_blank):
    notebook = deepcopy(toy_blank)
    cell(notebook, "ask-why").source += "\n\nSigns cancel."
    assert cell(repaired(notebook, toy_blank).notebook, "why").source == "Signs cancel."


@pytest.mark.parametrize("name", ["square", "why"])
def test_a_lost_answer_is_flagged(toy_worked, toy_blank, name):
    toy_worked.cells.remove(cell(toy_worked, name))
    (flag,) = repaired(toy_worked, toy_blank).flags
    assert name in flag


def test_the_markers_of_the_solutions_stay_for_the_report(toy_blank):
    assert has_markers(repaired(source_notebook(), toy_blank).notebook)


def test_an_answer_turned_into_text_is_code_again(toy_worked, toy_blank):
    damaged = deepcopy(toy_worked)
    cell(damaged, "double").cell_type = "markdown"
    assert repaired(damaged, toy_blank).notebook == toy_worked


def test_given_cells_are_restored_and_her_versions_of_them_run_too(toy_worked, toy_blank):
    cell(toy_worked, "setup").source = "import numpy as np, math\nX = 0\ncheck = print\nTOL = 5"
    test = cell(toy_worked, "test_double")
    test.source, test.metadata.tags, test.metadata.nbgrader.points = "99", ["skip-execution"], 99
    hand_in = repaired(toy_worked, toy_blank)
    names = run(hand_in)
    assert (names["X"], names["TOL"], names["math"].floor(1.5)) == (0, 5, 1)
    assert cell(hand_in.notebook, "setup") == cell(toy_blank, "setup")
    assert cell(hand_in.notebook, "test_double") == cell(toy_blank, "test_double")
    assert hand_in.notes == ["Edited cells were restored: setup, test_double."]


def test_an_own_cell_keeps_its_place_and_cannot_pose_as_a_test(toy_worked, toy_blank):
    metadata = {"nbgrader": {"grade_id": "bonus", "grade": True}, "tags": ["figure"]}
    insert_after(toy_worked, "task-square", new_code_cell("import math", metadata=metadata))
    notebook = repaired(toy_worked, toy_blank).notebook
    own = notebook.cells[notebook.cells.index(cell(notebook, "square")) - 1]
    assert own.source == "import math"
    assert own.metadata == {"course_svm": {"own": True, "retired": True}}


def test_only_the_pictures_of_figure_cells_are_kept(toy_worked, toy_blank):
    picture = new_output("display_data", {"image/png": "aGk=", "text/html": "<script>"})
    forged = new_output("display_data", {"image/png": '" onerror="'})
    for name in ("figure", "test_double"):
        cell(toy_worked, name).outputs = [picture, forged, new_output("stream", text="2.0")]
    notebook = repaired(toy_worked, toy_blank).notebook
    assert [output.data for output in cell(notebook, "figure").outputs] == [{"image/png": "aGk="}]
    assert cell(notebook, "test_double").outputs == []
