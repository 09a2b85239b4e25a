"""A problem as a graded exercise, whose variant follows from a seed and the student's id."""

import hashlib
import json
import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...checking.report import Report
from ...checking.values import Value
from .form import Part, by_name, read
from .variant import Key, Problem, Sheet

# The notebook's function that returns the id.
STUDENT_ID = "student_id"
# The id in an instructor's notebook. No seed changes its variants, so their answers can be typed.
EXAMPLE = "example"
# The id that a notebook's instructions show, which some students will copy.
SAMPLE = "ab1234"
# The seed outside a class, unless the environment gives another.
PRACTICE_SEED = "0"
NO_ID = (
    "Your variant follows from your student id. Make `student_id` return it, in quotes, and run "
    "that cell. Then run this one again."
)
OUTSIDE_KIT = (
    "These values fit the variant that the notebook shows when it is opened outside its kit. "
    "The class has other variants."
)


@dataclass(frozen=True)
class Form:
    """The one input of a graded problem. The student's function is called without it."""

    parts: tuple[Part, ...]


@dataclass(frozen=True, eq=False)
class Paper:
    """What judges an answer. A kit's has no `problem`, and so can judge only the form."""

    parts: tuple[Part, ...]
    problem: Problem | None = None
    seed: str = ""


def student_of(typed: Any) -> str:
    """An id as it is compared, from text, a whole number or a function that returns one; or "".

    >>> student_of(" Ａb 123 "), student_of(4711), student_of(...)
    ('ab123', '4711', '')
    """
    try:
        typed = typed() if callable(typed) else typed
    except Exception:
        return ""
    if type(typed) not in (str, int):
        return ""
    text = unicodedata.normalize("NFKC", str(typed)[:200]).casefold()
    return "".join(c for c in text if c.isprintable() and c not in " `$<>&\\")


def place(name: str, student: str, pool: int) -> int:
    """Which sheet of a pool is hers. The example's comes after the pool's own."""
    if student == EXAMPLE:
        return pool
    return int.from_bytes(hashlib.sha256(f"{name}/{student}".encode()).digest()) % pool


def pooled(problem: Problem, seed: int | str, index: int) -> Sheet:
    """A sheet of a class's pool."""
    return problem.sheet(pool_label(problem, seed, index))


def pool_label(problem: Problem, seed: int | str, index: int) -> str:
    """The label of a sheet of a class's pool. No practice variant has such a label."""
    return EXAMPLE if index == problem.pool else f"class {seed}/{index}"


def sheet_for(problem: Problem, seed: int | str, student: str) -> Sheet:
    return pooled(problem, seed, place(problem.name, student, problem.pool))


def filled_in(form: Form, answer: Callable[[], Any]) -> np.ndarray:
    """Call `answer`. Returns numbers, as any exercise does: the bytes of id and results in JSON."""
    written, sent = by_name(form.parts, answer()), {}
    for part in form.parts:
        if part.name in written:
            try:
                sent[part.name] = part.read(written[part.name])
            except ValueError:
                sent[part.name] = ("?",)  # No part can be read from this, so the judge says so.
    student = student_of(getattr(answer, "__globals__", {}).get(STUDENT_ID))
    return np.frombuffer(json.dumps([student, sent]).encode(), dtype=np.uint8)


def judged(report: Report, paper: Paper, sent: Value | None) -> Report:
    """`report` with the verdict on what `filled_in` returned."""
    try:
        typed, written = json.loads(np.asarray(sent).astype(np.uint8).tobytes())
        student, written = student_of(typed), dict(written)
    except (ValueError, TypeError, RecursionError):
        return replace(report, mistake="Your answer could not be read.")
    report, problem = replace(report, student=student), paper.problem
    if not student:
        return replace(report, mistake=NO_ID)
    if problem is None:
        return marked(report, paper.parts, written, None)

    def marked_for(seed: str) -> Report:
        key = problem.solve(**sheet_for(problem, seed, student).given)
        return marked(report, paper.parts, written, key)

    result = marked_for(paper.seed)
    if not result.passed and marked_for(PRACTICE_SEED).passed:
        return replace(result, remark=OUTSIDE_KIT)
    return result


def marked(
    report: Report, parts: tuple[Part, ...], written: Mapping[str, Any], key: Key | None
) -> Report:
    """`report` with a score. Each part has an equal share. Without a key, only form counts."""
    entries, faults = read(parts, written)
    if not entries:
        faults.append(f"Give your results as `{', '.join(part.blank for part in parts)}`.")
    if key is None:
        state = "cannot be read yet" if faults else "can be read; its values are judged in grading"
        report = replace(report, headline=f"your answer {state}")
        return replace(report, score=len(entries) / len(parts), mistake=" ".join(faults) or None)
    score, said = key.mark(parts, entries)
    return replace(report, score=score, mistake=" ".join([*said, *faults]) or None)
