"""The data sets of the estimators' benchmark. docs/performance.md lists the files and credits."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn import datasets
from sklearn.preprocessing import MinMaxScaler, StandardScaler

Array = NDArray[Any]

FILES = [
    "svmguide1",
    "svmguide1.t",
    "spambase.data",
    "mnist_5k.csv.gz",
    "letter-recognition.data",
    "concrete.csv",
]


class Task(NamedTuple):
    """Training and test rows, with the RBF settings to use on them."""

    name: str
    X: Array
    y: Array
    X_test: Array
    y_test: Array
    C: float
    gamma: float

    @property
    def label(self) -> str:
        return f"{self.name}, {len(self.X):,} × {self.X.shape[1]}"


class Tasks(NamedTuple):
    """What the tables are run on."""

    binary: list[Task]
    multiclass: Task
    regression: list[Task]


def from_folder(folder: Path) -> Tasks:
    """The public data sets."""
    X, y, X_test, y_test = datasets.load_svmlight_files([folder / name for name in FILES[:2]])
    guide = np.vstack([X.toarray(), X_test.toarray()]), np.r_[y, y_test]
    spam = _shuffled(np.loadtxt(folder / "spambase.data", delimiter=","))
    pixels, digit = _shuffled(np.loadtxt(folder / "mnist_5k.csv.gz", delimiter=","))
    table = np.loadtxt(folder / "letter-recognition.data", str, delimiter=",", skiprows=1)
    shapes, letter = table[:, 1:].astype(float), table[:, 0]
    concrete = _shuffled(np.loadtxt(folder / "concrete.csv", delimiter=",", skiprows=1))
    unit = MinMaxScaler((-1, 1))
    binary = [
        _task("svmguide1", *guide, len(y), unit, 2, 2),
        _task("spambase", *spam, 3600, StandardScaler(), 10, 1 / 57),
        _task("MNIST odd or even", pixels / 255, digit % 2, 4000, None, 10, 0.02),
        _task("letter A–M or N–Z", shapes, letter < "N", 16000, unit, 10, 2),
    ]
    regression = [_task("concrete", *concrete, 800, StandardScaler(), 10, 1 / 8), _friedman()]
    return Tasks(
        binary, _task("letter, 26 classes", shapes, letter, 16000, unit, 10, 2), regression
    )


def bundled() -> Tasks:
    """What scikit-learn ships or generates."""
    cancer = _shuffled(np.column_stack(datasets.load_breast_cancer(return_X_y=True)))
    pixels, digit = _shuffled(np.column_stack(datasets.load_digits(return_X_y=True)))
    diabetes = _shuffled(np.column_stack(datasets.load_diabetes(return_X_y=True)))
    binary = [
        _task("breast cancer", *cancer, 450, StandardScaler(), 10, 1 / 30),
        _task("digits odd or even", pixels / 16, digit % 2, 1400, None, 10, 0.2),
        generated(8000),
    ]
    regression = [_task("diabetes", *diabetes, 350, StandardScaler(), 1, 0.02), _friedman()]
    multiclass = _task("digits, 10 classes", pixels / 16, digit, 1400, None, 10, 0.2)
    return Tasks(binary, multiclass, regression)


def generated(n: int) -> Task:
    """Two overlapping classes of two Gaussian clusters each."""
    X, y = datasets.make_classification(
        n + n // 4, 20, n_informative=6, class_sep=1.5, flip_y=0.005, random_state=0
    )
    return _task("generated", X, y, n, StandardScaler(), 1, 0.05)


def _friedman() -> Task:
    X, y = datasets.make_friedman1(5000, noise=1.0, random_state=0)
    return _task("generated (Friedman 1)", X, y, 4000, StandardScaler(), 10, 0.05)


def _shuffled(table: Array) -> tuple[Array, Array]:
    table = np.random.default_rng(0).permutation(table)
    return table[:, :-1], table[:, -1]


def _task(name: str, X: Array, y: Array, n: int, scaler: Any, C: float, gamma: float) -> Task:
    X = np.ascontiguousarray(scaler.fit(X[:n]).transform(X) if scaler else X)
    return Task(name, X[:n], y[:n], X[n:], y[n:], C, gamma)
