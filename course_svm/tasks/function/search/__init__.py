"""Finding the line that holds a slip, in the student's own code.

Only lines, and what is known of them, leave this package, never an edit. It needs no reference and
no hidden case, so it works in a kit and inside the grader's sandbox.
"""

import ast
import contextlib
from collections.abc import Callable, Collection, Sequence
from typing import Any

from ....checking.report import Finding
from ....checking.run import Outcome, Reply
from ....wording import in_words
from ..diagnose import known_mistake, most_informative
from ..recording import Case, Recording
from .bounded import Budget
from .departure import Departure
from .mutants import Mutants, unnoticed
from .repairs import MOST_LINES, Repair, Search
from .scope import UNCLEAR
from .source import Extract, Source, extracted, source_of
from .traps import broadcasts, solver_fault, traps, unused

STEPS = 420_000  # in all
STEPS_FOR_EDITS = 250_000
STEPS_FOR_THE_LINE = 70_000  # of a mistake that has been recognised
MOST_CODE = 24  # lines that a report shows


def find(
    answer: Any,
    recording: Recording,
    reply: Reply,
    confirming: Callable[[], Sequence[Case]],
    exercises: Collection[str],
) -> Finding:
    """Where `answer` seems to go wrong on the visible cases, or an empty finding.

    The student's answers to other `exercises` have checks of their own, and are not suspected.
    """
    results = dict(zip(recording.visible, reply.outcomes))
    failed = [case for case, outcome in results.items() if not case.passes(outcome)]
    unwritten = any(outcome.error == "NotImplementedError" for outcome in results.values())
    if not failed or unwritten:
        return Finding()
    shown = results[first := most_informative(failed, results)]
    is_named = known_mistake(recording, list(results.values())) is not None
    # A student's code can be anything. Where the search cannot cope, the report goes without it.
    with contextlib.suppress(Exception), unnoticed():
        mutants = Mutants(extracted(answer), Budget(STEPS), recording.visible)
        # The copy must behave as the answer does.
        if all(c.passes(mutants.unedited(c)) == (c not in failed) for c in mutants.steps):
            cases = sorted(results, key=lambda case: (case is not first, case not in failed))
            return _searched(mutants, [*cases, *confirming()], shown, is_named, exercises)
    with contextlib.suppress(Exception):
        source = source_of(answer)
        if not is_named and (stop := _stop(source, shown)):
            return _finding(source, [stop], [f"Python stops in line {stop}."])
    return Finding()


def _searched(
    mutants: Mutants, cases: list[Case], shown: Outcome, is_named: bool, exercises: Collection[str]
) -> Finding:
    extract, source = mutants.extract, mutants.extract.answer
    departure, stop = Departure(mutants, cases), _stop(source, shown)
    suspects = departure.suspects()
    trusted = {other for name, other in extract.functions.items() if name in exercises} - {source}
    scopes = [scope for scope in mutants.scopes if scope.source not in trusted]
    parts, fault = solver_fault(mutants, cases[0])
    facts, stretched = [fault], broadcasts(mutants, cases)
    steps = STEPS_FOR_THE_LINE if is_named and not shown.error else STEPS_FOR_EDITS
    repair = Search(mutants, cases, suspects, steps).repair(scopes, complete=not is_named)
    if repair and repair.scope.source is not source:
        return _in_helper(extract, repair, facts)
    if found := [trap for trap in traps(extract) if not repair or trap[0] in repair.lines]:
        marked, note = [found[0][0]], "Look at line {}. {}".format(*found[0])
    elif repair:
        marked, note = list(repair.lines), _of_repair(repair, "")
    elif fault or is_named:  # These say more than the numbers can.
        return _finding(source, departure.building(parts), facts)
    else:
        marked, note = _of_departure(departure.first, suspects, stop)
        facts.append(unused(source, cases))
    if stop and (marked != [stop] or not note):
        note = f"Python stops in line {stop}. {note}"
    if not is_named:
        facts += [fact for line, fact in stretched if line >= min(marked, default=0)][:1]
    return _finding(source, marked, [*facts, note])


def _of_repair(repair: Repair, where: str) -> str:
    lines = repair.lines
    if repair.together:
        place = f"line {lines[0]}" if len(lines) == 1 else f"lines {in_words(map(str, lines))}"
        note = f"The same small change, made twice in {place}{where}, makes your answer pass."
    elif len(lines) == 1:
        note = f"A small change in line {lines[0]}{where} makes your answer pass."
    else:
        note = f"A small change in any one of the marked lines{where} makes your answer pass."
    kinds = {repair.scope.kind_of(edit) for edit in repair.edits}
    if repair.is_complete and len(kinds) == 1 and UNCLEAR not in kinds:
        return f"{note} Look at {kinds.pop()}."
    return note


def _of_departure(first: int | None, suspects: list[int], stop: int) -> tuple[list[int], str]:
    if stop:
        return [stop, *(line for line in suspects if line < stop)][:MOST_LINES], ""
    if first:
        return suspects[:MOST_LINES], (
            f"Line {first} computes numbers that the course's answer does not use. Another method "
            "can be right too, so compare the marked code with the task."
        )
    if 0 < len(suspects) <= MOST_LINES:
        return suspects, "Compare the marked code with the task, step by step."
    return [], ""


def _in_helper(extract: Extract, repair: Repair, facts: list[str]) -> Finding:
    helper = repair.scope.source
    name = next(name for name, other in extract.functions.items() if other is helper)
    nodes = ast.walk(extract.answer.tree)
    calls = {node.lineno for node in nodes if isinstance(node, ast.Name) and node.id == name}
    return _finding(helper, repair.lines, [*facts, _of_repair(repair, f" of `{name}`")], calls)


def _stop(source: Source, shown: Outcome) -> int:
    """The line of the answer in which its exception is raised, or 0."""
    line = shown.number - source.first + 1
    return line if shown.number and line in source.code else 0


def _finding(
    source: Source, marked: Sequence[int], sentences: list[str], lines: Collection[int] = ()
) -> Finding:
    note, code = " ".join(filter(None, sentences)).strip(), source.code
    if not marked:
        return Finding(note=note)
    nearest = sorted(code, key=lambda line: min(abs(line - mark) for mark in marked))[:MOST_CODE]
    listing = tuple((line, code[line][:200]) for line in sorted({1, *nearest}))
    return Finding(tuple(sorted(lines or marked)), note, listing, tuple(sorted(marked)))
