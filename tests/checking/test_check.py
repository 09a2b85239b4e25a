"""`check` and `solved`, as a student meets them."""

import logging
import math
import sys
import warnings

import cvxopt
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import sympy as sp
from IPython.core.formatters import DisplayFormatter
from sklearn.metrics.pairwise import linear_kernel

import course_svm
from course_svm import check, solved


def scores(alpha, theta0, K_new, y):
    return K_new @ (alpha * y) + theta0


def gram(X, Z=None):
    return X @ (X if Z is None else Z).T


def update(theta, G, g, eta, eps):
    return theta - eta * g / np.sqrt(eps + G + g**2), G + g**2


def then(function, change):
    return lambda *case: change(function(*case))


@pytest.mark.parametrize(
    "form",
    [list, tuple, iter, cvxopt.matrix, pd.Series, sp.Matrix, np.float32]
    + [lambda v: v[:, None], lambda v: v[None], lambda v: [np.array([x]) for x in v]],
)
def test_any_container_of_the_right_numbers_passes(form):
    assert check("discriminant", then(scores, form), hidden=True).points == 2


@pytest.mark.parametrize("form", [scipy.sparse.csr_array, then(cvxopt.matrix, cvxopt.sparse)])
def test_sparse_matrices_pass(form):
    assert check("gram_matrix", then(gram, form)).passed


def test_a_column_passes_with_a_remark():
    assert "(n, 1)" in str(check("discriminant", then(scores, lambda v: v[:, None])))
    assert "(n, 1)" not in str(check("discriminant", scores))


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda v: -v, "sign is reversed"),
        (lambda v: 3 * v, "3 times"),
        (lambda v: v + 7, "off by +7"),
        (lambda v: v * np.nan, "NaN"),
        (lambda v: v / 0, "infinite"),
        (lambda v: v + 1e-4, "Very close"),
        (lambda v: v.astype(int), "integers"),
        (lambda v: None, "`return` missing"),
        (lambda v: "1.0", "`str`"),
        (lambda v: {"x": v}, "`dict`"),
        (lambda v: v * 1j, "not real numbers"),
        (lambda v: v.sum(), "single number"),
        (lambda v: np.outer(v, v), "shape (2, 2)"),
        (lambda v: (v, 1.0), "several things"),
        (lambda v: [[[1], [1, 2]], 3], "differ in length"),
        (lambda v: np.zeros(10**6), "far more numbers"),
        (lambda v: iter(int, 1), "far more numbers"),
        (lambda v: v @ np.ones(5), "shapes do not fit"),
        (lambda v: sys.exit(1), "SystemExit"),
        (lambda v: input(), "nobody types"),
    ],
)
def test_a_failure_that_is_no_known_mistake_is_still_named(change, words):
    report = check("discriminant", then(scores, change))
    assert (report.passed, report.score, report.points) == (False, 0, 0)
    assert words in str(report)


@pytest.mark.parametrize("answer", [None, 3, "text", lambda: 1, print, object])
def test_check_never_raises(answer):
    assert check("discriminant", answer, hidden=True).points == 0


@pytest.mark.parametrize(
    ("name", "answer", "words"),
    [
        ("two_point_alpha", lambda a, b, c: a ^ 2, "a power is"),
        ("two_point_alpha", lambda a, b, c: 2 / (a - 2) * b + c / 3, "your formula"),
        ("margin_from_multipliers", lambda alpha: 1 / (alpha * alpha), "a.dot(b)"),
        ("signed_gram", lambda K, y: K ^ 2, "a power is"),
        ("signed_gram", lambda K, y: y > 0 & K, "in brackets"),
        ("signed_gram", lambda K, y: np.max(0, K), "np.maximum"),
        ("signed_gram", lambda K, y: y[y > 1].max(), "group is empty"),
        ("signed_gram", lambda K, y: K[y], "must be an integer"),
        ("signed_gram", lambda K, y: K(y), "needs its `*`"),
        ("signed_gram", lambda K, y: math.sqrt(K), "`math`"),
        ("signed_gram", lambda K, y: list(len(y)), "`range`"),
        ("signed_gram", lambda K, y: np.linalg.inv(0 * K), "with `LinAlgError`"),
        ("signed_gram", lambda K, y: course_svm.theta_from_alpha(y, K, K), "refuses what you pass"),
        ("two_point_alpha", lambda a, b, c: sp.Sum(b**a, (a, 0, sp.oo)), "infinite sum"),
        ("adagrad_update", then(update, reversed), "wrong order"),
        ("signed_gram", lambda K: K, "too few arguments"),
        ("solve_dual", lambda K, y: cvxopt.solvers.qp(K, y), "`cvxopt.matrix`"),
        ("lagrangian_gradients", lambda t, t0, a, X, y: (X, 0), "first thing that you return"),
        ("support_vectors", lambda a: np.where(a > 1e-6 * a.max()), "`len` is 1"),
    ],
)
def test_a_slip_of_the_language_gets_advice(name, answer, words):
    assert words in str(check(name, answer))


