"""What to think about after an exception, by its kind or its message. The first match counts."""

import re

_ADVICE = {
    r"^NameError|^UnboundLocalError": (
        "A name is unknown. Is it misspelt, or has the cell that defines it not been run?"
    ),
    r"^ZeroDivisionError": "Something is divided by zero. What should happen on such an input?",
    r"^RecursionError": "Your function keeps calling itself. Which case should stop it?",
    r"MemoryError": "It asked for more memory than there is. Look at the shapes that you build.",
    r"^OverflowError": "A number grew too large to hold. Can you rescale before you compute it?",
    r"positional argument": (
        "A function is called with too many or too few arguments. Keep the parameters that the "
        "task's `def` line has."
    ),
    r"for \^:|bitwise_xor|expecting bool or Boolean": "In Python a power is `**`, not `^`.",
    r"ufunc '(bitwise_and|bitwise_or|invert)'": (
        "`&`, `|` and `~` bind more tightly than `<` and `>`: put each comparison in brackets."
    ),
    r"'d' matrix|buffer format|invalid matrix init|'[bh]' must have|compare a matrix": (
        "cvxopt takes only `cvxopt.matrix` objects that hold floats, not integers, each in the "
        "shape that the message names. A flat array becomes a column."
    ),
    r"solvers\.qp|Rank\(A\)": (
        "cvxopt cannot use this problem. Is each argument a `cvxopt.matrix` of floats, has the "
        "quadratic term the right sign, and is each constraint there once?"
    ),
    r"DenseMatrix|NonSquareMatrixError|ShapeError": (
        "A vector of symbols is a SymPy column, on which `*` is the matrix product. The inner "
        "product is `a.dot(b)`, and a vector can be neither squared nor divided by."
    ),
    r"truth value of Relational|[Cc]annot convert expression|type (Symbol|Add|Mul|Pow)\b": (
        "Symbols need SymPy's functions, such as `sp.sqrt`, `sp.exp` and `sp.Max`, "
        "not NumPy's or Python's."
    ),
    r"np\.(max|min)\(.*(integer scalar|as an integer|AxisError)": (
        "The second argument of `np.max` and `np.min` is an axis. To compare two things entry by "
        "entry, there are `np.maximum` and `np.minimum`."
    ),
    r"zero-size array|empty sequence|argument is empty": (
        "You ask for the largest or smallest of nothing. What should happen when a group is empty?"
    ),
    r"valid indices|must be of integer|indices must be integers|as an integer": (
        "An index or a count must be an integer, and here it is a float."
    ),
    r"arrays can be converted to Python scalars": (
        "An array stands where one number is needed. The functions of `math` take single numbers; "
        "NumPy's take arrays."
    ),
    r"Cannot cast ufunc": "That array holds integers and cannot take fractions: use floats.",
    r"(int|float)\d*' object is not iterable": (
        "A single number stands where a collection is needed. Is a `range` or a list missing?"
    ),
    r"ValueError: \w+ (must|has shape|holds only)": (
        "A function of an earlier lesson refuses what you pass to it. Its message says why."
    ),
    r"^IndexError": "An index does not fit. Print the shapes: which axis is that index for?",
    r"truth value of an array": "`if`, `max`, `and` and `or` take single values, not arrays.",
    r"broadcast|mismatch|not aligned|reshape|dimension|with a sequence": (
        "Two shapes do not fit. Write down the shape of each array in that line."
    ),
    r"'NoneType'": "Something is `None`: an optional argument, or a helper with no `return`?",
    r"not callable": "You call something that is no function. Is a `*` missing before a bracket?",
    r"^(Type|Attribute)Error: .*(can't multiply sequence|'list')": (
        "A Python list has no shape and does no arithmetic: make it an array with `np.array`."
    ),
    r"Singular matrix": "That matrix has no inverse. Is a term missing? Must you invert it?",
}


def advice_for(error: str, message: str, line: str) -> str:
    """A sentence on the exception `error`, raised with `message` in the student's `line`."""
    text = f"{error}: {line} {message}"
    fitting = (advice for pattern, advice in _ADVICE.items() if re.search(pattern, text))
    return next(fitting, "Read the line and the message, then look at the values that it uses.")
