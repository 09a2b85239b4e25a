"""What a student is told about her results on paper."""

import pytest

from course_svm import check, problem, results, solution
from course_svm.material import NOTEBOOKS
from course_svm.tasks.problem.form import Part
from course_svm.tasks.problem.variant import Variant
from course_svm.tasks.task import Mistake
from tests.checking.test_search import cell
from tests.lessons import REVIEWS, answers, notebook


def result_of(review, namespace):
    return str(eval(f"results({review!r})", namespace | {"results": results}))


@pytest.mark.parametrize("review", REVIEWS)
def test_a_review_ends_with_her_total(review):
    assert f'results("{review}")' in notebook(review).cells[-2].source
    said = result_of(review, answers(review))
    earned, _, most = said.partition("You have ")[2].split()[:3]
    assert earned == most and "lesson" not in said


def test_a_task_that_is_blank_or_was_never_run_counts_and_names_its_lesson():
    namespace = dict(answers("04b_review"))
    namespace["dual_by_hand"] = answers("04b_review", NOTEBOOKS)["dual_by_hand"]
    del namespace["margins_by_hand"]
    said = result_of("04b_review", namespace)
    assert "0 of 3 (its cell has not run)" in said and "0 of 4 (not attempted)" in said
    assert "12 of 19 points" in said and "[lesson 2](../02_lagrangian/02_lagrangian.ipynb)" in said


def test_solution_solves_the_variant_that_she_saw_last_and_says_so():
    task = problem("two_subgradient_steps", 1)
    said = str(solution("two_subgradient_steps"))
    assert said.endswith(str(task.solution())) and '"two_subgradient_steps", 1)' in said


@pytest.mark.parametrize(("typed", "words"), [(-0.67, "close"), (-0.6, "close"), (-2, "Scale")])
def test_a_rounded_result_is_not_taken_for_a_known_mistake(typed, words):
    variant = Variant(answer={"a": -2 / 3}, mistakes=[Mistake({"a": lambda a: a < 0}, "Scale.")])
    assert words in variant.mark([Part("a")], {"a": (typed,)})[1][0]


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("return dict(bound=1, alhpa=2)", "no part called `alhpa`: did you mean `alpha`?"),
        ("return dict(bound=sqrt(8))", "`from math import sqrt`"),
        ("bound = 1; raise NotImplementedError()", "Delete that line"),
        ("raise NotImplementedError(); return dict(bound=1)", "Delete that line"),
        ("raise NotImplementedError(); return dict(bound=...)", "Fill in the dots"),
    ],
)
def test_a_slip_in_typing_is_named(body, words):
    namespace = cell(f'def dual_by_hand():\n    """Text."""\n    {body}', student_id=lambda: "ana")
    assert words in str(check("dual_by_hand", namespace["dual_by_hand"]))
