"""Markdown with maths and pictures, as HTML that runs nothing, loads nothing and links nowhere."""

import re
from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import unquote

import nh3
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape

from .maths import Maths

LONGEST = 20_000  # characters, without pictures; a longer text is shown as typed
MOST_PICTURES = 20
_DATA = re.compile(r"data:image/(?:png|jpeg|gif|webp);base64,[A-Za-z0-9+/=]+")
_PLAIN_TAG = re.compile(r"(?i)<br */?>|</?(?:sub|sup|b|i|em|strong)>")
_PICTURE_TAG = re.compile(r"""(?is)<img\b.*?\bsrc=["']([^"']+)["']""")
_TEXT_TAGS = (
    "b blockquote br code details div em h4 hr i img li ol p pre s span strong sub summary sup "
    "table tbody td th thead tr u ul"
)
_CLEANER = nh3.Cleaner(
    tags=set(_TEXT_TAGS.split()),
    attributes={"*": set(), "img": {"src", "alt"}, "ol": {"start"}},
    allowed_classes={"div": {"table"}},
    url_schemes={"data"},
    attribute_filter=lambda tag, name, text: (
        None if name == "src" and not _DATA.fullmatch(text) else text
    ),
)


def typeset(
    text: str, pictures: Mapping[str, str] | None = None, *, with_html: bool = False
) -> Markup:
    """`pictures` are `data:` addresses, by the address that the text uses.

    HTML is shown as typed, so that `<x, y>` and `a<b or c>d` survive. For the instructor's own
    cells, `with_html` keeps its harmless part instead.

    >>> print(typeset("*a* < <b onclick=f()>"))
    <p><em>a</em> &lt; &lt;b onclick=f()&gt;</p>
    """
    known = dict(pictures or {})

    def set_aside(address: re.Match[str]) -> str:
        name = f"pasted-picture-{len(known) + 1}"
        known[name] = address[0]
        return name

    text = _DATA.sub(set_aside, text)
    if len(text) > LONGEST:
        return Markup("<pre>{}</pre>").format(text)
    parser = _AUTHORED if with_html else _TYPED
    maths = Maths()
    env = {"pictures": known, "shown": 0, "with_html": with_html}
    page = _CLEANER.clean(parser.render(maths.take_out(text), env))
    return Markup(maths.put_back(page).strip())


def _picture(address: str, description: str, env: dict[str, Any]) -> str:
    data = env["pictures"].get(unquote(address).removeprefix("./"), "")
    if not _DATA.fullmatch(data) or env["shown"] >= MOST_PICTURES:
        return f"<em>[picture not shown: {escape(unquote(address)[:200])}]</em>"
    env["shown"] += 1
    return f'<img src="{data}" alt="{escape(description)}">'


def _image(_: Any, tokens: Sequence[Token], i: int, __: Any, env: dict[str, Any]) -> str:
    return _picture(str(tokens[i].attrs["src"]), tokens[i].content, env)


def _html(_: Any, tokens: Sequence[Token], i: int, __: Any, env: dict[str, Any]) -> str:
    typed = tokens[i].content
    if picture := _PICTURE_TAG.match(typed):
        return _picture(picture[1], "", env)
    return typed if env["with_html"] or _PLAIN_TAG.fullmatch(typed) else str(escape(typed))


def _heading(_: Any, tokens: Sequence[Token], i: int, *__: Any) -> str:
    """A heading in a text ranks below those of the page."""
    return "<h4>" if tokens[i].nesting > 0 else "</h4>"


def _parser(*disabled: str, breaks: bool) -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"breaks": breaks}).enable(["table", "strikethrough"])
    parser.disable(["html_block", *disabled])
    rules: dict[str, Any] = {"image": _image, "html_inline": _html}
    rules |= dict.fromkeys(("heading_open", "heading_close"), _heading)
    rules["table_open"] = lambda *_: '<div class="table"><table>'
    rules["table_close"] = lambda *_: "</table></div>"
    for name, rule in rules.items():
        parser.add_render_rule(name, rule)
    return parser


_AUTHORED = _parser(breaks=False)
_TYPED = _parser("link", "autolink", "reference", breaks=True)  # `K[i](x)` is no link.
