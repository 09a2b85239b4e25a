"""Finding the line that holds a slip, by editing the student's own code until it works.

Only the line and the kind of slip leave this package, never the edit. It needs no reference and no
hidden case, so it works in a kit and inside the grader's sandbox.
"""

import ast
import contextlib
import functools
from collections.abc import Callable, Collection, Sequence
from typing import Any

from ...tasks.function.recording import Case, Recording
from ..diagnose import known_mistake, most_informative
from ..report import Finding
from ..run import Outcome, Reply
from .bounded import Budget
from .evidence import Evidence
from .mutants import Mutants, unnoticed
from .repairs import Repair, Search
from .source import Extract, Source, extracted, source_of
from .traps import traps

STEPS = 900_000
STEPS_FOR_THE_LINE = 100_000  # of a mistake that has been recognised
SECONDS = 1.4
MOST_CODE = 24  # lines that a report shows


def find(
    answer: Any,
    recording: Recording,
    attempt: Reply,
    confirming: Callable[[], Sequence[Case]],
    exercises: Collection[str],
) -> Finding:
    """Where `answer` seems to go wrong on the visible cases, or an empty finding.

    The student's answers to other `exercises` have checks of their own, and are not suspected.
    """
    results = dict(zip(recording.visible, attempt.outcomes))
    failed = [case for case, outcome in results.items() if not case.passes(outcome)]
    unwritten = any(outcome.error == "NotImplementedError" for outcome in results.values())
    if not failed or unwritten:
        return Finding()
    outcomes, shown = list(results.values()), results[most_informative(failed, results)]
    is_named = known_mistake(recording, outcomes) is not None
    # A student's code can be anything. Where the search cannot cope, the report goes without it.
    with contextlib.suppress(Exception):
        extract = extracted(answer)
        budget = Budget(STEPS if shown.error or not is_named else STEPS_FOR_THE_LINE, SECONDS)
        trusted = {source for name, source in extract.functions.items() if name in exercises}
        with unnoticed():
            mutants = Mutants(extract, budget, recording.visible)
            evidence = Evidence(mutants, recording, functools.cache(confirming))
            if set(evidence.failed) == set(failed):  # The copy behaves as the answer does.
                search = Search(mutants, evidence)
                if repair := search.repair(trusted - {extract.answer}, one_slip=is_named):
                    return _from_repair(extract, repair, shown)
        if trap := next(traps(extract), None):
            line, sentence = trap
            return _finding(extract.answer, (line,), f"Look at line {line}. {sentence}")
    with contextlib.suppress(Exception):
        if not is_named:  # Its diagnosis may be about another line than the one that stops.
            return _from_exception(source_of(answer), shown)
    return Finding()


def _from_repair(extract: Extract, repair: Repair, shown: Outcome) -> Finding:
    source, edits = repair.source, repair.edits
    stop = shown.number - source.first + 1 if shown.number and source is extract.answer else 0
    marked = tuple(edit.line for edit in edits)
    name = next((name for name, other in extract.functions.items() if other is source), "")
    where = "" if source is extract.answer else f" of `{name}`"
    each = " ".join(f"In line {edit.line}{where}, look at {edit.kind}." for edit in edits)
    if repair.more and len(edits) > 1 and not repair.together:
        note = f"There seems to be more than one slip, and one is in either marked line. {each}"
    elif repair.more:
        note = f"There seems to be more than one slip. {each} Mend what you find, and check again."
    elif len(edits) > 1:
        note = f"The slip seems to be in one of the marked lines. {each}"
    else:
        note = f"The slip seems to be in line {marked[0]}{where}. Look at {edits[0].kind}."
    if stop and stop not in marked:
        note = f"Python stops in line {stop}. {note}"
    if source is extract.answer:
        return _finding(source, marked, note)
    nodes = ast.walk(extract.answer.tree)
    calls = {node.lineno for node in nodes if isinstance(node, ast.Name) and node.id == name}
    return _finding(source, marked, note, tuple(sorted(calls)))


def _from_exception(source: Source, shown: Outcome) -> Finding:
    line = shown.number - source.first + 1
    if not shown.number or line not in source.code:
        return Finding()
    note = f"Python stops in line {line}. The slip is there, or in a value that the line uses."
    return _finding(source, (line,), note)


def _finding(
    source: Source, marked: tuple[int, ...], note: str, lines: tuple[int, ...] | None = None
) -> Finding:
    code = source.code
    nearest = sorted(code, key=lambda line: min(abs(line - mark) for mark in marked))[:MOST_CODE]
    listing = tuple((line, code[line][:200]) for line in sorted({1, *nearest}))
    return Finding(marked if lines is None else lines, note, listing, marked)
