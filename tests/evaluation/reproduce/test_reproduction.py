import json
from dataclasses import replace

import numpy as np
import pytest
from typer.testing import CliRunner

from cuedid_game.cli.evaluate import ONLY_HELP
from cuedid_game.cli.main import app
from cuedid_game.errors import CuedIdError
from cuedid_game.evaluation.datasets.dataset import Dataset, Instance
from cuedid_game.evaluation.datasets.public import MSRC12, NTU
from cuedid_game.evaluation.reproduce.classifiers import joint_covariances
from cuedid_game.evaluation.reproduce.inputs import Inputs, enrolled_per_cue
from cuedid_game.evaluation.reproduce.interactive import StandIn, gather
from cuedid_game.evaluation.reproduce.reproduction import EXPERIMENTS, reproduce, run_experiments
from cuedid_game.skeleton import Limb
from tests.recognition.paper.gestures import swing

CUES = {
    "lift arms": (Limb.LEFT_ARM, 1),
    "wave": (Limb.RIGHT_ARM, 1),
    "hug": (Limb.RIGHT_ARM, -1),
    "duck": (Limb.LEFT_LEG, 1),
    "kick": (Limb.RIGHT_LEG, 1),
    "cross": (Limb.RIGHT_LEG, -1),
}


def players(name, n_people=4, n_instances=7):
    """People whom their size and the angle of their swing tell apart without fail."""
    random = np.random.default_rng(0)
    instances = [
        Instance(
            swing(limb, way * (0.8 + 0.2 * person), 1 - person / 10, 0.001, random, n_frames=12, has_hit=True),
            f"p{person}",
            cue,
            f"visit {take}",
            camera=str(take % 3 + 1),
        )
        for person in range(n_people)
        for cue, (limb, way) in CUES.items()
        for take in range(n_instances)
    ]
    return Dataset.of(name, instances, simulated=True)


@pytest.fixture(scope="module")
def gestures():
    return players(MSRC12)


def results(name, **data):
    return run_experiments(Inputs(n_splits=1, jobs=1, **data), [name]).as_json()["experiments"][name]


def row(rows, dataset, method, scenario="Smart home"):
    (found,) = (row for row in rows if (row["dataset"], row["method"], row["scenario"]) == (dataset, method, scenario))
    return found


def test_table_2_counts_probes_and_marks_absent_data(gestures):
    rows = results("scenarios", datasets={MSRC12: gestures})["bones_kept"]
    login = row(rows, MSRC12, "Paper: DTW + pyramid, L2", "Login")
    assert (login["published"], login["measured"]["count"], login["measured"]["n"]) == (97, 72, 4 * 6 * (7 - 4))
    assert row(rows, "UTKinect", "Paper: DTW + pyramid, L2")["published"] == 57
    assert row(rows, "UTKinect", "Paper: DTW + pyramid, L2")["measured"] is None


def test_baselines_are_measured_and_the_hough_forest_quoted(gestures):
    rows = results("baselines", datasets={MSRC12: gestures})["rows"]
    for method in ("kNN", "SVM, linear", "SVM, radial", "Random forest", "Cov3DJ", "DTW"):
        assert row(rows, MSRC12, method)["measured"]["value"] > 0.6, method
    forest = row(rows, MSRC12, "Hough forest")
    assert (forest["published"], forest["measured"], forest["is_quoted"]) == (99.44, None, True)


def test_cov3dj_is_the_logarithm_of_the_covariance():
    curve = np.array([[1, 2], [1, -2], [-1, 2], [-1, -2.0]]) + 5
    assert joint_covariances(curve[None])[0] == pytest.approx([np.log(1), 0, np.log(4)], abs=1e-5)


def test_cross_view_probes_camera_1():
    rows = results("cross-view", datasets={NTU: players(NTU, n_instances=3)})["rows"]
    measured = row(rows, NTU, "Paper: spline, PCA-LDA, heading removed", "Login")["measured"]
    assert (measured["count"], measured["n"]) == (24, 24)


