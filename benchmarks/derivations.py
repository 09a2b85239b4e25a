"""Judge labelled derivations, and print each score and report.

    python benchmarks/derivations.py benchmarks/derivations.txt

A file holds answer cells. Each follows a line `# ==== TASK right` or `# ==== TASK wrong`, whose
rest is a free remark. The cells can use `Sum`, `dot`, `Eq`, `np` and `sp`, as in a lesson. Cells
of tasks that are no derivations are skipped, so the files in answers/ can be given too.
"""

import argparse
import linecache
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import sympy as sp

from course_svm import Eq, Report, Sum, dot
from course_svm.catalog import COURSE

HEADING = re.compile(r"(?m)^# ==== (\w+) (right|wrong)\b(.*)\n")


def cells(path: Path) -> Iterator[tuple[str, str, str, str]]:
    """The task, the label, the remark and the source of each derivation in a file."""
    _, *parts = HEADING.split(path.read_text("utf-8"))
    for name, label, remark, source in zip(*[iter(parts)] * 4):
        if name not in COURSE:
            raise SystemExit(f"{path}: there is no task called {name}.")
        if COURSE[name].kind == "derivation":
            yield name, label, remark.strip(), source


def reports(name: str, source: str, place: str) -> tuple[Report, Report]:
    """The report that a student sees, and the one that decides her grade."""
    namespace: dict[str, Any] = {"Sum": Sum, "dot": dot, "Eq": Eq, "np": np, "sp": sp}
    linecache.cache[place] = (len(source), None, source.splitlines(keepends=True), place)
    exec(compile(source, place, "exec"), namespace)
    seen, graded = (COURSE[name].record(seed) for seed in (None, 1))
    answer = namespace[name]
    return seen.judge(seen.prompt.collect(answer)), graded.judge(graded.prompt.collect(answer))


def main() -> None:
    parser = argparse.ArgumentParser(description="Judge labelled derivations.")
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--quiet", action="store_true", help="print only the misjudged ones")
    options = parser.parse_args()
    count: Counter[str] = Counter()
    passed: Counter[str] = Counter()
    for path in options.files:
        for number, (name, label, remark, source) in enumerate(cells(path), 1):
            seen, graded = reports(name, source, f"<{path.name} {number}>")
            count[label] += 1
            passed[label] += graded.passed
            misjudged = graded.passed != (label == "right") or seen.passed != graded.passed
            if misjudged or not options.quiet:
                print(f"==== {path.name} {number}: {name}, {label} {remark}".rstrip())
                print(f"{'MISJUDGED, ' * misjudged}score {graded.score:.2f}\n{seen}\n")
    for label in ("right", "wrong"):
        print(f"Of {count[label]} {label} derivations, {passed[label]} get full marks.")


if __name__ == "__main__":
    main()
