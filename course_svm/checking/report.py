"""What a check tells the student, as text and as HTML."""

import html
import re
import textwrap
from dataclasses import dataclass, field
from typing import Any, Literal

_PRE = "margin:0;padding:0;background:none;white-space:pre-wrap;text-align:left"
_CELL = "text-align:left;vertical-align:top;padding:2px 18px 2px 0;background:none"
_MARK = "background:rgba(230,159,0,0.3);color:inherit;font-weight:bold"
_GREEN, _ORANGE, _GREY = "0,158,115", "213,94,0", "128,128,128"


@dataclass(frozen=True)
class Step:
    """The verdict on one line. It earns credit if it is `right`, or `follows` a small slip.

    A line that the notebook's text states is `waiting` until the lines that it follows from count.
    """

    name: str
    status: Literal["right", "follows", "waiting", "wrong", "unwritten"]
    shown: str = ""
    comment: str = ""
    html: str = ""  # `shown`, typeset

    @property
    def mark(self) -> str:
        marks = {"right": "✓", "follows": "→", "waiting": "◐", "wrong": "✗", "unwritten": "○"}
        return marks[self.status]

    @property
    def earns_credit(self) -> bool:
        return self.status in ("right", "follows")


@dataclass(frozen=True)
class Finding:
    """Where in her code a student's slip seems to be. It may come from a process that ran it."""

    lines: tuple[int, ...] = ()  # of the answer, counted from `def` as 1
    note: str = ""
    code: tuple[tuple[int, str], ...] = ()  # numbered lines of the answer, or of its helper
    marked: tuple[int, ...] = ()  # in `code`

    def __post_init__(self) -> None:
        numbers = (*self.lines, *self.marked, *(number for number, _ in self.code))
        texts = (self.note, *(text for _, text in self.code))
        if not (
            all(isinstance(part, tuple) for part in (self.lines, self.code, self.marked))
            and all(type(number) is int and 0 < number < 100_000 for number in numbers)
            and all(isinstance(text, str) and len(text) <= 1000 for text in texts)
            and len(numbers) <= 100
        ):
            raise ValueError("malformed finding")

    def listing(self) -> list[tuple[str, bool]]:
        """Each line with its number and, if it is marked, an arrow."""
        return [
            (f"{'→' if number in self.marked else ' '}{number:3}  {text}", number in self.marked)
            for number, text in self.code
        ]


