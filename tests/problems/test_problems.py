"""Every pencil problem against a second solver. COURSE_SVM_TEST_VARIANTS=200 tries more."""

import os
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
import sympy as sp

from course_svm import problem
from course_svm.catalog import BY_LESSON, PROBLEMS
from course_svm.lessons import LESSONS
from course_svm.tasks.problem.form import agree
from tests.problems import peers

VARIANTS = range(int(os.environ.get("COURSE_SVM_TEST_VARIANTS", "6")))
every_problem = pytest.mark.parametrize("name", [name for name in PROBLEMS if PROBLEMS[name].parts])


def perturbed(part, value, rng):
    entries = list(part.read(value))
    if part.subset:
        return set(entries) ^ {rng.integers(1, part.size + 1)}
    i = rng.integers(len(entries))
    if part.words:
        entries[i] = rng.choice([word for word in part.words if word != entries[i]])
    else:
        entries[i] += rng.choice([-0.013, 0.013])
    return entries


@every_problem
def test_a_second_solver_passes_and_a_small_change_to_any_part_fails(name):
    parts, rng = PROBLEMS[name].parts, np.random.default_rng(0)
    for variant in VARIANTS:
        task = problem(name, variant)
        answer = getattr(peers, name)(**task.given)
        assert task.check(**answer).points == PROBLEMS[name].points, (variant, answer)
        for part in parts:
            report = task.check(**answer | {part.name: perturbed(part, answer[part.name], rng)})
            assert report.score == pytest.approx(1 - 1 / len(parts))
            assert report.mistake.count("is wrong") == 1
            assert f"`{part.name}` is wrong" in report.mistake


@every_problem
def test_the_worked_solution_ends_in_an_answer_that_passes(name):
    for variant in VARIANTS:
        task = problem(name, variant)
        worked = str(task.solution())
        typed = worked.rpartition("**Answer:** ")[2].strip("`")
        assert task.check(**eval(f"dict({typed})")).passed
        for text in (worked, str(task)):
            assert text.count("$") % 2 == 0 and text.count("{") == text.count("}")
            assert "np." not in text and "nan" not in text and "+ -" not in text


@every_problem
def test_every_slip_with_a_value_is_named_on_some_variant(name):
    kind, listed, named = PROBLEMS[name], set(), set()
    for variant in range(3 if name == "match_c_and_gamma" else 25):
        key = kind.variant(**problem(name, variant).given)
        for slip in key.mistakes:
            ((about, value),) = slip.answer.items()
            (part,) = (part for part in kind.parts if part.name == about)
            if not callable(value):
                listed.add(slip.diagnosis)
                entries = tuple(np.ravel(value).tolist())
                if slip.diagnosis in " ".join(key.mark([part], {part.name: entries})[1]):
                    named.add(slip.diagnosis)
    assert named == listed


def test_most_variants_of_the_hard_margin_differ_and_have_small_whole_numbers():
    given = [problem("hard_margin_by_hand", variant).given for variant in range(200)]
    assert len({frozenset(map(tuple, each["X"])) for each in given}) >= 190
    assert all(each["X"].dtype.kind == "i" and abs(each["X"]).max() <= 4 for each in given)


def test_the_answer_to_another_variant_gets_a_report_and_no_pass():
    task = problem("hard_margin_by_hand", 7)
    report = task.check(theta=[1, 0], theta0=-2, alpha=[0.25, 0.25, 0.5, 0, 0], margin=1)
    assert list(task.given) == ["X", "y"] and not report.passed
    assert "no offset separates" in report.mistake


def test_every_lesson_has_a_problem():
    lessons = {lesson for lesson, tasks in BY_LESSON.items() if tasks.keys() & PROBLEMS}
    assert lessons == set(LESSONS)


def test_the_slips_of_the_hard_margin_are_told_apart():
    kind = PROBLEMS["hard_margin_by_hand"]
    X, y = np.array([[3, 1], [3, -1], [1, 0], [4, 2], [0, 1]]), np.array([1, 1, -1, 1, -1])
    key = kind.variant(X, y)
    for part, value, words in [
        ("theta", (2.0, 0.0), "direction is right"),
        ("theta", (-1.0, 0.0), "toward the class +1"),
        ("theta", (0.0, 1.0), "no offset separates"),
        ("theta", (1.0, 0.2), "wider margin"),
        ("theta0", (2.0,), "sign is reversed"),
        ("alpha", (0.25, 0.25, -0.5, 0.0, 0.0), "products of α and y"),
        ("alpha", (0.2, 0.2, 0.5, 0.1, 0.0), "does not lie on the margin"),
        ("alpha", (0.5, 0.5, 0.5, 0.0, 0.0), "Σ αy = 0"),
        ("alpha", (0.5, 0.5, 1.0, 0.0, 0.0), "must be θ"),
        ("margin", (2.0,), "whole band"),
    ]:
        assert words in key.mark(kind.parts, {part: value})[1][0]


@pytest.mark.parametrize(
    "written",
    [
        [1 / 3, -2],
        (0.333, -2.0),
        [Fraction(1, 3), -2],
        ["1/3", "−2"],
        "(1/3, -2)",
        sp.Matrix([sp.Rational(1, 3), -2]),
        np.array([[0.3334], [-2]]),
    ],
)
def test_numbers_may_be_written_in_many_ways(written):
    assert agree(PROBLEMS["hard_margin_by_hand"].parts[0].read(written), (1 / 3, -2))


@pytest.mark.parametrize(
    "theta",
    [[..., 1], None, [1], [1, 2, 3], "1/0, 1", [np.nan, 1], [1j, 0], [[1], 2], {}, print]
    + [[10**400, 1], [sp.Symbol("a"), 1], [True, False]],
)
def test_what_cannot_be_read_is_reported_and_never_raised(theta):
    report = problem("hard_margin_by_hand", 1).check(theta=theta)
    assert report.points == 0 and "`theta` must be a list of 2 numbers" in report.mistake


@pytest.mark.parametrize("theta", [..., [..., ...]])
def test_a_part_that_has_only_its_dots_is_missing(theta):
    report = problem("hard_margin_by_hand", 1).check(theta=theta, theta0=0, alpha=[0] * 5, margin=0)
    assert "`theta` is still missing" in report.mistake


def test_changing_the_given_numbers_does_not_change_the_answer():
    task = problem("hard_margin_by_hand", 1)
    answer = peers.hard_margin_by_hand(**task.given)
    task.given["X"] *= 2
    assert task.check(**answer).passed


def test_a_wrong_name_or_variant_is_explained():
    with pytest.raises(ValueError, match="did you mean 'hard_margin_by_hand'"):
        problem("hard_margin_by_hnad")
    with pytest.raises(TypeError, match="student="):
        problem("hard_margin_by_hand", "ab1234")


@every_problem
def test_no_fixed_guess_earns_more_than_a_quarter(name):
    """The parts are marked apart, so the best guess is the commonest answer to each."""
    kind = PROBLEMS[name]
    keys = [kind.variant(**kind.sheet(str(n)).given) for n in range(min(kind.pool // 2, 300))]
    shares = []
    for part in kind.parts:
        answers = [part.read(key.answer[part.name]) for key in keys]
        guesses = Counter(map(part.filled, answers))
        commonest = max(answers, key=lambda answer: guesses[part.filled(answer)])
        shares.append(np.mean([agree(commonest, answer) for answer in answers]))
    assert np.mean(shares) <= 1 / 4
