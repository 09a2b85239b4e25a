"""Write a page from its template. Every text is escaped, unless it was typeset."""

import re
from base64 import b64encode
from hashlib import sha256
from pathlib import Path

import jinja2
from markupsafe import Markup, escape

from ...files import replacing
from .formulas import GLYPH, glyphs
from .typesetting import typeset

TEMPLATES = Path(__file__).with_name("templates")
_JINJA = jinja2.Environment(
    loader=jinja2.FileSystemLoader(TEMPLATES),
    autoescape=True,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
)
_JINJA.filters["points"] = lambda x: f"{round(x, 2):g}"
_JINJA.filters["sha256"] = lambda text: b64encode(sha256(text.encode()).digest()).decode()
_JINJA.filters["typeset"] = typeset
_JINJA.filters["prose"] = lambda text: Markup(
    re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text)))
)


def render(template: str, path: Path, **content: object) -> None:
    used: set[str] = set()  # The template asks for the glyphs last, when all have been seen.
    with replacing(path) as draft, open(draft, "wb") as file:
        for piece in _JINJA.get_template(template).generate(glyphs=lambda: glyphs(used), **content):
            used.update(GLYPH.findall(piece))
            file.write(piece.encode(errors="replace"))