@dataclass(frozen=True, eq=False, repr=False)
class Report:
    """The verdict on one answer.

    `passed`, `score` (0 to 1) and `points` say how it did; `mistake` is the diagnosis, or None;
    `inputs` are the arguments of the failing visible case, or None; `lines` are the suspected lines
    of the answer, counted from `def` as 1, and may be empty. `str()` is the readable text.
    `repr()` is the bare points, which is how nbgrader reads partial credit from a cell.
    """

    name: str
    max_points: float
    hidden: bool
    score: float = 0.0
    mistake: str | None = None
    inputs: tuple[Any, ...] | None = None
    attempted: bool = True
    missed: tuple[str, ...] = ()  # the kinds of hidden case that failed
    remark: str = ""
    error: str = ""
    given: dict[str, str] = field(default_factory=dict)
    expected: str = ""
    yours: str = ""
    formula: str = ""
    printed: str = ""
    borrowed: bool = False  # the answer is the course's own, in place of the student's
    offer: str = ""  # how a student who is stuck can go on
    steps: tuple[Step, ...] = ()  # for a derivation, the verdict on each line
    shapes: str = ""
    finding: Finding = Finding()
    headline: str = ""  # in place of the usual verdict
    use: str = ""  # the code that exercises the answer, if it is not just called on the case
    chosen: tuple[str, ...] = ()  # for a question with choices, the texts of those that she took
    student: str | None = None  # for a pencil problem, the id that was typed, or "" if none was

    @property
    def lines(self) -> tuple[int, ...]:
        return self.finding.lines

    @property
    def passed(self) -> bool:
        return self.score == 1

    @property
    def points(self) -> float:
        return self.score * self.max_points

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return repr(float(self.points))

    def __str__(self) -> str:
        lines = [self._headline(), *filter(None, [self.mistake, self.finding.note])]
        lines += [f"  {line}" for line, _ in self.finding.listing()]
        lines += self._sentences()
        for label, text in [*self._rows(), ("printed", self.printed)]:
            if text:
                lines.append(f"{label:>12}  " + textwrap.indent(text, " " * 14).lstrip())
        return "\n".join([*lines, self.offer]).rstrip()

    def _repr_html_(self) -> str:
        colour = self._colour()
        body = [f"<b>{html.escape(self._headline())}</b>"]
        body += map(_paragraph, filter(None, [self.mistake, self.finding.note]))
        if self.finding.code:
            body.append(_listing(self.finding))
        body += map(_paragraph, self._sentences())
        if self.steps:  # They are typeset in place of `formula`.
            rows = "".join(map(_step_row, self.steps)) + _row("error", self.error)
        else:
            rows = "".join(_row(label, text) for label, text in self._rows())
        if rows:
            body.append(f'<table style="margin:4px 0;table-layout:auto">{rows}</table>')
        if self.printed:
            body.append(
                f"<details><summary>What it printed</summary>{_pre(self.printed)}</details>"
            )
        if self.inputs is not None:
            keywords = [f"{k}={v}" for k, v in self.given.items()][len(self.inputs) :]
            handed = ", ".join([f'*check("{self.name}", {self.name}).inputs', *keywords])
            debug = f"To try it yourself: `{self.name}({handed})`"
            if self.use:
                names = ", ".join(self.given)
                debug = f'To get this case: `[{names}] = check("{self.name}", {self.name}).inputs`'
            body.append(f'<p style="margin:6px 0 0;font-size:90%">{_marked_up(debug)}</p>')
        if self.offer:
            offer = _marked_up(self.offer).replace("\n", "<br>")
            body.append(f'<p style="margin:10px 0 0;font-size:90%;line-height:1.7">{offer}</p>')
        return (
            f'<div class="course-svm-report tex2jax_ignore mathjax_ignore" style="padding:8px 12px;'
            f'border-left:4px solid rgb({colour});background:rgba({colour},0.09);max-width:60em">'
            f"{''.join(body)}</div>"
        )

    def _colour(self) -> str:
        if self.passed:
            return _GREEN
        return _ORANGE if self.attempted and not self.borrowed else _GREY

    def _headline(self) -> str:
        if self.borrowed:
            return f"◐ {self.name}: borrowed, not done"
        if not self.attempted:
            return f"○ {self.name}: not attempted yet"
        mark = "✓" if self.passed else "✗"
        if self.headline:
            return f"{mark} {self.name}: {self.headline}"
        if self.hidden:
            return f"{mark} {self.name}: {round(self.points, 2):g} of {self.max_points:g} points"
        if self.steps:
            right = sum(step.status in ("right", "waiting") for step in self.steps)
            return f"{mark} {self.name}: {right} of {len(self.steps)} lines are right"
        return f"{mark} {self.name}: {'passes the visible cases' if self.passed else 'not yet'}"

    def _sentences(self) -> list[str]:
        sentences = [self.remark]
        if self.missed:
            sentences.append(f"Kinds of hidden case that failed: {'; '.join(self.missed)}.")
        if not self.hidden and self.passed and not self.steps and not self.headline:
            sentences.append("Hidden cases decide the grade: they test all that the task states.")
        if not self.hidden and not self.attempted and not self.remark:
            sentences.append(
                "Put your code in place of `raise NotImplementedError()`, run that cell, "
                "then run this one again."
            )
        return [sentence for sentence in sentences if sentence]

    def _rows(self) -> list[tuple[str, str]]:
        rows = [("error", self.error), ("in that line", self.shapes)]
        rows += [("your formula", self.formula), ("used as", self.use), *self.given.items()]
        return [*rows, ("expected", self.expected), ("yours", self.yours)]


def _row(label: str, text: str) -> str:
    if not text:
        return ""
    return (
        f'<tr style="background:none"><th style="{_CELL}">{html.escape(label)}</th>'
        f'<td style="{_CELL}">{_pre(text)}</td></tr>'
    )


def _step_row(step: Step) -> str:
    comment = f'<div style="font-size:90%">{_marked_up(step.comment)}</div>'
    return (
        f'<tr style="background:none"><th style="{_CELL};white-space:nowrap">{step.mark} '
        f'<code>{html.escape(step.name)}</code></th><td style="{_CELL};padding-bottom:6px">'
        f"{step.html or html.escape(step.shown)}{comment}</td></tr>"
    )


def _paragraph(text: str) -> str:
    return f'<p style="margin:6px 0">{_marked_up(text)}</p>'


def _listing(finding: Finding) -> str:
    lines = (
        f'<mark style="{_MARK}">{html.escape(line)}</mark>' if marked else html.escape(line)
        for line, marked in finding.listing()
    )
    style = f"{_PRE};margin:6px 0;padding:6px 8px;background:rgba(128,128,128,0.12)"
    return f'<pre style="{style}">' + "\n".join(lines) + "</pre>"


def _pre(text: str) -> str:
    return f'<pre style="{_PRE}">{html.escape(text)}</pre>'


def _marked_up(text: str) -> str:
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", html.escape(text))
