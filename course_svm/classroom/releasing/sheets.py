"""The statements of pencil problems and quizzes that go into a kit."""

import functools
import gzip
import lzma
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...catalog import questions
from ...tasks import wire
from ...tasks.problem.choice import questions_among
from ...tasks.task import Task
from ...tasks.variants import VariedTask, pool_label, varied


def write_sheets(
    notebook: Mapping[str, Any],
    exercises: Mapping[str, Task],
    seed: int,
    folder: Path,
    known: Mapping[str, Task],
) -> None:
    """Write the statements of a kit's graded problems, and the quizzes that it shows.

    A quiz may name any of the `known` questions. It leaves out those that the kit grades.
    """
    files = {f"{name}.problem": pool_of(task, seed) for name, task in varied(exercises).items()}
    code = "\n".join(cell["source"] for cell in notebook["cells"] if cell["cell_type"] == "code")
    quoted = set(re.findall(r"""["'](\w+)["']""", " ".join(re.findall(r"\bquiz\([^)]*", code))))
    for name in quoted:
        shown = [q.folded for q in questions(name, known) if q.name not in exercises]
        files[f"{name}.quiz"] = _packed(shown)
    for name, content in files.items():
        folder.mkdir(exist_ok=True)
        (folder / f"{name}.gz").write_bytes(content)
    for name, task in varied(exercises).items():
        if keys := _keys_of(task, seed):
            (folder / f"{name}.keys.xz").write_bytes(keys)


def quizzed_in(kit: Path, tasks: Mapping[str, Task]) -> set[str]:
    """Those of the `tasks` that a quiz in the `kit` shows with their answers."""
    paths = kit.glob("course_svm/checking/sheets/*.quiz.gz")
    shown = [text for path in paths for text in wire.loads(gzip.decompress(path.read_bytes()))]
    return {
        name
        for name, each in questions_among(tasks).items()
        if any(text.startswith(f"{each.question}\n\n<details>") for text in shown)
    }


def as_released(exercises: Mapping[str, Task], seed: int, kit: Path) -> dict[str, Task]:
    """The `exercises`, where each problem of the `kit` has the variants that the kit holds."""
    found, problems = dict(exercises), varied(exercises)
    for path in kit.glob("course_svm/checking/sheets/*.problem.gz"):
        name = path.name.removesuffix(".problem.gz")
        if name in problems:
            found[name] = _with_pool(problems[name], seed, path.read_bytes())
    return found


@functools.lru_cache(maxsize=32)
def _with_pool(task: VariedTask, seed: int, packed: bytes) -> Task:
    _, _, sheets = wire.loads(gzip.decompress(packed))
    return task.keeping({pool_label(task, seed, i): sheet for i, sheet in enumerate(sheets)})


@functools.lru_cache(maxsize=32)
def pool_of(problem: VariedTask, seed: int) -> bytes:
    """The file of a class's variants."""
    sheets = [problem.sheet(pool_label(problem, seed, index)) for index in range(problem.pool + 1)]
    return _packed((problem.parts, problem.points, sheets))


def _keys_of(task: VariedTask, seed: int) -> bytes:
    """The file of the keys of a class's variants, which is empty if a kit holds none."""
    keys = [task.kit_key(pool_label(task, seed, index)) for index in range(task.pool + 1)]
    if not any(keys):
        return b""
    # The keys share many numbers, too far apart for gzip to find them.
    return lzma.compress("\n".join(map(wire.dumps, keys)).encode(), preset=2)


def _packed(data: Any) -> bytes:
    return gzip.compress(wire.dumps(data).encode(), compresslevel=6, mtime=0)
