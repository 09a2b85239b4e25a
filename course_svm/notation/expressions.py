"""What a user writes with: Python's operators, which build trees."""

import contextlib
import math
import numbers
import sys
from collections.abc import Callable, Iterator, Mapping
from contextvars import ContextVar
from fractions import Fraction
from typing import Any

import numpy as np

from . import arrays, trees, typeset
from .calculus import derivative
from .trees import Dot, Entry, NotationError, Number, Relation, Sign, Total, Tree

# Python reads `a <= b <= c` as `a <= b and b <= c`, and keeps only the second. So a statement
# whose truth is asked for waits here, and joins the next one.
_WAITING: ContextVar[list[Relation] | None] = ContextVar("waiting", default=None)
_INDEX = "An index must be a letter, as in `y[t]`. `Sum(term, t)` adds up over the examples."


@contextlib.contextmanager
def on_the_board() -> Iterator[None]:
    """Within this block, `a <= b <= c` is a statement with two relations.

    A vector that one of SymPy's functions has returned keeps `@`, `.dot`, `.T` and `.norm`.
    """
    methods: dict[str, Any] = {
        "__matmul__": dot,
        "dot": dot,
        "T": property(lambda vector: _expression(vector).T),
        "norm": lambda vector: _expression(vector).norm(),
    }
    with contextlib.ExitStack() as stack:
        stack.callback(_WAITING.reset, _WAITING.set([]))
        if sympy := sys.modules.get("sympy"):
            for name in methods.keys() - dir(sympy.Expr):
                setattr(sympy.Expr, name, methods[name])
                stack.callback(delattr, sympy.Expr, name)
        yield


class _Written:
    """It shows itself typeset, and SymPy's functions and methods accept it."""

    _iterable = False  # for SymPy

    def _sympy_(self) -> Any:
        from . import symbolic

        # SymPy's operators convert their other operand. If it refuses, Python asks ours instead.
        if sys._getframe(2).f_globals.get("__name__") == "sympy.core.decorators":
            raise sys.modules["sympy"].SympifyError("this operand has its own operators")
        return symbolic.to_sympy(self._parts())

    def __getattr__(self, name: str) -> Any:
        if name not in _SYMPY_METHODS:
            raise AttributeError(f"A line of a derivation has no `.{name}`.")
        return getattr(self._sympy_(), name)

    def _parts(self) -> Tree | tuple[Relation, ...]:
        raise NotImplementedError

    def latex(self) -> str:
        raise NotImplementedError

    def _repr_latex_(self) -> str:
        return rf"$\displaystyle {self.latex()}$"


_SYMPY_METHODS = {
    "apart", "args", "as_independent", "cancel", "canonical", "coeff", "collect", "doit", "evalf",
    "expand", "factor", "free_symbols", "func", "function", "has", "limits", "nsimplify", "powsimp",
    "replace", "reversed", "rewrite", "simplify", "together", "xreplace",
}  # fmt: skip


