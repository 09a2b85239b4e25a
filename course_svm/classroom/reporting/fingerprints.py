"""Code reduced to what stays when a copy gets other names, comments and layout."""

import ast
import functools
import re
import warnings

LONGEST = 20_000  # characters; a longer cell is not compared
_TOKEN = re.compile(r"\d[\w.]*(?:(?<=e)-\d+)?|\w+|[*/]{2}|[<>=!+*/-]=|[^\s]")
_OWN_NAME = re.compile(r"\b_v\d+\b")
_RUN = 4  # tokens


@functools.lru_cache(maxsize=2048)
def fingerprint(source: str) -> str:
    """The tokens of the bodies of a cell's functions, with their own names numbered; or "".

    >>> fingerprint('def f(a: int):\\n  "Twice."\\n  b = (2*a)  # so\\n  return b')
    '_v1 = 2 * _p0 return _v1'
    """
    if len(source) > LONGEST:
        return ""
    try:
        with warnings.catch_warnings(action="ignore"):  # such as one about an escape in a string
            module = ast.parse(re.sub(r"(?m)^[%!].*", "", source))
        kinds = ast.FunctionDef | ast.ClassDef
        texts = [_body(node) for node in module.body if isinstance(node, kinds)]
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return ""
    return " ".join(_TOKEN.findall("\n".join(texts)))


def _body(definition: ast.FunctionDef | ast.ClassDef) -> str:
    nodes = list(ast.walk(definition))
    names: dict[str, str] = {}
    if isinstance(definition, ast.FunctionDef):
        parameters = (*definition.args.args, *definition.args.kwonlyargs)
        names = {each.arg: f"_p{place}" for place, each in enumerate(parameters)}
    for node in nodes:
        match node:
            case ast.Name(name, ast.Store()) | ast.arg(name):
                names.setdefault(name, f"_v{len(names)}")
    for node in nodes:
        if isinstance(node, ast.Name):
            node.id = names.get(node.id, node.id)
        elif isinstance(node, ast.arg):
            node.arg, node.annotation = names[node.arg], None
        elif isinstance(node, ast.FunctionDef | ast.ClassDef | ast.For | ast.While | ast.If):
            node.body = [each for each in node.body if not _does_nothing(each)] or [ast.Pass()]
    return "\n".join(map(ast.unparse, definition.body))


def _does_nothing(statement: ast.stmt) -> bool:
    """Whether it is a docstring, a `print` or a `pass`."""
    match statement:
        case ast.Expr(ast.Constant() | ast.Call(ast.Name("print"))) | ast.Pass():
            return True
    return False


def runs(fingerprint: str) -> set[tuple[str, ...]]:
    """Each sequence of four tokens, whichever of its variables they use."""
    tokens = _OWN_NAME.sub("_v", fingerprint).split()
    return set(zip(*(tokens[start:] for start in range(_RUN))))
