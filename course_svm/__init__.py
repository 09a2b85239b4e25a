"""Support vector machines and kernels: the reference, the estimators and the course's checks.

The public names are listed once, in `__init__.pyi`, where type checkers see them. Each is imported
on first use.
"""

import ast
import importlib
from pathlib import Path

_HERE = Path(__file__).parent
_HOMES = {
    alias.name: "." + (node.module or "")
    for node in ast.parse((_HERE / "__init__.pyi").read_text("utf-8")).body
    if isinstance(node, ast.ImportFrom)
    for alias in node.names
}
_PATHS = {home: _HERE.joinpath(*home.split(".")) for home in _HOMES.values()}
# A kit lacks some of the modules.
_HELD = {home for home, path in _PATHS.items() if path.is_dir() or path.with_suffix(".py").exists()}
__all__ = sorted(name for name, home in _HOMES.items() if home in _HELD)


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
