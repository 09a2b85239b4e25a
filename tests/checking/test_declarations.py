"""An instructor's tasks without a release: the guide, faults, plain data and functions."""

import re
import textwrap
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from course_svm import AsSet, Choice, Exercise, Satisfies, check, problem
from course_svm.classroom.releasing.vetting import try_out
from course_svm.declarations import blaming, read_folder
from course_svm.errors import CourseError
from course_svm.tasks import wire
from course_svm.tasks.function.carried import carried, restored
from course_svm.tasks.variants import sheet_for

HEAD = """\
from pathlib import Path
import numpy as np
from course_svm import Choice, Exercise, HeldOut, Mistake, Problem, Satisfies, Variant
"""
TWICE = '''
def twice(x):
    """Return 2x."""
    return 2 * x
CASES = dict(visible=[(1,)], hidden={"any": lambda rng: (rng.normal(),)})
'''


@pytest.fixture
def declare(tmp_path, monkeypatch):
    """Writes tasks/mine.py, and returns its tasks as `compose` takes them."""
    (tmp_path / "tasks").mkdir()
    (tmp_path / "course-svm.json").write_text("{}")
    monkeypatch.chdir(tmp_path)

    def declare(code):
        (tmp_path / "tasks" / "mine.py").write_text(HEAD + code, "utf-8")
        folder = read_folder(tmp_path)
        folder.require_sound()
        cells = {}
        for name, each in folder.declared.items():
            try_out(each, seed=1)
            with blaming(each.path, name):
                cells[name] = each.task.cells({})
        return cells

    return declare


def answer_in(cells, name):
    namespace = {"student_id": lambda: "example"}
    exec("\n".join([*cells.setup, cells.answer]), namespace)
    return namespace[name]


GUIDE = (Path(__file__).parents[2] / "docs" / "tasks.md").read_text("utf-8")
EXAMPLES = re.findall(r"(?ms)^```python\n(.*?)^```", GUIDE.partition("## Changing a task")[0])


@pytest.mark.filterwarnings("ignore:invalid escape")
@pytest.mark.parametrize("code", [code for code in EXAMPLES if "points=" in code], ids=lambda c: "")
def test_the_guides_examples_write_cells_that_earn_their_points(code, declare, tmp_path):
    rows = np.random.default_rng(0).normal(size=(300, 2))
    np.savetxt(tmp_path / "tasks" / "mail.csv", np.c_[rows, rows[:, 0] > 0], delimiter=",")
    ((name, cells),) = declare(code).items()
    assert check(name, answer_in(cells, name), hidden=True).passed


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("T = Exercise(twice, **CASES)", "line 9: twice: add points=... to its declaration"),
        (
            "T = Exercise(twice, point=1, **CASES)",
            "twice: .*rename point=.*takes reference, points",
        ),
        ("T = Exercise(twice, 0, **CASES)", "twice: points must be a positive"),
        ("T = Exercise(twice, 1, [1, 2], {})", r"twice: visible must list tuples"),
        ("T = Exercise(twice, 1, [(1,)], {'a': [(1,)]})", "twice: hidden must map"),
        ("T = Exercise(twice, 1, [(1,)], {'a': lambda rng: rng.nromal()})", "line 9: twice: Attr"),
        ("T = Exercise(twice, 1, [(1, 2)], CASES['hidden'])", "twice: the reference fails"),
        ("T = Exercise(twice, 1, [(Path(),)], CASES['hidden'])", "twice: a kit cannot carry"),
        ("T = Exercise(twice, 1, **CASES, compare=lambda x: True)", "twice: .*write compare=Sat"),
        (
            "T = Exercise(twice, 1, **CASES, compare=Satisfies(lambda r, x: r < x - 9))",
            "own result",
        ),
        (
            "def f(r, x): return r == twice(x)\n"
            "T = Exercise(twice, 1, **CASES, compare=Satisfies(lambda r, x: f(r, x)))",
            "twice: .* uses `twice`, and so would give a solution",
        ),
        (
            "from course_svm import gram_matrix\n"
            "T = Exercise(twice, 1, **CASES, use=lambda f, x: gram_matrix([[f(x)]]))",
            "uses `gram_matrix`",
        ),
        ("def f(x): return x\nT = Exercise(f, 1, **CASES)", "f: give the reference a docstring"),
        ("def f(x): return abs\nT = Exercise(f, 1, **CASES)", "f: .*use="),
        ("class M: pass\nT = Exercise(M, 1, **CASES)", "M: say how the answer is used"),
        (
            "T = Exercise(twice, 1, [([0, 1, 1],)], compare=HeldOut([0, 1, 1], 0.9))",
            "twice: .* accuracy of 0.333, .* lower the limit",
        ),
        ("T = [Exercise(twice, p, **CASES) for p in (1, 2)]", "two tasks are called twice"),
        ("X = np.loadtxt('tasks/x.csv')", "line 9: FileNotFoundError: .*with_name"),
        ("T = AsSet()", "Add: from course_svm import AsSet"),
        ("def p(rng): return 'text'\nT = Problem(p, 1)", "p: its function must return Variant"),
        ("T = Problem(lambda rng: None, 1)", "a task's name is that of its answer"),
        (
            "def p(rng): return Variant(str(np.random.rand()), {'a': 1})\nT = Problem(p, 1)",
            "p: .*Take all random numbers from its argument",
        ),
        (
            "def p(rng): return Variant('?', {'a': [1] * rng.integers(1, 4)})\nT = Problem(p, 1)",
            "p: `a` must always be a list of",
        ),
        ("def p(rng): return Variant('?', {'a': 'yes'})\nT = Problem(p, 1)", "p: .*words="),
        ("T = Choice('c', '?', 1, ['a'], [])", "c: give at least one right and one wrong"),
        ("T = Choice('c', '?', 1, ['a'], ['a'])", "c: a choice is listed twice"),
        (r"T = Choice('c', '$\theta$', 1, ['a'], ['b'])", 'c: .*r"..."'),
        ("T = Choice('which one', '?', 1, ['a'], ['b'])", "which one: a task's name"),
    ],
    ids=lambda text: text[:24],
)
def test_a_fault_names_the_file_the_task_and_the_remedy(code, words, declare):
    with pytest.raises(CourseError, match=rf"^tasks/mine\.py.*{words}"):
        declare(TWICE + code)


