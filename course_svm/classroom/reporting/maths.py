"""The formulas of a text. As in JupyterLab, they are taken out before Markdown is read."""

import re
import secrets
import time

from markupsafe import escape

from .formulas import LONGEST, as_svg

SECONDS = 30  # of CPU time for one text; its remaining formulas are then shown as typed
_CHARACTER = r"\\[\s\S]|\n(?![ \t]*\n)"  # A formula ends with its paragraph.
_BRACED = rf"\{{(?:{_CHARACTER}|[^\\{{}}\n])*+\}}"
_BRACED = rf"\{{(?:{_CHARACTER}|{_BRACED}|[^\\{{}}\n])*+\}}"  # It may hold a `$`.
_LATEX = rf"(?>{_CHARACTER}|{_BRACED}|[^\\\n]){{1,{LONGEST}}}?"
_PIECE = re.compile(
    rf"""
      ^(?P<fence>`{{3,}}+|~{{3,}}+)[^`\n]*\n[\s\S]*?(?:^(?P=fence)|\Z)
    | (?P<ticks>`++)(?:[^\n]*?[^`\n](?P=ticks)(?!`))?
    | \$\$(?P<displayed>{_LATEX})\$\$
    | \$(?!\$)(?P<inline>{_LATEX})\$
    | (?P<round>\\\\?)\((?P<in_round>{_LATEX})(?P=round)\)
    | (?P<square>\\\\?)\[(?=[^\]\n]*?(?:[\\^_=][^\]\\]|\\\\\]|\n))
      (?P<in_square>{_LATEX})(?P=square)\]  # `\[0, 1\]` is only a pair of escaped brackets.
    | (?P<environment>\\begin(?P<name>\{{[A-Za-z]+\*?\}}){_LATEX}\\end(?P=name))
    | \\[\\$`]
    """,
    re.MULTILINE | re.VERBOSE,
)
_KINDS = ("inline", "in_round", "displayed", "in_square", "environment")
_DEFINES = re.compile(r"\\(?:def|let|(?:re)?new(?:command|environment)|Declare|definecolor)")
_CODE_OR_TAG = r"""<code>[\s\S]*?</code>|<(?:[^>"]|"[^"]*")*>"""


class Maths:
    """Stands a word in for each formula of one text, and later draws the formula in its place."""

    def __init__(self) -> None:
        self._word = f"x{secrets.token_hex(6)}x"  # No text holds it.
        self._found: list[re.Match[str]] = []
        self._definitions: list[str] = []
        self._deadline = time.process_time() + SECONDS

    def take_out(self, text: str) -> str:
        def stand_in(piece: re.Match[str]) -> str:
            if not any(piece.group(*_KINDS)):
                return piece[0]
            self._found.append(piece)
            return f"{self._word}{len(self._found) - 1}x"

        return _PIECE.sub(stand_in, text)

    def put_back(self, page: str) -> str:
        """The HTML with its formulas drawn. In code or inside a tag, they stand as typed."""
        word = rf"{self._word}(\d+)x"

        def shown(piece: re.Match[str]) -> str:
            if piece[1]:
                return self._drawn(self._found[int(piece[1])])
            return re.sub(word, lambda inner: escape(self._found[int(inner[1])][0]), piece[0])

        return re.sub(f"{_CODE_OR_TAG}|{word}", shown, page)

    def _drawn(self, piece: re.Match[str]) -> str:
        latex = next(filter(None, piece.group(*_KINDS))).strip()
        display = not (piece["inline"] or piece["in_round"])
        in_time = time.process_time() < self._deadline
        svg = as_svg(latex, display, tuple(self._definitions)) if in_time else None
        if svg is None:
            return f"<code>{escape(piece[0])}</code>"
        if _DEFINES.search(latex):
            self._definitions.append(latex)
        kind = "formula displayed" if display else "formula"
        return f'<span class="{kind}" role="img" title="{escape(latex)}">{svg}</span>'
