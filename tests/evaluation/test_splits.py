from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from cuedid_game import CuedIdError
from cuedid_game.evaluation import splits
from cuedid_game.evaluation.datasets.dataset import Dataset, Instance
from cuedid_game.evaluation.study.design import Options, design
from tests.evaluation.toy import toy_clip, toy_dataset


def test_a_random_split_is_seeded_and_uses_every_clip_once():
    dataset = toy_dataset()
    first, again, other = (splits.random_split(dataset, 3, seed) for seed in (0, 0, 1))
    assert (len(first.enrolled), sorted([*first.enrolled, *first.probes])) == (4 * 3 * 3, list(range(48)))
    assert first.enrolled.tolist() == again.enrolled.tolist() != other.enrolled.tolist()


def test_across_recordings_no_visit_both_enrols_and_probes():
    dataset = toy_dataset(visits=3).take(np.arange(2, 72))  # The first visit lacks a cue.
    for seed in range(10):
        split = splits.across_recordings(dataset, 1, seed)
        assert len(set(dataset.visits[split.enrolled])) == 4
        assert len(set(dataset.visits[split.probes]) - set(dataset.visits[split.enrolled])) == 8


def test_a_cue_recorded_once_enrols_without_probing():
    dataset = toy_dataset("a", cues="xy").take(np.arange(6))
    dataset = replace(dataset, visits=np.char.add(dataset.visits, dataset.cues))
    split = splits.across_recordings(dataset, 1)
    assert (sorted(dataset.cues[split.enrolled]), dataset.cues[split.probes].tolist()) == (["x", "y"], ["x", "x"])


def test_earlier_days_enrol_and_a_day_is_never_parted():
    dataset = toy_dataset(visits=4, days=[40.5, 10.1, 10.9, 20.0])
    plan = design(dataset, Options(split="days"))
    split = plan.closed[0]
    assert plan.split == "days"
    assert (set(dataset.days[split.enrolled]), set(dataset.days[split.probes])) == ({10.1, 10.9}, {20, 40.5})
    assert plan.is_fixed


@pytest.mark.parametrize(
    ("options", "split", "caveat"),
    [
        ({"days": [3.1, 3.2]}, "sessions", "nothing of accuracy across days"),
        ({}, "recordings", "nothing of accuracy across days"),
        ({"visits": 1, "repeats": 1}, "one-visit", "flatters"),
    ],
)
def test_data_without_later_days_gets_the_next_best_split_and_says_so(options, split, caveat):
    plan = design(toy_dataset(**options), Options())
    assert plan.split == split
    assert caveat in " ".join(plan.notes)


def test_standing_enrols_and_only_those_who_stood_probe_seated():
    dataset = toy_dataset("ab")
    dataset = replace(dataset, postures=np.where(dataset.visits == "a/0", "standing", "seated"))
    split = splits.standing_to_seated(dataset)
    assert (set(dataset.visits[split.enrolled]), set(dataset.visits[split.probes])) == ({"a/0"}, {"a/1"})


def test_people_take_turns_as_strangers_and_leave_the_gallery_whole():
    dataset = toy_dataset("abcdef")
    plan = design(dataset, Options(n_splits=3))
    turns = [set(dataset.people[each.probes]) - set(dataset.people[each.enrolled]) for each in plan.open]
    assert sorted(person for turn in turns for person in turn) == list("abcdef")


@pytest.mark.parametrize(
    ("options", "message"),
    [({"split": "days"}, "two days"), ({"split": "random"}, "--per-cue 1"), ({"split": "x"}, "Unknown split")],
)
def test_a_split_that_the_data_cannot_support_is_refused(options, message):
    with pytest.raises(CuedIdError, match=message):
        design(toy_dataset(), Options(**options))


def test_by_default_the_first_day_enrols_and_every_later_day_probes():
    dataset = toy_dataset(visits=4, days=[100, 107, 130, 190])
    split = design(dataset, Options()).closed[0]
    assert set(dataset.days[split.enrolled]) == {100}
    assert set(dataset.days_since_enrolment[split.probes]) == {7, 30, 90}
    assert set(dataset.days[design(dataset, Options(probe={"days": "10..100"})).closed[0].probes]) == {130, 190}


def filmed():
    """Three cameras film four repetitions."""
    rows = product("abc", "xy", ("left", "middle", "right"), "1234")
    return Dataset.of(
        "Filmed",
        [Instance(toy_clip(0), person, cue, at, labels={"Setup": at, "repetition": k}) for person, cue, at, k in rows],
    )


@pytest.mark.parametrize(
    "options", [{}, {"split": "setup"}, {"split": "setup,repetition"}, {"enrol": {"setup": "LEFT"}}]
)
def test_a_probe_is_never_an_enrolled_performance_from_another_camera(options):
    dataset = filmed()
    plan = design(dataset, Options(**options))
    for split in plan.closed:
        gallery, probes = dataset.take(split.enrolled), dataset.take(split.probes)
        assert (len(gallery), len(probes), len(set(gallery.column("setup")))) == (12, 24, 1)
        assert all(set(gallery.column(name)).isdisjoint(probes.column(name)) for name in ("setup", "repetition"))
    assert not any("flatters" in note for note in plan.notes)


def test_a_split_that_does_enrol_the_probes_performance_says_so():
    assert any("seen by another camera" in note for note in design(filmed(), Options(split="recordings")).notes)


def test_a_top_up_moves_probes_into_the_gallery_with_no_twin_left_behind():
    dataset = filmed()
    split = design(dataset, Options(top_up=1)).closed[0]
    assert len(split.enrolled) == 12 + 3 * 2
    assert not splits.is_filmed_twice(dataset, split).any()


def test_whoever_is_left_out_is_named_with_the_reason():
    dataset = filmed()
    dataset = dataset.take((dataset.people != "b") | (dataset.column("setup") != "left"))
    notes = design(dataset, Options(where={"person": ["a", "b"]}, enrol={"setup": "left"})).notes
    assert "People left out by the selection: c." in notes
    assert "People left out because they have nothing to enrol with under this split: b." in notes


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"where": {"room": "1"}}, "no column 'room'. It has"),
        ({"probe": {"setup": "top"}}, "holds left, middle, right"),
    ],
)
def test_a_wrong_column_or_value_is_named(options, message):
    with pytest.raises(CuedIdError, match=message):
        design(filmed(), Options(**options))
