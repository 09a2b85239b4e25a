"""Time the estimators against scikit-learn's, and print Markdown tables.

Times are median CPU seconds on one thread, from runs that alternate between the two models. A pair
of figures is always ours / theirs. Memory is the rise in a fresh process's peak resident size.
"""

import argparse
import multiprocessing
import os
import pickle
import platform
import subprocess
import sys
import tempfile
import threading
import time
import tracemalloc
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from operator import methodcaller
from pathlib import Path
from typing import Any

import numpy as np
import psutil
import scipy
import sklearn
from estimator_tasks import (
    FILES,
    Array,
    Task,
    Tasks,
    bundled,
    clusters,
    easy_pairs,
    from_folder,
    generated,
    generated_text,
    library_text,
    small,
)
from scipy.spatial.distance import cdist
from sklearn.exceptions import ConvergenceWarning
from sklearn.kernel_ridge import KernelRidge
from sklearn.svm import SVC, LinearSVC
from threadpoolctl import threadpool_limits

from course_svm import KernelRidgeRegressor, KernelSVC, LinearSVM

Row = dict[str, str]

# A fork server imports the libraries once, where spawning would for every measurement.
_FRESH = "forkserver" if "forkserver" in multiprocessing.get_all_start_methods() else "spawn"


def kernel_table(tasks: Tasks) -> Iterator[Row]:
    """KernelSVC against SVC: RBF kernel, tol 1e-3, cache 200 MB"""
    for task in tasks.wanted(tasks.binary + tasks.others):
        yield _against_svc(task)


def small_table(tasks: Tasks) -> Iterator[Row]:
    """KernelSVC against SVC on small sets, at the default settings"""
    for task in tasks.wanted(small()):
        yield _against_svc(task, memory=False)


def classes_table(tasks: Tasks) -> Iterator[Row]:
    """KernelSVC against SVC on many small classes"""
    sizes = [(50, 10), (50, 20), (100, 10), (100, 20), (100, 30)]
    for task in tasks.wanted(clusters(*size) for size in sizes):
        yield _against_svc(task, memory=False)


def worst_table(tasks: Tasks) -> Iterator[Row]:
    """KernelSVC against SVC in the worst cases that we know"""
    for task in tasks.wanted(easy_pairs()):
        yield _against_svc(task, memory=False)


def large_c_table(tasks: Tasks) -> Iterator[Row]:
    """KernelSVC against SVC at C = 1000"""
    for task in tasks.wanted(tasks.binary):
        yield _against_svc(task._replace(C=1000), memory=False)


def linear_table(tasks: Tasks) -> Iterator[Row]:
    """LinearSVM against LinearSVC with the hinge loss: C = 1, no intercept, default tolerances"""
    for task in tasks.wanted(tasks.binary):
        yield _against_linear_svc(task, intercept=False, memory=True)


def text_table(tasks: Tasks) -> Iterator[Row]:
    """LinearSVM against LinearSVC with the hinge loss, on TF-IDF text: C = 1"""
    for task in tasks.wanted(make(L) for make in (generated_text, library_text) for L in (2, 20)):
        for intercept in (True, False):
            row = {"Data": task.label, "Intercept": "yes" if intercept else "no"}
            yield row | _against_linear_svc(task, intercept, memory=False)


def ridge_table(tasks: Tasks) -> Iterator[Row]:
    """KernelRidgeRegressor against KernelRidge: RBF kernel"""
    for task in tasks.wanted(tasks.regression):
        lam, gamma = 1 / task.C, task.gamma
        models = [
            KernelRidgeRegressor(lam, gamma=gamma),
            KernelRidge(lam, kernel="rbf", gamma=gamma),
        ]
        yield _compare(models, task, "Dual objective", lambda m, t: -m.dual_coef_ @ t.y, True)


def growth_table(tasks: Tasks) -> Iterator[Row]:
    """Memory that a fit allocates, in MB, at one size and at ten times that size"""
    kernel = KernelSVC(gamma=0.05, cache_size=20)
    cases = [
        ("rows", kernel, [generated(n) for n in (3000, 30_000)]),
        ("classes", kernel, [clusters(L, 10) for L in (40, 400)]),
        ("non-zeros", LinearSVM(), [generated_text(2, n) for n in (4000, 40_000)]),
        ("classes", LinearSVM(), [generated_text(L, 2000) for L in (10, 100)]),
    ]
    for what, model, pair in cases:
        for task in tasks.wanted(pair):
            tracemalloc.start()
            fitted = sklearn.clone(model).fit(task.X, task.y)
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            sizes = {"X": len(pickle.dumps(task.X)), "Model": len(pickle.dumps(fitted))}
            yield {
                "Data": task.label,
                "Estimator": type(model).__name__,
                "What grows tenfold": what,
                "Cache": str(getattr(model, "cache_size", "")),
            } | {name: f"{size / 2**20:.1f}" for name, size in (sizes | {"Peak": peak}).items()}


