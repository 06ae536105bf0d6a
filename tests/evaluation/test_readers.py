import codecs
import tarfile

import numpy as np
import pytest

from cuedid_game import CuedIdError
from cuedid_game.evaluation.datasets.folders import find_datasets, read_dataset
from cuedid_game.evaluation.datasets.public import GAIT_JOINTS
from tests.real_data import real_data


def write(path, lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return path


def msrc12(folder):
    """Six seconds at 10 Hz, untracked for the first half second. Every x is the frame's number."""
    rows = [f"{100_000 * k + 1} " + (f"{k} 0.123456789 2 1 " if k >= 5 else "0 0 0 0 ") * 20 for k in range(60)]
    tags = [f"{round(49_875_000 * seconds)};G2  Duck" for seconds in (1, 2.2, 4.5, 6.5)]
    write(folder / "data/p2_1_2A_p12.tagstream", ["XQPCTick;Tag", *tags])
    return write(folder / "data/P2_1_2A_p12.csv", rows)


def action3d(folder):
    frame = [f"{row} 1 2 0" for row in range(20)]
    for left_out in ("a04_s01_e01", "a01_s04_e01", "a02_s03_e02"):
        write(folder / f"{left_out}_skeleton3D.txt", frame)
    return write(folder / "a03_s01_e02_skeleton3D.txt", frame + ["0 0 0 0"] * 20 + frame)


def utkinect(folder):
    write(
        folder / "actionLabel.txt", ["s03_e01", "sitDown: 3000 3006 ", "push: 2556 3622", "s10_e02", "carry: NaN NaN"]
    )
    numbers = (3000, 3000, 3002, 3006, 3556, 3558)
    return write(folder / "joints/joints_s03_e01.txt", [f"{number}  " + "1.0  " * 60 for number in numbers])


def intellirehab(folder):
    joints = ["(A,NotTracked,0,0,0,-∞,-∞)", "(B,Inferred,1,2,3,9,9)", *["(C,Tracked,0.5,1e-3,2,9,9)"] * 23]
    frames = [f"{k},4,{4000 + 40 * k}," + ",".join(joints) for k in range(4)]
    write(folder / "Simplified/101_18_6_1_1_wheelchair.txt", ["1,2,3"])
    return write(folder / "RawData/101_18_6_1_1_wheelchair.txt", ["Version0.1", *frames, "Version0.1"])


def walks(folder):
    return write(folder / "Data/Person007/2.txt", [f"{name};{row};1;2" for row, name in enumerate(GAIT_JOINTS)] * 3)


def ntu(folder):
    def body(tracking_id, x):
        return [f"{tracking_id} 0 1 1 1 1 0 0.02 0.05 2", "25", *[f"{x} 1 3 277 191 1036 519 0 0 0 0 1"] * 25]

    still, moving = 72057594037931101, 72057594037931102  # equal as floats
    write(folder / "S001C002P003R002A014.skeleton", ["1", "0"])
    lines = ["3", "2", *body(still, 5), *body(moving, 0), "0", "2", *body(moving, 1), *body(still, 5)]
    return write(folder / "S001C002P003R002A013.skeleton", lines)


MAKERS = [msrc12, action3d, utkinect, intellirehab, walks, ntu]


def test_msrc12_is_cut_around_tags_and_at_midpoints(tmp_path):
    msrc12(tmp_path)
    dataset = read_dataset(tmp_path)
    assert [clip.joints[[0, -1], 0, 0].tolist() for clip in dataset.clips] == [[5, 15], [16, 31], [35, 54]]
    assert dataset.clips[0].joints[0, 0, 1] == 0.123456789
    assert (dataset.name, dataset.origin, dataset.people[0], dataset.cues[0]) == ("MSRC-12", "real", "p12", "duck")


def test_action3d_keeps_the_papers_subset_in_kinect_order(tmp_path):
    action3d(tmp_path)
    dataset = read_dataset(tmp_path)
    assert dataset.cues.tolist() == ["hammer"]
    assert dataset.clips[0].joints[0, :4, 0].tolist() == [6, 3, 2, 19]
    assert dataset.clips[0].times == pytest.approx([0, 2 / 15])


def test_utkinect_mends_the_wrong_range_and_is_found_from_its_inner_folder(tmp_path):
    dataset = read_dataset(utkinect(tmp_path).parent)
    assert dataset.cues.tolist() == ["sit down", "push"]
    assert [(30 * clip.times).round().tolist() for clip in dataset.clips] == [[0, 2, 6], [0, 2]]


def test_intellirehab_keeps_states_and_posture(tmp_path):
    intellirehab(tmp_path)
    dataset = read_dataset(tmp_path)
    (clip,) = dataset.clips
    assert clip.states[0, :3].tolist() == [0, 1, 2]
    assert np.isnan(clip.joints[0, 0]).all()
    assert clip.joints[0, 2].tolist() == [0.5, 0.001, 2]
    assert (clip.duration_s, dataset.postures[0], clip.mode) == (0.12, "seated", "seated")


def test_walks_are_put_in_kinect_order(tmp_path):
    walks(tmp_path)
    assert read_dataset(tmp_path).clips[0].joints[0, :5, 0].tolist() == [11, 10, 1, 0, 3]


def test_ntu_takes_the_body_that_moves(tmp_path):
    ntu(tmp_path)
    dataset = read_dataset(tmp_path)
    (clip,) = dataset.clips
    assert (clip.joints[:, 0, 0].tolist(), clip.times.tolist(), clip.states[0, 0]) == ([0, 1], [0, 2 / 30], 1)
    assert (dataset.people[0], dataset.cues[0], dataset.cameras[0]) == ("P003", "A013", "2")


@pytest.mark.parametrize("make", MAKERS)
def test_a_byte_order_mark_and_windows_line_ends_change_nothing(tmp_path, make):
    make(tmp_path)
    clean = read_dataset(tmp_path)
    for path in tmp_path.rglob("*.*"):
        path.write_bytes(codecs.BOM_UTF8 + ("\r\n".join(path.read_text("utf-8").split("\n")) + "\r\n").encode())
    for before, after in zip(clean.clips, read_dataset(tmp_path).clips, strict=True):
        np.testing.assert_array_equal(before.joints, after.joints)


@pytest.mark.parametrize("make", MAKERS)
@pytest.mark.parametrize("spoil", [lambda line: line[: len(line) // 2], lambda line: line.replace(b"1", b"\xff")])
def test_a_damaged_line_is_named(tmp_path, make, spoil):
    path = make(tmp_path)
    lines = path.read_bytes().split(b"\n")
    lines[4] = spoil(lines[4])
    path.write_bytes(b"\n".join(lines))
    with pytest.raises(CuedIdError, match=rf"{path.name}, line 5: "):
        read_dataset(tmp_path)


@pytest.mark.parametrize(
    ("make", "n_kept", "fault"),
    [
        (walks, 30, "line 30: the last frame has 10 of its 20 joints"),
        (ntu, 20, "line 20: the file ends before a joint"),
        (utkinect, 4, "line 4: the file ends with no frame of 'push'"),
        (intellirehab, 1, "line 2: there are no frames"),
        (msrc12, 0, "line 1: the file is empty"),
    ],
)
def test_a_file_cut_short_is_named(tmp_path, make, n_kept, fault):
    path = make(tmp_path)
    write(path, path.read_text("utf-8").splitlines()[:n_kept])
    with pytest.raises(CuedIdError, match=f"{path.name}, {fault}"):
        read_dataset(tmp_path)


def test_time_running_backwards_is_named(tmp_path):
    path = msrc12(tmp_path)
    write(path, path.read_text().splitlines() * 2)
    with pytest.raises(CuedIdError, match="line 61: the time is missing or runs backwards"):
        read_dataset(tmp_path)


@pytest.mark.parametrize(("make", "pattern"), [(msrc12, "*.tagstream"), (utkinect, "actionLabel.txt")])
def test_missing_labels_are_named(tmp_path, make, pattern):
    make(tmp_path)
    next(tmp_path.rglob(pattern)).unlink()
    with pytest.raises(CuedIdError, match=f"{pattern.lstrip('*')} is missing"):
        read_dataset(tmp_path)


def test_a_parent_of_several_sets_needs_a_choice(tmp_path):
    folders = {"MSRC-12": msrc12(tmp_path / "a").parent, "Kinect gait": walks(tmp_path / "b").parent}
    assert find_datasets(tmp_path) == folders
    assert len(read_dataset(tmp_path, "Kinect gait")) == 1
    with pytest.raises(CuedIdError, match=r"several data sets.*MSRC-12 in"):
        read_dataset(tmp_path)


def test_two_copies_of_a_set_are_refused(tmp_path):
    msrc12(tmp_path / "a")
    msrc12(tmp_path / "b")
    with pytest.raises(CuedIdError, match="the same recording"):
        read_dataset(tmp_path)


@pytest.mark.parametrize(
    ("name", "fault"), [("", "holds no data set"), ("a.zip", "is a file"), ("b", "does not exist")]
)
def test_a_wrong_folder_is_named(tmp_path, name, fault):
    write(tmp_path / "a.zip", ["x"])
    with pytest.raises(CuedIdError) as refusal:
        read_dataset(tmp_path / name)
    assert str(refusal.value).startswith(f"{tmp_path / name} {fault}")


@pytest.mark.parametrize(("name", "n_clips", "n_cues"), [("utkinect", 180, 10), ("msr-action3d", 427, 16)])
def test_the_real_small_sets_give_the_papers_counts(tmp_path, name, n_clips, n_cues):
    with tarfile.open(real_data(f"{name}.tar.bz2")) as archive:
        archive.extractall(tmp_path, filter="data")
    dataset = read_dataset(tmp_path)
    assert (len(dataset), len(set(dataset.people)), len(set(dataset.cues))) == (n_clips, 9, n_cues)