class Expression(_Written):
    """A formula in letters. `tree` is its plain data, and `row` is true after `.T`."""

    def __init__(self, tree: Tree, row: bool = False) -> None:
        self.tree, self.row = tree, row

    def _parts(self) -> Tree:
        return self.tree

    def __repr__(self) -> str:
        return typeset.text(*arrays.with_indices(self.tree))

    def latex(self) -> str:
        """The formula in LaTeX."""
        return typeset.latex(*arrays.with_indices(self.tree))

    def __hash__(self) -> int:
        return hash(self.tree)

    def __add__(self, other: Any) -> "Expression":
        return Expression(trees.add(self.tree, tree_of(other)), self.row)

    def __radd__(self, other: Any) -> "Expression":
        return Expression(trees.add(tree_of(other), self.tree), self.row)

    def __neg__(self) -> "Expression":
        return Expression(trees.negative(self.tree), self.row)

    def __pos__(self) -> "Expression":
        return self

    def __sub__(self, other: Any) -> "Expression":
        return self + -_expression(other)

    def __rsub__(self, other: Any) -> "Expression":
        return _expression(other) + -self

    def __mul__(self, other: Any) -> "Expression":
        other = _expression(other)
        if self.row and not other._is_number:  # as with SymPy's matrices
            return self @ other
        if other.row and self._is_list and other._is_list:
            return Expression(arrays.outer(self.tree, other.tree))
        if self.tree == other.tree and trees.is_vector(self.tree):
            return self**2
        return Expression(arrays.entrywise(self.tree, other.tree), self.row or other.row)

    def __rmul__(self, other: Any) -> "Expression":
        return _expression(other) * self

    def __truediv__(self, other: Any) -> "Expression":
        return Expression(trees.multiply(self.tree, (_expression(other) ** -1).tree), self.row)

    def __rtruediv__(self, other: Any) -> "Expression":
        return _expression(other) / self

    def __pow__(self, exponent: Any) -> "Expression":
        if not isinstance(number := tree_of(exponent), Number):
            raise NotationError("An exponent must be a number.")
        return Expression(trees.power(self.tree, number.value))

    def __xor__(self, other: Any) -> "Expression":
        raise NotationError("Python writes a power with `**`, and not with `^`.")

    def __matmul__(self, other: Any) -> "Expression":
        result = Expression(arrays.product(self.tree, tree_of(other)))
        return result.T if self.row and result._is_list else result

    def __rmatmul__(self, other: Any) -> "Expression":
        return _expression(other) @ self

    def __eq__(self, other: Any) -> "Statement":  # type: ignore[override]
        try:
            return _compared(self, "==", other)
        except NotationError:
            return NotImplemented

    def __le__(self, other: Any) -> "Statement":
        return _compared(self, "<=", other)

    def __ge__(self, other: Any) -> "Statement":
        return other <= self if isinstance(other, _Magnitude) else _compared(self, ">=", other)

    def __lt__(self, other: Any) -> "Statement":
        return _compared(self, "<", other)

    def __gt__(self, other: Any) -> "Statement":
        return _compared(self, ">", other)

    def __getitem__(self, indices: Any) -> "Expression":
        places = indices if isinstance(indices, tuple) else (indices,)
        if any(place is None for place in places):  # `y[:, None]` is a column
            return self if places[0] is None else Expression(arrays.column(self.tree))
        if trees.is_vector(self.tree) and isinstance(places[-1], slice):  # as in x[t, :]
            places = places[:1]
        names = tuple(arrays.LAST if isinstance(p, slice) else _index_name(p) for p in places)
        if len(names) == 1 and len(arrays.axes(self.tree)) == 2:  # a row, as in K[i][j]
            names += (arrays.LAST,)
        return Expression(arrays.indexed(self.tree, names))

    def __iter__(self) -> Iterator["_Entries"]:
        return iter([_Entries(self.sum())])

    def __bool__(self) -> bool:
        return True

    def __len__(self) -> int:
        if not arrays.axes(self.tree):
            raise NotationError("Only a whole vector has a length. Its entries have none.")
        return arrays.SIZE

    def __abs__(self) -> "_Magnitude":
        return _Magnitude(self)

    @property
    def shape(self) -> tuple["Expression", ...]:
        """`n` for each axis that runs over the examples."""
        return (Expression(Entry(trees.N)),) * len(arrays.axes(self.tree))

    def __index__(self) -> int:
        if self.tree != Entry(trees.N):
            raise NotationError("A letter has no numerical value here.")
        return arrays.SIZE

    def __float__(self) -> float:
        raise NotationError("A letter has no numerical value here. Write a root as `** 0.5`.")

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        return self.__array_function__(ufunc, (), inputs, options)

    def __array_function__(self, function: Any, types: Any, inputs: Any, options: Any) -> Any:
        if function.__name__ not in _NUMPY or set(options) - {"axis"}:
            raise NotationError(f"A line cannot use `np.{function.__name__}` in this way.")
        return _NUMPY[function.__name__](*map(_expression, inputs), **options)

    @property
    def _is_number(self) -> bool:
        return not arrays.axes(self.tree) and not trees.is_vector(self.tree)

    @property
    def _is_list(self) -> bool:
        """Whether it is a whole vector with one number for each example."""
        return len(arrays.axes(self.tree)) == 1 and not trees.is_vector(self.tree)

    @property
    def T(self) -> "Expression":
        """The transpose."""
        if self._is_number or len(arrays.axes(self.tree)) == 2:
            return Expression(arrays.transposed(self.tree))
        return Expression(self.tree, not self.row)

    def dot(self, other: Any) -> "Expression":
        """The inner product, or the matrix product."""
        return self @ other

    def norm(self) -> "Expression":
        """The length of a vector."""
        return (self @ self) ** Fraction(1, 2)

    def sum(self, axis: int | None = None) -> "Expression":
        """The sum of the entries of a whole vector or matrix."""
        if axis is not None and (axis != 0 or len(arrays.axes(self.tree)) != 1):
            raise NotationError("Name the index to sum over, as in `Sum(K[i, j], j)`.")
        # `theta**2` is a squared length already, so `sum(theta**2)` adds nothing to it.
        if not arrays.axes(self.tree) and not isinstance(self.tree, Dot):
            raise NotationError("Name the index to sum over, as in `Sum(y[t], t)`.")
        return Expression(arrays.summed(self.tree))

    def diff(self, by: Any) -> "Expression":
        """The derivative with respect to a letter or an entry, or the gradient for a vector."""
        if not isinstance(entry := tree_of(by), Entry):
            raise NotationError("Differentiate with respect to one letter, or one entry of it.")
        return Expression(derivative(self.tree, entry))

    def subs(self, *changes: Any, simultaneous: bool = False) -> "Expression":
        """The formula after `subs(old, new)`, or after a dict or a list of such pairs."""
        if simultaneous:
            return _expression(self._sympy_().subs(*changes, simultaneous=True))
        tree = self.tree
        for old, new in _pairs(changes):
            if not isinstance(entry := tree_of(old), Entry):
                tree = tree_of(Expression(tree)._sympy_().subs(old, new))
            elif entry.letter.kind == "index":
                tree = trees.renamed(tree, {entry.letter.name: _index_name(new)})
            elif arrays.axes(entry) and not arrays.axes(tree_of(new)):
                whole, each = arrays.with_indices(entry, tree_of(new))
                assert isinstance(whole, Entry)
                tree = trees.substituted(tree, whole, each)
            else:
                tree = trees.substituted(tree, entry, tree_of(new))
        return Expression(tree)


