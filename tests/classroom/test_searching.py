"""Solutions and model answers are found in every spelling, and only where they are."""

import bz2
import gzip
import io
import lzma
import tarfile

import nbformat
import numpy as np
import pytest
from matplotlib.figure import Figure
from nbconvert import HTMLExporter, MarkdownExporter, PythonExporter
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from course_svm import material
from course_svm.classroom.handins.reading import read_notebook
from course_svm.classroom.releasing import unpacking
from course_svm.classroom.releasing.searching import held, secrets
from course_svm.errors import CourseError
from tests.classroom.toy import marks, zipped

CODE = """\
def größe(K, y):
    ### BEGIN SOLUTION
    Q = np.einsum("i,ij,j->ij", y, K, y)  # the signs
    return np.where((Q < 0) & (K > 0), -Q, Q).sum(axis=1)
    ### END SOLUTION"""
ANSWER = """\
The **margin** of `größe` doesn't change, since $\\theta^\\top x < 1$ holds.

1. Only support vectors have a "positive" multiplier."""
NOTEBOOK = new_notebook(
    cells=[
        new_code_cell(CODE, **marks("size", solution=True)),
        new_markdown_cell(ANSWER, **marks("why", solution=True, points=1)),
    ],
    metadata={"language_info": {"name": "python", "pygments_lexer": "ipython3"}},
)
TEXT = f"{CODE}\n{ANSWER}"


def tarred(data):
    with io.BytesIO() as buffer:
        with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
            member = tarfile.TarInfo("a")
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
        return buffer.getvalue()


def pdf():
    figure = Figure(figsize=(12, 4))
    figure.text(0, 0, TEXT, family="monospace", parse_math=False)
    with io.BytesIO() as buffer:
        figure.savefig(buffer, format="pdf")
        return buffer.getvalue()


def exported(exporter):
    return lambda: exporter().from_notebook_node(NOTEBOOK)[0].encode()


SPELLINGS = {
    "copy": lambda: nbformat.writes(NOTEBOOK).encode(),
    "ascii": lambda: nbformat.writes(NOTEBOOK, ensure_ascii=True, split_lines=False).encode(),
    "swap": lambda: b"b0VIM\xff" + "\0".join(nbformat.writes(NOTEBOOK).split("\n")[::-1]).encode(),
    "html": exported(HTMLExporter),
    "script": exported(PythonExporter),
    "markdown": exported(MarkdownExporter),
    "notepad": lambda: TEXT.replace("\n", "\r\n").replace("    ", "\t").encode("utf-16"),
    "retyped": lambda: TEXT.replace("  # the signs", "").replace(", ", ",").encode(),
    "archives": lambda: zipped({"a": tarred(lzma.compress(bz2.compress(TEXT.encode())))}),
    "pdf": pdf,
}


def found(data, folder):
    (folder / "file").write_bytes(data)
    return [secret.name for secret in held(folder / "file", secrets(NOTEBOOK))]


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_each_spelling_is_found(spelling, tmp_path):
    expected = ["the solution of the cell size", "the model answer of the cell why"]
    assert found(SPELLINGS[spelling](), tmp_path) == expected


def test_other_code_and_data_hold_no_secret(tmp_path):
    assert found(CODE.replace("-Q, Q", "Q, -Q").encode(), tmp_path) == []
    assert found(np.random.default_rng(0).bytes(10**5), tmp_path) == []


def test_every_lessons_answers_are_in_its_source_and_none_in_the_students_copy():
    for source in material.SOLUTIONS.glob("*/*.ipynb"):
        wanted = secrets(read_notebook(source))
        assert wanted and list(held(source, wanted)) == wanted
        assert not list(held(material.NOTEBOOKS / source.relative_to(material.SOLUTIONS), wanted))


def test_a_file_that_cannot_be_searched_is_refused(tmp_path, monkeypatch):
    nested = b"x"
    for _ in range(unpacking.DEEPEST + 1):
        nested = gzip.compress(nested)
    monkeypatch.setattr(unpacking, "MOST_BYTES", 1000)
    for data in (nested, zipped({"a": b"x"})[:-30], b"7z\xbc\xaf'", gzip.compress(bytes(1001))):
        with pytest.raises(CourseError, match="file cannot be searched"):
            found(data, tmp_path)
