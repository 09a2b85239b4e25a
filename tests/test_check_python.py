import pytest

from check_python import main, obstacle


def test_this_python_installs_the_course():
    assert main() is None


@pytest.mark.parametrize(
    ("build", "system", "minors"),
    [
        ("linux-x86_64", (2, 36), [11, 12, 13, 14]),
        ("linux-aarch64", (2, 28), [11, 12, 13, 14]),
        ("win-amd64", (), [11, 12, 13, 14]),
        ("macosx-10.13-universal2", (13, 6), [11, 12]),
        ("macosx-14.0-arm64", (14, 0), [11, 12]),
        ("macosx-15.0-arm64", (26, 1), [11, 12, 13, 14]),
        ("macosx-10.15-x86_64", (15, 2), [11, 12, 13]),
        ("win-arm64", (), []),
        ("linux-x86_64", (2, 17), []),
        ("linux-armv7l", (2, 36), []),
    ],
)
def test_a_python_without_wheels_is_told_one_that_has_them(build, system, minors):
    said = {minor: obstacle((3, minor), build, system) for minor in range(9, 17)}
    assert [minor for minor, text in said.items() if not text] == minors
    assert all("3.12" in text for text in said.values() if text)
