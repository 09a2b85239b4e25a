"""The code that answers a concept question, run with the course's own functions."""

import ast
import contextlib
import importlib
import io
import textwrap
from typing import Any

import numpy as np

from ...checking import graph


def references(code: str) -> set[str]:
    """The references that `code` uses."""
    return graph.public(graph.names_in(ast.parse(code)))


def run(code: str) -> tuple[str, dict[str, Any]]:
    """What `code` prints, and the names that it leaves."""
    namespace = {"np": np, "datasets": importlib.import_module("course_svm.datasets")}
    for name in references(code):
        module = importlib.import_module(f"course_svm.steps.{graph.steps()[name].module}")
        namespace[name] = getattr(module, name)
    with (
        contextlib.redirect_stdout(io.StringIO()) as printed,
        np.printoptions(precision=3, suppress=True),
    ):
        exec(code, namespace)
    return printed.getvalue(), namespace


def shown(code: str) -> str:
    """The code to copy, and its output. Its imports are local, and replace no answer."""
    names = graph.names_in(ast.parse(code))
    imports = ["import numpy as np"] if "np" in names else []
    needed = ", ".join(sorted(references(code) | ({"datasets"} & names)))
    for line in textwrap.wrap(needed, 60):
        imports.append(f"from course_svm import {line.rstrip(',')}")
    body = textwrap.indent("\n".join([*imports, "", code]).strip(), "    ")
    return (
        f"```python\ndef experiment():\n{body}\n\nexperiment()\n```\n\n"
        f"With its numbers rounded, this prints:\n\n```text\n{run(code)[0]}```"
    )
