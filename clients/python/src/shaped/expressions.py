"""Evaluates dimensions and conditions, which are a small part of Python."""

import ast
import functools
import unicodedata
from collections.abc import Mapping
from types import CodeType

Dim = int | str | None

_FUNCTIONS = {"__builtins__": {}, "min": min, "max": max, "bcast": lambda a, b: b if a == 1 else a}
_ALLOWED = (
    *(ast.Expression, ast.Name, ast.Load, ast.IfExp),
    *(ast.BinOp, ast.Add, ast.Sub, ast.Mult, ast.FloorDiv, ast.Mod, ast.UnaryOp, ast.USub),
    *(ast.BoolOp, ast.And, ast.Or, ast.Not, ast.Compare, ast.Eq, ast.NotEq, ast.Lt, ast.LtE, ast.Gt, ast.GtE),
)


def _is_allowed(node: ast.AST) -> bool:
    if isinstance(node, ast.Constant):
        return isinstance(node.value, int)
    if isinstance(node, ast.Call):
        return isinstance(node.func, ast.Name) and node.func.id in ("min", "max", "bcast")
    return isinstance(node, _ALLOWED)


@functools.lru_cache(maxsize=4096)
def _compile(text: str) -> CodeType:
    try:
        tree = ast.parse(text, mode="eval")
    except SyntaxError:
        tree = None
    if tree is None or not all(map(_is_allowed, ast.walk(tree))):
        raise ValueError(f"{text!r} is not a dimension or a condition")
    return compile(tree, "<dimension>", "eval")


def evaluate(dim: Dim, symbols: Mapping[str, int]) -> int | None:
    """A dimension's size, or a condition's truth; None if it is unknown or needs a symbol that is not given."""
    if not isinstance(dim, str):
        return dim
    # Python reads names in this normal form. Its own integers, unlike NumPy's, cannot overflow.
    names = {unicodedata.normalize("NFKC", name): int(size) for name, size in symbols.items()}
    try:
        size: int = eval(_compile(dim), _FUNCTIONS, names)
    except NameError:
        return None
    return size
