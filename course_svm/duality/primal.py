"""A primal problem, from which the recipe derives and solves the dual."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from ..notation import Expression, Statement, trees
from ..notation.trees import Letter, Relation, Tree
from . import reading, recipe, scope, solving
from .alphabet import Alphabet
from .board import Board
from .data import numbers_of
from .errors import Unbounded
from .forms import is_vector
from .lines import Dual, Lines, Program
from .solving import Fit

if TYPE_CHECKING:
    from ..checking.report import Report


class Primal(Program):
    """Minimise an objective over some unknowns, subject to constraints, for any number of examples.

    `subject_to` gives each constraint its multiplier. Every other letter is data.

    >>> from course_svm.notation import Sum, dot, index, labels, vector, vectors, scalars
    >>> w, alpha, x, y, t = vector("w"), scalars("alpha"), vectors("x"), labels("y"), index("t")
    >>> svm = Primal(dot(w, w) / 2, over=[w], subject_to={alpha[t]: y[t] * dot(w, x[t]) >= 1})
    >>> svm.dual()
    maximise    Σₜ αₜ − ½ Σᵢ Σⱼ αᵢ αⱼ yᵢ yⱼ xᵢᵀxⱼ
    subject to  αₜ ≥ 0
    >>> svm.solve(x=[[2, 0], [-4, 1]], y=[1, -1])["w"]
    array([0.5, 0. ])
    """

    goal = "minimise"

    def __init__(
        self, minimize: Any, over: Iterable[Any], subject_to: Mapping[Any, Any] | None = None
    ) -> None:
        objective, unknowns = reading.objective_of(minimize), reading.unknowns_of(over)
        stated = reading.constraints_of({} if subject_to is None else subject_to)
        multipliers = [multiplier for multiplier, _ in stated]
        expressions = [objective, *(relation.residual for _, relation in stated)]
        for tree in expressions:
            reading.require_meaning(tree)
        letters = reading.letters_of(expressions, unknowns, multipliers)
        self.index = reading.index_of(expressions, letters)

        self.objective = Expression(objective)
        self.unknowns = [self._at_index(letter) for letter in unknowns]
        self.multipliers = [self._at_index(letter) for letter in multipliers]
        self.data = [v for v in letters.values() if v not in (*unknowns, *multipliers, trees.N)]
        self.constraints = [
            (self._at_index(m), Statement((self._for_index(r),))) for m, r in stated
        ]

        alphabet = Alphabet(
            letters, [u.name for u in unknowns], [m.name for m in multipliers], self.index
        )
        standard = recipe.Standard(
            alphabet.form(objective),
            tuple(alphabet.entry(letter.name) for letter in unknowns),
            {
                alphabet.entry(m.name): recipe.standard_form(
                    alphabet.form(r.left), r.sign, alphabet.form(r.right)
                )
                for m, r in stated
            },
        )
        self._alphabet = replace(alphabet, squared=scope.radii(standard))
        self._standard = scope.in_squares(standard, self._alphabet.squared)
        scope.require_in_scope(self._standard)

    def _at_index(self, letter: Letter) -> Expression:
        return Expression(trees.Entry(letter, (self.index,) * letter.rank))

    def _for_index(self, relation: Relation) -> Relation:
        def side(tree: Tree) -> Tree:
            return trees.renamed(tree, dict.fromkeys(trees.free_indices(tree), self.index))

        return Relation(side(relation.left), relation.sign, side(relation.right))

    def _relations(self) -> tuple[Relation, ...]:
        return tuple(statement.relations[0] for _, statement in self.constraints)

    @cached_property
    def _work(self) -> recipe.Work:
        return recipe.derive(self._standard)

    @cached_property
    def _board(self) -> Board:
        return Board(self.objective.tree, self._relations(), self._alphabet, self._work)

    def standard_form(self) -> Lines:
        """Each constraint as g ≤ 0 or h = 0. For `Eq(left, right)`, h is `left - right`."""
        return Lines(self._board.standard_form())

    def lagrangian(self) -> Expression:
        """The objective, plus each constraint's function times its multiplier."""
        return Expression(self._board.lagrangian)

    def stationarity(self) -> Lines:
        """For each unknown, the equation that sets the Lagrangian's derivative to 0."""
        return Lines(self._board.stationarity())

    @cached_property
    def minimizers(self) -> dict[Expression, Expression]:
        """The best value of each unknown in which the Lagrangian is quadratic."""
        return self._board.minimizers()

    def dual(self, eliminate: bool = True) -> Dual:
        """The dual problem. With `eliminate`, α + β = C and β ≥ 0 become α ≤ C."""
        return self._board.dual(eliminate)

    def kkt(self) -> Lines:
        """Stationarity, primal feasibility, dual feasibility and complementary slackness."""
        return Lines(self._board.kkt())

    def derivation(self) -> Lines:
        """Every line from the standard form to the dual's constraints, with its reason."""
        return Lines(self._board.derivation())

    def check(self, lines: Callable[..., Any]) -> "Report":
        """The report on a function that assigns `dual` and `constraints`, and returns `locals()`.

        Its parameters are any of the primal's letters. It may assign the middle lines too, under
        their names in `derivation()`.
        """
        from ..tasks.derivation.duals import Derivation

        key = Derivation("derivation", self, points=1).record(None)
        return key.judge(key.prompt.collect(lines))

    def solve(self, /, kernel: Any = None, **data: Any) -> Fit:
        """The optimum for these data, from the dual. Give each letter of the data by its name.

        `kernel` replaces the inner product. It is k(X, Z), k(x, z) or a Gram matrix.
        """
        letters = [self._alphabet.entry(letter.name) for letter in self.data]
        work, squared = self._work, self._alphabet.squared
        scope.require_solvable(work, with_kernel=kernel is not None)
        numbers, inner_products = numbers_of(letters, data, kernel, scope.counts_examples(work))
        with np.errstate(all="ignore"):
            try:
                numbers = solving.optimum(work, numbers)
            except Unbounded:
                if not squared:
                    raise
                raise scope.negative_square(min(squared)) from None
            gap = solving.certify(work.primal, work.objective, work.constraints, numbers)
        found = {
            e.name: numbers.arrays[e.name]
            for e in (*work.primal.unknowns, *work.primal.constraints)
        }
        for name in squared:
            if np.any(
                found[name] < -solving.VIOLATION * abs(numbers.value(work.objective, size=True))
            ):
                raise scope.negative_square(name)
            found[name] = np.sqrt(np.maximum(found[name], 0))
        vectors = {u.name: found[u.name] for u in work.primal.unknowns if is_vector(u)}
        shown = {
            name: array for name, array in found.items() if kernel is None or name not in vectors
        }
        return Fit(float(numbers.value(work.objective)), gap, shown, vectors, inner_products)
