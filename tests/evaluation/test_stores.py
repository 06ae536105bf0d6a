import json
import re
from datetime import UTC, datetime

import pytest
from typer.testing import CliRunner

from cuedid_game import CuedIdError
from cuedid_game.app.simulation import simulated_enrolment
from cuedid_game.cli.main import app
from cuedid_game.evaluation.datasets.own import read_store
from cuedid_game.evaluation.study.design import Options, design
from cuedid_game.recognition.verdict import STRANGER
from cuedid_game.skeleton import SourceKind
from cuedid_game.storage.store import Store
from tests.storage.examples import CONSENT, enrol, identify


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "store")


def command(store, *options):
    return CliRunner().invoke(app, ["evaluate", "--data", str(store.folder), "--jobs", "1", *map(str, options)])


def test_the_recorded_identity_is_the_truth_and_a_verdict_never_is(store):
    (ann, _), (bob, excluded) = enrol(store, "Ann"), enrol(store, "Bob")
    identify(store, {ann: 1.0}, named=ann)
    store.sessions.set_truth(identify(store, {ann: 1.0}, named=ann), bob)
    store.sessions.set_excluded(excluded, True)
    dataset = read_store(store)
    assert dataset.visits.tolist() == ["Ann/session 1"] * 3 + ["Bob/session 4"] * 2
    assert dataset.cues[:3].tolist() == ["cue0", "cue1", "cue2"]
    notes = " ".join(dataset.notes)
    assert re.search(r"nobody recorded who played .*: 3\.", notes)
    assert "because they were excluded: 2 (Bob)." in notes
    assert dataset.sessions[["person", "named"]].iloc[-1].tolist() == ["Bob", "Ann"]


def test_a_marked_stranger_probes_and_never_enrols(store):
    ann, _ = enrol(store, "Ann")
    store.sessions.set_truth(identify(store, {ann: 1.0}), STRANGER)
    store.sessions.set_truth(identify(store, {ann: 1.0}), STRANGER)
    dataset = read_store(store)
    plan = design(dataset, Options())
    assert set(dataset.people[[*plan.closed[0].enrolled, *plan.closed[0].probes, *plan.open[0].enrolled]]) == {"Ann"}
    assert dataset.people[plan.open[0].probes].tolist() == ["Ann", *[STRANGER] * 4]


def test_namesakes_stay_two_people_and_days_are_kept(store):
    enrol(store, "Ann", started=datetime(2026, 3, 11, 12, tzinfo=UTC))
    enrol(store, "Ann", started=datetime(2026, 3, 1, 12, tzinfo=UTC))
    dataset = read_store(store)
    assert len(set(dataset.people)) == 2
    assert int(dataset.days[-1]) - int(dataset.days[0]) == 10


def test_kinds_of_source_never_mix_and_real_comes_first(store):
    enrol(store, "Sim", n_trials=5)
    enrol(store, "Ann", source=SourceKind.KINECT)
    real, simulated = read_store(store), read_store(store, "simulated")
    assert (set(real.people), real.origin) == ({"Ann"}, "real")
    assert (set(simulated.people), simulated.origin) == ({"Sim"}, "simulated")
    with pytest.raises(CuedIdError, match="Use simulated or kinect"):
        read_store(store, "webcam")


def test_the_command_evaluates_a_simulated_store_and_labels_it(store, tmp_path):
    for seed in (1, 2, 3):
        person = store.people.add(f"Player {seed}", CONSENT)
        for day in (0, 1):
            store.recordings.save(simulated_enrolment(seed, day), person.id)
    result = command(store, "--out", tmp_path / "out", "--splits", 1, "--games", 2, "--json")
    answer = json.loads(result.stdout)
    assert (answer["data"]["origin"], answer["settings"]["split"]) == ("simulated", "sessions")
    assert list(answer["results"]) == ["motion", "body", "both"]
    assert answer["results"]["both"]["one_response"]["errors"]["value"] < 0.2
    assert "These players are simulated" in (tmp_path / "out/report.html").read_text("utf-8")
    assert "Simulated players" in (tmp_path / "out/figures/cue-by-cue.svg").read_text("utf-8")
    assert store.db.rows("SELECT count(*) FROM exports")[0][0] == 3


def test_the_command_hands_walks_to_the_walk_experiments(store, tmp_path, monkeypatch):
    calls = []
    monkeypatch.setattr(
        "cuedid_game.cli.evaluate.walk_experiments", lambda *given, **options: calls.append((*given, options))
    )
    (tmp_path / "Person001").mkdir()
    (tmp_path / "Person001/1.txt").touch()
    assert command(store, tmp_path, "--out", tmp_path / "out").exit_code == 0
    assert calls == [(tmp_path, tmp_path / "out", {"jobs": 1, "as_json": False})]


@pytest.mark.parametrize(
    ("options", "message"),
    [([], "Nobody is enrolled"), (["--metric", "l2"], "Add --method paper"), (["--out", __file__], "Cannot write")],
)
def test_the_command_refuses_with_a_cure(store, options, message):
    error = command(store, *options).exception
    assert isinstance(error, CuedIdError)
    assert message in str(error)
    assert not store.folder.exists()
