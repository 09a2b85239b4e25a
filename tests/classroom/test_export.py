import csv
import errno
import io
import random
from pathlib import Path

import pytest

from course_svm.classroom.handins.collect import collect
from course_svm.classroom.lms.grid import tidy
from course_svm.classroom.lms.sheet_file import SheetFile
from course_svm.classroom.reporting.export import export_csv
from course_svm.classroom.reporting.sheets import export_into
from course_svm.errors import CourseError
from tests.classroom.toy import LESSON, contents, enter_scores, write_files

CANVAS = [
    ["Student", "ID", "SIS Login ID", "Toy (77)", "Other (78)"],
    ["    Points Possible", "", "", "6.00", "200.00"],
    ["Student, Generated", "103", "g3", "", "101"],
    ["Étudiant, Généré", "102", "g2", "", "=1+1"],
    ["Student, Generated", "101", "g1", "", "102"],
]


@pytest.fixture
def grade(toy_course, tmp_path):
    """Collect a file for each name, and give its student that score."""

    def grade(scores):
        for number, (name, score) in enumerate(scores.items()):
            folder = write_files(tmp_path / f"download-{number}", {name: b"x"})
            (student,) = collect(toy_course, LESSON, folder).outcomes
            enter_scores(toy_course, student, double=score, square=0)

    return grade


@pytest.fixture
def fill(toy_course, tmp_path):
    def fill(data, column, **options):
        data = data.encode() if isinstance(data, str) else data
        (tmp_path / "sheet.csv").write_bytes(data)
        copy, remarks = export_into(toy_course, LESSON, tmp_path / "sheet.csv", column, **options)
        assert (tmp_path / "sheet.csv").read_bytes() == data
        return copy.read_bytes(), "\n".join(remarks)

    return fill


def saved(rows, encoding="utf-8", top="", decimal=".", **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows([[c.replace(".", decimal) for c in row] for row in rows])
    return (top + text.getvalue()).encode(encoding)


def test_grades_csv(toy_course):
    enter_scores(toy_course, "marked", square=0.5, written=1)
    enter_scores(toy_course, "unmarked", written=None)
    enter_scores(toy_course, "late", penalty=1.5)
    enter_scores(toy_course, "zero", double=0, square=0)
    enter_scores(toy_course, "withdrawn", double=None)
    toy_course.submitted("waiting", LESSON).mkdir(parents=True)
    with toy_course.gradebook() as gradebook:
        gradebook.add_student("absent", last_name='Étudiant, "Généré"', first_name="=1+1")
    path, remarks = export_csv(toy_course)
    lines = path.read_text(encoding="utf-8-sig").splitlines()
    rows = {row["student_id"]: row for row in csv.DictReader(lines)}
    assert {student: (row["score"], row["note"]) for student, row in rows.items()} == {
        "marked": ("3.5", ""),
        "unmarked": ("", "written answers not marked"),
        "late": ("2.5", ""),
        "zero": ("0", ""),
        "withdrawn": ("", "not graded"),
        "waiting": ("", "not graded"),
        "absent": ("", "no hand-in"),
    }
    assert rows["absent"]["last_name"] == 'Étudiant, "Généré"'
    assert rows["absent"]["first_name"] == "'=1+1"
    assert [line.strip() for line in remarks[1:-1:3]] == ["unmarked", "waiting", "withdrawn"]
    assert remarks[-1].endswith("late penalties (1): late")


def test_every_form_of_a_sheet_comes_back_with_only_the_grades_changed(grade, fill):
    grade({"a_101_5_n.ipynb": 1.5, "b_102_6_n.ipynb": 0, "c_109_7_n.ipynb": 2})
    filled = [*CANVAS[:3], *(r[:3] + [score] + r[4:] for r, score in zip(CANVAS[3:], ("0", "1.5")))]
    for form in (
        {},
        {"encoding": "utf-8-sig", "lineterminator": "\n"},
        {"delimiter": ";", "decimal": ","},
        {"delimiter": ";", "top": "sep=;\r\n"},
        {"decimal": ","},
        {"encoding": "utf-16", "delimiter": "\t", "quoting": csv.QUOTE_ALL},
        {"encoding": "cp1252", "lineterminator": "\r"},
        {"top": "\r\n,,,,\r\n", "lineterminator": "\r\n\r\n"},
        {"top": "Toy,,,,\r\nAssignment:,Toy\r\n"},
    ):
        copy, remarks = fill(saved(CANVAS, **form), "toy")
        assert copy == saved(filled, **form), form
        assert "no sure row in the sheet (1): c_109" in remarks
        assert "left as they were (1)" in remarks
        assert "out of" not in remarks


def test_a_translated_moodle_worksheet_tells_namesakes_apart(grade, fill):
    grade(
        {f"Generated Student_{n}_assignsubmission_file/n.ipynb": s for n, s in ((7, 1), (71, 0.5))}
    )
    sheet = "ID;Name;Bewertung" + 2 * "\nTeilnehmer/in{};Generated Student;{}"
    copy, _ = fill(sheet.format(71, "", 7, ""), "Bewertung")
    assert copy.decode() == sheet.format(71, "0,5", 7, "1")


def test_another_assignments_moodle_worksheet_is_refused(grade, fill):
    grade({"Generated Student_7_assignsubmission_file/n.ipynb": 1})
    with pytest.raises(CourseError, match="the same assignment"):
        fill("Identifier,Full name,Grade\nParticipant 8,Generated Student,\n", "Grade")


def test_a_blackboard_sheet(grade, fill):
    grade({"HW_007_attempt_2027-01-15-10-00-00_n.ipynb": 2})
    sheet = "Last Name\tUsername\tToy [Total Pts: 6 Score] |32\nStudent\t7\t{}\n"
    copy, remarks = fill(sheet.format(1).encode("utf-16"), "Toy")
    assert copy == sheet.format(2).encode("utf-16")
    assert "earlier grade was replaced (1): row 2" in remarks


def test_a_title_with_full_width_brackets_is_found(grade, fill):
    grade({"a_101_5_n.ipynb": 2})
    assert fill("ID,Toy （77）\n101,", "Toy")[0].decode() == "ID,Toy （77）\n101,2"


def test_names_match_only_where_they_are_unique(grade, fill):
    grade({"Généré Étudiant/n.ipynb": 2, "Generated Student/n.ipynb": 1, "g4/n.ipynb": 0.5})
    sheet = (
        "Last,First,Email,Toy\nÉtudiant,Généré,g1@example.org,{}\nStudent,Generated,g2@example.org,\n"
        "Student,Generated,g3@example.org,\nFour,Generated,G4@example.org,{}\n"
    )
    copy, remarks = fill(sheet.format("", ""), "Toy")
    assert copy.decode() == sheet.format(2, 0.5)
    assert "by name alone (1): Généré-Étudiant" in remarks
    sheet = "Name,Email,Toy\nGénéré Étudiant,,{}\nGenerated Four,g4@example.org,{}\n"
    assert fill(sheet.format("", ""), "Toy")[0].decode() == sheet.format(2, 0.5)
    assert "no sure row in the sheet (1): Generated-Student" in remarks


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"PK\x03\x04", "as CSV"),
        (b"ID,Toys\n101,", "no column 'Toy'. Did you mean 'Toys'"),
        (b"ID,Toy (1),Toy (2)\n101,,", "full, unique title"),
        (b"Student,ID,Toy\nStudent, Generated,101,3", "Row 2 .* more cells"),
        ("ID,Toy\n101,".encode("utf-16")[:-1], "cut short"),
        (b"ID,Toy\n101,", "Nobody has handed anything in"),
    ],
)
def test_a_sheet_that_cannot_be_filled_is_explained(fill, data, cause):
    with pytest.raises(CourseError, match=cause):
        fill(data, "Toy")