def test_helpers_and_comments_stay_inside_the_solution(declare):
    code = '''
        from collections import Counter, deque
        SCALE, y = 3, "a variable with the name of a parameter"
        def helper(x): return SCALE * x

        def f(y, shift=SCALE):  # SECRET
          """Return a `deque`."""
          # SECRET
          return list(deque([helper(y) + Counter()[0] + len("""a
          b""")]))
        T = Exercise(f, 1, [(1,)], {"any": lambda rng: (rng.normal(),)})
    '''
    cells = declare(textwrap.dedent(code))["f"]
    stub = re.sub(r"(?s)### BEGIN.*END SOLUTION", "", cells.answer) + str(cells.setup)
    assert "deque" in stub and not re.search("SECRET|helper|Counter", stub)
    assert check("f", answer_in(cells, "f"), hidden=True).passed


def test_a_problem_of_her_own_can_be_tried_in_the_course_folder(declare):
    declare(
        "def p(rng): return Variant('Is 1 < 2?', {'holds': True, 'K': np.eye(2)}, steps='Yes.')\n"
        "T = Problem(p, 2)"
    )
    task = problem("p", 3)
    assert task.check(holds="true", K=[[1, 0], [0, 1]]).passed
    assert task.check(holds=False, K=[1, 0, 0, 1]).points == 1
    assert "**1.** Yes." in str(task.solution())


def judged(reference, answer, **fields):
    """The report on `answer`, with the key and the reply sent as the grader sends them."""
    hidden = {"any": lambda rng: (rng.normal(),)}
    key = wire.loads(wire.dumps(Exercise(reference, 1, [(2,)], hidden, **fields).record(None)))
    return key.judge(wire.loads(wire.dumps(key.prompt.collect(answer))))


def nested(x):
    return {"w": np.array([x, 1 / 3]), (1, 2): {"a", "b"}, "rest": [None, "text"]}


def itself(x):
    loop = []
    loop.append(loop)
    return loop


