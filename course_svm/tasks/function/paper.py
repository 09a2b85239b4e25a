"""An exercise on paper: a function to write by hand, or a formula to derive."""

import importlib
import inspect
import re
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from ...checking import graph
from ...notation import typeset
from ...notation.trees import Entry, Letter
from ...wording import in_words
from ..page import Page
from ..paper import Blank, Question, code_question, sentences_without

if TYPE_CHECKING:
    from .exercise import Exercise

_HOW_TO_TYPE = (
    r"`sp\.|\.dot\(|`sum\(|SymPy can|, and `\w+` is a symbol\.|columns? of (SymPy )?symbols"
)
_LONGEST_CASE = 260  # characters
_SPELLED = {"decay": "lam"}  # parameters for which the texts have another letter
_IN_WORDS = {
    r"; since (.*?)\.(?= Symbols combine)": r". Since \1.",
    r"Symbols combine like numbers.*?passes\.": "",
    r"\bReturn\b": "Give",
    r"\breturn\b": "give",
    r"the (three )?(SymPy )?symbols? (?=`)": "",
    r"SymPy ": "",
    r"\ba column\b": "a vector",
    r"\b[Oo]n paper, (\w)": lambda found: found[1].upper(),
    r" on paper\b": "",
}


def question(task: "Exercise", text: str, cell: str) -> Question:
    """The `task` whose statement is `text`, and whose answer cell is `cell`."""
    asked = replace(code_question(text, cell), solution=Page(task.solution("").reasoning))
    if task.symbolic:
        return _formula(task, asked)
    kinds = "; ".join(task.hidden)
    return replace(
        asked,
        rubric=[
            (1, f"Any right function. Try it on: {kinds}." if kinds else "Any right function.")
        ],
        answer=asked.answer + _helpers(task.name, cell),
        mistakes=[(_wrong_result(task, each.answer), each.diagnosis) for each in task.mistakes],
    )


def _helpers(name: str, cell: str) -> str:
    """What the course's functions in a solution return, since a paper may not mention them."""
    lines = []
    for helper in sorted(graph.public(re.findall(r"(?m)(\w+)\(", cell)) - {name}):
        module = importlib.import_module(f"course_svm.steps.{graph.steps()[helper].module}")
        summary = (inspect.getdoc(getattr(module, helper)) or "").partition("\n\n")[0]
        lines.append(f"\n\n`{helper}` is a function of the course. {summary}")
    return "".join(lines)


def _wrong_result(task: "Exercise", answer: Callable[..., Any]) -> str:
    """A visible case on which `answer` fails, with its result; or "" if that would be long."""
    key = task.record(None)
    report = key.judge(replace(key.prompt, allowed=None).collect(answer))
    case = ", ".join(f"`{name}={value}`" for name, value in report.given.items())
    text = " ".join(f"**`{report.yours}`** in place of `{report.expected}`, for {case}".split())
    return text if report.yours and len(text) <= _LONGEST_CASE else ""


def _formula(task: "Exercise", asked: Question) -> Question:
    names = list(inspect.signature(task.reference).parameters)
    text = sentences_without(_HOW_TO_TYPE, asked.page.text)
    for pattern, words in _IN_WORDS.items():
        text = re.sub(pattern, words, text)  # type: ignore[call-overload]
    text = re.sub(rf"`({'|'.join(names)})`", lambda name: f"${_letter(name[1])}$", text)
    text = re.sub(r"(\$[^$]+\$)(?: \(for \1\)|, which is \1)", r"\1", text)
    vectors = [f"${_letter(n)}$" for n, value in zip(names, task.visible[0]) if np.ndim(value)]
    if vectors:
        text += f"\n\nYour formula must hold for {in_words(vectors)} of any size."

    def shown(answer: Callable[..., Any]) -> str:
        """With vectors, the formula would be one for a certain length."""
        import sympy

        if vectors:
            return ""
        symbols = {sympy.Symbol(name, real=True): _letter(name) for name in names}
        try:
            result = answer(*symbols)
        except Exception:  # A known mistake may be one that raises.
            return ""
        formulas = result if isinstance(result, list | tuple) else [result]
        latex = (
            sympy.latex(sympy.nsimplify(formula, rational=True), symbol_names=symbols)
            for formula in formulas
        )
        return ",&ensp;".join(rf"$\displaystyle {each}$" for each in latex)

    return Question(
        Page(text),
        room=12,
        solution=asked.solution,
        blanks=[Blank("Your result", [shown(task.reference) or asked.answer], lines=2)],
        rubric=[(1, "The result, in any equivalent form.")],
        mistakes=[(shown(mistake.answer), mistake.diagnosis) for mistake in task.mistakes],
    )


def _letter(name: str) -> str:
    """A parameter in LaTeX.

    >>> _letter("theta0"), _letter("K_ij"), _letter("lead")
    ('\\\\theta_{0}', 'K_{ij}', '\\\\mathrm{lead}')
    """
    stem, _, low = name.partition("_")
    latex = typeset.latex(Entry(Letter(_SPELLED.get(stem, stem), "scalar")))
    return f"{latex}_{{{low.replace('_', ',')}}}" if low and "_" not in latex else latex