def test_a_missing_sheet_is_explained(toy_course, tmp_path):
    with pytest.raises(CourseError, match="There is no file .*nothing.csv"):
        export_into(toy_course, LESSON, tmp_path / "nothing.csv", "Toy")


TEAMS = "{}\n" + "".join(
    f"Participant {n},Generated Student {n},Submitted,{team},{{}},6.00\n"
    for n, team in enumerate(["Team B", "Team A", "Team A", "Team: C_1", "Default group"], 1)
)


@pytest.mark.parametrize(
    "titles",
    ["Identifier,Full name,Status,Group,Grade,Maximum Grade", "ID,Nom,État,Groupe,Grade,Max"],
)
def test_every_member_of_a_moodle_group_gets_its_grade(grade, fill, titles):
    groups = {"Team A_1": 2, "Team B_2": 1, "Team C 1_3": 0.5, "Default group": 0}
    grade({f"{group}_assignsubmission_file/n.ipynb": score for group, score in groups.items()})
    copy, _ = fill(TEAMS.format(titles, *[""] * 5), "Grade")
    assert copy.decode() == TEAMS.format(titles, 1, 2, 2, 0.5, 0)


def test_a_groups_number_is_never_taken_for_a_participants(grade, fill):
    grade({"Team A_1_assignsubmission_file/n.ipynb": 2})
    with pytest.raises(CourseError, match="No row"):
        fill("Identifier,Full name,Grade\nParticipant 1,Generated Student,\n", "Grade")


def test_a_renamed_participant_keeps_her_grade(grade, fill):
    grade(
        {f"Generated {name}_{n}_assignsubmission_file/n.ipynb": n for n, name in enumerate("ABC")}
    )
    sheet = "Identifier,Full name,Grade\nP 0,Generated A,{}\nP 1,Generated B,{}\nP 2,New Name,{}"
    assert fill(sheet.format("", "", ""), "Grade")[0].decode() == sheet.format(0, 1, 2)


def test_an_anonymous_moodle_worksheet(grade, fill):
    grade({f"Participant_{n}_assignsubmission_file/n.ipynb": n for n in (1, 2)})
    sheet = "Identifier,Status,Grade\nParticipant 2,Submitted,{}\nParticipant 1,Late,{}\n"
    assert fill(sheet.format("", ""), "Grade")[0].decode() == sheet.format(2, 1)


