"""Diagnoses that the exercises of several lessons give."""

DENOMINATOR = (
    "Part of the denominator is in the numerator: Python reads `a / b * c` as `(a / b) * c`."
)
OBJECTIVE_IN_SUM = "½‖θ‖² is counted once for every example. It belongs outside the sum."
OFFSET_SUBTRACTED = "The offset is subtracted. In this course's notation it is added."
COLUMNS_OF_K_NEW = (
    "You sum down the columns of `K_new`. Each row belongs to a new example, and each column to a "
    "training example."
)
TOL_IGNORED = "Your result is right for the default `tol` only. A caller may pass another one."
