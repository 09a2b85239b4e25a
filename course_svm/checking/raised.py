"""An exception as the student needs it: her own line, and the shapes of what it uses."""

import builtins
import linecache
import re
import sys
import traceback
from types import FrameType, FunctionType
from typing import Any

import numpy as np

MOST_TEXT = 1500


def namespace_of(answer: Any) -> dict[str, Any]:
    """The variables of the notebook that defines a function or a class; or none."""
    if not isinstance(answer, type):
        return getattr(answer, "__globals__", {})
    methods = (each for each in vars(answer).values() if isinstance(each, FunctionType))
    own = (each for each in methods if each.__code__.co_qualname.startswith(answer.__qualname__))
    return next((method.__globals__ for method in own), {})


def described(error: BaseException, answer: Any) -> dict[str, Any]:
    """The fields of an `Outcome` for an `error` that `answer` raised."""
    builtin = next(c for c in type(error).__mro__ if getattr(builtins, c.__name__, None) is c)
    message = "".join(traceback.format_exception_only(error)).strip()
    facts: dict[str, Any] = {"error": builtin.__name__, "message": message[:MOST_TEXT]}
    own = _own_frames(error, answer)
    if not own:
        return facts
    frame, number = own[-1]
    line = linecache.getline(frame.f_code.co_filename, number).strip()[:MOST_TEXT]
    # The last frame of the answer itself or of a function inside it, and so not of a helper.
    prefix = own[0][0].f_code.co_qualname + "."
    nested = [(f, n) for f, n in own if (f.f_code.co_qualname + ".").startswith(prefix)]
    inside, answers_line = nested[-1]
    enclosing = variables_so_far(error, answer) if frame is inside else {}
    shapes = _shapes(line, frame, enclosing, with_values=isinstance(error, IndexError))
    shapes = "\n".join(filter(None, [shapes, _refused_by_cvxopt(error)]))
    return facts | {"line": line, "number": answers_line or 0, "shapes": shapes[:MOST_TEXT]}


def _refused_by_cvxopt(error: BaseException) -> str:
    """What the argument is that cvxopt's message names, or ""."""
    *_, (frame, _) = traceback.walk_tb(error.__traceback__)
    named = re.match(r"'(\w)' must", str(error))
    if not named or frame.f_globals.get("__name__") != "cvxopt.coneprog":
        return ""
    value = frame.f_locals.get(named[1])
    return f"the solver's {named[1]} {_matrix(value)}"


def _matrix(value: Any) -> str:
    if type(value).__module__ != "cvxopt.base":
        return "is no cvxopt matrix"
    return f"has size {value.size} and holds {'integers' if value.typecode == 'i' else 'floats'}"


def variables_so_far(error: BaseException, answer: Any) -> dict[str, Any]:
    """The local variables of `answer` when it raised `error`."""
    own = _own_frames(error, answer)
    return dict(own[0][0].f_locals) if own else {}


def _own_frames(error: BaseException, answer: Any) -> list[tuple[FrameType, int]]:
    """The student's frames in the traceback, outermost first, each with its line's number."""
    namespace = namespace_of(answer)
    frames = traceback.walk_tb(error.__traceback__)
    return [(frame, number) for frame, number in frames if frame.f_globals is namespace]


def _shapes(line: str, frame: FrameType, enclosing: dict[str, Any], with_values: bool) -> str:
    variables = frame.f_globals | enclosing | dict(frame.f_locals)
    sympy, cvxopt = sys.modules.get("sympy"), sys.modules.get("cvxopt")
    found = []
    for name in dict.fromkeys(re.findall(r"(?<![.\w])[^\W\d]\w*", line.partition("#")[0])):
        value = variables.get(name)
        if isinstance(value, np.ndarray) or (sympy and isinstance(value, sympy.MatrixBase)):
            found.append(f"{name} has shape {value.shape}")
        elif cvxopt and isinstance(value, cvxopt.matrix):
            found.append(f"{name} {_matrix(value)}")
        elif type(value) is list or type(value) is tuple:
            found.append(f"{name} is a {type(value).__name__} of {len(value)}")
        elif with_values and isinstance(value, int | float | np.integer) and -1e15 < value < 1e15:
            found.append(f"{name} is {value}")
    return "\n".join(found)
