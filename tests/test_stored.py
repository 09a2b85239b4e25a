"""Generated files that version 1.0 saved. Every release must read them: never make them anew.

The course has the toy lesson, one graded hand-in and one manual mark. Its kit is left out, and its
gradebook is kept as SQL.
"""

import csv
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from course_svm.classroom.course import Course
from course_svm.cli import main

STORED = Path(__file__).with_name("stored")
SCORES = {
    "test_gram_matrix": 1,
    "test_signed_gram": 1,
    "test_dual_objective": 1,
    "test_two_point_alpha": 2,
    "test_solve_dual": 3,
    "test_support_vectors": 1,
    "test_offset_median": 3,
    "test_discriminant": 0,  # the labels are left out
    "test_kernel_margin": 1,
    "test_margin_from_multipliers": 2,
    "written_leave_one_out": None,  # found, and waiting to be marked
}


@pytest.fixture
def course(tmp_path, monkeypatch):
    root = shutil.copytree(STORED / "course", tmp_path / "course")
    with closing(sqlite3.connect(root / "gradebook.db")) as database:
        database.executescript((root / "gradebook.sql").read_text("utf-8"))
    monkeypatch.chdir(root)
    return Course.open()


def run(*commands):
    for command in commands:
        assert main(command.split()) == 0, command


def put_notebook(folder):
    folder.mkdir(parents=True)
    shutil.copy(STORED / "03_dual.ipynb", folder)


def test_a_saved_notebook_gets_the_same_scores(course):
    put_notebook(course.submitted("student-001", "03_dual"))
    run("init .", "release 3", "grade 3 --jobs 1")
    with course.gradebook() as gradebook:
        grades = gradebook.find_submission_notebook("03_dual", "03_dual", "student-001").grades
        assert {g.name: g.auto_score for g in grades if g.name in SCORES} == SCORES


def test_a_saved_notebook_shows_in_progress(tmp_path, capsys):
    put_notebook(tmp_path / "03_dual")
    assert main(["progress", str(tmp_path)]) == 0
    (line,) = (line for line in capsys.readouterr().out.splitlines() if "03_dual" in line)
    assert " 9/" in line and line.endswith("discriminant")


def test_a_graded_course_is_exported_regraded_and_released_with_its_mark(course):
    def exported():
        run("export")
        with open("grades.csv", encoding="utf-8", newline="") as file:
            (row,) = csv.DictReader(file)
        return row["student_id"], row["duedate"], row["score"], row["max_score"], row["note"]

    expected = ("studentgenerated_101", "2027-01-15 17:00:00", "2.5", "6", "")
    assert exported() == expected
    for commands in (["grade 20 --jobs 1 --timeout 40"], ["release 20", "grade 20 --jobs 1"]):
        run(*commands)  # the stored run had another time limit, so the notebook runs again
        assert exported() == expected
        page = (course.feedback(expected[0], "20_toy") / "20_toy.html").read_text("utf-8")
        assert "Name the signs." in page and "That is the double." in page

    Path("sheet.csv").write_bytes(b"Student,ID,Toy (7)\nGenerated,101,\n")
    run("export --into sheet.csv --lesson 20 --column Toy")
    assert Path("sheet-filled.csv").read_bytes() == b"Student,ID,Toy (7)\nGenerated,101,2.5\n"
