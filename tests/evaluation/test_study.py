"""A study's own data: its store, its export and a table. The frames are noise unless a test says otherwise."""

import csv
import json
import re
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier
from typer.testing import CliRunner

from cuedid_game import CuedIdError, evaluate
from cuedid_game.cli.main import app
from cuedid_game.evaluation.datasets.own import read_export, read_store
from cuedid_game.game.protocol import Protocol
from cuedid_game.game.records import Purpose, Result
from cuedid_game.recognition.verdict import STRANGER, Outcome, Verdict
from cuedid_game.skeleton import Joint
from cuedid_game.sources.simulated.walkers import simulated_walk
from cuedid_game.storage.store import Store
from tests.evaluation.toy import ToyModel, toy_clip, toy_dataset
from tests.storage.examples import enrol, make_session

PROTOCOL = """
[identification]
method = "paper"
evidence = "motion"
max_cues = 2
[[condition]]
name = "chosen"
[[condition]]
name = "drawn"
strategy = "random"
"""
NAMES = ("Ann", "Bob", "=Cy", "Di")
QUICK = {"n_splits": 2, "n_games": 4, "jobs": 1}


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    """Everyone enrols, and plays both conditions after 7 and 30 days. Di is never named, and misses an asteroid.

    The verdict takes one chosen cue, or two drawn ones (three for Ann). A stranger is told so, and Eve never plays.
    """
    store, protocol = Store(tmp_path_factory.mktemp("study")), Protocol.from_toml(PROTOCOL, "")

    def play(truth, day, condition, verdict, n_cues, misses=False):
        started = datetime(2026, 3, 1, 12, tzinfo=UTC) + timedelta(days=day)
        header = {"started": started, "condition": condition, "protocol": protocol.under(condition)}
        session = make_session(Purpose.IDENTIFICATION, 3, None, verdict, store.sessions.count(), **header)
        trials = [trial.model_copy(update={"decided": trial.index == n_cues - 1}) for trial in session.trials]
        trials[-1] = trials[-1].model_copy(update={"result": Result.MISS, "hit": None} if misses else {})
        store.recordings.save(replace(session, trials=tuple(trials)))
        store.sessions.set_truth(session.header.id, truth)

    for seed, name in enumerate(NAMES):
        person, _ = enrol(store, name, seed=100 + seed, started=datetime(2026, 3, 1, 12, tzinfo=UTC))
        store.people.set_attribute(person, "hand", "left" if seed % 2 else "right")
        verdict = Verdict(Outcome.UNDECIDED, None, 0.5) if name == "Di" else Verdict(Outcome.KNOWN, person, 1.0)
        for day in (7, 30):
            play(person, day, "chosen", verdict, 1, misses=name == "Di")
            play(person, day, "drawn", verdict, 3 if name == "Ann" else 2)
    play(STRANGER, 31, "chosen", Verdict(Outcome.STRANGER, None, 1.0), 2)
    store.sessions.set_excluded(enrol(store, "Eve")[1], True)
    return store


@pytest.fixture(scope="module")
def study(store):
    return evaluate(store, **QUICK)


@pytest.fixture
def cuedid(tmp_path, monkeypatch):
    """Runs a command, with reports that have empty plots: drawing them takes seconds."""
    monkeypatch.setattr("cuedid_game.evaluation.report.render", lambda *_: (1, {"svg": b""}))
    monkeypatch.chdir(tmp_path)
    return lambda *words: CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False).stdout


def test_each_condition_is_replayed_with_its_own_settings(study):
    found = study.as_json()
    assert [(arm["conditions"], arm["strategy"], arm["method"], arm["max_cues"]) for arm in found["arms"]] == [
        (["chosen"], "information-gain", "paper", 2),
        (["drawn"], "random", "paper", 2),
    ]
    assert list(found["results"]) == ["motion"]
    games = study.results["motion"].games.query("is_main")
    assert set(zip(study.dataset.column("condition")[games["clip"]], games.strategy, strict=True)) == {
        ("chosen", "information-gain"),
        ("drawn", "random"),
    }


def test_the_report_says_that_l2_stood_in_and_who_was_left_out(study):
    assert all("l2" in text.lower() for text in study.as_json()["ran"]["motion"])
    assert "People left out because no usable response of theirs remains: Eve." in str(study)


def test_the_stores_protocol_and_then_the_caller_overrule_the_sessions(store, tmp_path):
    (tmp_path / "other.toml").write_text(PROTOCOL.replace("max_cues = 2", "max_cues = 1\nfalse_accept_rate = 0.2"))
    settings = evaluate(store, protocol=tmp_path / "other.toml", max_cues=3, **QUICK).as_json()["settings"]
    assert (settings["false_accept_rate"], settings["max_cues"]) == (0.2, 3)