def memory_table(tasks: Tasks) -> Iterator[Row]:
    """KernelSVC on 100,000 generated rows: fit, then predict 25,000 more"""
    task = generated(100_000)
    if not tasks.wanted([task]):
        return
    model = KernelSVC(C=task.C, gamma=task.gamma)
    model, peak, seconds, score = _in_fresh_process(model, task)
    yield {
        "Data": task.label,
        "Data, MB": f"{task.X.nbytes / 2**20:.0f}",
        "cache_size, MB": str(model.cache_size),
        "Peak, MB": f"{peak:.0f}",
        "Time, s": f"{seconds:.1f}",
        "Support vectors": f"{len(model.support_):,}",
        "Relative gap": f"{model.duality_gap_ / model.objective_:.0e}",
        "Test score": f"{score:.4f}",
    }


def threads_table(tasks: Tasks) -> Iterator[Row]:
    """Wall-clock time on two threads, as a share of that on one"""
    for task in tasks.wanted([*tasks.others, clusters(100, 30), generated_text(20)]):
        if len(set(task.y)) > 2:
            text = "text" in task.name
            model = LinearSVM() if text else KernelSVC(C=task.C, gamma=task.gamma)
            models = [sklearn.clone(model).set_params(n_jobs=n) for n in (2, 1)]
            fit = _race(models, methodcaller("fit", task.X, task.y), clock=time.perf_counter)
            yield {
                "Data": task.label,
                "Fit, s": _pair(fit, ".3g"),
                "Ratio": f"{fit[0] / fit[1]:.2f}",
            }


def start_table(tasks: Tasks) -> Iterator[Row]:
    """CPU seconds for the first fit of a process, with nothing compiled and afterwards"""
    program = (
        "import time; from course_svm import KernelSVC; start = time.process_time(); "
        "KernelSVC().fit([[0], [1]], [0, 1]); print(time.process_time() - start)"
    )
    with tempfile.TemporaryDirectory() as folder:
        command, variables = (
            [sys.executable, "-c", program],
            os.environ | {"NUMBA_CACHE_DIR": folder},
        )
        for name in ("the first", "a later one"):
            seconds = float(subprocess.check_output(command, env=variables))
            yield {"Process": name, "Fit, s": f"{seconds:.2f}"}


TABLES = {
    "kernel": kernel_table,
    "small": small_table,
    "classes": classes_table,
    "worst": worst_table,
    "large-c": large_c_table,
    "linear": linear_table,
    "text": text_table,
    "ridge": ridge_table,
    "growth": growth_table,
    "memory": memory_table,
    "threads": threads_table,
    "start": start_table,
}


def _against_svc(task: Task, memory: bool = True) -> Row:
    models = [svm(C=task.C, gamma=task.gamma, kernel=task.kernel) for svm in (KernelSVC, SVC)]
    return _compare(models, task, "Dual objective", _dual_objective, memory)


def _against_linear_svc(task: Task, intercept: bool, memory: bool) -> Row:
    peer = LinearSVC(loss="hinge", fit_intercept=intercept, random_state=0)
    models = [LinearSVM(fit_intercept=intercept), peer]
    return _compare(models, task, "Primal objective", _hinge, memory)


def _compare(
    models: list[Any],
    task: Task,
    objective_name: str,
    objective: Callable[[Any, Task], float],
    memory: bool,
) -> Row:
    """A table's row for our model and its peer."""
    fit = _race(models, lambda model: model.fit(task.X, task.y))
    row = {"Data": task.label, "Fit, s": _pair(fit, ".3g"), "Fit ratio": f"{fit[0] / fit[1]:.2f}"}
    row[objective_name] = _pair((objective(model, task) for model in models), ".8g")
    predict = _race(models, lambda model: model.predict(task.X_test), least=1)
    row["Predict ratio"] = f"{predict[0] / predict[1]:.2f}"
    if memory:
        peaks = [_in_fresh_process(sklearn.clone(model), task)[1] for model in models]
        row["Peak, MB"] = _pair(peaks, ".0f")
    scores = [model.score(task.X_test, task.y_test) for model in models]
    return row | {"Test score": _pair(scores, ".4f")}


