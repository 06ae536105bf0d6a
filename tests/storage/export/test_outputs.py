import os

import numpy as np
import pytest

from cuedid_game.storage.export.outputs import write_csv


def test_text_stays_text_and_numbers_stay_numbers(tmp_path):
    rows = [("=1+1", -1.5), (" @sum", np.float32(0.25)), ("李, 娜", np.nan), ("Zoë", None)]
    write_csv(tmp_path / "t.csv", ["name", "-score"], rows)
    lines = (tmp_path / "t.csv").read_bytes().decode().split("\r\n")
    assert lines == ["\ufeffname,'-score", "'=1+1,-1.5", "' @sum,0.25", '"李, 娜",', "Zoë,", ""]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no permission bits")
def test_only_the_owner_can_read_a_table(tmp_path):
    write_csv(tmp_path / "t.csv", ["name"], [])
    assert (tmp_path / "t.csv").stat().st_mode & 0o777 == 0o600