def test_a_protocol_never_runs_code_by_itself(store, tmp_path):
    (tmp_path / "own.py").write_text("raise SystemExit('imported')")
    (tmp_path / "other.toml").write_text(PROTOCOL.replace('"paper"', f"'{tmp_path / 'own.py'}'"))
    with pytest.raises(CuedIdError, match="never runs by itself"):
        evaluate(store, protocol=tmp_path / "other.toml", **QUICK)


def test_every_measure_is_given_by_days_condition_and_attribute(study):
    by = study.summaries["motion"].by
    assert {factor: list(groups) for factor, groups in by.items()} == {
        "days": ["7", "30"],
        "condition": ["chosen", "drawn"],
        "hand": ["left", "right"],
    }
    for each in (each for groups in by.values() for each in groups.values()):
        assert {"equal_error_rate", "fnir_0.01", "failure_to_acquire"} <= set(each.figures)
        assert (len(each.rank_curve.mean), each.rank_curve.mean[-1]) == (4, 1)
    failures = {name: each.figures["failure_to_acquire"] for name, each in by["hand"].items()}
    assert [(each.count, each.n) for each in failures.values()] == [(2, 24), (0, 24)]


def test_live_verdicts_count_a_stranger_who_was_told_so_as_right(study):
    live = study.live.figures
    assert [(live[name].count, live[name].n) for name in ("named_rightly", "strangers_told")] == [(12, 16), (1, 1)]
    assert [each["cues"].value for each in study.live.by["condition"].values()] == [1, 2.25]
    (cues,) = (each for each in study.differences["condition, live"] if each.measure == "cues")
    assert (cues.of, cues.paired, cues.estimate.number()) == ("drawn", True, "1.25 (0.45 to 2.05)")  # ± 3.182 / 4


def test_dates_and_conditions_can_be_chosen(store, cuedid):
    options = "--where", "condition=drawn", "--probe", "date=2026-03-20..", "--splits", 1, "--games", 1, "--jobs", 1
    found = json.loads(cuedid("evaluate", "--data", store.folder, *options, "--json"))
    assert list(found["results"]["motion"]["by"]["days"]) == ["30"]
    assert (found["results"]["motion"]["figures"]["errors"]["n"], found["live"]["figures"]["cues"]["n"]) == (12, 4)


def test_pseudonyms_are_the_exports_and_no_file_has_a_name(store, cuedid, tmp_path):
    cuedid("export", "shared", "--pseudonyms", "--key", "key.csv", "--data", store.folder)
    printed = cuedid("evaluate", "--data", store.folder, "--pseudonyms", "--splits", 1, "--games", 1, "--jobs", 1)
    texts = [path.read_text("utf-8") for path in (tmp_path / "evaluation").rglob("*.*")]
    assert not [
        word for word in (*NAMES, "Eve", "2026-") for text in (printed, *texts) if re.search(rf"{word}\b", text)
    ]
    key = {row["name"]: row["pseudonym"] for row in csv.DictReader((tmp_path / "key.csv").open(encoding="utf-8-sig"))}
    assert f"no usable response of theirs remains: {key['Eve']}." in printed
    assert set(read_export(tmp_path / "shared").people) == set(read_store(store, pseudonyms=True).people)


@pytest.mark.parametrize("form", ["csv", "npz"])
def test_an_export_gives_what_its_store_gives(store, study, cuedid, tmp_path, form):
    place = tmp_path / {"csv": "tables", "npz": "all.npz"}[form]
    cuedid("export", place, "--format", form, "--data", store.folder)
    exported = evaluate(place, **QUICK)
    assert exported.dataset.table.equals(study.dataset.table)
    assert exported.dataset.clips[5].joints == pytest.approx(study.dataset.clips[5].joints, abs=1e-4)
    assert [exported.as_json()[part] for part in ("arms", "live")] == [
        study.as_json()[part] for part in ("arms", "live")
    ]


def test_a_broken_export_is_named(tmp_path):
    (tmp_path / "cut.npz").write_bytes(b"PK\x03\x04")
    with pytest.raises(CuedIdError, match=r"cut.npz is no whole export"):
        evaluate(tmp_path / "cut.npz")


def write_table(path, cue):
    """Three simulated people walk twice on each of two days."""
    with path.open("w", newline="") as file:
        table = csv.writer(file)
        joints = [f"{joint.name}_{axis}" for joint in Joint for axis in "xyz"]
        table.writerow(["Participant", "Date", "Gesture", "Trial", "shoes", "time_s", *joints])
        for seed, day, trial in np.ndindex(3, 2, 2):
            walk = simulated_walk(seed, 2 * day + trial)
            labels = [f"Walker {seed}", f"2026-03-{1 + 14 * day:02}", cue, trial, ("flat", "boots")[seed == 0]]
            table.writerows(
                [*labels, time, *pose.ravel().round(3)] for time, pose in zip(walk.times, walk.joints, strict=True)
            )


