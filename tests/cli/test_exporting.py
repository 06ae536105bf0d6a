import numpy as np
import pytest

from cuedid_game.errors import CuedIdError
from cuedid_game.storage.store import Store
from tests.cli.test_importing import ask, run
from tests.storage.examples import enrol


@pytest.fixture
def store(tmp_path):
    store = Store(tmp_path / "data")
    enrol(store, "Ada")
    enrol(store, "Bob")
    return store


def test_the_ending_chooses_the_format(store, tmp_path):
    result = ask(store, "export", tmp_path / "bob.NPZ", "--session", 2)
    assert (result["format"], result["people"], result["trials"], result["frames"]) == ("npz", 1, 3, 15)
    with np.load(tmp_path / "bob.NPZ") as arrays:
        assert arrays["people_name"].tolist() == ["Bob"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["out.sqlite", "--pseudonyms"], "keeps its names"),
        (["out.cuedid"], "--session"),
        (["out.sqlite", "--session", 1], "whole store"),
        (["out", "--person", ""], "Nobody called"),
        (["out.sqlite", "--person", ""], "keeps its names"),
        (["out.sqlite", "--session", ""], "whole store"),
        (["out", "--key", "key.csv"], "needs --pseudonyms"),
        (["out", "--person", "Ada", "--session", 2], "no session"),
        (["data/cuedid.sqlite", "--format", "npz", "--overwrite"], "the store itself"),
    ],
)
def test_what_cannot_be_honoured_is_refused(store, tmp_path, monkeypatch, words, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(CuedIdError, match=message):
        run(store, "export", *words)
    assert list(tmp_path.iterdir()) == [store.folder]
