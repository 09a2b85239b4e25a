import os
from pathlib import Path

import pytest
from hypothesis import settings

os.environ["MPLBACKEND"] = "Agg"
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data_folder():
    """The folder of public data sets that the repository may not carry."""
    if not os.environ.get("COURSE_SVM_DATA"):
        pytest.skip("set COURSE_SVM_DATA to the folder of data sets listed in docs/contributing.md")
    return Path(os.environ["COURSE_SVM_DATA"])
