"""Text as HTML: nothing typed is lost, and nothing typed can act."""

import json
import re
from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from course_svm.classroom.lms.notebook_form import as_notebook
from course_svm.classroom.reporting.formulas import as_mathml
from course_svm.classroom.reporting.marking.rubric import read_rubric
from course_svm.classroom.reporting.parts import parts
from course_svm.classroom.reporting.showing import show_given
from course_svm.classroom.reporting.typesetting import LONGEST, MOST_PICTURES, typeset
from tests.classroom.reporting.essay import HOSTILE, PIXEL
from tests.lessons import every_lesson_and_capstone, notebook

DATA = f"data:image/png;base64,{PIXEL}"


class Read(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.text, self.tags, self.attributes = "", [], []
        self.feed(str(page))
        self.close()

    def handle_data(self, data):
        self.text += data

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.attributes += attrs


@pytest.mark.parametrize(
    "text",
    [
        *("<x, y>", "a < b", "a<b and c>d", "<x>", "<!-- note -->", "<div>\nx", "K[i](x)"),
        *("[1]: a-book", "$5 and $10", "R&D", "<u, v> <u>", "50 % of $x"),
        *(r"$\frac{1}{$", r"$\frac{1}$", r"$\unknown{x}$", "$x^2^3$", "$x}$", "$3 % of x$"),
        *(r"$a & b$", r"\(\left( x\)", r"$$x_$$", r"$\def\a{\a\a}\a$", r"$\phantom{x}y$"),
        "$" + "{" * 900 + "x" + "}" * 900 + "$",
        "*a* " * LONGEST + "end",
    ],
    ids=lambda text: text[:20],
)
def test_what_is_no_markup_or_cannot_be_typeset_shows_as_typed(text):
    assert Read(typeset(text)).text == text


@pytest.mark.parametrize(
    ("text", "shown", "tag"),
    [
        (r"$a<b$", "a<b", "mo"),
        (r"\(\alpha_t\)", "αt", "msub"),
        (r"\[ \frac12 \]", "12", "mfrac"),
        (r"$$\mathbb R^n$$", "ℝn", "msup"),
        (r"$\begin{aligned}a&=b\\&=c\end{aligned}$", "a=b=c", "mtable"),
        ("\\begin{align}\na&=b\n\\end{align}", "a=b", "mtable"),
        (r"$\text{<b>} \sqrt x$", "<b>x", "msqrt"),
        ("x<sub>i</sub>", "xi", "sub"),
    ],
)
def test_maths_is_typeset(text, shown, tag):
    page = Read(typeset(text))
    assert page.text == shown and tag in page.tags


def test_pictures_are_shown_only_from_the_notebook_and_only_so_many():
    known = {"attachment:a b.png": DATA}
    for text in (f"![]({DATA})", f'<img width=9 src="{DATA}">', "![](attachment:a%20b.png)"):
        assert ("src", DATA) in Read(typeset(text, known)).attributes
    assert Read(typeset("![](<attachment:a b.png>)" * 99, known)).tags.count("img") == MOST_PICTURES
    assert Read(typeset("![](//example.org/a)")).text == "[picture not shown: //example.org/a]"


PIECES = [
    *re.split("( )", HOSTILE),
    *("\n", "\n\n", "$", "$$", "`", "```", "\\(", "\\)", "{", "}", '"', "<", ">", "![", "](", ")"),
    *(r"\text{", r"\color{", r"\style{", "<math>", "<mtext>", "<style>", "<iframe src=a>", "&lt;"),
    *("<img src='", "data:text/html,a", "//example.org/a", DATA, "'>", '<span class="formula">'),
]


@settings(max_examples=200)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join), st.booleans())
def test_no_text_can_run_load_or_link(text, with_html):
    page = typeset(text, with_html=with_html)
    (cell,) = json.loads(as_notebook(f"<body>{page}</body>"))["cells"]
    assert "\n" not in cell["source"]
    for form in map(Read, (page, cell["source"])):
        assert not {"script", "a", "svg", "style", "iframe", "textarea"} & set(form.tags)
        for name, value in form.attributes:
            assert not name.startswith("on") and name not in ("href", "style", "id")
            assert name != "src" or value.startswith(DATA)
    for latex in re.findall(r"\$+([^$]+)\$+", cell["source"]):
        assert not re.search(r"\\(href|style)|<[a-z/!]", latex)


def test_unknown_symbols_are_not_mistaken_for_unknown_commands():
    assert as_mathml(r"A \setminus B \backslash \{1\} \& 5\%")


@every_lesson_and_capstone
def test_every_question_and_rubric_of_the_course_is_read(lesson, tmp_path):
    for part in parts(notebook(lesson)):
        shown = show_given(part.question, tmp_path)
        assert part.title and "<code>$" not in shown and "Hint" not in shown
        if part.by_hand:
            rubric = read_rubric((cell := part.work[-1]).source)
            assert sum(points for points, _ in rubric.items) == cell.metadata.nbgrader.points
            assert "<code>$" not in typeset(cell.source) and "Rubric" not in rubric.model
