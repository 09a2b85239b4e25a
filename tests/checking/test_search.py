"""Finding the line that holds a slip. In the answers here, such a line ends in `# slip`."""

import ast
import importlib
import inspect
import itertools
import json
import linecache
import random
import subprocess
import sys
import textwrap
import time
import tracemalloc

import numpy as np
import pytest
from nbformat.v4 import new_notebook

from course_svm import check
from course_svm.catalog import COURSE, exercises_of, own_tasks
from course_svm.classroom.releasing.kit import build_kit
from course_svm.lessons import module_of
from course_svm.tasks.function.search.bounded import Budget, TooMuch
from course_svm.tasks.function.search.mutants import Mutants, unnoticed
from course_svm.tasks.function.search.rewriting import Rewriter
from course_svm.tasks.function.search.source import extracted
from tests.lessons import every_lesson


def cell(code, **variables):
    """Run code as a notebook does, which keeps its text."""
    code, namespace = textwrap.dedent(code).strip() + "\n", {"np": np} | variables
    name = f"<cell {hash(code)}>"
    linecache.cache[name] = (len(code), None, code.splitlines(keepends=True), name)
    exec(compile(code, name, "exec"), namespace)
    return namespace


def checked(code, **variables):
    """The report on the last function of `code`, and the lines in it that hold a slip."""
    namespace = cell(code, **variables)
    name, answer = list(namespace.items())[-1]
    lines = enumerate(inspect.getsourcelines(answer)[0], 1)
    return check(name, answer), tuple(number for number, line in lines if "# slip" in line)


NEVER_RESET = """
def discriminant(alpha, theta0, K_new, y):
    scores = []
    total = 0  # slip
    for row in K_new:
        for t in range(len(y)):
            total += alpha[t] * y[t] * row[t]
        scores.append(total + theta0)
    return scores
"""
FOUND = {
    "made twice in lines 3 and 4": """
        def dual_objective(alpha, K, y):
            total = 0
            for i in range(1, len(y)):  # slip
                for j in range(1, len(K)):  # slip
                    total += alpha[i] * alpha[j] * y[i] * y[j] * K[i, j]
            return sum(alpha) - total / 2""",
    "where a range or a count starts or ends": """
        def theta_from_alpha(alpha, X, y):
            n, theta = len(y), np.zeros(X.shape[1])
            for t in range(n - 1):  # slip
                theta += alpha[t] * y[t] * X[t]
            return theta""",
    "where the line stands": """
        def gram_matrix(X, Z=None):
            Z = X if Z is None else Z
            K = np.zeros((len(X), len(Z)))
            s = 0  # slip
            for i in range(len(X)):
                for j in range(len(Z)):
                    for k in range(X.shape[1]):
                        s += X[i, k] * Z[j, k]
                    K[i, j] = s
            return K""",
    "NumPy broadcasts the shapes": """
        def functional_margins(theta, theta0, X, y):
            f = X @ theta + theta0
            return y.reshape(-1, 1) * f  # slip""",
    "never uses `C`": """
        def kkt_violation(alpha, theta0, K, y, C, *, tol=1e-6):
            margins = y * (K @ (alpha * y) + theta0)
            return np.max(np.abs(alpha * (margins - 1)))  # slip""",
    "Line 3 computes": """
        def hinge_loss(theta, X, y):
            margins = y * (X @ theta)
            return np.logaddexp(0, -margins)  # slip""",
    "inside or outside a loop": NEVER_RESET,
    "which variable is used": '''
        def gram_matrix(X, Z=None):
            """A docstring counts as a line."""
            Z = X if Z is None else Z
            K = np.zeros((len(X), len(Z)))
            for i, j in np.ndindex(K.shape):
                K[i, j] = X[i] @ Z[i]  # slip
            return K''',
    "A small change in line 2": """
        def two_point_alpha(K11, K12, K22):
            distance = K11 - 2 * K12 - K22  # slip
            return 2 / distance""",
    "A small change in line 3": """
        def lagrangian_gradients(theta, theta0, alpha, X, y):
            slope = -np.sum(alpha * y)
            return theta - y @ X, slope  # slip""",
    "one and the same list": """
        def signed_gram(K, y):
            Q = [[0] * len(y)] * len(y)  # slip
            for i, j in np.ndindex(K.shape):
                Q[i][j] = y[i] * y[j] * K[i, j]
            return Q""",
    "is not an argument": """
        labels = np.array([1.0, -1.0])
        def signed_gram(K, y):
            signs = np.outer(y, labels)  # slip
            return signs * K""",
    "neither stored nor returned": """
        def slacks(theta, theta0, X, y):
            short = 1 - y * (X @ theta + theta0)
            np.maximum(short, 0)  # slip
            return short""",
    "Line 3 computes numbers that the course's answer does not use": """
        def project_onto_boundary(theta, theta0, X):
            scores = X @ theta + theta0
            steps = scores / np.linalg.norm(theta)  # slip
            return X + steps[:, None] * theta  # slip""",
}


