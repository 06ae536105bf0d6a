from dataclasses import replace

import numpy as np
import pytest

from cuedid_game import CuedIdError
from cuedid_game.evaluation import splits
from cuedid_game.evaluation.study.design import design
from cuedid_game.evaluation.study.settings import Settings
from tests.evaluation.toy import toy_dataset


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
    plan = design(dataset, Settings())
    split = plan.rounds[0].closed
    assert plan.split == "days"
    assert (set(dataset.days[split.enrolled]), set(dataset.days[split.probes])) == ({10.1, 10.9}, {20, 40.5})
    assert [each.repeats_first for each in plan.rounds[:2]] == [False, True]


@pytest.mark.parametrize(
    ("options", "split", "caveat"),
    [
        ({"days": [3.1, 3.2]}, "sessions", "nothing of accuracy across days"),
        ({}, "recordings", "nothing of accuracy across days"),
        ({"visits": 1, "repeats": 1}, "one-visit", "flatters"),
    ],
)
def test_data_without_later_days_gets_the_next_best_split_and_says_so(options, split, caveat):
    plan = design(toy_dataset(**options), Settings())
    assert plan.split == split
    assert caveat in plan.notes[0]


def test_standing_enrols_and_only_those_who_stood_probe_seated():
    dataset = toy_dataset("ab")
    dataset = replace(dataset, postures=np.where(dataset.visits == "a/0", "standing", "seated"))
    split = splits.standing_to_seated(dataset)
    assert (set(dataset.visits[split.enrolled]), set(dataset.visits[split.probes])) == ({"a/0"}, {"a/1"})


def test_people_take_turns_as_strangers_and_leave_the_gallery_whole():
    dataset = toy_dataset("abcdef")
    plan = design(dataset, Settings(n_splits=3))
    turns = [set(dataset.people[each.open.probes]) - set(dataset.people[each.open.enrolled]) for each in plan.rounds]
    assert sorted(person for turn in turns for person in turn) == list("abcdef")


@pytest.mark.parametrize(
    ("options", "message"),
    [({"split": "days"}, "two days"), ({"split": "random"}, "--per-cue 1"), ({"split": "x"}, "Unknown split")],
)
def test_a_split_that_the_data_cannot_support_is_refused(options, message):
    with pytest.raises(CuedIdError, match=message):
        design(toy_dataset(), Settings(**options))
