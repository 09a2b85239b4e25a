"""A released kit in a student's hands: beside its notebook, apart from it, and as one file."""

import json
import os
import shutil

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook
from nbgrader.validator import Validator

from course_svm.classroom.handins.reading import read_notebook
from tests.classroom.toy import LESSON, NOTEBOOK, cell, run


@pytest.fixture
def kit(toy_template, tmp_path):
    return shutil.copytree(toy_template.release(LESSON), tmp_path / "my kit")


def test_a_notebook_apart_from_its_kit_says_what_belongs_where(toy_blank, kit, tmp_path):
    opening = [cell(toy_blank, "kit-opening")]
    assert run(opening, kit) == ""
    assert f"holds no kit. Unzip {LESSON}.zip" in run(opening, tmp_path)
    (kit / "course_svm/contents.json").write_text(json.dumps({"name": "03_dual"}))
    assert "holds the kit of 03_dual" in run(opening, kit)


def test_the_last_cell_runs_the_saved_notebook_from_the_top(toy_worked, toy_blank, kit):
    closing = toy_worked.cells[-1:]
    cell(toy_worked, "double").source = "def double(x): return twice * x"
    toy_worked.cells.insert(-1, new_code_cell("%matplotlib inline\ntwice = 2"))
    nbformat.write(toy_worked, kit / NOTEBOOK)
    assert "✓ Every answer is there" in run(closing, kit)

    cell(toy_worked, "square").source = "def square(x): return helper_that_was_deleted(x)"
    cell(toy_worked, "test_square").source = "pass"
    cell(toy_worked, "why").source = cell(toy_blank, "why").source
    toy_worked.cells.remove(cell(toy_worked, "when"))
    nbformat.write(toy_worked, kit / NOTEBOOK)
    faults = [line for line in run(closing, kit).splitlines() if line.startswith("✗")]
    assert [line.split(":")[0] for line in faults] == ["✗ square", "✗ why", "✗ when"]


def test_the_last_cell_checks_the_file_that_was_saved_last(toy_worked, kit, monkeypatch):
    monkeypatch.setenv("JPY_SESSION_NAME", NOTEBOOK)  # The kernel keeps it after Save As.
    nbformat.write(toy_worked, kit / "mine.ipynb")
    nbformat.write(new_notebook(), kit / "Untitled.ipynb")
    os.utime(kit / NOTEBOOK, (0, 0))
    said = run(toy_worked.cells[-1:], kit)
    assert "Checking mine.ipynb" in said and "✓ Every answer is there" in said


def test_validate_names_blank_and_wrong_answers_and_stops_a_loop(toy_worked, toy_blank, kit):
    def failures():
        nbformat.write(toy_worked, kit / NOTEBOOK)
        return [c["raw_error"] for c in Validator().validate(str(kit / NOTEBOOK)).get("failed", [])]

    assert failures() == []
    cell(toy_worked, "double").source = cell(toy_blank, "double").source
    cell(toy_worked, "square").source = "def square(x):\n    while True:\n        pass"
    cell(toy_worked, "why").source = cell(toy_blank, "why").source
    shorten = "from course_svm.notebook import validation; validation._clock.seconds = 2"
    toy_worked.cells.insert(
        toy_worked.cells.index(cell(toy_worked, "square")), new_code_cell(shorten)
    )
    blank, endless, unwritten = failures()
    assert blank.startswith("○ double: not attempted yet")
    assert "Validate stopped this cell, which took more than 2 seconds" in endless
    assert unwritten == "You did not provide a response."


def test_the_single_file_runs_alone_in_an_empty_folder(toy_template, tmp_path):
    alone = read_notebook(toy_template.root / "release" / NOTEBOOK)
    probe = new_code_cell("print(check('double', lambda x: x + x).passed, check.__code__)")
    opening = cell(alone, "kit-opening")
    said = run([opening, cell(alone, "setup"), opening, probe], tmp_path)
    assert said.startswith("True") and "course_svm-" in said
    assert not list(tmp_path.iterdir())
