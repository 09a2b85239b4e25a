"""Running a class on nbgrader: kits, intake, repair, grading, feedback and export."""