class _Entries:
    """All that a loop over a whole vector yields. It lets Python's own `sum` add up the entries."""

    def __init__(self, total: Expression) -> None:
        self.total = total

    def __radd__(self, start: Any) -> Expression:
        return start + self.total

    def _refuse(self, *others: Any) -> Any:
        raise NotationError("A loop cannot run over the examples here. Write `Sum(term, t)`.")

    __add__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __truediv__ = __pow__ = __neg__ = _refuse
    __le__ = __ge__ = __lt__ = __gt__ = _refuse


class _Magnitude:
    """What `abs` returns. It can be squared, or bounded from above."""

    def __init__(self, inner: Expression) -> None:
        self.inner = inner

    def __le__(self, bound: Any) -> "Statement":
        return (self.inner >= -bound) & (self.inner <= bound)

    def __pow__(self, exponent: Any) -> Expression:
        if exponent != 2:
            raise NotationError("`abs` can only be squared, or stand on the left of `<=`.")
        return self.inner**2


class Statement(_Written):
    """One or more equations and inequalities that all hold. `relations` is their plain data."""

    def __init__(self, relations: tuple[Relation, ...]) -> None:
        self.relations = relations

    def _parts(self) -> tuple[Relation, ...]:
        return self.relations

    def __repr__(self) -> str:
        return ",   ".join(map(typeset.text, self.relations))

    def latex(self) -> str:
        """The statement in LaTeX."""
        return r", \quad ".join(map(typeset.latex, self.relations))

    def __bool__(self) -> bool:
        last, waiting = self.relations[-1], _WAITING.get()
        if last.sign == "==" and (waiting is None or last.left == last.right):
            return last.left == last.right  # as a dict or a list asks
        if last == Relation(Entry(trees.N), "<=", trees.ZERO):
            return False  # as `np.eye(n)` asks
        if last.sign in ("<", ">"):  # as `max` and `min` ask too
            raise NotationError("A line cannot hold `<`, `>`, `max` or `min`. Use `<=` or `>=`.")
        if waiting is None:
            raise NotationError("Write `a <= b <= c` as two constraints here.")
        waiting[:] = self.relations
        return True

    def __and__(self, other: Any) -> "Statement":
        return Statement(self.relations + relations_of(other))

    __rand__ = __and__

    def __array_function__(self, function: Any, types: Any, inputs: Any, options: Any) -> Any:
        return self if function is np.all else NotImplemented

    def all(self) -> "Statement":
        """The statement itself, since it is about every example."""
        return self

    @property
    def lhs(self) -> Expression:
        return Expression(self.relations[0].left)

    @property
    def rhs(self) -> Expression:
        return Expression(self.relations[-1].right)

    def subs(self, *changes: Any) -> "Statement":
        """The statement after the same substitution on each side."""

        def changed(side: Tree) -> Tree:
            return Expression(side).subs(*changes).tree

        return Statement(
            tuple(Relation(changed(r.left), r.sign, changed(r.right)) for r in self.relations)
        )