def _zeroed(K, *place):
    K[place] = 0
    return K


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda K: K[::-1], "right rows, but in another order"),
        (lambda K: K[:, ::-1], "right columns, but in another order"),
        (lambda K: _zeroed(K, 0), "wrong only in row 0 (counted from 0), where you have 0"),
        (lambda K: K + np.eye(*K.shape), "wrong only on the diagonal"),
        (lambda K: _zeroed(K, 0, 0), "wrong only at `[0, 0]`"),
        (lambda K: K + np.abs(K), "each wrong number is too large"),
        (np.abs, "some have the wrong sign"),
    ],
)
def test_a_true_statement_is_made_about_the_values(change, words):
    said = check("gram_matrix", then(gram, change)).mistake
    assert words in said and "special" not in said


def test_a_part_or_a_factor_is_blamed_only_if_every_case_agrees():
    def averaged(theta, G, g, eta, eps):
        return update(theta, 0.9 * G, g, eta, eps)

    assert "only the" not in check("adagrad_update", averaged).mistake
    assert "times" not in check("adagrad_update", averaged).mistake


def test_a_traceback_shows_the_students_own_line():
    def answer(alpha, theta0, K_new, y):
        return np.dot(K_new, np.ones(7))

    assert "return np.dot(K_new, np.ones(7))" in str(check("discriminant", answer))


def test_changing_an_argument_fails_and_does_not_reach_the_next_check():
    def answer(alpha, theta0, K_new, y):
        alpha *= y
        return K_new @ alpha + theta0

    assert "changes `alpha` in place" in check("discriminant", answer).mistake
    assert check("discriminant", scores).passed


def test_prints_warnings_and_logs_are_kept_out_of_the_cell(capfd, caplog):
    def noisy(*case):
        print("x" * 10**6)
        print("oops", file=sys.stderr)
        warnings.warn("careful", stacklevel=1)
        logging.error("logged")
        return scores(*case)

    with warnings.catch_warnings(action="error"), np.errstate(all="raise"):
        assert check("discriminant", noisy, hidden=True).passed
    assert capfd.readouterr() == ("", "") and not caplog.records
    assert 1000 < len(str(check("discriminant", then(noisy, np.negative)))) < 3000


def test_a_failure_gives_the_smallest_case_to_debug_with():
    report = check("gram_matrix", then(gram, lambda K: K + 1))
    np.testing.assert_array_equal(report.inputs[0], [[1, 0], [1, 2]])
    report.inputs[0][:] = 0
    assert check("gram_matrix", then(gram, np.negative)).inputs[0].any()


def test_numbers_are_shown_as_a_person_writes_them():
    report = check("dual_objective", lambda alpha, K, y: alpha[0] / 3)
    assert (report.expected, report.yours) == ("1.5", "0.333333")


def test_a_notebook_sees_bare_points_and_escaped_html():
    def answer(*case):
        raise ValueError("<script>alert(1)</script>")

    formatter = DisplayFormatter()
    shown, _ = formatter.format(check("discriminant", answer))
    assert shown["text/plain"] == "0.0"
    assert "<script>" not in shown["text/html"] and "&lt;script&gt;" in shown["text/html"]
    assert formatter.format(check("discriminant", scores))[0]["text/plain"] == "2.0"


