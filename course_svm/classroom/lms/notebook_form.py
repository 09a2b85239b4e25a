"""A page of feedback as a notebook, for a system that names it like the file that was handed in.

Jupyter drops styles and drawings, so the page becomes a text cell with its formulas in LaTeX.
The cell is one line of HTML: after a blank line, a student's text would be read as Markdown again.
"""

import html
import json
import re
from html.parser import HTMLParser

_ENCODED = {ord(character): f"&#{ord(character)};" for character in "\n\r`$\\~"}


def as_notebook(page: str) -> bytes:
    body = _Body()
    body.feed(re.sub(r'(?s)\A.*?<body>|(<svg style="display: none">|</body>).*\Z', "", page))
    body.close()
    source = f"<div>{''.join(body.pieces)}</div>"
    cell = {"cell_type": "markdown", "id": "feedback", "metadata": {}, "source": source}
    about = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}  # or Jupyter asks
    notebook = {"nbformat": 4, "nbformat_minor": 5, "metadata": about, "cells": [cell]}
    return json.dumps(notebook).encode()


class _Body(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self.in_formula = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name: text or "" for name, text in attrs}
        if "title" in given and "formula" in (kinds := given.get("class", "").split()):
            latex = re.sub(r"(\\.)|%.*", r"\1", given["title"])  # A comment ends with its line.
            latex = " ".join(latex.replace("<", "< ").split())  # `< a` opens no tag.
            fence = "$$" if "displayed" in kinds else "$"
            self.pieces.append(f"<span>{fence}{latex or '{}'}{fence}")
            self.in_formula = True
        elif not self.in_formula:
            kept = (f' {n}="{_escape(given[n])}"' for n in ("src", "alt", "start") if n in given)
            self.pieces.append(f"{'<hr>' if tag == 'section' else ''}<{tag}{''.join(kept)}>")

    def handle_endtag(self, tag: str) -> None:
        if tag == "span" or not self.in_formula:
            self.pieces.append(f"</{tag}>")
            self.in_formula = False

    def handle_data(self, data: str) -> None:
        """MathJax would start a formula at `$` or `\\`, but never across elements."""
        if not self.in_formula:
            self.pieces.append(re.sub(r"&#(36|92);", r"<span>\g<0></span>", _escape(data)))


def _escape(text: str) -> str:
    return html.escape(text).translate(_ENCODED)