def Sum(term: Any, *indices: Any) -> Any:
    """The sum of `term` over all the examples, for each of the indices.

    A whole vector needs no index: `Sum(y)` is `Sum(y[t], t)`.

    >>> from course_svm.notation import index, labels
    >>> y, t = labels("y"), index("t")
    >>> Sum(y[t], t)
    Σₜ yₜ
    """
    if not indices:
        return sum(term)
    if _is_sympy(term) and all(_is_sympy(i) or isinstance(i, tuple) for i in indices):
        from . import symbolic

        return symbolic.total(term, indices)
    tree = tree_of(term)
    names = [_summed_index(index) for index in indices]
    tree = trees.renamed(tree, dict(zip(arrays.axes(tree), names)))
    for name in reversed(names):
        tree = Total(name, tree)
    return Expression(tree)


def dot(u: Any, v: Any) -> Any:
    """The inner product of two vectors. `dot(u, u)` is a squared length."""
    if all(
        getattr(each, "is_Matrix", isinstance(each, np.ndarray)) for each in (u, v)
    ):  # the columns of a symbolic exercise
        return u.dot(v)
    return _expression(u) @ v


def Eq(left: Any, right: Any) -> Any:
    """The equation `left` = `right`, just as it is written. Of SymPy's formulas, it is SymPy's."""
    sides = (left, right)
    if any(map(_is_sympy, sides)) and not any(isinstance(side, Expression) for side in sides):
        return sys.modules["sympy"].Eq(left, right, evaluate=False)
    return _compared(left, "==", right)


def tree_of(written: Any) -> Tree:
    """The tree of an expression, a number or a SymPy formula."""
    if isinstance(written, Expression):
        return written.tree
    if _is_sympy(written):
        from . import symbolic

        return symbolic.tree_from(written)
    if isinstance(written, np.ndarray):
        return arrays.constant(written)
    if isinstance(written, numbers.Real) and not isinstance(written, bool):
        found = number(float(written))
        sides = (found.value.numerator or 1, found.value.denominator)
        if (
            _WAITING.get() is not None
            and max(sides) < 10**4
            and math.prod(sides) % arrays.SIZE == 0
        ):
            raise NotationError("Write `n` for the number of examples, and make it a parameter.")
        return found
    if isinstance(written, Statement):
        raise NotationError("An equation is used as a formula. Its sides are `.lhs` and `.rhs`.")
    raise NotationError("A line may contain only letters, numbers, `+ - * / **`, `Sum` and `dot`.")


