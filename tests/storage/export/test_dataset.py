import math
import os
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import numpy as np
import pandas as pd
import pytest

from cuedid_game.app.simulation import simulated_enrolment
from cuedid_game.errors import CuedIdError
from cuedid_game.game.protocol import Protocol
from cuedid_game.game.records import Purpose
from cuedid_game.recognition.verdict import Outcome, Verdict
from cuedid_game.skeleton import LIMB_JOINTS, Clip, Track
from cuedid_game.storage.erasure import forget
from cuedid_game.storage.export import dataset
from cuedid_game.storage.export.dataset import Selection, Target, write_dataset
from cuedid_game.storage.export.pseudonyms import Pseudonyms
from cuedid_game.storage.store import Store
from tests.storage.examples import CONSENT, bytes_in, enrol, identify, make_session, make_trial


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


def test_interim_exports_join_whoever_has_come_or_gone_since(tmp_path):
    store, start = Store(tmp_path / "study"), datetime(2026, 3, 2, 12, tzinfo=UTC)
    people = [enrol(store, f"N{day}", started=start + timedelta(day))[0] for day in range(6)]
    interim, _ = export(store, tmp_path / "interim", pseudonyms=True)
    forget(store, people[0])
    enrol(store, "Late", started=start + timedelta(9))
    final, _ = export(store, tmp_path / "final", pseudonyms=True)
    before, after = (
        tables["sessions"][["session", "person", "day"]].to_numpy().tolist() for tables in (interim, final)
    )
    assert after == [*before[1:], [7, "P007", 9]]


def test_a_pseudonymous_export_keeps_the_design_and_the_words_that_are_safe(store, folder):
    zelda = store.people.get("Zelda").id
    settings = {"method": "/home/zelda/forest.py:model", "strategy": "random"}
    follow_up = make_session(
        Purpose.IDENTIFICATION,
        verdict=Verdict(Outcome.KNOWN, zelda, 1.0),
        started=datetime.now(UTC) + timedelta(8),
        protocol=Protocol(identification=settings),
        condition="B",
        scheduled_day=7,
    )
    trials = tuple(make_trial(index, decided=index == 1, gains={"cue0": 0.5}) for index in range(3))
    store.recordings.save(replace(follow_up, trials=trials))
    store.sessions.set_truth(4, zelda)
    store.sessions.set_note(4, "Sore knee")
    store.sessions.set_note(1, "bob was watching")
    for name, value in {"hand": "left", "e-mail": "none", "twin": "Bob"}.items():
        store.people.set_attribute(zelda, name, value)
    written = write_dataset(store, Selection.of(store), Target(folder, pseudonyms=True))
    assert written.withheld == {"attributes": ["e-mail", "twin"], "notes": ["1"]}
    tables, arrays = export(store, folder, pseudonyms=True, overwrite=True)
    columns = ["condition", "scheduled_day", "days_since_enrolment", "method", "strategy", "verdict_after", "note"]
    assert tables["sessions"].loc[3, columns].tolist() == ["B", 7, 8, "forest.py:model", "random", 2, "Sore knee"]
    assert tables["attributes"].to_numpy().tolist() == [[arrays["sessions_person"][3], "hand", "left"]]
    assert tables["gains"].to_numpy().tolist() == [[4, trial, "cue0", 0.5] for trial in range(3)]
    assert b"bob" not in bytes_in(folder).lower() and b"zelda" not in bytes_in(folder).lower()


def test_which_words_could_give_someone_away(store):
    for name in ("Ada King", "P01", "小明"):
        store.people.add(name, CONSENT)
    store.people.rename(store.people.get("Zelda").id, "Link")
    pseudonyms = Pseudonyms(store, [])
    safe = [
        "adaptive cues",
        "Tired. Sensor moved 30 cm",
        "pain 3/5",
        "1.7234567",
        "may be 2 m away",
        "LED was off",
        "18-25",
    ]
    telling = [
        *["ADA's turn", "mrs king", "ada2", "swap with p01", "和小明一起", "zelda", "her sister Jane came"],
        *["2026-03-02", "on 2.3.26", "2 March", "mar 2nd", "24/12", "a@b.org", "0171 234 567", "see 3fa2b91c"],
    ]
    assert [note for note in safe + telling if pseudonyms.is_safe_note(note)] == safe
    names = ["handedness", "age", "video_games", "Surname", "DOB", "student_id", "birth year"]
    assert [name for name in names if pseudonyms.is_safe_attribute(name, "x")] == names[:3]


def test_a_damaged_session_is_left_out_and_named(store, folder):
    store.db.change("UPDATE chunks SET crc = 0 WHERE session = 2")
    written = write_dataset(store, Selection.of(store), Target(folder))
    assert (written.sessions, written.damaged) == (2, [2])
    assert pd.read_csv(folder / "sessions.csv").session.tolist() == [1, 3]
