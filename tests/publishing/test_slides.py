import re

import pytest

from course_svm.publishing.blocks import Block, Kind, parsed
from course_svm.publishing.slides import deck

LESSON = r"""# A lesson

## First (2 points)

The figure shows a line. Run the next cell.

It is a good line.

PICTURE

### Exercise: `f` (1 point)

Return $x^2$. Do not use a loop.

<details><summary>Hint 1</summary>

Multiply.
</details>

ANSWER

## An aside (optional)

It can wait.

## Summary

So $$a = b = c$$"""


@pytest.fixture(scope="module")
def slides():
    others = {
        "PICTURE": Block(Kind.PICTURE, "![](/line.png)", label="A line"),
        "ANSWER": Block(Kind.ANSWER, "def f(x): ...", label="f"),
    }
    text = deck([others.get(block.text, block) for block in parsed(LESSON)])
    return [slide.partition("\n")[::2] for slide in re.split(r"(?m)^## ", text)[1:]]


def test_optional_sections_follow_the_summary(slides):
    assert [title for title, _ in slides] == ["A line", "First", "Summary", "An aside (optional)"]


def test_a_figure_has_the_paragraph_that_speaks_of_it(slides):
    assert "line.png" in slides[0][1] and "The figure shows a line." in slides[0][1]
    assert "good line" in slides[1][1]


def test_an_exercise_is_one_line_and_the_notebook_is_not_mentioned(slides):
    assert "**Exercise: `f`.** Return $x^2$." in slides[1][1]
    assert not re.search("loop|Multiply|def f|next cell", str(slides))


def test_a_chain_of_equations_appears_line_by_line(slides):
    assert slides[2][1].count('class="line fragment"') == 2