def test_a_table_needs_no_store_and_several_methods_share_one_report(cuedid, tmp_path):
    write_table(tmp_path / "lab.csv", "stroll")
    (tmp_path / "own.py").write_text("from sklearn.naive_bayes import GaussianNB\nmodel = GaussianNB()")
    methods = "--method", "cuedid", "--method", "own.py:model"
    found = json.loads(cuedid("evaluate", "lab.csv", *methods, "--data", "none", "--splits", 1, "--jobs", 1, "--json"))
    assert (list(found["results"]), found["settings"]["split"]) == (["cuedid", "own.py:model"], "visits")
    assert "GaussianNB" in found["ran"]["own.py:model"][0]
    assert {factor: list(each) for factor, each in found["results"]["cuedid"]["by"].items()} == {
        "days": ["14"],
        "shoes": ["boots", "flat"],
    }
    assert {(each["of"], each["paired"]) for each in found["differences"]["methods"]} == {("own.py:model", True)}
    assert not (tmp_path / "none").exists()


def test_a_table_of_walks_goes_to_the_walk_recogniser_split_by_any_column(tmp_path):
    write_table(tmp_path / "walks.csv", "Walk")
    found = evaluate(tmp_path / "walks.csv", split="trial", change="tilt:5", method=["cuedid", "sht"], **QUICK)
    assert all(type(each).__name__ == "WalkRecognizer" for each in found.arms[0].methods.values())
    assert found.summaries["cuedid"].figures["errors"].value < 0.2
    assert "another Trial" in str(found)
    assert "changed in software: tilt:5" in str(found)


def test_a_method_given_twice_is_refused():
    with pytest.raises(CuedIdError, match="given twice"):
        evaluate(toy_dataset(), method=[KNeighborsClassifier(), KNeighborsClassifier()])


def test_games_that_ran_out_are_no_quick_verdicts_and_have_short_curves():
    dataset = toy_dataset(cues="xy", repeats=1)
    dataset.clips[-4:] = [toy_clip(30 + 2.4 * sign) for sign in (-1, 1, -1, 1)]  # no better than a stranger's
    found = evaluate(
        dataset, method=ToyModel(), evidence="motion", split="random", per_cue=1, **QUICK | {"n_splits": 4}
    )
    verdicts, curve = found.summaries["motion"].verdicts["random"], found.summaries["motion"].after_each_cue["random"]
    assert verdicts.ran_out.count > 0
    assert (verdicts.undecided.count, verdicts.cues.n) == (0, verdicts.named_rightly.count)
    assert len(curve.hit_rate.n) == 2
    assert curve.hit_rate.n[1] < curve.hit_rate.n[0] == curve.n_games
    assert "responses ran out before a verdict" in str(found)


@pytest.mark.filterwarnings("ignore:It is possible that you had set the wrong score type")
def test_pyeer_reads_the_score_files_and_finds_the_same_figures(cuedid, tmp_path):
    eer_info, cmc_stats = (pytest.importorskip(f"pyeer.{name}") for name in ("eer_info", "cmc_stats"))
    dataset, random = toy_dataset(["a b", "山田", *"cdefgh"], repeats=3), np.random.default_rng(0)
    dataset.clips[:] = [toy_clip(clip.joints[0, 0, 0] / 10 + random.normal(0, 0.6)) for clip in dataset.clips]
    found = evaluate(dataset, method=ToyModel(), evidence="motion", n_splits=3, jobs=1)
    ours, stem = found.summaries["motion"], found.save(tmp_path).parent / "pyeer/motion"

    def stats(kind):
        files = (open(f"{stem}-{kind}{side}.txt") for side in ("genuine", "impostor"))  # noqa: PTH123, SIM115
        return eer_info.get_eer_stats(*([float(line) for line in file] for file in files))

    matching, searching = stats(""), stats("searches-")
    assert (len(matching.gen_scores), len(matching.imp_scores)) == (3 * 72, 3 * 72 * 7)
    assert 0.05 < ours.figures["equal_error_rate"].value == pytest.approx(matching.eer)
    for theirs, curve in ((matching, ours.det), (searching, ours.trade_off)):
        points = np.searchsorted(theirs.thrs, curve.thresholds[:-1])
        assert theirs.fmr[points] == pytest.approx(curve.false_accepts.mean[:-1])
        assert theirs.fnmr[points] == pytest.approx(curve.misses.mean[:-1])
    assert ours.figures["fnir_0.05"].value == pytest.approx(searching.fnmr[searching.fmr <= 0.05].min(initial=1))
    ranks = cmc_stats.get_cmc_curve(cmc_stats.load_scores_from_file(f"{stem}-comparisons.txt", f"{stem}-mates.txt"), 8)
    assert ranks == pytest.approx(ours.rank_curve.mean)