def doubling(x):
    for _ in range(19):
        x = [x] * 50
    return x


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (lambda x: {"rest": (None, "text"), (1.0, 2): frozenset("ba"), "w": [2, 0.33333333]}, None),
        (lambda x: nested(x) | {"w": [2, 0.3]}, "differs"),
        (lambda x: nested(x) | {"w": [2]}, "too few items"),
        (lambda x: nested(x) | {"b": 0}, "a key too many"),
        (lambda x: nested(x) | {(1, 2): {"a"}}, "lacks an item"),
        (lambda x: nested(x) | {"rest": [None, "Text"]}, "differs from the expected text"),
        (lambda x: list(nested(x)), "is a list, but should be a dict"),
        (lambda x: None, "`return` missing"),
        (lambda x: {"w": print}, "may hold only numbers"),
        (lambda x: {"w": 10**400}, "far too large"),
        (lambda x: "x" * 10**6, "far more"),
        (lambda x: np.broadcast_to(0.0, (10**6, 10**6)), "far more"),
        (lambda x: iter(int, 1), "far more"),
        (doubling, "far more"),
        (itself, "nested more than 20"),
    ],
)
def test_plain_data_of_any_shape_is_compared_or_refused(answer, words):
    report = judged(nested, answer)
    assert report.passed if words is None else words in report.mistake


@pytest.mark.parametrize(("answer", "words"), [(doubling, "far more"), (itself, "nested more")])
def test_numbers_have_the_same_limits(answer, words):
    assert words in judged(abs, answer).mistake


def test_a_reply_that_is_too_deep_is_not_decoded():
    with pytest.raises(ValueError):
        wire.loads('{"Data":{"dict":[["content",' + "[" * 30 + "]" * 30 + "]]}}")


def test_an_error_in_the_tasks_own_use_is_not_blamed_on_a_line():
    def adder(x):
        return lambda z: x + z

    report = judged(adder, eval("lambda x: x + 1", {}), use=lambda make, x: make(x)(1))
    assert report.mistake.startswith("The code that uses your answer stopped with `TypeError`")
    assert "make(x)(1)" in str(report)


def test_words_can_be_compared_as_a_set():
    def words(x):
        return [("a", x), ("b", 1)]

    assert judged(words, lambda x: {("b", 1), ("a", 2)}, compare=AsSet()).passed
    assert not judged(words, lambda x: [("b", 2), ("a", 1)], compare=AsSet()).passed


@pytest.mark.parametrize("result", [[], np.nan, [1, 1], "1"])
def test_a_careless_condition_does_not_pass_what_is_no_result(result):
    rule = Satisfies(lambda r, x: not np.any(r > x))
    assert judged(abs, lambda x: 1, compare=rule).passed
    assert not judged(abs, lambda x: result, compare=rule).passed


def test_a_function_is_shown_with_the_numbers_that_it_was_given():
    g = 0.5
    assert repr(carried(lambda x, c=2: np.exp(-g * x), ())) == (
        "lambda x, c: np.exp(-g * x), with g = 0.5 and c = 2"
    )
    assert repr(carried(partial(power, 3), ())) == "a function (power), with x = 3"


def test_the_text_says_if_scikit_learn_may_be_used(declare):
    for flag in (False, True):
        cells = declare(f"{TWICE}T = Exercise(twice, 1, **CASES, scikit_learn={flag})")["twice"]
        assert ("You may use scikit-learn" in cells.text) == flag


def power(x, n):
    return x * power(x, n - 1) if n else 1


def test_a_carried_function_computes_what_the_original_does():
    shift = np.array([1.0, 2.0])
    pair = [lambda x: x + shift, lambda x: x - shift]
    curried = (lambda a: lambda x, b=2: a * x * b)(5)  # fmt: skip
    for function in (*pair, curried, partial(power, n=3), np.tanh, np.linalg.norm):
        copy = restored(wire.loads(wire.dumps(carried(function, ()))))
        np.testing.assert_array_equal(copy(np.array([3.0, 4.0])), function(np.array([3.0, 4.0])))


@pytest.mark.parametrize(
    ("taken", "score"), [("AB", 1), ("A", 1 / 2), ("ABx", 2 / 3), ("ABxyz", 0), ("", 0), ("x", 0)]
)
def test_a_choice_earns_its_share_of_right_less_its_share_of_wrong(taken, score):
    question = Choice("c", "?", 1, right=["A", "B"], wrong=["x", "y", "z"])
    key = question.record(7)
    lines = re.findall(r"\((\w)\) (\w)", sheet_for(question, 7, "ann").page.text)
    letters = [letter for letter, text in lines if text in taken]
    answer = eval("lambda: letters", {"letters": letters, "student_id": lambda: "ann"})
    report = key.judge(key.prompt.collect(answer))
    assert report.score == pytest.approx(score) and sorted(report.chosen) == list(taken)