def test_sets_grow_to_six_instances(gestures):
    curves = results("sets", datasets={MSRC12: gestures})["accuracy"]["Paper: DTW + pyramid, L2"]
    assert [curve["mean"] for curve in curves.values()] == [[1] * 6] * 4


def test_no_probe_or_stranger_is_blended_into_the_gallery(gestures, monkeypatch):
    parents = {}

    def blend(first, second, share):
        child = swing(Limb.LEFT_ARM, 1)
        parents[child] = {first, second}
        return child

    monkeypatch.setattr("cuedid_game.recognition.paper.virtual.blend", blend)
    crowd, split = gather(StandIn(gestures, n_real=3, n_virtual=2), seed=0)
    gallery, probes = crowd.take(split.enrolled), crowd.take(split.probes)
    owner = dict(zip(gestures.clips, gestures.people, strict=True))
    assert sum(person.startswith("virtual") for person in set(gallery.people)) == 2
    assert len(set(probes.people) - set(gallery.people)) == 1
    assert set(gallery.clips).isdisjoint(probes.clips)
    for side in (gallery, probes):
        blended = set().union(*(parents.get(clip, ()) for clip in side.clips))
        assert blended
        assert blended <= set(side.clips)
        assert {owner[clip] for clip in blended} <= set(gallery.people)


def test_a_store_stands_in_for_the_paper_s_recordings(tmp_path):
    inputs = Inputs(store=players("Store", n_people=3, n_instances=2), n_splits=1, jobs=1)
    reproduction = run_experiments(inputs, ["limbs", "open-set", "sets"])
    page = reproduction.save(tmp_path).read_text(encoding="utf-8")
    found = json.loads((tmp_path / "results.json").read_text())["experiments"]
    assert found["limbs"]["hits"]["kick"] == {"left-arm": 0, "right-arm": 0, "left-leg": 0, "right-leg": 6, "trunk": 0}
    assert found["open-set"]["rows"][0]["people"] == "Store: 2 simulated"
    assert found["open-set"]["rows"][0]["strangers_named"]["value"] == 1
    assert "Store: 2 simulated + 1 virtual" in page
    assert "Not run. It needs MSRC-12" in page
    assert (tmp_path / "figures" / "fig7e-limbs.pdf").read_bytes().startswith(b"%PDF")


def test_the_same_seed_gives_the_same_games(gestures):
    small = gestures.take(np.isin(gestures.people, ["p0", "p1", "p2"]) & np.isin(gestures.cues, ["wave", "kick"]))
    store = replace(small, name="Store")
    first, second = (results("interactive", store=store) for _ in range(2))
    assert first == second
    assert (
        first["Store: 2 simulated"]["Paper: types by cue"]["random"]["hit"]["mean"] == [1] * 8
    )  # as many as were recorded


def test_a_store_enrols_half_of_its_shortest_enrolment():
    assert [enrolled_per_cue(players("Store", 1, n_instances)) for n_instances in (1, 5, 20)] == [1, 2, 7]


def test_the_command_marks_what_it_cannot_run(tmp_path):
    arguments = [
        "--only",
        "variants,scatter",
        "--only",
        "limbs",
        "--out",
        tmp_path / "out",
        "--data",
        tmp_path / "none",
    ]
    result = CliRunner().invoke(app, ["reproduce", "--json", *map(str, arguments)])
    found = json.loads(result.stdout)["experiments"]
    assert list(found) == ["variants", "scatter", "limbs"]
    assert [row["measured"] for row in found["variants"]["rows"]] == [None] * 6
    assert "MSRC-12" in found["scatter"]["not_run"]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out"]


def test_the_help_names_every_experiment():
    assert ", ".join(EXPERIMENTS) in ONLY_HELP


def test_refusals_name_the_fault(tmp_path):
    with pytest.raises(CuedIdError, match="no experiment 'table9'"):
        reproduce(only=["table9"])
    with pytest.raises(CuedIdError, match="none of the paper's data sets"):
        reproduce(tmp_path)
