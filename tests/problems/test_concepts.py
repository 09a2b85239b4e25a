"""Every concept question, by running it."""

import re
from collections import Counter

import numpy as np
import pytest

from course_svm import problem, quiz
from course_svm.catalog import PROBLEMS, exercises_of
from course_svm.lessons import LESSONS, _questions
from course_svm.tasks.problem import experiment

QUESTIONS = {n: q for each in _questions.QUESTIONS.values() for n, q in each.items()}
LESSON_OF = {n: lesson for lesson, each in _questions.QUESTIONS.items() for n in each}
HOLDS = {n: table["holds"] for each in _questions.tables().values() for n, table in each.items()}
every_question = pytest.mark.parametrize("name", QUESTIONS)


@every_question
def test_running_the_code_shows_the_right_choice_with_no_later_lesson(name):
    question = QUESTIONS[name]
    printed, namespace = experiment.run(question.code)
    assert eval(HOLDS[name], namespace), printed
    assert printed and "np." not in printed
    known = {
        exercise
        for lesson in LESSONS
        if lesson <= LESSON_OF[name]
        for exercise in exercises_of(lesson)
    }
    assert experiment.references(question.code) <= known


@every_question
def test_the_code_shown_runs_in_any_notebook_and_replaces_no_answer(name, capsys):
    code, printed = re.findall(r"(?s)```\w+\n(.*?)```", experiment.shown(QUESTIONS[name].code))
    notebook = {}
    with np.printoptions(precision=3, suppress=True):
        exec(code, notebook)
    assert capsys.readouterr().out == printed
    assert notebook.keys() == {"__builtins__", "experiment"}


@every_question
def test_one_choice_passes_and_each_other_has_its_own_explanation(name):
    question, task = QUESTIONS[name], problem(name, 3)
    explanations = dict(question.wrong)
    assert len(set(explanations.values())) == len(question.wrong) >= 2
    for letter, text in re.findall(r"(?m)^\((\w)\) (.*)", str(task)):
        report = task.check(choice=letter.upper())
        assert report.passed == (text == question.right)
        assert report.passed or explanations.pop(text) in report.mistake
    assert not explanations


def test_each_lesson_has_three_or_four_and_no_letter_is_a_good_guess():
    counts = Counter(LESSON_OF.values())
    assert set(counts) >= set(LESSONS) and set(counts.values()) <= {3, 4}
    assert not QUESTIONS.keys() & PROBLEMS.keys()
    right = Counter(re.findall(r"\((\w)\)[^\n]*✓", str(quiz(*counts))))
    assert right.total() == len(QUESTIONS) and max(right.values()) < len(QUESTIONS) / 2