def test_hidden_reports_give_partial_credit_and_kinds_but_no_values():
    seen = []
    check("discriminant", lambda alpha, *_: seen.append(alpha.sum()))

    def answer(alpha, theta0, K_new, y):
        if len(K_new) == 9 and alpha.sum() not in seen:
            raise ValueError(f"secret {alpha}")
        return scores(alpha, theta0, K_new, y)

    assert "Hidden cases decide" in str(check("discriminant", answer))
    report = check("discriminant", answer, hidden=True)
    assert report.score == pytest.approx(2 / 3) and report.inputs is None
    assert "more new examples than training ones" in str(report)
    assert "secret" not in str(report) + report._repr_html_()


def test_the_seed_comes_from_the_environment(monkeypatch):
    def last_case():
        seen = []
        check("gram_matrix", lambda X, Z=None: seen.append(X.sum()), hidden=True)
        return seen[-1]

    monkeypatch.delenv("COURSE_SVM_SEED", raising=False)
    default = last_case()
    monkeypatch.setenv("COURSE_SVM_SEED", "0")
    assert last_case() == default
    monkeypatch.setenv("COURSE_SVM_SEED", "1")
    assert last_case() != default


@pytest.mark.parametrize("body", ["return K", "raise NotImplementedError()"])
def test_a_failure_through_an_earlier_answer_says_to_mend_that(body):
    cells = {}
    exec(f"def signed_gram(K, y): {body}", cells)
    exec("def dual_objective(a, K, y): return a.sum() - a @ signed_gram(K, y) @ a / 2", cells)
    assert "mend signed_gram first" in check("dual_objective", cells["dual_objective"]).mistake


def test_ready_made_solutions_earn_nothing_but_earlier_lessons_may_be_used():
    assert "own solution" in check("gram_matrix", course_svm.gram_matrix).mistake
    assert "scikit-learn" in check("gram_matrix", linear_kernel, hidden=True).mistake

    def answer(alpha, theta0, K_new, y):
        return course_svm.decision_values(alpha * y, theta0, K_new)

    assert check("discriminant", answer, hidden=True).passed


def test_a_derivation_passes_in_any_form_and_names_a_symbol_left_in():
    assert check("two_point_alpha", lambda a, b, c: 1 / sp.expand((a + c) / 2 - b)).passed
    assert "`theta`" in check("two_point_alpha", lambda a, b, c: a * sp.Symbol("theta")).mistake
    assert "equation" in check("two_point_alpha", lambda a, b, c: sp.Eq(a, b)).mistake
    assert "sp.sqrt" in check("two_point_alpha", lambda a, b, c: np.sqrt(a)).mistake


def test_an_unknown_name_gets_a_guess():
    with pytest.raises(ValueError, match="did you mean 'offset_median'"):
        check("offset_medain", gram)


def test_solved_names_what_is_left(capsys):
    cells = {"solved": solved, "gram_matrix": gram}
    assert eval("solved('gram_matrix')", cells)
    assert not eval("solved('gram_matrix', 'signed_gram')", cells)
    assert capsys.readouterr().out.startswith("This kernel has not run the code of signed_gram.")


def test_an_earlier_exercise_may_be_called_but_not_its_helper_nor_a_later_one():
    from course_svm.steps import dual

    def margin(squared_norm):
        return check("kernel_margin", lambda *case: squared_norm(*case) ** -0.5)

    assert margin(lambda a, K, y: 2 * (a.sum() - dual.dual_objective(a, K, y))).passed
    assert "own solution" in margin(dual._squared_norm).mistake
    later = check("solve_dual", lambda K, y: course_svm.solve_soft_dual(K, y, np.inf))
    assert "own solution" in later.mistake


def test_scikit_learns_preprocessors_are_no_models():
    from sklearn.preprocessing import LabelEncoder

    def signed(K, y):
        numbers = LabelEncoder().fit([-1, 1]).transform(y)
        return np.where(numbers[:, None] == numbers, K, -K)

    assert check("signed_gram", signed).passed
