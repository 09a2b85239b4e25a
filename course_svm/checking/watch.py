"""Noticing what an answer calls: the student's other functions, or a ready-made solution."""

import contextlib
import re
import sys
import traceback
from collections.abc import Callable, Collection, Iterator
from types import FrameType, ModuleType
from typing import Any

_STEPS = "course_svm.steps."
_OURS = tuple(f"course_svm.{part}" for part in ("steps", "solvers", "models", "lessons"))
_FREE = re.compile(r"course_svm\.(steps(\._inputs)?|solvers(\.qp(\..*)?)?)")
_PREPROCESSORS = tuple(
    f"sklearn.{part}"
    for part in ("preprocessing", "feature_extraction", "impute", "compose", "pipeline")
)


def ready_made_diagnosis(source: str) -> str:
    """The diagnosis for an answer that hands its work to `source`."""
    return (
        f"Your answer leaves the work to {source}, so it earns no points. Build it from NumPy, "
        "SciPy, cvxopt, your own functions and the reference of earlier exercises."
    )


REFERENCE = "the course's own solution"
SCIKIT_LEARN = "scikit-learn"  # Among the `allowed` names, it permits that library's models.


def is_missing_reference(error: BaseException | None) -> bool:
    """Whether `error` comes from asking for what a kit leaves out."""
    if isinstance(error, AttributeError):
        return isinstance(error.obj, ModuleType) and error.obj.__name__.startswith(_STEPS)
    return isinstance(error, ImportError) and (error.name or "").startswith("course_svm.")


@contextlib.contextmanager
def on_each_call(hook: Callable[[FrameType, str, Any], None] | None) -> Iterator[None]:
    """Have Python tell `hook`, in place of an outer one, of each function that starts."""
    # A tracer costs less than a profiler, which also hears of returns and of calls into C.
    # But a debugger's tracer has to stay.
    tracer = sys.gettrace()
    is_free = tracer is None or getattr(tracer, "__module__", "").startswith("course_svm.")
    outer: Any = tracer if is_free else sys.getprofile()
    install = sys.settrace if is_free else sys.setprofile
    install(hook)
    try:
        yield
    finally:
        install(outer if callable(outer) else None)


class Watch:
    """Notes the functions of `namespace` that run, and the source of any `ready_made` solution."""

    def __init__(self, namespace: dict[str, Any], allowed: Collection[str] | None) -> None:
        self.namespace, self.allowed = namespace, allowed
        self.uses: set[str] = set()
        self.ready_made = ""
        self._seen: dict[int, object] = {}  # by `id`, since hashing code reads all of it

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Return `function(*arguments)`, which is watched unless `allowed` is None."""
        try:
            if self.allowed is None:
                return function(*arguments)
            with on_each_call(self._notice):
                return function(*arguments)
        except Exception as error:
            if is_missing_reference(error):
                self.ready_made = REFERENCE
            raise

    def _notice(self, frame: FrameType, event: str, _: object) -> None:
        if event != "call" or id(frame.f_code) in self._seen:
            return
        module, function = str(frame.f_globals.get("__name__")), frame.f_code.co_name
        step, allowed = _step_of(frame), self.allowed or ()
        if step.startswith("_"):  # A helper is judged at each call, by who calls it.
            callers = (_step_of(caller) for caller, _ in traceback.walk_stack(frame))
            if not any(caller in allowed for caller in callers):
                self.ready_made = REFERENCE
            return
        self._seen[id(frame.f_code)] = frame.f_code
        if step:
            # A name in angle brackets is the import of a module, or a check of an argument.
            if step not in allowed and not step.startswith("<"):
                self.ready_made = REFERENCE
        elif module.startswith(_OURS) and not _FREE.fullmatch(module):
            self.ready_made = REFERENCE
        elif _is_scikit_learn_model(module, function):
            if SCIKIT_LEARN not in allowed:
                self.ready_made = self.ready_made or SCIKIT_LEARN
        elif frame.f_globals is self.namespace:
            self.uses.add(frame.f_code.co_qualname.partition(".")[0])


def _step_of(frame: FrameType) -> str:
    """The function of a lesson's module in `steps` that `frame` belongs to, if any."""
    module = str(frame.f_globals.get("__name__"))
    if module.startswith(_STEPS) and not _FREE.fullmatch(module):
        return frame.f_code.co_qualname.partition(".")[0]
    return ""


def _is_scikit_learn_model(module: str, function: str) -> bool:
    if module == "sklearn.metrics.pairwise":
        return function.endswith(("_kernel", "_kernels"))
    if module == "sklearn.gaussian_process.kernels":
        return function == "__call__"
    is_model = module.startswith("sklearn.") and not module.startswith(_PREPROCESSORS)
    return is_model and function in ("fit", "partial_fit")
