import secrets
from pathlib import Path

import pytest
from nbgrader.dbutil import ALEMBIC_DIR
from sqlalchemy import text

from course_svm.classroom.course import SETTINGS, Course
from course_svm.classroom.init import init_course
from course_svm.errors import CourseError
from course_svm.lessons import LESSONS
from tests.classroom.toy import LESSON, contents, write_files


def test_init_makes_a_course_with_a_seed_of_its_own(tmp_path, monkeypatch):
    monkeypatch.setattr("course_svm.classroom.init.secrets", secrets)  # The suite fixes the seed.
    course = init_course(tmp_path / "new" / "course")
    assert set(course.lessons()) >= {*LESSONS, "14_capstone"}
    assert (course.root / "gradebook.db").is_file()
    assert course.config().CourseDirectory.course_id == "svm"
    assert course.seed != init_course(tmp_path / "other").seed
    assert str(course.seed) not in repr(course)


def test_init_again_overwrites_nothing(toy_course):
    write_files(toy_course.solutions("03_dual"), {"03_dual.ipynb": b"reworded"})
    with (toy_course.root / "nbgrader_config.py").open("a", encoding="utf-8") as config:
        config.write("c.LateSubmissionPlugin.penalty_method = 'zero'\n")
    before = contents(toy_course.root)
    assert init_course(toy_course.root) == toy_course
    assert before.items() <= contents(toy_course.root).items()


def test_init_leaves_another_nbgrader_course_alone(tmp_path):
    write_files(tmp_path, {"nbgrader_config.py": b"c = get_config()"})
    with pytest.raises(CourseError, match="another nbgrader course"):
        init_course(tmp_path)
    assert list(contents(tmp_path)) == ["nbgrader_config.py"]


@pytest.mark.parametrize("given", ["03_dual", "03", "3", "solutions/03_dual/", "03_dual.ipynb"])
def test_a_lesson_has_several_names(tmp_path, given):
    write_files(tmp_path, {f"solutions/{n}/{n}.ipynb": b"" for n in ("03_dual", "13_x", "30_x")})
    assert Course(tmp_path, 0).lesson(given) == "03_dual"


def test_an_unknown_or_ambiguous_lesson_is_refused(tmp_path):
    write_files(tmp_path, {f"solutions/{n}/{n}.ipynb": b"" for n in ("03_dual", "03_mine")})
    with pytest.raises(CourseError, match="03_dual or 03_mine"):
        Course(tmp_path, 0).lesson("3")
    with pytest.raises(CourseError, match="no lesson '4'.*03_dual, 03_mine"):
        Course(tmp_path, 0).lesson("4")


def test_a_course_is_found_from_inside_it(toy_course):
    assert Course.open(toy_course.solutions(LESSON)) == toy_course
    with pytest.raises(CourseError, match="not a course folder"):
        Course.open(toy_course.root.parent)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [(b"", "damaged"), (b"[]", "damaged"), (b'{"format": 2, "seed": 1}', "newer")],
)
def test_unusable_settings_are_named(tmp_path, settings, cause):
    with pytest.raises(CourseError, match=cause):
        Course.open(write_files(tmp_path, {SETTINGS: settings}))


def test_a_course_is_made_without_activating_the_environment(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with init_course(tmp_path).gradebook() as gradebook:
        (version,) = gradebook.db.scalars(text("SELECT version_num FROM alembic_version"))
    assert list(Path(ALEMBIC_DIR, "versions").glob(f"{version}_*.py"))
