"""A vetted tree as it would stand on the board: in Unicode, and from that in HTML."""

import html
import re
from collections.abc import Mapping
from fractions import Fraction

from .letters import Letter
from .trees import Tree, kind

_SIGNS = {"==": "=", "<=": "≤", ">=": "≥", "<": "<", ">": ">"}
_LOW, _PLAIN = "ₐₕᵢⱼₖₗₘₙₚᵣₛₜᵤᵥ₀", "ahijklmnprstuv0"
_FRACTIONS = {Fraction(1, 2): "½", Fraction(1, 4): "¼"}
_FACTORS = ("letter", "pow", "dot", "add", "mul", "sum")  # the order within a product


def typeset(line: Tree, letters: Mapping[str, Letter]) -> str:
    """
    >>> typeset(["sum", "t", ["mul", -0.5, ["pow", ["letter", "a", "t"], 2.0]]], {})
    'Σₜ (−½ aₜ²)'
    """

    def of(tree: Tree) -> str:
        match tree:
            case ["letter", name, *indices]:
                shown = letters[name].shown if name in letters else name
                return shown + "".join(map(_subscript, indices))
            case ["add", *parts]:
                texts = sorted(map(of, parts), key=lambda text: text.startswith("−"))
                return " + ".join(texts).replace("+ −", "− ")
            case ["mul", *parts]:
                return product(parts)
            case ["pow", base, exponent]:
                if exponent < 0:
                    return product([tree])
                return closed(base) + ("²" if exponent == 2 else f"^{_number(exponent)}")
            case ["dot", u, v]:
                return f"‖{of(u)}‖²" if u == v else f"{closed(u)}ᵀ{closed(v)}"
            case ["sum", index, term]:
                text = of(term)
                bare = kind(term) != "add" and not text.startswith("−")
                return f"Σ{_subscript(index)} " + (text if bare else f"({text})")
            case ["all", *relations]:
                return ",   ".join(map(of, relations)) or "none"
            case [sign, left, right]:
                return f"{of(left)} {_SIGNS[sign]} {of(right)}"
        return _number(tree)

    def closed(tree: Tree) -> str:
        return of(tree) if kind(tree) == "letter" else f"({of(tree)})"

    def place(factor: Tree) -> tuple[int, bool]:
        letter = letters.get(factor[1]) if kind(factor) == "letter" else None
        return _FACTORS.index(kind(factor)), bool(letter and letter.vector)

    def product(parts: list[Tree]) -> str:
        number, above, below = 1.0, [], []
        for part in parts:
            if kind(part) == "number":
                number *= part
            elif kind(part) == "pow" and part[2] < 0:
                below.append(closed(part[1]) if part[2] == -1 else of([*part[:2], -part[2]]))
            else:
                above.append(part)
        above.sort(key=place)
        ends = [kind(p) == "add" or (kind(p) == "sum" and p is not above[-1]) for p in above]
        texts = [closed(part) if end else of(part) for part, end in zip(above, ends)]
        if abs(number) != 1 or not texts:
            texts.insert(0, _number(abs(number)))
        return ("−" if number < 0 else "") + " / ".join([" ".join(texts), *below])

    return of(line)


def _subscript(index: str) -> str:
    low = index.translate(str.maketrans(_PLAIN, _LOW))
    return low if set(index) <= set(_PLAIN) else f"[{index}]"


def _number(number: float) -> str:
    text = _FRACTIONS.get(Fraction(abs(number)), "") if abs(number) < 1 else ""
    return ("−" if number < 0 else "") + (text or f"{abs(number):g}")


def as_html(text: str) -> str:
    """A typeset line with true subscripts, which every browser shows without MathJax."""
    plain = str.maketrans(_LOW, _PLAIN)
    text = re.sub(r"[A-Za-zα-ω]+", r"<i>\g<0></i>", text.replace("<", "＜").replace(">", "＞"))
    text = re.sub(f"[{_LOW}]+", lambda low: f"<sub>{low[0].translate(plain)}</sub>", text)
    text = text.replace("ᵀ", "<sup>T</sup>").replace("Σ", "<big>∑</big>")
    text = text.replace("＜", html.escape("<")).replace("＞", html.escape(">"))
    return f'<span style="font:120% Georgia,serif;white-space:pre-wrap">{text}</span>'
