"""Numbers must make an upright person, the right way round; and each body is followed as one."""

import re

import numpy as np
import pytest

from cuedid_game import CuedIdError, read_recording
from tests.storage.tables.examples import NAMES, headerless_rows, movement, save, seconds, wide_rows


@pytest.fixture
def read(tmp_path):
    return lambda rows, **options: read_recording(save(tmp_path / "t.csv", rows), **options)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda j: j * (-1, 1, 1), "is mirrored"),
        (lambda j: j[:, :12] * (-1, 1, 1), "is mirrored"),
        (lambda j: j * (1, -1, 1), "upside down and mirrored"),
        (lambda j: j * (-1, -1, 1), r"upside down\."),
        (lambda j: j * (1, 1, -1), "--axes"),
        (lambda j: j[..., [1, 0, 2]] * (-1, 1, 1), "not upright"),
        (lambda j: j[..., [0, 2, 1]], "z is up"),
    ],
)
def test_wrong_axes_are_refused_with_the_option_that_mends_them(read, spoil, message):
    joints = spoil(movement())
    with pytest.raises(CuedIdError, match=message) as refusal:
        read(wide_rows(joints))
    axes = re.search(r"--axes=(\S+)", str(refusal.value))[1]
    n_joints = joints.shape[1]
    np.testing.assert_allclose(
        read(wide_rows(joints), axes=axes).clips[0].joints[:, :n_joints], movement()[:, :n_joints]
    )


def test_stated_axes_are_checked_too_unless_they_are_the_usual_ones(read):
    with pytest.raises(CuedIdError, match="mirrored"):
        read(wide_rows(movement()[..., [0, 2, 1]]), axes="-x,z,y")
    lying = movement()[..., [1, 0, 2]] * (-1, 1, 1)
    np.testing.assert_allclose(read(wide_rows(lying), axes="x,y,z").clips[0].joints, lying)


def test_a_body_about_the_origin_is_put_before_a_sensor(read):
    joints = movement() - movement()[0, 0]
    recording = read(wide_rows(joints[..., [0, 2, 1]] * (1, -1, 1) + (0, 0, 1)), axes="x,z,-y")
    (clip,) = recording.clips
    np.testing.assert_allclose(clip.joints - clip.joints[0, 0], joints, atol=1e-9)
    assert clip.joints[0, 0, 2] == pytest.approx(2.5, abs=0.2) and "origin" in recording.notes[0]


def test_a_back_turned_to_the_sensor_is_no_mirror_image(read):
    joints = (movement() - movement()[0, 0]) * (-1, 1, -1) + movement()[0, 0]
    assert read(wide_rows(joints)).n_frames == 12


def test_one_mirrored_person_in_a_study_is_named(read):
    rows = [[name, *row] for name, x in (("Ada", 1), ("Bob", -1)) for row in wide_rows(movement() * (x, 1, 1))[1:]]
    with pytest.raises(CuedIdError, match="for Bob, the body is mirrored"):
        read([["person", *wide_rows(movement())[0]], *rows])


def test_a_phantom_does_not_condemn_the_person(read):
    joints = movement(36)
    joints[14:22] = (joints[14:22] - joints[0, 0]) * 0.25 + (1, -0.8, 4.3)
    recording = read(wide_rows(joints))
    assert (recording.bodies, recording.n_frames) == (["1"], 28)
    assert "8 frames show no person's shape" in recording.notes[0]


@pytest.mark.parametrize("n_shared", [20, 10])
def test_bodies_that_swap_their_places_in_a_list_are_followed(read, n_shared):
    people = [wide_rows(movement(20, seed, x_m=seed))[1:] for seed in (0, 1)]
    frames = [[one[n] for one in people[n >= n_shared :]][:: -1 if n % 7 > 3 else 1] for n in range(20)]
    rows = [[slot, *row] for frame in frames for slot, row in enumerate(frame)]
    clips = sorted(read([["body", *wide_rows(movement())[0]], *rows]).clips, key=lambda clip: clip.joints[0, 0, 0])
    assert len(clips) == 2
    np.testing.assert_allclose(clips[0].joints, movement(n_shared))
    np.testing.assert_allclose(clips[1].joints, movement(20, 1, x_m=1))


def test_a_name_goes_to_no_bystander(read):
    def people(n_beside):
        rows = [["Ada", 1, *row] for row in wide_rows(movement(30))[1:]]
        rows += [["Ada", 2, *row] for row in wide_rows(movement(n_beside, x_m=1))[1:]]
        return [take.person for take in read([["person", "body", *wide_rows(movement())[0]], *rows]).takes]

    assert (people(6), people(30)) == (["Ada", ""], ["", ""])


def test_the_user_can_state_what_columns_hold(read):
    order = np.roll(np.arange(25), 5)
    rows = [["Ada", *row] for row in headerless_rows(movement()[:, order, ::-1], seconds(), np.full((12, 25), 0.5))]
    stated = {"header": "person,time,[z,y,x,-]", "joints": ",".join(NAMES[place] for place in order)}
    (take,) = read(rows, **stated).takes
    np.testing.assert_allclose(take.clip.joints, movement())
    assert (take.person, take.clip.times.tolist()) == ("Ada", seconds().tolist())
    header, *rows = wide_rows(movement())
    rows = [["wer", "was", "Zeit", *header[1:-1], "last"], *(["Ada", "wave", *row] for row in rows)]
    (take,) = read(rows, columns={"wer": "person", "2": "cue", "zeit": "time", "last": "ThumbRight_Z"}).takes
    assert (take.person, take.cue, take.clip.duration_s, take.clip.states.min()) == ("Ada", "wave", 0.367, 2)
    (clip,) = read(movement(n_joints=20).reshape(-1, 3).tolist(), header="x,y,z", joints="kinect-v1").clips
    np.testing.assert_allclose(clip.joints, movement(n_joints=20))


@pytest.mark.parametrize(
    "stated",
    [
        {"axes": "x,y"},
        {"joints": "Head,Elbow"},
        {"header": "time"},
        {"columns": {"time": "mood"}},
        {"fps": "fast"},
        {"a": 1},
    ],
)
def test_wrong_options_are_refused(read, stated):
    with pytest.raises(CuedIdError):
        read(wide_rows(movement()), **stated)