@pytest.mark.parametrize(
    ("label", "title", "encoding"),
    [
        ("Участник ", "Оценка", "cp1251"),
        ("Người tham gia ", "Điểm", None),
        ("参加者", "評点", None),
    ],
)
def test_a_moodle_worksheet_in_any_language(grade, fill, label, title, encoding):
    grade({f"Generated Student_{n}_assignsubmission_file/n.ipynb": n for n in (1, 2)})
    sheet = f"A,B,{title},C\n" + "".join(f"{label}{n},Generated Student,{{}},6.00\n" for n in "21")
    blank, filled = (sheet.format(*s).encode(encoding or "utf-8") for s in (("", ""), (2, 1)))
    assert fill(blank, title, encoding=encoding)[0] == filled
    with pytest.raises(CourseError, match="out of 6.00, but --scale says 100"):
        fill(blank, title, encoding=encoding, scale=100)
    if encoding:
        with pytest.raises(CourseError, match="--encoding"):
            fill(blank, title)


@pytest.mark.parametrize(
    "encoding",
    [
        "utf-8",
        "utf-16-le",
        "utf-16-be",
        "utf-32-le",
        "cp1252",
        "cp1250",
        "cp1251",
        "cp932",
        "latin-1",
    ],
)
def test_a_sheet_comes_back_in_its_own_encoding(tmp_path, encoding):
    rng = random.Random(0)
    letters = "aeinrst éÉüßñØłŠ\x81ИванПетр山田".encode(encoding, "ignore").decode(encoding)
    for size in range(30):
        names = ["".join(rng.choices(letters, k=rng.randint(3, 12))) for _ in range(1 + size // 3)]
        mark = "\ufeff" if "utf" in encoding and size % 2 else ""
        text = mark + "Name,ID,Toy\r\n" + "".join(f"{name},1,\r\n" for name in names)
        (tmp_path / "sheet.csv").write_bytes(text.encode(encoding))
        sheet = SheetFile.read(tmp_path / "sheet.csv", "Toy")
        sheet.fill({1: "2"})
        assert sheet.grid.to_bytes() == text.replace(",1,", ",1,2", 1).encode(encoding)
        assert "utf" not in encoding or sheet.grid.rows[1][0] == tidy(names[0])


def test_an_excused_student_stays_excused(grade, fill):
    grade({"a_101_5_n.ipynb": 1, "b_102_6_n.ipynb": 2})
    copy, remarks = fill("ID,Toy (7)\n101,EX\n102,\n", "Toy")
    assert copy == b"ID,Toy (7)\n101,EX\n102,2\n"
    assert "excused, left as they were (1): row 2" in remarks


def test_an_anonymous_canvas_class_is_told_what_to_do(grade, fill):
    grade({"anon_Ab3Cd_5_n.ipynb": 1})
    with pytest.raises(CourseError, match="collect them again"):
        fill("ID,Toy (7)\n101,\n", "Toy")


def test_a_brightspace_sheet(grade, fill):
    grade({"g1.ipynb": 1.5, "7-55 - Généré Étudiant - Jan 15, 2027 430 PM - n.ipynb": 2})
    sheet = (
        "Username,Last Name,First Name,Toy Points Grade <Numeric MaxPoints:12 Weight:1>,"
        "End-of-Line Indicator\n#g1,Student,Generated,{},#\n#g2,Étudiant,Généré,{},#\n"
    )
    with pytest.raises(CourseError, match="out of 12, but 20_toy is out of 6"):
        fill(sheet.format("", ""), "Toy")
    copy, remarks = fill(sheet.format("", ""), "Toy", scale=True)
    assert copy.decode() == sheet.format(3, 4) and "out of" not in remarks


def test_scaling_needs_a_maximum(grade, fill):
    grade({"a_101_5_n.ipynb": 1.5})
    with pytest.raises(CourseError, match="--scale 10"):
        fill("ID,Toy\n101,", "Toy", scale=True)
    assert fill("ID,Toy\n101,", "Toy", scale=100)[0] == b"ID,Toy\n101,25"


def test_a_full_disk_leaves_the_earlier_export(toy_course, grade, fill, tmp_path, monkeypatch):
    def half(path, data):
        with path.open("wb") as file:
            file.write(data[:3])
        raise OSError(errno.ENOSPC, "No space left on device")

    grade({"a_101_5_n.ipynb": 1})
    (tmp_path / "sheet.csv").write_bytes(b"ID,Toy\n101,")
    export_csv(toy_course)
    before = contents(tmp_path)
    monkeypatch.setattr(Path, "write_bytes", half)
    with pytest.raises(OSError, match="No space"):
        export_csv(toy_course)
    with pytest.raises(OSError, match="No space"):
        export_into(toy_course, LESSON, tmp_path / "sheet.csv", "Toy")
    assert contents(tmp_path) == before
