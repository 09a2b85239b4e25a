"""Support vector machines and kernels: the reference, the estimators and the course's checks.

The public names are listed once, in `__init__.pyi`, where type checkers see them. Each is imported
on first use.
"""

import ast
import importlib
from pathlib import Path

_HOMES = {
    alias.name: "." + (node.module or "")
    for node in ast.parse(Path(__file__).with_suffix(".pyi").read_text("utf-8")).body
    if isinstance(node, ast.ImportFrom)
    for alias in node.names
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'course_svm' has no attribute {name!r}")
    if _HOMES[name] == ".":
        return importlib.import_module(f".{name}", __name__)
    try:
        module = importlib.import_module(_HOMES[name], __name__)
    except ModuleNotFoundError as error:
        if not (error.name or "").startswith("course_svm."):
            raise
        raise ModuleNotFoundError(
            f"{name} is not in this closed-book kit, which holds only earlier lessons' reference",
            name=error.name,
        ) from None
    globals()[name] = getattr(module, name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
