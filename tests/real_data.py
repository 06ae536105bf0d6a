"""Public data sets for the tests that use them. Those tests skip where the data is absent."""

import os
from pathlib import Path

import pytest

FOLDER = Path(os.environ.get("CUEDID_TEST_DATA", Path(__file__).parents[2] / "shared" / "data"))


def real_data(name):
    path = FOLDER / name
    if not path.exists():
        pytest.skip(f"{name} is not in {FOLDER}")
    return path
