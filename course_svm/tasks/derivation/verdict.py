"""Judging a derivation line by line. It evaluates trees, and runs none of the student's code."""

from collections.abc import Sequence

from ...checking.report import Step
from . import slips
from .chain import Chain, Line
from .rules import Relation, Rule, Work
from .slips import Diagnosis
from .trees import RELATIONS, Tree, Unreadable, is_equation, kind, names, residual, value, vet
from .typeset import typeset

NOTATION = (
    "In a derivation, write `y[t]` or `K[i, j]` for an entry, `Sum(term, t)` for a sum, "
    "`dot(u, v)` for an inner product and `Eq(left, right)` for an equation. "
    "Write `a <= b <= c` as two inequalities. Your own earlier lines take no index."
)


def judged_lines(chain: Chain, trees: dict[str, Tree], absent: str) -> tuple[Step, ...]:
    """The verdict on each line. One that is not in `trees` has the comment `absent`."""
    right = {name: targets[0].total for name, targets in chain.targets.items() if targets}
    work = Work({}, chain.numbers, right)
    steps: list[Step] = []
    sound: set[str] = set()  # the lines on which follow-through credit may rest
    for line in chain.lines:
        if line.name in trees:
            steps.append(_step(chain, line, trees[line.name], work, sound))
        else:
            steps.append(Step(line.name, "unwritten", comment=absent))
    return tuple(steps)


def summary(steps: Sequence[Step]) -> str | None:
    """What to work on next, or None if every line is right."""
    wrong = next((step for step in steps if step.status == "wrong"), None)
    if wrong is None:
        left = next((step for step in steps if step.status == "unwritten"), None)
        return f"The next line to write is `{left.name}`." if left else None
    text = f"The first wrong line is `{wrong.name}`. {wrong.comment}"
    if following := [f"`{step.name}`" for step in steps if step.status == "follows"]:
        text += f" These follow from your own earlier lines, and count: {', '.join(following)}."
    return text


def _step(chain: Chain, line: Line, tree: Tree, work: Work, sound: set[str]) -> Step:
    """Judge one line, and add it to `work` and to `sound` if it belongs there."""
    shown = ""
    try:
        vet(tree, chain.letters)
        tree = _in_form(line, tree)
        shown = typeset(tree, chain.letters)
        yours = _relations(chain, line, tree)
    except Unreadable as problem:
        return Step(line.name, "wrong", shown, str(problem))
    repeated = [name for name, earlier in work.trees.items() if earlier == tree]
    work.trees[line.name] = tree
    targets = chain.targets[line.name]
    if _agree(line, yours, [target.relation for target in targets]):
        sound.add(line.name)
        return Step(line.name, "right", shown)
    if repeated:
        return Step(line.name, "wrong", shown, f"It only repeats `{repeated[0]}`. {line.advice}")
    if line.follows and _follows(line, line.follows, yours, work):
        if sound.issuperset(line.follows.sources):
            sound.add(line.name)
            return Step(line.name, "follows", shown, "Follows from your own earlier lines.")
        comment = "It follows from your earlier lines, but they are too far from right to count."
        return Step(line.name, "wrong", shown, comment)
    slip = _slip(chain, line, yours)
    if slip and slip.small:
        sound.add(line.name)
        return Step(line.name, "wrong", shown, slip.text)
    return Step(line.name, "wrong", shown, f"{slip.text} {line.advice}" if slip else line.advice)


def _in_form(line: Line, tree: Tree) -> Tree:
    """The tree in the form that the line asks for. A bare expression is taken to equal 0."""
    if line.form == "constraints":
        relations = tree[1:] if kind(tree) == "all" else [tree]
        if any(kind(relation) not in RELATIONS for relation in relations):
            raise Unreadable("List equations and inequalities, such as `[Eq(a, b), c <= d]`.")
        return ["all", *relations]
    if kind(tree) == "all" and len(tree) == 2:
        tree = tree[1]
    if kind(tree) not in ("all", *RELATIONS):
        return tree if line.form == "formula" else ["==", tree, 0.0]
    if line.form == "formula":
        raise Unreadable("Write one expression here, with no `Eq`, inequality or list around it.")
    if kind(tree) != "==":
        raise Unreadable("Write one equation here, as `Eq(left, right)`.")
    return tree


def _relations(chain: Chain, line: Line, tree: Tree) -> list[Relation]:
    if left := sorted(set(names(tree)) & set(line.without)):
        listed = " and ".join(chain.letters[name].shown for name in left)
        raise Unreadable(f"It still contains {listed}, which this line must not. {line.advice}")
    parts = tree[1:] if kind(tree) == "all" else [tree]
    if any(kind(part) in ("<", ">") for part in parts):
        raise Unreadable("A constraint allows equality. Use `<=` or `>=`.")
    return [Relation(is_equation(p), value(residual(p), chain.numbers)) for p in parts]


def _agree(line: Line, yours: list[Relation], right: list[Relation]) -> bool:
    if line.form == "formula":
        return slips.equal(yours[0].values, right[0].values)
    return slips.same_set(yours, right)


def _follows(line: Line, rule: Rule, yours: list[Relation], work: Work) -> bool:
    if not set(rule.sources) <= set(work.trees):
        return False
    try:
        implied = rule.result(line.name, work)
    except Unreadable:
        return False
    return all(each.values.any() for each in yours) and _agree(line, yours, implied)


def _slip(chain: Chain, line: Line, yours: list[Relation]) -> Diagnosis | None:
    targets = chain.targets[line.name]
    if line.form == "constraints":
        return slips.in_constraints(yours, targets)
    if line.form == "equation":
        return slips.in_relation(yours[0], targets[0])
    return slips.in_formula(yours[0].values, targets[0])