def number(value: float) -> Number:
    """The number as a fraction: 0.1 is 1/10, and Python's `1 / 3` is a third."""
    if not math.isfinite(value):
        raise NotationError("A line may contain only finite numbers.")
    simple = Fraction(value).limit_denominator(10**6)
    return Number(simple if float(simple) == value else Fraction(value))


def is_statement(written: Any) -> bool:
    """Whether it is an equation, an inequality or several of them, ours or SymPy's."""
    of_sympy = any(getattr(written, kind, False) for kind in ("is_Relational", "is_Boolean"))
    return isinstance(written, Statement) or of_sympy


def relations_of(written: Any) -> tuple[Relation, ...]:
    """The relations of a statement, ours or SymPy's."""
    if isinstance(written, Statement):
        return written.relations
    if is_statement(written):
        from . import symbolic

        return symbolic.relations_from(written)
    raise NotationError("Write an equation or an inequality, such as `Eq(a, b)` or `a <= b`.")


def _is_sympy(written: Any) -> bool:
    sympy = sys.modules.get("sympy")
    return sympy is not None and isinstance(written, sympy.Basic | sympy.MatrixBase)


def _expression(written: Any) -> Expression:
    return written if isinstance(written, Expression) else Expression(tree_of(written))


def _compared(left: Any, sign: Sign, right: Any) -> Statement:
    one, other = arrays.with_indices(tree_of(left), tree_of(right))
    waiting = _WAITING.get() or []
    relations = (*waiting, Relation(one, sign, other))
    waiting.clear()
    return Statement(relations)


def _index_name(index: Any) -> str:
    tree = tree_of(index) if isinstance(index, Expression) or _is_sympy(index) else None
    if not isinstance(tree, Entry) or tree.indices:
        raise NotationError(_INDEX)
    return tree.letter.name


def _summed_index(index: Any) -> str:
    """The name in `t`, or in SymPy's `(t, 1, n)` or `(t, 0, n - 1)`."""
    if not isinstance(index, tuple):
        return _index_name(index)
    if [str(limit).replace("−", "-") for limit in index[1:]] not in (["1", "n"], ["0", "n - 1"]):
        raise NotationError("A sum runs over all the examples. Write it as `Sum(term, t)`.")
    return _index_name(index[0])


def _pairs(changes: tuple[Any, ...]) -> list[tuple[Any, Any]]:
    if len(changes) == 2:
        return [(changes[0], changes[1])]
    return list(changes[0].items() if isinstance(changes[0], Mapping) else changes[0])


_NUMPY: dict[str, Callable[..., Any]] = {
    "add": Expression.__add__,
    "subtract": Expression.__sub__,
    "multiply": Expression.__mul__,
    "divide": Expression.__truediv__,
    "power": Expression.__pow__,
    "absolute": abs,
    "square": lambda a: a**2,
    "sqrt": lambda a: a**0.5,
    "equal": Expression.__eq__,
    "less_equal": Expression.__le__,
    "greater_equal": Expression.__ge__,
    "matmul": Expression.dot,
    "dot": Expression.dot,
    "inner": Expression.dot,
    "sum": Expression.sum,
    "norm": Expression.norm,
    "transpose": lambda a: a.T,
    "outer": lambda a, b: Expression(arrays.outer(a.tree, b.tree)),
    "diag": lambda a: Expression(arrays.diagonal(a.tree)),
    "ones_like": lambda a: _expression(np.ones(arrays.SIZE)),
}