@pytest.mark.parametrize("kind", FOUND)
def test_the_line_and_the_kind_of_slip_are_found(kind):
    report, slips = checked(FOUND[kind])
    assert report.lines == slips
    assert kind in report.finding.note


@pytest.mark.parametrize(
    "code",
    [
        """
        def ridge_loo_residuals(K, y, lam=1.0):
            G = np.linalg.inv(K + lam * np.eye(len(y)))
            return G @ y / (1 - np.diag(G))  # slip""",
        """
        def combine_kernels(kernels, weights):
            total = np.zeros(kernels[0].shape)
            for w, K in zip(weights, kernels):
                total = w * (total + K)  # slip
            return total""",
        """
        def subgradient_descent(X, y, C, order):
            from course_svm import hinge_subgradient_step as step
            path = [np.zeros(X.shape[1])]
            for i in order:
                path.append(step(path[-1], X[i], y[i], 1 / len(path), C, len(y)))
            return np.mean(path[1:], axis=0)  # slip""",
    ],
    ids=["edits disagree", "a factor cancels", "a slice"],
)
def test_no_kind_of_slip_is_named_for_an_edit_that_works_by_accident(code):
    report, slips = checked(code)
    assert report.lines == slips and "Look at" not in str(report)


def test_a_known_mistake_is_not_described_a_second_time_by_an_edit():
    report, slips = checked("""
        def dual_function(alpha, X, y):
            if alpha @ y > 1e-6 or alpha.min() < -1e-6:  # slip
                return -np.inf
            theta = (alpha * y) @ X
            return alpha.sum() - theta @ theta / 2""")
    assert report.lines == slips and "Look at" not in str(report)


SOLVE_DUAL = """
def solve_dual(K, y):
    from cvxopt import matrix, solvers
    n = len(y)
    parts = [np.outer(y, y) * K, -np.ones(n), -np.eye(n), np.zeros(n), y[None], np.zeros(1)]
    parts[{}] = {}
    return np.ravel(solvers.qp(*(matrix(1.0 * part) for part in parts))["x"])
"""


@pytest.mark.parametrize(
    ("position", "part", "words"),
    [(1, "np.ones(n)", "in P and q"), (2, "np.eye(n)", "Gx ≤ h"), (4, "np.ones((1, n))", "Ax = b")],
)
def test_her_program_decides_between_mistakes_with_the_same_result(position, part, words):
    report, _ = checked(SOLVE_DUAL.format(position, part))
    assert "All your multipliers are 0" in report.mistake and words in report.finding.note


def test_a_matrix_of_the_wrong_size_gets_no_advice_on_integers():
    report, _ = checked(SOLVE_DUAL.format(2, "-np.eye(n + 1)"))
    assert "size that does not fit" in report.mistake and "integers" not in str(report)
    report, _ = checked(SOLVE_DUAL.format(4, "np.ones((1, n), int)").replace("1.0 * ", ""))
    assert "holds integers" in report.mistake


def test_the_report_does_not_depend_on_the_clock(monkeypatch):
    before = str(checked(NEVER_RESET)[0])
    for clock in ("time", "thread_time", "process_time", "perf_counter", "monotonic"):
        monkeypatch.setattr(time, clock, itertools.count(step=100).__next__)
    assert str(checked(NEVER_RESET)[0]) == before


def test_a_route_holds_the_sizes_that_the_reference_and_its_steps_compute():
    case = COURSE["geometric_margins"].confirming()[0]
    theta, theta0, X, _ = case.arguments
    for value in (X @ theta, X @ theta + theta0, np.linalg.norm(theta), case.expected):
        assert np.isin(np.float32(np.abs(value)), case.route).all()
    assert (np.diff(case.route) > 0).all() and case.route.min() > 0


