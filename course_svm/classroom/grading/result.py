"""What grading one notebook comes to."""

import textwrap
from dataclasses import dataclass, field

from nbformat import NotebookNode

ID = "the id"  # the subject of a doubt about whose variants a hand-in answers
UNSORTED = "the flags"  # the subject of a doubt that an earlier release did not tell from a flag


@dataclass
class Verdict:
    """How one test cell went, in words fit for the student."""

    name: str
    points: float
    passed: bool
    attempted: bool = True
    mistake: str = ""
    missed: list[str] = field(default_factory=list)  # the kinds of hidden case that failed
    evidence: dict[str, str] = field(default_factory=dict)  # a visible case, or an error
    source: str = ""  # the cell whose definition was graded
    followed: list[str] = field(default_factory=list)  # her answers that were put right for it
    chosen: list[str] = field(default_factory=list)  # the choices that she took in a question
    results: list[str] = field(default_factory=list)  # hers for a problem, rounded
    expected: str = ""  # the digest of the right `results` for her variant

    def explanation(self) -> list[str]:
        """As lines of plain text."""
        lines = [textwrap.fill(self.mistake, 95) if self.attempted else "Not attempted."]
        if self.followed:
            lines.append(f"Follow-through: judged with a right {', '.join(self.followed)}.")
        lines += [f"Failed: {kind}" for kind in self.missed]
        lines += [
            f"{label}: " + text.replace("\n", "\n" + " " * (len(label) + 2))
            for label, text in self.evidence.items()
        ]
        return lines


@dataclass
class Result:
    """The executed `notebook`, and a verdict for each test cell by its grade id.

    A hand-in that could not be graded has None for its verdicts, and flags that say why. `notes`,
    `flags` and `doubts` are as in a `HandIn`. `suspicions` are flags for the instructor alone.
    """

    notebook: NotebookNode
    verdicts: dict[str, Verdict] | None = None
    notes: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)
    doubts: dict[str, str] = field(default_factory=dict)
    suspicions: list[str] = field(default_factory=list)
    typed_ids: list[str] = field(default_factory=list)  # what chose her pencil problems
    why_unconfined: str = ""
    timed_out: bool = False
    keys: dict[str, str] = field(default_factory=dict)  # what it was made from: see `keys`

    def doubt(self, subject: str, text: str) -> None:
        """Flag something that keeps the score open."""
        self.flags.append(text)
        self.doubts.setdefault(subject, text)
