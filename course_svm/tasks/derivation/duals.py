"""The task to derive the dual of a given primal. The primal itself supplies the right lines."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import TYPE_CHECKING, Any

from ...notation import trees, typeset
from ...notation.trees import Entry, Letter, Tree
from ...wording import as_code, in_words
from ..page import Page
from ..paper import Blank, Question
from ..task import Cells, Task, heading
from .chain import Form, Line, Worksheet, residuals
from .reading import line_of
from .rules import Contains, Feasible, Rule, Stationary, Substitution
from .source import function_source
from .task import ChainTask, formulas

if TYPE_CHECKING:
    from ...duality import Primal

RESULT = ("dual", "constraints")
_FORMS: dict[str, Form] = {
    "standard": "standard",
    "lagrangian": "formula",
    "stationarity": "equation",
    "substituted": "formula",
    "dual": "objective",
    "constraints": "constraints",
}
_ADVICE = {
    "standard": "Move all terms to one side, and do not rescale them.",
    "lagrangian": "Add each constraint's expression, times its multiplier, to the objective.",
    "stationarity": "Find every term of `J` with {}, differentiate, and set the total to 0.",
    "substituted": "Put each unknown that you solved for into `J`, and keep all the other terms.",
    "dual": "Put the stationarity conditions into `J`, until only multipliers and data are left.",
    "constraints": "They come from the multipliers' signs, and from the stationarity conditions "
    "that contain no primal unknown.",
}
_ON_PAPER = {  # the steps that have a box, with its label and its height
    "lagrangian": ("The Lagrangian", 4),
    "stationarity": ("The stationarity conditions", 4),
    "dual": ("The dual objective", 4),
    "constraints": ("The dual's constraints", 2),
}
_SLIPS = (
    "The terms of one multiplier all have the other sign: its constraint was turned round.",
    "The quadratic term has the wrong sign or factor: the best unknowns were put into only some "
    "terms of the Lagrangian.",
    "A constraint is missing: a multiplier's sign, or a stationarity condition without unknowns.",
)
_NOTATION = (
    "Write `a[t]` for an entry, `Sum(term, t)` for a sum over the examples, `dot(u, v)` for an "
    "inner product, and `left == right` for an equation. `0 <= a[t] <= 1` works too, and so do "
    "whole vectors, as in `sum(a)` and `a @ b`."
)


@dataclass(frozen=True, eq=False)
class Derivation(ChainTask):
    """The task to derive the dual of `primal`, line by line.

    The lines `dual` and `constraints` earn all the points. The middle lines may be left out. They
    show where a slip happened, and earn partial credit.

    lines: the names of the lines to ask for instead. All of these are required.
    called: other names for some lines, such as `{"g_alpha": "g_margin"}`.
    text: Markdown that introduces the primal in an assignment.
    gram: the name for the matrix of the examples' inner products, or "" for none.

    >>> from course_svm import Derivation, Primal
    >>> from course_svm.notation import scalar
    >>> u, a, alpha = scalar("u"), scalar("a"), scalar("alpha")
    >>> task = Derivation("nearest", Primal(u**2, over=[u], subject_to={alpha: u >= a}), points=2)
    >>> [line.name for line in task.worksheet.lines]
    ['g', 'J', 'for_u', 'dual', 'constraints']
    """

    primal: "Primal"
    points: float
    _: KW_ONLY
    lines: Sequence[str] | None = None
    called: Mapping[str, str] = field(default_factory=dict)
    text: str = ""
    gram: str = "K"

    def __post_init__(self) -> None:
        self._require_name_and_points()
        self._require(hasattr(self.primal, "derivation"), "the second argument must be a Primal")
        self._require(
            all(isinstance(name, str) and name.isidentifier() for name in self.called.values()),
            "`called` must give each line a name that Python allows for a variable",
        )

    @functools.cached_property
    def worksheet(self) -> Worksheet:
        right = {name: line_of(line.value) for name, line in self._asked.items()}
        eliminated = {_entry(m): f.tree for m, f in self.primal.dual().eliminated.items()}
        return Worksheet(
            self._letters([tree for line in right.values() for tree in residuals(line)]),
            _names(self.primal.unknowns),
            _names(self.primal.multipliers),
            tuple(map(self._line, self._asked)),
            right,
            eliminated,
        )

    @functools.cached_property
    def _board(self) -> dict[str, Any]:
        """All the lines of the primal's own derivation, by their names in this task."""
        return {self.called.get(line.name, line.name): line for line in self.primal.derivation()}

    @functools.cached_property
    def _asked(self) -> dict[str, Any]:
        if self.lines is None:
            useful = self._has_substitution()
            return {
                n: line for n, line in self._board.items() if useful or line.step != "substituted"
            }
        known = self.lines and set(self.lines) <= set(self._board)
        self._require(known, f"lines must be among {as_code(self._board)}")
        return {name: line for name, line in self._board.items() if name in self.lines}

    def _has_substitution(self) -> bool:
        """Whether `J` with the best unknowns is one formula that differs from `J` and the dual."""
        solved = [
            line.value.rhs for line in self._of("stationarity").values() if self._solves(line)
        ]
        best = list(self.primal.minimizers.values())
        same = [each.tree for each in solved] == [each.tree for each in best]
        return same and 0 < len(best) < len(self.primal.unknowns)

    def _of(self, step: str) -> dict[str, Any]:
        return {name: line for name, line in self._board.items() if line.step == step}

    def _solves(self, stationarity: Any) -> bool:
        return _name(stationarity.about) in _names(self.primal.minimizers)

    def _line(self, name: str) -> Line:
        step, about = self._board[name].step, self._board[name].about
        unknowns, solved = _names(self.primal.unknowns), _names(self.primal.minimizers)
        rule = self._rule(step, about)
        return Line(
            name,
            _FORMS[step],
            _ADVICE[step].format(about),
            without={"substituted": solved, "dual": unknowns, "constraints": unknowns}.get(
                step, ()
            ),
            follows=rule if rule and set(rule.sources) <= set(self._asked) else None,
            optional=self.lines is None and step not in RESULT,
        )

    def _rule(self, step: str, about: Any) -> Rule | None:
        """How a line of this step follows from the earlier ones."""
        equations = self._of("stationarity")
        solve = {_name(e.about): name for name, e in equations.items() if self._solves(e)}
        linear = tuple(unknown for unknown in _names(self.primal.unknowns) if unknown not in solve)
        (J,), (substituted,) = self._of("lagrangian"), self._of("substituted")
        match step:
            case "lagrangian":
                return Contains({name: _name(g.about) for name, g in self._of("standard").items()})
            case "stationarity":
                return Stationary(J, _name(about))
            case "substituted":
                return Substitution(J, solve)
            case "dual" if substituted in (self.lines or ()):
                return Substitution(substituted, {}, linear)
            case "dual":
                return Substitution(J, solve, linear)
            case "constraints":
                signed = [m for m, c in self.primal.constraints if c.relations[0].sign != "=="]
                conditions = tuple(name for name in equations if name not in solve.values())
                return Feasible(_names(signed), conditions)
        return None

    def _letters(self, right: Sequence[Tree]) -> tuple[Letter, ...]:
        """The unknowns, the multipliers, the examples' data, other data, and the indices."""
        primal = self.primal
        letters = [_entry(each).letter for each in (*primal.unknowns, *primal.multipliers)]
        data = sorted(primal.data, key=lambda d: (not d.rank, not d.vector, d.name != "y"))
        examples = [letter for letter in data if letter.kind == "vectors"]
        taken = {letter.name for letter in (*letters, *data)}
        if self.gram and self.gram not in taken and len(examples) == 1:
            data.insert(1 + ("y" in taken), Letter(self.gram, "gram", examples[0].name))
        nodes = [node for tree in right for node in trees.nodes(tree)]
        summed = [node.index for node in nodes if isinstance(node, trees.Total)]
        indices = dict.fromkeys([primal.index, *summed, *(i for i in "ij" if i not in taken)])
        counted_by = [trees.N] if Entry(trees.N) in nodes else []
        return (*letters, *data, *(Letter(name, "index") for name in indices), *counted_by)

    def reasoning(self) -> str:
        return self.primal.derivation()._repr_markdown_()

    def statement(self) -> str:
        """The primal, its multipliers and the table of lines, in Markdown."""
        primal, sheet = self.primal, self.worksheet
        rows = [f"| `{name}` | {self._meaning(line)} |" for name, line in self._asked.items()]
        data = [
            f"${typeset.latex(Entry(d, (primal.index,)))}$ is $+1$ or $-1$."
            for d in primal.data
            if d.kind == "labels"
        ]
        for gram in (letter for letter in sheet.letters if letter.kind == "gram"):
            data.append(f"`{gram.name}[i, j]` is `dot({gram.of}[i], {gram.of}[j])`.")
        optional = (
            "The last two lines earn all the points. Each middle line that you write is checked "
            "too: it shows where a slip happened, and counts for partial credit."
        )
        parts = [
            self._problem(),
            "\n".join(["| Line | What it is |", "|:--|:--|", *rows]),
            optional if self.lines is None else "",
            " ".join([_NOTATION, *data]),
        ]
        return "\n\n".join(filter(None, parts))

    def _problem(self) -> str:
        unknowns = in_words(f"${unknown.latex()}$" for unknown in self.primal.unknowns)
        asked = f"Derive the dual of this problem, whose unknowns are {unknowns}:"
        return f"{asked}\n\n$${self.primal.latex()}$$\n\n{self._multipliers()}".strip()

    def on_paper(self, label: str, text: str, cell: str) -> Question:
        """The statement comes from the primal, since a notebook's says how to type each line."""
        blanks = []
        for step, (title, height) in _ON_PAPER.items():
            lines = [formulas(line_of(line.value)) for line in self._of(step).values()]
            blanks.append(Blank(title, [",&emsp;".join(lines) or "none"], height))
        either = (
            "Any equivalent form is right, and so is the negative objective if it is minimised."
        )
        return Question(
            Page.of([self.text, f"{self._problem()} {self._conventions()}"]),
            room=18,
            solution=Page(self.reasoning()),
            blanks=blanks,
            rubric=[*((1 / len(blanks), blank.label) for blank in blanks), (0, either)],
            mistakes=[("", slip) for slip in _SLIPS],
        )

    def _conventions(self) -> str:
        """What a paper says of the data, and of the form of the answer."""
        primal, said = self.primal, []
        for letter in primal.data:
            entry = Entry(letter, (primal.index,) * letter.rank)
            if letter.kind == "labels":
                said.append(f"${typeset.latex(entry)}$ is $+1$ or $-1$")
            elif letter.kind == "scalar" and f"${typeset.latex(entry)}$" not in self.text:
                said.append(f"${typeset.latex(entry)}$ is positive")
            elif letter.name == "y":  # Elsewhere on the paper, it is a label.
                said.append(f"${typeset.latex(entry)}$ is any real number")
        signs = {each.relations[0].sign for _, each in primal.constraints}
        sentences = [f"Of the given data, {in_words(said)}."] if said else []
        if signs - {"=="}:
            sentences.append(
                "Write an inequality as $g \\le 0$ without rescaling it, "
                "and add $g$ times its multiplier."
            )
        if "==" in signs:
            sentences.append(
                "For an equation, add its left side minus its right side, times its multiplier."
            )
        sentences.append("No unknown may be left in the dual.")
        if gone := [f"${each.latex()}$" for each in primal.dual().eliminated]:
            sentences.append(f"Eliminate {in_words(gone)} too.")
        return " ".join(sentences)

    def _multipliers(self) -> str:
        names = [f"${multiplier.latex()}$" for multiplier in self.primal.multipliers]
        if len(names) < 2:
            return f"The multiplier is {names[0]}." if names else ""
        return f"The constraints have the multipliers {in_words(names)}, in that order."

    def _meaning(self, line: Any) -> str:
        about = "" if line.about is None else f"${line.about.latex()}$"
        match line.step:
            case "standard" if line.shown[0].sign == "==":
                return f"the left side minus the right side of the equation with {about}"
            case "standard":
                return (
                    f"the $g$ for which the constraint with {about} is $g \\le 0$; do not rescale"
                )
            case "lagrangian":
                return "the Lagrangian; add each constraint's expression times its multiplier"
            case "stationarity":
                return f"the stationarity equation for {about}"
            case "substituted":
                best = in_words(f"${u.latex()}$" for u in self.primal.minimizers)
                return f"`J` with the best {best} put in; keep the terms with the other unknowns"
            case "dual":
                return "the dual objective, or its negative if you minimise"
        return "a list of the dual's constraints; `[]` if there are none"

    def cells(self, answered: Mapping[str, Task]) -> Cells:
        text = "\n\n".join(filter(None, [heading("Derivation", self), self.text, self.statement()]))
        answer = function_source(self.name, self.worksheet, marks=True)
        return Cells(text, answer, ["from course_svm import Eq, Sum, dot"])


def _entry(expression: Any) -> Entry:
    assert isinstance(expression.tree, Entry)
    return expression.tree


def _name(expression: Any) -> str:
    return _entry(expression).letter.name


def _names(expressions: Any) -> tuple[str, ...]:
    return tuple(map(_name, expressions))