@pytest.mark.parametrize(
    "code",
    [
        """
        def kkt_violation(alpha, theta0, K, y, C, *, tol=1e-6):
            worst = 0.0
            for a, margin in zip(alpha, y * (K @ (alpha * y) + theta0)):
                if a <= tol * alpha.max():
                    worst = max(worst, 1 - margin)
                elif a >= C * (1 - tol):
                    worst = max(worst, margin - 1)
                else:
                    worst = max(worst, 1 - margin)  # slip
            return worst""",
        """
        def primal_value(theta, theta0, X, y):
            feasible = min(y * (X @ theta + theta0)) >= 1 - 10e-6  # slip
            return theta @ theta / 2 if feasible else np.inf""",
    ],
    ids=["other branch", "tolerance"],
)
def test_exactly_the_lines_with_a_slip_are_marked(code):
    report, slips = checked(code)
    assert report.lines == slips


def test_a_line_is_marked_in_an_answer_with_two_different_slips():
    report, slips = checked("""
        def hinge_subgradient(theta, x, y):
            if y * theta @ x < 1:
                return y * x  # slip
            return 0  # slip""")
    assert set(slips) <= set(report.lines)
    report, slips = checked("""
        def classify(scores):
            labels = np.zeros(len(scores))  # slip
            labels[np.asarray(scores) > 0] = 1  # slip
            return labels""")
    assert report.lines and set(report.lines) <= set(slips)


def test_no_small_change_is_promised_where_none_works():
    report, slips = checked("""
        def nystrom_features(K_new, K_landmarks):
            mu, U = np.linalg.eigh(K_landmarks)
            mu = np.maximum(mu, 1e-10 * mu.max())  # slip
            return K_new @ (U / np.sqrt(mu)) @ U.T""")
    assert set(slips) <= set(report.lines) and "small change" not in str(report)


def test_the_report_shows_her_own_code_as_text_and_never_the_mended_line():
    report, _ = checked(NEVER_RESET.replace("# slip", "# <b>"))
    assert "→  3      total = 0  # <b>" in str(report)
    assert "total = 0  # &lt;b&gt;</mark>" in report._repr_html_()
    assert [text for _, text in report.finding.code] == (
        NEVER_RESET.replace("# slip", "# <b>").strip().split("\n")
    )


def test_a_slip_in_a_helper_is_shown_there_and_lines_holds_its_call():
    report, slips = checked("""
        def quadratic(v, K):
            total = v @ K @ v
            return total - K[0, 0]
        def kernel_margin(alpha, K, y):
            squared = quadratic(alpha * y, K)  # slip
            return squared**-0.5""")
    assert report.lines == slips and "line 3 of `quadratic`" in str(report)


@pytest.mark.parametrize(
    "code",
    [
        "def hinge_loss(theta, X, y):\n    size = np.abs(X).sum(axis=1)\n    return np.sin(size)",
        "def kernel_margin(alpha, K, y):\n    top = np.trace(K)\n    return np.tanh(top) + 7",
        """
        def subgradient_descent(X, y, C, order):
            theta = np.zeros(X.shape[1])
            for i in order:
                theta = theta + np.tanh(X[i])
            return theta""",
    ],
)
def test_an_answer_to_another_question_is_told_of_no_slip(code):
    report, _ = checked(code)
    assert (
        not report.passed and "Look at" not in str(report) and "change" not in report.finding.note
    )


def test_an_edit_that_mends_only_the_visible_cases_is_not_believed(tmp_path, monkeypatch):
    (tmp_path / "exercises.py").write_text(
        "from course_svm import Exercise\ndef cube(x): return x**3\n"
        "E = Exercise(cube, 1, [(0.0,), (1.0,)], {'any': lambda rng: (rng.normal(),)})"
    )
    monkeypatch.chdir(tmp_path)
    report, _ = checked("def cube(x):\n    value = abs(x)\n    return value + 1")
    assert not report.passed and "small change" not in str(report)


def test_an_exception_shows_her_line_and_its_shapes_on_the_most_informative_case():
    report, slips = checked("""
        def gram_matrix(X, Z=None):
            Z = X if Z is None else Z
            return X.T @ Z  # slip""")
    X, Z = report.inputs
    assert report.lines == slips and "return X.T @ Z" in report.error
    assert report.shapes == f"X has shape {X.shape}\nZ has shape {Z.shape}" and len(X) != len(Z)


