import math
import os
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from cuedid_game.app.simulation import simulated_enrolment
from cuedid_game.errors import CuedIdError
from cuedid_game.game.protocol import Protocol
from cuedid_game.game.records import Purpose
from cuedid_game.skeleton import LIMB_JOINTS, Clip, Track
from cuedid_game.storage.erasure import forget
from cuedid_game.storage.export import dataset
from cuedid_game.storage.export.dataset import Selection, Target, write_dataset
from cuedid_game.storage.store import Store
from tests.storage.examples import CONSENT, bytes_in, enrol, identify, make_session


@pytest.fixture
def store(tmp_path):
    """Zelda's enrolment is session 1, =Bob's is 2, and 3 is an identification that named Zelda."""
    store = Store(tmp_path / "data")
    (zelda, _), (bob, _) = enrol(store, "Zelda", protocol=Protocol(name="Zelda's")), enrol(store, "=Bob", seed=1)
    identify(store, {bob: 0.25, zelda: 0.75}, named=zelda)
    return store


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "export"


def export(store, folder, person=None, **options):
    write_dataset(store, Selection.of(store, person), Target(folder, **options))
    return {path.stem: pd.read_csv(path) for path in folder.glob("*.csv")}, np.load(folder / "dataset.npz")


def test_tables_and_archive_hold_poses_cues_and_their_projections(store, folder):
    tables, arrays = export(store, folder)
    joints = store.recordings.load(2).track.joints[10:15]
    trial = tables["trials"].query("session == 2 and trial == 1").iloc[0]
    assert (trial.cue, trial.limb, trial.start_s, trial.duration_s, trial.n_frames) == ("cue1", "left-arm", 2.5, 1, 5)
    rows = slice(trial.first_frame, trial.first_frame + trial.n_frames)
    assert arrays["times"][rows].tolist() == [0, 0.25, 0.5, 0.75, 1]
    assert (arrays["poses_3d"][rows] == joints).all()
    np.testing.assert_allclose(arrays["poses_2d"][rows], joints[..., :2] / joints[..., 2:], rtol=1e-6)
    np.testing.assert_allclose(arrays["cues_3d"][rows][-1], [0, 0.3, 2.8], atol=1e-6)
    np.testing.assert_allclose(arrays["cues_2d"][rows][-1], [0, 0.3 / 2.8], atol=1e-6)
    poses = np.dstack([arrays["poses_3d"], arrays["poses_2d"]]).reshape(-1, 5)
    np.testing.assert_allclose(tables["poses"].loc[:, "x_m":], poses, atol=1e-5)
    cues = np.hstack([arrays["cues_3d"], arrays["cues_2d"]])
    np.testing.assert_allclose(tables["frames"].loc[:, "cue_x_m":], cues, atol=1e-5)
    assert arrays["people_name"].tolist() == ["Zelda", "=Bob"]
    assert tables["people"].name.tolist() == ["Zelda", "'=Bob"]
    assert arrays["sessions_person"][2] == "" and arrays["sessions_named"][2] == store.people.get("Zelda").id


def test_in_a_real_game_the_limb_ends_at_the_asteroid(tmp_path, folder):
    store = Store(tmp_path / "game")
    store.recordings.save(simulated_enrolment(1), store.people.add("Ada", CONSENT).id)
    tables, arrays = export(store, folder)
    hits = tables["trials"].query("usable")
    assert len(hits) > 10
    for hit in hits.itertuples():
        last = hit.first_frame + hit.n_frames - 1
        limb = arrays["poses_2d"][last, list(LIMB_JOINTS[hit.limb])]
        gap_m = np.nanmin(np.linalg.norm(limb - arrays["cues_2d"][last], axis=1)) * arrays["cues_3d"][last, 2]
        assert gap_m < hit.cue_radius_m + 0.1


def test_a_tilted_walk_of_20_joints_is_one_levelled_trial(tmp_path, folder):
    store, tilt = Store(tmp_path / "walks"), math.radians(30)
    joints = np.tile([0, -math.sin(tilt), math.cos(tilt)], (4, 20, 1))
    joints[0, 1] = np.nan
    track = Track.from_clip(Clip(joints, range(4), "kinect-v1", floor=(0, math.cos(tilt), math.sin(tilt), 1)))
    store.recordings.save(replace(make_session(Purpose.WALK), track=track, trials=()))
    tables, arrays = export(store, folder)
    np.testing.assert_allclose(arrays["poses_3d"][:, 0], [[0, 0, 1]] * 4, atol=1e-6)
    assert np.isnan(arrays["poses_3d"][:, 20:]).all() and np.isnan(arrays["cues_3d"]).all()
    assert len(tables["poses"]) == 80
    assert "spine_mid,0,,,,,\n" in (folder / "poses.csv").read_text()


def test_the_dictionary_describes_every_column_and_array(store, folder):
    tables, arrays = export(store, folder)
    entries = tables.pop("dictionary")
    assert {name: list(table) for name, table in tables.items()} == dict(entries.groupby("table").column.agg(list))
    assert set(entries["array"].dropna()) == set(arrays) - {"dictionary"}


def test_pseudonyms_leave_no_name_id_or_date(store, folder, tmp_path):
    tables, arrays = export(store, folder, pseudonyms=True, key=tmp_path / "key.csv")
    secrets = [
        "Zelda",
        "Bob",
        *(one.id[:8] for one in (*store.people.all(), *store.sessions.all())),
        store.sessions.info(1).day,
    ]
    written = bytes_in(folder)
    assert not [word for word in secrets for encoding in ("utf-8", "utf-32-le") if word.encode(encoding) in written]
    zelda = pd.read_csv(tmp_path / "key.csv", index_col="name").pseudonym["Zelda"]
    assert arrays["sessions_person"][0] == arrays["sessions_named"][2] == tables["posteriors"].candidate[0] == zelda
    assert tables["people"].person.tolist() == ["P001", "P002"]
    with pytest.raises(CuedIdError, match="must not travel"):
        export(store, folder, pseudonyms=True, key=folder / "key.csv")


def test_one_persons_export_names_nobody_else(store, folder):
    tables, _ = export(store, folder, "zelda")
    assert tables["sessions"].session.tolist() == [1, 3]
    assert set(tables["posteriors"].candidate) == {store.people.get("Zelda").id, "Person 1"}
    assert store.people.get("=Bob").id.encode() not in bytes_in(folder)
    assert forget(store, store.people.get("=Bob").id).exports == []
    assert forget(store, store.people.get("Zelda").id).exports == [str(folder)]


def test_an_export_is_private_and_replaces_nothing_unasked(store, folder):
    export(store, folder)
    before = bytes_in(folder)
    with pytest.raises(CuedIdError, match="--overwrite"):
        export(store, folder, pseudonyms=True)
    with pytest.raises(CuedIdError, match="would not match"):
        export(store, folder, archive=False, overwrite=True)
    assert bytes_in(folder) == before
    assert os.name == "nt" or {path.stat().st_mode & 0o777 for path in folder.iterdir()} == {0o600}
    export(store, folder, pseudonyms=True, overwrite=True)
    assert b"Zelda" not in bytes_in(folder)


def test_a_full_disk_leaves_no_part_of_an_export(store, folder, monkeypatch):
    def no_room(self):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(dataset.Archive, "finish", no_room)
    with pytest.raises(CuedIdError, match="No space"):
        export(store, folder)
    assert list(folder.iterdir()) == []
