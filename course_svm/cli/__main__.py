"""`python -m course_svm.cli`, for when `course-svm` is not on the PATH."""

from . import main

if __name__ == "__main__":
    raise SystemExit(main())