def test_where_python_stops_is_told_apart_from_where_the_slip_is():
    report, slips = checked("""
        def gram_matrix(X, Z=None):
            Z = X if Z is None else Z
            K = np.zeros((len(X), len(X)))  # slip
            for i, j in np.ndindex(len(X), len(Z)):
                K[i, j] = X[i] @ Z[j]
            return K""")
    assert report.lines == slips and "Python stops in line 5." in str(report)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("total = total + data.sum()", "`data` is not an argument"),
        ("rows = [[0] * 2] * 2; rows[0][0] = 1", "all rows of `rows`"),
        ("np.append(y, 1)", "neither stored nor returned"),
    ],
)
def test_a_trap_of_python_is_named_even_if_no_edit_mends_the_answer(line, words):
    code = f"def kernel_margin(alpha, K, y):\n total = K[0, 0]\n {line}\n return np.sin(total)"
    report, _ = checked(code, data=np.arange(50_000.0))
    assert report.lines == (3,) and words in str(report)


def test_an_answer_without_source_is_reported_without_lines():
    report = check("signed_gram", eval("lambda K, y: K + 1"))
    assert report.mistake and report.lines == ()


def test_a_slip_is_not_mistaken_for_a_missing_return_or_a_constant():
    assert "None" in (said := check("select_pair", lambda *case: (0, None)).mistake)
    assert "`return`" not in said
    errors = {
        case.arguments[0].tobytes(): (1 - case.expected) * len(case.arguments[1])
        for case in COURSE["cross_validation_error"].record(None).visible
    }
    said = check("cross_validation_error", lambda K, *_: errors[K.tobytes()]).mistake
    assert "same value" not in said


def test_inputs_show_the_digits_that_matter():
    def expanded(X, Z, gamma):
        return np.exp(-gamma * ((X**2).sum(1)[:, None] - 2 * X @ Z.T + (Z**2).sum(1)))

    report = check("gaussian_kernel", expanded)
    assert report.inputs[0].min() > 1e6
    np.testing.assert_array_equal(ast.literal_eval(report.given["X"]), report.inputs[0])


OWN = """
from course_svm import Exercise
def spread(x): return x.max() - x.min()
E = Exercise(spread, 1, [([1, 4],), ([2, -1, 7],)], {"any": lambda rng: (rng.normal(size=5),)})
"""
OWN_ANSWER = """
def spread(x):
    high = np.max(x)
    low = np.max(x)  # slip
    return high - low
"""


def test_an_instructors_own_exercise_needs_no_list_of_mistakes(tmp_path, monkeypatch):
    (tmp_path / "exercises.py").write_text(OWN)
    monkeypatch.chdir(tmp_path)
    report, slips = checked(OWN_ANSWER)
    assert report.lines == slips


def test_a_missing_last_step_is_suspected_at_the_return(tmp_path, monkeypatch):
    (tmp_path / "exercises.py").write_text(OWN.replace("x.max() - x.min()", "(x / 3).cumsum()"))
    monkeypatch.chdir(tmp_path)
    report, slips = checked("def spread(x):\n    thirds = x / 3\n    return thirds  # slip")
    assert set(slips) <= set(report.lines)


def test_a_kit_finds_lines_from_public_cases_alone(tmp_path):
    (tmp_path / "exercises.py").write_text(OWN)
    exercises = own_tasks(tmp_path) | {"discriminant": COURSE["discriminant"]}
    (folder := tmp_path / "student").mkdir()
    kit = build_kit(new_notebook(), exercises, folder)
    (folder / "work.py").write_text(
        f"import numpy as np, course_svm\nassert course_svm.__path__ == [{str(kit.resolve())!r}]\n"
        f"{OWN_ANSWER}{NEVER_RESET}"
        "print([list(course_svm.check(f.__name__, f).lines) for f in (spread, discriminant)])"
    )
    assert json.loads(subprocess.check_output([sys.executable, "work.py"], cwd=folder)) == [
        [3],
        [3],
    ]


def test_no_public_case_is_a_hidden_one_even_if_its_generator_repeats_it(tmp_path):
    fixed = OWN.replace(
        "(rng.normal(size=5),)})", "[(rng.normal(size=5),), ([8, 9],)]}, samples=2)"
    )
    (tmp_path / "exercises.py").write_text(fixed)
    exercise = own_tasks(tmp_path)["spread"]
    public = [*exercise.record(None).visible, *exercise.confirming()]
    hidden = {case.arguments[0].tobytes() for case in exercise.record(0).hidden["any"]}
    assert len(public) == 6 and not hidden & {case.arguments[0].tobytes() for case in public}


