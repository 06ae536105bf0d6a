import json
import zipfile

import pytest

from cuedid_game.errors import CuedIdError
from cuedid_game.recognition.verdict import STRANGER
from cuedid_game.storage import session_file
from cuedid_game.storage.backup import import_session
from cuedid_game.storage.people import Consent
from cuedid_game.storage.session_file import is_session_file, read_session, write_session
from cuedid_game.storage.store import Store
from tests.storage.examples import CONSENT, SIMULATED, contents, enrol, identify


@pytest.fixture
def path(store, tmp_path):
    write_session(store, enrol(store, "Ada", n_trials=1)[1], tmp_path / "ada.cuedid")
    return tmp_path / "ada.cuedid"


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rewrite(path, **changes):
    parts = members(path)
    parts["session.json"] = json.dumps(json.loads(parts["session.json"]) | changes)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in parts.items():
            archive.writestr(name, data)


@pytest.mark.parametrize(
    ("truth", "player", "named"), [(None, "Zelda", "Zelda"), ("Bob", "Bob", "Person 1"), (STRANGER, None, "Person 1")]
)
def test_a_file_names_nobody_but_its_player(store, tmp_path, truth, player, named):
    ids = {name: enrol(store, name)[0] for name in ("Bob", "Cyril", "Zelda")}
    store.people.record_consent(ids["Bob"], Consent("Yes.", CONSENT.given, True, "Gwen"))
    posterior = {ids["Bob"]: 0.25, ids["Cyril"]: 0.125, ids["Zelda"]: 0.5, STRANGER: 0.125}
    session = identify(store, posterior, named=ids["Zelda"])
    store.sessions.set_truth(session, truth)
    write_session(store, session, tmp_path / "game.cuedid")

    file, text = read_session(tmp_path / "game.cuedid"), members(tmp_path / "game.cuedid")["session.json"].decode()

    assert {name for name, person_id in ids.items() if name in text or person_id in text} == {player} - {None}
    assert "Gwen" not in text
    assert file.player == ids.get(player)
    assert file.names[file.session.verdict.person] == named
    assert list(file.session.trials[0].posterior.values()) == [0.5, 0.25, 0.125, 0.125]


def test_an_imported_enrolment_brings_its_player_once(store, path, tmp_path):
    station = Store(tmp_path / "station")
    assert import_session(station, path).people == ["Ada"]
    assert import_session(station, path).n_present == 1
    assert (station.people.all(), station.sessions.all()) == (store.people.all(), store.sessions.all())
    assert station.people.consents(station.people.get("Ada").id) == [CONSENT]
    assert contents(station.recordings.load(1)) == contents(store.recordings.load(1))


def test_a_file_can_be_imported_under_someone_who_is_here(path, tmp_path):
    station = Store(tmp_path / "station")
    bob = station.people.add("Bob", CONSENT)
    import_session(station, path, bob.id)
    assert (station.people.all(), station.galleries.responses(SIMULATED).people) == ([bob], [bob.id])


def test_an_imported_verdict_is_not_taken_for_truth(store, tmp_path):
    ada, _ = enrol(store, "Ada")
    write_session(store, identify(store, {ada: 1.0}, named=ada), tmp_path / "game.cuedid")
    station = Store(tmp_path / "station")
    import_session(station, tmp_path / "game.cuedid")
    assert (station.people.all(), station.sessions.info(1).identity, len(station.galleries.responses(SIMULATED))) == (
        [],
        None,
        0,
    )


def test_a_file_cut_or_changed_anywhere_is_refused_or_read_rightly(path):
    whole, expected = path.read_bytes(), contents(read_session(path).session)
    for place in [*range(0, len(whole), 97), *range(len(whole) - 140, len(whole))]:
        path.write_bytes(whole[:place])
        with pytest.raises(CuedIdError, match="damaged"):
            read_session(path)
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 0x41]) + whole[place + 1 :])
        try:
            assert contents(read_session(path).session) == expected
        except CuedIdError as error:
            assert path.name in str(error)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"version": 3, "novelty": 1}, "Upgrade CuedId"),
        ({"format": "something else"}, "not a CuedId session file"),
        ({"n_frames": 9}, "damaged"),
        ({"trials": [{"index": 0}]}, "trials number 1: cue"),
        ({"verdict": {"outcome": "known", "person": "\x1b[2J", "probability": 1}}, "damaged"),
    ],
)
def test_wrong_contents_are_named(path, changes, message):
    rewrite(path, **changes)
    with pytest.raises(CuedIdError, match=message):
        read_session(path)


def test_a_session_file_is_known_under_any_name(path, tmp_path):
    with zipfile.ZipFile(tmp_path / "table.xlsx", "w") as archive:
        archive.writestr("sheet.xml", "")
    assert is_session_file(path)
    assert is_session_file(path.rename(tmp_path / "ada.zip"))
    assert not any(map(is_session_file, [path, tmp_path, tmp_path / "table.xlsx"]))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(CuedIdError, match=r"Cannot open .*nothing\.cuedid"):
        read_session(tmp_path / "nothing.cuedid")


def test_sizes_beyond_the_limits_are_refused_before_unpacking(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("frames.bin", b"")
        archive.getinfo("frames.bin").file_size = 10**10
    with pytest.raises(CuedIdError, match="unpacks to 10,000 MB, beyond the limit"):
        read_session(path)
    with path.open("wb") as file:
        file.truncate(session_file.MAX_FILE_BYTES + 1)
    with pytest.raises(CuedIdError, match="beyond the limit of 500 MB"):
        read_session(path)
