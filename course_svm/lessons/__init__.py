"""The lessons, in order. The package of each lists its `TASKS`. No kit holds any of them."""

LESSONS = (
    "01_margins",
    "02_lagrangian",
    "03_dual",
    "04_soft_margin",
    "04c_other_duals",
    "05_subgradient",
    "06_multiclass",
    "07_softmax",
    "08_feature_maps",
    "09_kernels",
    "10_structured_kernels",
    "11_kernel_ridge",
    "12_kernel_selection",
    "13_scaling",
)
CAPSTONE = "14_capstone"


def module_of(lesson: str) -> str:
    """The name of a lesson's module in `steps` and in `lessons`."""
    return lesson.partition("_")[2]