def _race(
    models: list[Any], action: Callable[[Any], Any], least: int = 3, clock: Any = time.process_time
) -> Array:
    """Each model's median time over `least` turns, or up to 21 while they take under a second."""
    turns: list[list[float]] = []
    while len(turns) < least or (len(turns) < 21 and np.sum(turns) < 1):
        turns.append([])
        for model in models:
            start = clock()
            action(model)
            turns[-1].append(max(clock() - start, 1e-6))
    return np.median(turns, axis=0)


def _in_fresh_process(model: Any, task: Task) -> tuple[Any, float, float, float]:
    with ProcessPoolExecutor(1, multiprocessing.get_context(_FRESH)) as pool:
        return pool.submit(_watched, model, task).result()


def _watched(model: Any, task: Task) -> tuple[Any, float, float, float]:
    """Fit and score. Returns the model, the peak rise in MB, the CPU seconds and the score."""
    _settle()
    process, finished = psutil.Process(), threading.Event()
    sizes = [process.memory_info().rss]

    def watch() -> None:
        while not finished.wait(0.002):
            sizes.append(process.memory_info().rss)

    threading.Thread(target=watch, daemon=True).start()
    start = time.thread_time()
    score = model.fit(task.X, task.y).score(task.X_test, task.y_test)
    finished.set()
    return model, (max(sizes) - sizes[0]) / 2**20, time.thread_time() - start, score


def _dual_objective(model: Any, task: Task) -> float:
    """Σα − ½‖θ‖², summed over the pairs of classes, from the fitted attributes alone."""
    ends, total = np.cumsum(model.n_support_), 0.0
    rows = np.split(np.arange(ends[-1]), ends[:-1])
    for s, t in zip(*np.triu_indices(len(ends), k=1)):
        beta = np.r_[model.dual_coef_[t - 1, rows[s]], model.dual_coef_[s, rows[t]]]
        points = model.support_vectors_[np.r_[rows[s], rows[t]]][beta != 0]
        beta, K = beta[beta != 0], points @ points.T
        if task.kernel == "rbf":
            K = np.exp(-task.gamma * cdist(points, points, "sqeuclidean"))
        total += np.abs(beta).sum() - beta @ K @ beta / 2
    return total


def _hinge(model: Any, task: Task) -> float:
    """½‖θ‖² + Σ hinge, summed over the SVMs. The intercept is free, as in LinearSVM."""
    positive = model.classes_[-len(model.coef_) :]
    y = np.where(task.y[:, None] == positive, 1, -1)
    scores = task.X @ model.coef_.T + model.intercept_
    return np.sum(model.coef_**2) / 2 + np.maximum(0, 1 - y * scores).sum()


def _pair(values: Iterable[float], style: str) -> str:
    return " / ".join(format(value, style) for value in values)


def _settle() -> None:
    """Use one thread, and load the solvers. LIBLINEAR's objective replaces its complaints."""
    KernelSVC().fit([[0], [1]], [0, 1])
    threadpool_limits(1)
    warnings.filterwarnings("ignore", "Liblinear failed to converge", ConvergenceWarning)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, metavar="FOLDER", help=f"holds {', '.join(FILES)}")
    parser.add_argument("--table", choices=TABLES, action="append", help="default: all of them")
    parser.add_argument("--rows", default="", metavar="TEXT", help="only data whose name has this")
    arguments = parser.parse_args()
    missing = [name for name in FILES if arguments.data and not (arguments.data / name).is_file()]
    if missing:
        parser.error(f"{arguments.data} lacks {', '.join(missing)}")
    tasks = from_folder(arguments.data) if arguments.data else bundled()
    tasks = tasks._replace(only=arguments.rows)
    if _FRESH == "forkserver":
        multiprocessing.set_forkserver_preload(
            ["course_svm.models", "sklearn.svm", "sklearn.datasets"]
        )
    _settle()
    versions = ", ".join(f"{m.__name__} {m.__version__}" for m in (np, scipy, sklearn))
    print(f"Python {platform.python_version()}, {versions}, on {platform.machine()}.")
    print("Median CPU time on one thread. Pairs and ratios are ours / scikit-learn's.")
    ratios = []
    for name in arguments.table or TABLES:
        print(f"\n### {TABLES[name].__doc__}\n")
        columns: list[str] = []
        for row in TABLES[name](tasks):
            if not columns:
                columns = list(row)
                print("| " + " | ".join(columns) + " |\n" + "|---" * len(columns) + "|")
            print("| " + " | ".join(row.get(column, "") for column in columns) + " |", flush=True)
            if str(TABLES[name].__doc__).startswith("KernelSVC against"):
                ratios.append(float(row["Fit ratio"]))
    if ratios:
        mean = np.exp(np.log(ratios).mean())
        print(f"\nKernelSVC's fit ratio has the geometric mean {mean:.2f} over {len(ratios)} rows.")


if __name__ == "__main__":
    main()
