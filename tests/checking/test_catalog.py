"""An instructor's own exercises."""

import numpy as np
import pytest

from course_svm import Exercise, check

OWN = """
import numpy as np
from course_svm import Exercise, Mistake

def error_rate(scores, y):
    return np.mean(y * scores <= 0)

EXERCISES = [
    Exercise(
        error_rate, points=2, visible=[([1, -1], [1, 1]), ([1, -1, -2], [1, 1, 1])],
        hidden={"any": lambda rng: (rng.normal(size=9), np.ones(9))},
        mistakes=[Mistake(lambda s, y: np.sum(y * s <= 0), "That is a count.")],
    )
]
heavier = Exercise.like("signed_gram", points=7)
"""


def test_a_lesson_folders_file_adds_and_overrides(tmp_path, monkeypatch):
    folder = tmp_path / "week two"
    folder.mkdir()
    (folder / "exercises.py").write_text(OWN)
    monkeypatch.chdir(folder)
    assert check("error_rate", lambda s, y: np.mean(s * y < 0), hidden=True).points == 2
    assert check("error_rate", lambda s, y: sum(s * y < 0)).mistake == "That is a count."
    assert check("signed_gram", lambda K, y: K * y * y[:, None]).points == 7
    (folder / "exercises.py").write_text(OWN.replace("points=7", "points=4"))
    assert check("signed_gram", lambda K, y: K * y * y[:, None]).points == 4


def test_an_unrelated_exercises_py_is_not_run(tmp_path, monkeypatch):
    (tmp_path / "exercises.py").write_text("raise SystemExit")
    monkeypatch.chdir(tmp_path)
    assert check("signed_gram", lambda K, y: K * y * y[:, None]).points == 1


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"points": 0}, "positive"),
        ({"visible": [[1.0, 2.0]]}, "tuples"),
        ({"hidden": {}}, "kind of case"),
        ({"reference": lambda x: x}, "not a lambda"),
        ({"hidden": {"dull": lambda rng: ([1, 0],)}}, "same answer"),
        ({"hidden": {"bare": lambda rng: rng.normal(size=3)}}, "must be a tuple"),
        ({"visible": [([np.nan],)]}, "reference fails.*NaN"),
    ],
)
def test_a_faulty_declaration_names_its_fault(changes, words):
    with pytest.raises(ValueError, match=words):
        Exercise.like("support_vectors", **changes).record(0)
