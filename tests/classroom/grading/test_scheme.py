"""Test cells as instructors write them."""

import pytest

from course_svm.classroom.errors import CourseError
from course_svm.classroom.grading.scheme import prepare
from tests.classroom.grading import small
from tests.classroom.grading.small import FULL, LESSON


def scheme_with(tmp_path, source):
    course = small.new_course(tmp_path)
    scheme = prepare(course, LESSON, dict.fromkeys(FULL, "pass") | {"test_length": source})
    return scheme, small.worked(course)


def test_asserts_beside_a_check_run_and_hidden_ones_only_in_the_second_round(tmp_path):
    source = 'check("length", length)\nassert secret\ncheck("length", other, hidden=True)'
    scheme, notebook = scheme_with(tmp_path, source)
    first, second = scheme.rounds(notebook)
    assert not [step for step in first if "secret" in step.source]
    assert "assert secret" in [step.source for step in second]
    calls = [(step.source, "987654" in step.cases) for step in first[-2:]]
    assert calls == [("other", False), ("other", True)]


def test_a_cell_without_a_hidden_check_is_graded_on_the_visible_cases(tmp_path):
    scheme, _ = scheme_with(tmp_path, 'check("length", length)')
    assert not scheme.tests["test_length"].check.full.hidden


def test_a_hidden_check_that_the_kernel_would_have_to_run_is_refused(tmp_path):
    with pytest.raises(CourseError, match="test_length may hold one hidden check"):
        scheme_with(tmp_path, 'assert check("length", length, hidden=True)')
