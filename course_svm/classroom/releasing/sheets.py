"""The statements of pencil problems and quizzes that go into a kit."""

import functools
import gzip
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...checking import wire
from ...lessons import _concepts as concepts
from ...tasks.function.exercise import Exercise
from ...tasks.problem import graded
from ...tasks.problem.variant import Problem


def write_sheets(
    notebook: Mapping[str, Any], exercises: Mapping[str, Exercise], seed: int, folder: Path
) -> None:
    """Write the statements of a kit's graded problems, and the quizzes that it shows."""
    files = {
        f"{name}.problem": _pool(e.problem, seed) for name, e in exercises.items() if e.problem
    }
    code = "\n".join(cell["source"] for cell in notebook["cells"] if cell["cell_type"] == "code")
    quoted = set(re.findall(r"""["'](\w+)["']""", " ".join(re.findall(r"\bquiz\([^)]*", code))))
    files |= {f"{name}.quiz": _packed(concepts.folded(name)) for name in quoted}
    for name, content in files.items():
        folder.mkdir(exist_ok=True)
        (folder / f"{name}.gz").write_bytes(content)


@functools.lru_cache(maxsize=32)
def _pool(problem: Problem, seed: int) -> bytes:
    sheets = [graded.pooled(problem, seed, index) for index in range(problem.pool + 1)]
    return _packed((problem.parts, problem.points, sheets))


def _packed(data: Any) -> bytes:
    return gzip.compress(wire.dumps(data).encode(), compresslevel=6, mtime=0)
