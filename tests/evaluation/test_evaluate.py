import csv
import json
import re
import warnings

import numpy as np
import pytest
from joblib import parallel_config

from cuedid_game import CuedIdError
from cuedid_game.evaluation.reproduce.reproduction import reproduce
from cuedid_game.evaluation.study.evaluate import Evaluation, evaluate
from cuedid_game.evaluation.walk.experiments import WalkResults
from tests.evaluation.toy import ToyModel, toy_clip, toy_dataset

NAMES = ("<script>alert(1)</script>", "=1+1", r"$\frac{$", "山田 🙂")


def run(dataset, **options):
    return evaluate(
        dataset, **{"method": ToyModel(), "evidence": "motion", "n_splits": 4, "n_games": 5, "jobs": 1} | options
    )


@pytest.fixture(scope="module")
def evaluation():
    """Of 48 probes one is wrong: after 40 days, the first person answers cue x as the second would."""
    dataset = toy_dataset(NAMES, visits=3, days=[0, 3, 40])
    dataset.clips[12] = toy_clip(10)
    return run(dataset)


def test_the_one_error_is_found_by_person_cue_and_days(evaluation):
    single = evaluation.summaries["motion"].one_response
    assert (single.errors.count, single.errors.n) == (1, 48)
    assert {name: each.count for name, each in single.errors_by_cue.items()} == {"x": 1, "y": 0, "z": 0}
    by_days = evaluation.summaries["motion"].by["days"]
    assert {name: each.figures["errors"].value for name, each in by_days.items()} == {"3": 0, "40": 1 / 24}
    assert single.errors_by_person[NAMES[0]].value == 1 / 12
    assert [(each.person, each.taken_for, each.count) for each in single.confusions] == [(*NAMES[:2], 1)]
    assert single.calibration_error.value == pytest.approx(1 / 48)


def test_verdicts_are_counted_for_the_enrolled_and_for_strangers(evaluation):
    verdicts = evaluation.summaries["motion"].verdicts["information-gain"]
    assert (verdicts.named_rightly.count, verdicts.named_rightly.n) == (60, 60)
    assert (verdicts.strangers_told.count, verdicts.strangers_named.count, verdicts.strangers_named.n) == (20, 0, 20)
    assert (verdicts.cues.value, verdicts.seconds.value) == (1, 0.5)


def test_the_trade_off_passes_through_the_verdicts():
    dataset = toy_dataset()
    dataset.clips[-12:] = [toy_clip(20.5)] * 12  # Held out, the last two people pass for each other.
    summary = run(dataset).summaries["motion"]
    verdicts, curve = summary.verdicts["information-gain"], summary.trade_off
    in_use = np.searchsorted(curve.thresholds, np.log(100))
    assert curve.false_accepts.mean[in_use] == verdicts.strangers_named.value == 0.5
    assert curve.misses.mean[in_use] == pytest.approx(1 - verdicts.named_rightly.value)


@pytest.fixture(scope="module")
def saved(evaluation, tmp_path_factory):
    """In place of an earlier evaluation."""
    folder = tmp_path_factory.mktemp("report")
    for name in (*Evaluation.FILES, "figures/by-sex.svg", "figures/mine.svg", "pyeer/body-genuine.txt"):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).touch()
    with warnings.catch_warnings():
        warnings.filterwarnings("error", "Glyph")
        return evaluation.save(folder).parent


def test_the_files_stand_alone_and_keep_names_as_text(evaluation, saved):
    page = (saved / "report.html").read_text("utf-8")
    assert "<script" not in page
    assert "&lt;script&gt;alert(1)&lt;/script&gt;" in page
    assert NAMES[3] in page
    assert {link[:5] for link in re.findall(r'(?:src|href)="([^"]*)"', page)} == {"data:", "#sect"}
    assert page.count("<img") == len(list(saved.glob("figures/*.pdf"))) == 8

    with (saved / "responses.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert [(row["predicted"], row["days_elapsed"]) for row in rows if row["rank"] != "1"] == [("'=1+1", "40.0")]
    assert json.loads((saved / "scores.json").read_text()) == evaluation.as_json()


def test_only_an_earlier_evaluation_is_ever_replaced(saved, tmp_path):
    (tmp_path / "responses.csv").write_text("mine")
    with pytest.raises(CuedIdError, match="holds other files"):
        Evaluation.check_destination(tmp_path)
    left = [
        name for name in ("figures/by-sex.svg", "figures/mine.svg", "pyeer/body-genuine.txt") if (saved / name).exists()
    ]
    assert left == ["figures/mine.svg"]


def test_no_other_kind_of_report_replaces_an_evaluation(saved):
    for attempt in (reproduce(only="limbs").save, WalkResults.check_destination):
        with pytest.raises(CuedIdError, match=r"holds other files .*report.html"):
            attempt(saved)


def test_the_terminal_shows_both_strategies_after_each_cue(evaluation):
    lines = str(evaluation).splitlines()
    heading = next(row for row, line in enumerate(lines) if "P(true), information gain" in line)
    assert "Hit rate, random" in lines[heading]
    assert lines[heading + 1].split()[:2] == ["1", "99.0%"]  # e^6 / (e^6 + 4)


def test_another_joblib_backend_gives_the_same_results():
    with parallel_config(backend="threading"):
        assert run(toy_dataset(), jobs=2).as_json() == run(toy_dataset()).as_json()


def test_one_person_gets_verdicts_but_no_error_rate(tmp_path):
    evaluation = run(toy_dataset("a", visits=1))
    result = evaluation.as_json()["results"]["motion"]
    assert result["one_response"] is result["verdicts"]["random"]["strangers_named"]["value"] is None
    assert result["verdicts"]["random"]["named_rightly"]["value"] == 1
    assert "nobody to mistake them for" in evaluation.save(tmp_path).read_text("utf-8")


@pytest.mark.parametrize(
    ("options", "message"),
    [({"n_splits": 0}, "at least 1"), ({"evidence": "face"}, "Unknown evidence"), ({"method": "x"}, "Unknown method")],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(CuedIdError, match=message):
        run(toy_dataset(), **options)
