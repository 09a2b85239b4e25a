"""Whether the hidden cases tell wrong from right. docs/cases.md gives the method.

python benchmarks/cases.py                  every exercise of the lessons with numeric results
python benchmarks/cases.py is_psd --show    one of them, and every edit that keeps full marks
"""

import argparse
import ast
from collections import Counter
from collections.abc import Iterator

from checks import lesson_of

from course_svm.catalog import exercises_of
from course_svm.lessons import LESSONS
from course_svm.tasks.function.exercise import Exercise
from course_svm.tasks.function.recording import Case
from course_svm.tasks.function.search import additions
from course_svm.tasks.function.search.bounded import Budget
from course_svm.tasks.function.search.mutants import Mutant, Mutants, unnoticed
from course_svm.tasks.function.search.replacements import replacements
from course_svm.tasks.function.search.scope import Edit
from course_svm.tasks.function.search.source import extracted
from course_svm.tasks.function.search.statements import statements

SEEDS, FURTHER_SEEDS = range(5), range(5, 25)
RULES = (replacements, statements, additions.steps, additions.variables)
LOSES, SAME, DIFFERS = "lose points", "keep them, and agree on further seeds", "DIFFER"


def hidden(exercise: Exercise, seed: int) -> list[Case]:
    return [case for group in exercise.record(seed).hidden.values() for case in group]


def passes(mutant: Mutant, cases: list[Case]) -> bool:
    """Whether all `cases` pass. One that fails is moved to the front, for the next edit."""
    for place, case in enumerate(cases):
        if not case.passes(mutant(case)):
            cases.insert(0, cases.pop(place))
            return False
    return True


def verdicts(exercise: Exercise) -> Iterator[tuple[Edit, str]]:
    """Each edit of the lesson's solution, and what becomes of it."""
    extract = extracted(lesson_of(exercise.name)[exercise.name])
    graded = [hidden(exercise, seed) for seed in SEEDS]
    further = [case for seed in FURTHER_SEEDS for case in hidden(exercise, seed)]
    mutants = Mutants(extract, Budget(10**15), graded[0])
    if not all(passes(mutants.unedited, cases) for cases in (*graded, further)):
        raise SystemExit(f"The solution of {exercise.name} fails.")
    (scope,) = (scope for scope in mutants.scopes if scope.source is extract.answer)
    for edit in (edit for rule in RULES for edit in rule(scope)):
        mutant = mutants.edited(scope, edit)
        if not any(passes(mutant, cases) for cases in graded):
            yield edit, LOSES
        else:
            yield edit, SAME if all(passes(mutant, c) for c in (*graded, further)) else DIFFERS


def text(node: ast.AST | list[ast.AST]) -> str:
    nodes = node if isinstance(node, list) else [node]
    return "; ".join(ast.unparse(ast.fix_missing_locations(each)) for each in nodes)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("names", nargs="*")
    parser.add_argument("--show", action="store_true")
    args = parser.parse_args()
    tasks = {name: task for lesson in LESSONS for name, task in exercises_of(lesson).items()}
    counts: Counter[str] = Counter()
    for name in args.names or tasks:
        exercise = tasks[name]
        if not isinstance(exercise, Exercise) or (exercise.symbolic and not args.names):
            continue
        with unnoticed():
            found = list(verdicts(exercise))
        for edit, verdict in found:
            counts[verdict] += 1
            if verdict == DIFFERS or (args.show and verdict == SAME):
                change = f"{text(edit.old)} → {text(edit.new)}"
                print(f"{name}, line {edit.line}: {change} ({verdict})", flush=True)
    for verdict in (LOSES, SAME, DIFFERS):
        print(f"{counts[verdict]:6} edits {verdict}")


if __name__ == "__main__":
    main()
