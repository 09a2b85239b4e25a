"""The statements of pencil problems and quizzes that go into a kit."""

import functools
import gzip
import re
from collections.abc import Mapping
from dataclasses import replace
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


def as_released(exercises: Mapping[str, Exercise], seed: int, kit: Path) -> dict[str, Exercise]:
    """The `exercises`, where each problem of the `kit` has the variants that the kit holds."""
    found = dict(exercises)
    for path in kit.glob("course_svm/checking/sheets/*.problem.gz"):
        name = path.name.removesuffix(".problem.gz")
        if name in found and found[name].problem:
            found[name] = _with_pool(found[name], seed, path.read_bytes())
    return found


@functools.lru_cache(maxsize=32)
def _with_pool(exercise: Exercise, seed: int, packed: bytes) -> Exercise:
    _, _, sheets = wire.loads(gzip.decompress(packed))
    problem = exercise.problem
    assert problem is not None
    in_use = {graded.pool_label(problem, seed, i): sheet.given for i, sheet in enumerate(sheets)}
    return replace(exercise, problem=replace(problem, in_use=in_use))


@functools.lru_cache(maxsize=32)
def _pool(problem: Problem, seed: int) -> bytes:
    sheets = [graded.pooled(problem, seed, index) for index in range(problem.pool + 1)]
    return _packed((problem.parts, problem.points, sheets))


def _packed(data: Any) -> bytes:
    return gzip.compress(wire.dumps(data).encode(), compresslevel=6, mtime=0)