def test_the_search_changes_no_variable_and_prints_nothing(capfd):
    namespace = cell(
        """
        def gram_matrix(X, Z=None, calls=[]):
            global count
            count += 1
            calls.append(np.random.rand() + random.random())
            log.append(rng.normal())
            scratch[0] += 1
            print("working")
            return X @ (X if Z is None else X).T""",
        **{"count": 0, "log": [], "scratch": np.zeros(1), "random": random},
        rng=np.random.default_rng(0),
    )
    answer, runs = namespace["gram_matrix"], len(COURSE["gram_matrix"].record(None).visible)
    random.seed(0)
    np.random.seed(0)
    assert check("gram_matrix", answer).lines == (8,)
    assert namespace["count"] == namespace["scratch"][0] == len(answer.__defaults__[1]) == runs
    assert [*namespace["log"], namespace["rng"].normal()] == list(
        np.random.default_rng(0).normal(size=runs + 1)
    )
    assert np.random.rand() == np.random.RandomState(0).rand(runs + 1)[-1]
    assert capfd.readouterr() == ("", "")


def test_an_answer_that_writes_a_file_is_not_run_again(tmp_path):
    code = "def signed_gram(K, y):\n    with open(path, 'a') as f: f.write('x')\n    return -K"
    checked(code, path=str(tmp_path / "log"))
    assert (tmp_path / "log").read_text() == "x" * len(COURSE["signed_gram"].record(None).visible)


def test_edits_that_never_end_do_not_stop_the_search():
    report, slips = checked("""
        def theta_from_alpha(alpha, X, y):
            theta, t = np.zeros(X.shape[1]), 0
            while t != len(y):
                theta = theta + alpha[t] * y[t] * X[0]  # slip
                t += 1
            return theta""")
    assert report.lines == slips


@pytest.mark.parametrize(
    "code",
    [
        "while True: pass",
        "while True:\n try: abs(1)\n except BaseException: pass",
        "def f(n): return n and f(n - 1) + f(n - 1)\nf(100)",
        "a = [1]\nfor x in a: a.append(x)",
        "a = 'x'\nwhile True: a += a",
        "import itertools\nsum(itertools.count())",
        "import itertools\nlist(itertools.permutations(range(30)))",
        "import math\nmath.factorial(10**9)",
        "import sympy\nsympy.expand(sum(sympy.symbols('a:z')) ** 150)",
        "sum(range(10**12))",
        "9 ** 9**9",
        "[0] * 10**9",
        "np.ones((2000, 2000, 200))",
        "np.arange(0, 1, 1e-9)",
        "np.outer(large, large)",
        "large[:, None] * large",
        "a = np.ones(2)\nwhile True: a = np.kron(a, a)",
    ],
)
def test_code_that_loops_or_allocates_is_stopped(code):
    budget, tree = Budget(20_000), ast.parse(code)
    compiled = compile(Rewriter([tree]).rewritten(tree), "<edited>", "exec")
    namespace = budget.guards() | Rewriter([]).names() | {"np": np, "large": np.ones(20_000)}
    importlib.import_module("sympy")
    hooks = sys.gettrace(), sys.getprofile()
    tracemalloc.start()
    try:
        with pytest.raises(TooMuch):
            budget.run(lambda: exec(compiled, namespace), 20_000)
        assert tracemalloc.get_traced_memory()[1] < 100e6
    finally:
        tracemalloc.stop()
    assert (sys.gettrace(), sys.getprofile()) == hooks


def test_a_debuggers_tracer_stays_and_the_check_still_watches():
    from course_svm import gram_matrix

    started, before = set(), sys.gettrace()
    sys.settrace(lambda frame, *_: started.add(frame.f_code.co_name))
    try:
        report = check("gram_matrix", gram_matrix)
    finally:
        sys.settrace(before)
    assert "own solution" in report.mistake and "gram_matrix" in started


@every_lesson
def test_the_limits_of_a_trial_leave_room_for_a_right_answer(lesson):
    loops = importlib.import_module(f"tests.exercises.loops.{module_of(lesson)}")
    for name, exercise in exercises_of(lesson).items():
        # That answer takes a helper from another file, and so is not searched.
        if exercise.kind == "exercise" and name != "transform_and_fit":
            check(name, answer := getattr(loops, name))
            with unnoticed():
                mutants = Mutants(extracted(answer), Budget(10**8), [])
                cases = (*exercise.record(None).visible, *exercise.confirming())
                assert all(case.passes(mutants.unedited(case)) for case in cases), name
