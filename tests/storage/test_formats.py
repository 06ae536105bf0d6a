"""A store and a session file of every format version must open whole, for good. Never write these files anew.

Their frames come from simulated players, and their posterior is made up. release-0.1.0.zip has a store, a backup
and a session file as 0.1.0 made them, with what its commands listed. Session 4 was deleted after the backup.
"""

import json
import shutil
import zlib
from pathlib import Path

import pytest
from typer.testing import CliRunner

from cuedid_game.cli.main import app
from cuedid_game.game.protocol import PlayMode
from cuedid_game.game.records import Command
from cuedid_game.recognition.verdict import STRANGER, Outcome, Verdict
from cuedid_game.skeleton import Limb, SourceKind
from cuedid_game.storage import schema, session_file
from cuedid_game.storage.backup import merge_backup
from cuedid_game.storage.store import Store

FORMATS = Path(__file__).with_name("formats")


def check_identification(session, player, other):
    (trial,) = session.trials
    assert (len(session.track), zlib.crc32(session.track.joints.tobytes())) == (26, 598953823)
    assert session.verdict == Verdict(Outcome.KNOWN, player, 0.75)
    assert trial.posterior == {player: 0.75, other: 0.125, STRANGER: 0.125}
    assert (trial.hit.limb, trial.gains) == (Limb.LEFT_ARM, {"swoop-left": 0.5})
    assert trial.key == session.header.cue_set.named("swoop-left").key
    assert [entry.command for entry in session.inputs] == [Command.PAUSE]


@pytest.mark.parametrize("as_backup", [False, True])
@pytest.mark.parametrize("version", range(1, schema.VERSION + 1))
def test_a_store_of_each_version_opens_whole(store, tmp_path, version, as_backup):
    copy = shutil.copy(FORMATS / f"store-{version}.sqlite", tmp_path / "cuedid.sqlite")
    if as_backup:
        merge_backup(store, copy)
    else:
        store = Store(tmp_path)
    first, second = (store.people.get(name).id for name in ("Simulated 1", "Simulated 2"))
    gallery = store.galleries.responses(SourceKind.SIMULATED)

    assert (list(gallery.people), set(gallery.visits)) == ([first, second, first], {"2027-01-03"})
    assert [zlib.crc32(store.recordings.load(n).track.joints.tobytes()) for n in (1, 2)] == [691445985, 2893488141]
    assert store.recordings.unfinished_enrolment(second, SourceKind.SIMULATED).header.plan == ("dive-left",)
    assert [consent.guardian for consent in store.people.consents(second)] == [True]
    assert (store.people.best_score(first), store.setting("source")) == (120, "sim:1")
    assert len(store.db.rows("SELECT * FROM tombstones")) == 1
    check_identification(store.recordings.load(3), first, second)


@pytest.mark.parametrize("version", range(1, session_file.VERSION + 1))
def test_a_session_file_of_each_version_opens_whole(version):
    file = session_file.read_session(FORMATS / f"session-{version}.cuedid")
    assert file.names == {file.player: "Simulated 1", "Person 1": "Person 1"}
    check_identification(file.session, file.player, "Person 1")


@pytest.fixture
def release(tmp_path):
    shutil.unpack_archive(FORMATS / "release-0.1.0.zip", tmp_path / "release")
    return tmp_path / "release"


@pytest.mark.parametrize("source", ["in place", "store", "backup.sqlite"])
def test_what_the_first_release_made_opens_whole(store, release, source):
    before = {path: path.read_bytes() for path in release.rglob("*.sqlite")}
    if source == "in place":
        store = Store(release / "store")
    else:
        assert not merge_backup(store, release / source).damaged
        assert {path: path.read_bytes() for path in before} == before
    if source == "backup.sqlite":
        store.sessions.delete(4)
    store.verify()

    for command in ("people", "sessions"):
        result = CliRunner().invoke(app, [command, "--data", str(store.folder), "--json"])
        then = json.loads((release / f"{command}.json").read_text())
        assert [{key: record[key] for key in then[0]} for record in json.loads(result.stdout)] == then
    for session, checksum in json.loads((release / "checksums.json").read_text()).items():
        assert zlib.crc32(store.recordings.load(session).track.joints.tobytes()) == checksum
    assert store.people.preferences(store.people.get("Simulated 2").id).mode == PlayMode(posture="seated", slow=True)
    assert [clip.layout for clip in store.galleries.walks(SourceKind.SIMULATED).clips] == ["kinect-v1"]
    assert (store.folder / "protocol.toml").exists()


def test_a_session_that_the_first_release_deleted_stays_out(release):
    merge = merge_backup(Store(release / "store"), release / "backup.sqlite")
    assert (merge.sessions, merge.n_deleted) == ([], 1)


def test_a_session_file_of_the_first_release_keeps_its_layout(release):
    assert session_file.read_session(release / "walk.cuedid").session.track.layout == "kinect-v1"
