"""Each known format gives the same movement, and the others are named for what they are."""

import bz2
import gzip
import json
import lzma
import pickle
import tracemalloc
import zipfile
from datetime import UTC, datetime, timedelta

import numpy as np
import openpyxl
import pytest
from scipy.io import savemat

from cuedid_game import CuedIdError, read_recording
from cuedid_game.skeleton import Joint
from cuedid_game.storage.tables import text
from cuedid_game.storage.tables.formats import read_ntu
from tests.real_data import real_data
from tests.storage.tables.examples import (
    NAMES,
    TRACKING_ID,
    assert_reads_as,
    headerless_rows,
    long_rows,
    movement,
    save,
    seconds,
    wide_rows,
)

EVEN = np.arange(12) / 30
ARM = "CLAVICLE_{0} SHOULDER_{0} ELBOW_{0} WRIST_{0} HAND_{0} HANDTIP_{0} THUMB_{0} "
LEG = "HIP_{0} KNEE_{0} ANKLE_{0} FOOT_{0} "
AZURE = (
    f"PELVIS SPINE_NAVEL SPINE_CHEST NECK {ARM.format('LEFT')}{ARM.format('RIGHT')}{LEG.format('LEFT')}"
    f"{LEG.format('RIGHT')}HEAD NOSE EYE_LEFT EAR_LEFT EYE_RIGHT EAR_RIGHT"
).split()
OF_AZURE = [0, 1, 20, 2, 20, 4, 5, 6, 7, 21, 22, 20, 8, 9, 10, 11, 23, 24, *range(12, 20), *[3] * 6]
OPENNI = ["head", "neck", "torso"] + [f"{s}_{p}" for s in ("left", "right") for p in ("shoulder", "elbow", "hand")]
OPENNI += [f"{side}_{part}" for side in ("left", "right") for part in ("hip", "knee", "foot")]
OF_OPENNI = [3, 2, 1, 4, 5, 6, 8, 9, 10, 12, 13, 14, 16, 17, 18]


def azure():
    return (movement()[:, OF_AZURE] * (-1000, -1000, 1000)).round()


def dump(path, value, **style):
    path.write_text(json.dumps(value, **style))
    return path


def camera(point):
    return {"depthX": 0.5, "depthY": 0.4, **dict(zip(("cameraX", "cameraY", "cameraZ"), point, strict=True))}


@pytest.mark.parametrize(
    "rows",
    [
        lambda: wide_rows(azure(), names=AZURE),
        lambda: wide_rows(azure(), names=[f"K4ABT_JOINT_{name}" for name in AZURE]),
        lambda: wide_rows(azure(), names=[f"joint{number}" for number in range(32)]),
        lambda: long_rows(azure(), names=AZURE),
        lambda: long_rows(azure(), names=range(32)),
        lambda: headerless_rows(azure(), seconds()),
    ],
)
def test_azure_kinect_comes_into_camera_space(tmp_path, rows):
    assert not any("left out" in note for note in assert_reads_as(save(tmp_path / "t.csv", rows()), movement()).notes)


def test_azure_kinects_confidence_is_a_state(tmp_path):
    header, *rows = long_rows(azure(), names=AZURE)
    levels = {"HEAD": "Low", "FOOT_LEFT": "None"}
    rows = [[*header, "confidence"], *([*row, levels.get(row[1], "Medium")] for row in rows)]
    (clip,) = read_recording(save(tmp_path / "t.csv", rows)).clips
    assert clip.states[0, [Joint.HEAD, Joint.FOOT_LEFT, Joint.NECK]].tolist() == [1, 0, 2]


def test_azure_kinects_offline_processor(tmp_path):
    frames = [
        {
            "bodies": [{"body_id": 1, "joint_orientations": [[1, 0, 0, 0]] * 32, "joint_positions": pose}],
            "timestamp_usec": round(time * 1e6),
        }
        for pose, time in zip(azure().tolist(), seconds(), strict=True)
    ]
    value = {"bone_list": [["NECK", "HEAD"]], "frames": [{"bodies": []}, *frames], "joint_names": AZURE}
    assert_reads_as(dump(tmp_path / "t.json", value), movement())
    assert_reads_as(dump(tmp_path / "t.json", value, indent=4), movement())


@pytest.mark.parametrize("make", [lambda j: wide_rows(j, names=OPENNI), lambda j: headerless_rows(j, seconds())])
def test_openni_limbs_end_at_wrists_and_ankles(tmp_path, make):
    expected = movement(n_joints=20)
    expected[:, 0], expected[:, [7, 11, 15, 19]] = expected[:, [12, 16]].mean(axis=1), np.nan
    assert_reads_as(save(tmp_path / "t.csv", make(movement()[:, OF_OPENNI] * 1000)), expected)


def test_kinectron_frames_hold_bodies_and_a_floor(tmp_path):
    def frame(n):
        bodies = [
            {"bodyIndex": slot, "trackingId": str(TRACKING_ID + slot), "joints": [*map(camera, movement(x_m=slot)[n])]}
            for slot in (0, 1)
        ]
        times = {"record_startime": 1700000000000, "record_timestamp": 1500 + round(n * 100 / 3)}
        return {"bodies": [*bodies, {"bodyIndex": 2}], "floorClipPlane": dict.fromkeys("xyzw", 0.5), **times}

    recording = read_recording(dump(tmp_path / "t.json", [frame(n) for n in range(12)]))
    np.testing.assert_allclose([clip.joints for clip in recording.clips], [movement(), movement(x_m=1)])
    assert (recording.n_frames, recording.duration_s) == (12, 0.367)
    assert recording.started == datetime.fromtimestamp(1700000000, UTC)


@pytest.mark.parametrize(
    "frame",
    [
        lambda pose: {str(number): camera(point) for number, point in enumerate(pose)},
        lambda pose: dict(zip(NAMES, pose, strict=True)),
        lambda pose: [dict(zip("xyz", point, strict=True)) for point in pose],
        lambda pose: {"joints": [{"name": n, "position": p} for n, p in zip(NAMES, pose, strict=True)][::-1]},
        lambda pose: pose,
    ],
)
@pytest.mark.parametrize("indent", [None, 1])
def test_json_joints_by_name_number_or_order(tmp_path, frame, indent):
    assert_reads_as(dump(tmp_path / "t.json", [*map(frame, movement().tolist())], indent=indent), movement(), EVEN)


@pytest.mark.parametrize(
    "group",
    [lambda n, p: [n, *p], lambda n, p: [n + 1.0, *p], lambda n, p: [*p, 0, 1, 0, 0], lambda n, p: [*p, 0, 1, 0, 0, 2]],
)
def test_unnamed_joints_may_have_a_number_or_a_quaternion(tmp_path, group):
    poses = zip(seconds(), movement().tolist(), strict=True)
    rows = [[time, *(value for n, point in enumerate(pose) for value in group(n, point))] for time, pose in poses]
    assert_reads_as(save(tmp_path / "t.txt", rows, " "), movement())


@pytest.mark.parametrize("separator", ["\t", ";"])
def test_joint_names_above_positions_and_orientations(tmp_path, separator):
    members = [f"Position.{axis}" for axis in "XYZ"] + [f"Orientation.{axis}" for axis in "XYZW"]
    rows = [[value for point in pose for value in (*point, 0, 1, 0, 0)] for pose in movement().tolist()]
    path = save(tmp_path / "t.csv", [members * 25, *rows], ";")
    path.write_text((separator * 7).join(NAMES) + "\n" + path.read_text())
    assert_reads_as(path, movement(), EVEN)


def test_numbers_below_joint_names_are_not_joint_numbers(tmp_path):
    above = ["time", *(cell for name in NAMES[::-1] for cell in (name, "", ""))]
    header = ["", *(f"{axis}{number}" for number in range(1, 26) for axis in "XYZ")]
    assert_reads_as(save(tmp_path / "t.csv", [above, header, *wide_rows(movement()[:, ::-1])[1:]]), movement())


def test_ntu_is_one_parser_for_tables_and_data_sets(tmp_path):
    lines = ["13", "0"]
    for n in range(12):
        lines.append("2")
        for slot in (0, 1):
            lines += [f"{TRACKING_ID + slot} 0 1 1 1 1 0 0.02 0.05 2", "25"]
            lines += [f"{x} {y} {z} 256 212 960 540 0 0 1 0 2" for x, y, z in movement(x_m=slot)[n]]
    (path := tmp_path / "a.skeleton").write_text("\n".join(lines))
    for clips in (read_recording(path).clips, read_ntu(path)):
        np.testing.assert_allclose([clip.joints for clip in clips], [movement(), movement(x_m=1)])
        np.testing.assert_allclose(clips[1].times, EVEN, atol=1e-6)
    path.write_text("\n".join(lines[:20]))
    with pytest.raises(CuedIdError, match="line 20: the file ends before a joint"):
        read_recording(path)


@pytest.mark.parametrize("n_joints", [20, 25])
def test_arrays_in_any_order_of_axes(tmp_path, n_joints):
    joints = movement(n_joints=n_joints)
    np.save(tmp_path / "a.npy", joints)
    np.save(tmp_path / "b.npy", joints.reshape(12, -1))
    np.save(tmp_path / "c.npy", joints.transpose(2, 0, 1)[..., None])
    np.savez_compressed(tmp_path / "d.npz", poses=joints, note=[1])
    savemat(tmp_path / "e.mat", {"skeleton": joints.transpose(1, 2, 0)})
    for path in tmp_path.iterdir():
        assert_reads_as(path, joints, EVEN)


def test_an_array_of_another_skeleton_needs_its_joints_named(tmp_path):
    np.save(tmp_path / "a.npy", movement()[:, 16::-1])
    with pytest.raises(CuedIdError, match=r"17 numbered joints.*--joints"):
        read_recording(tmp_path / "a.npy")
    (clip,) = read_recording(tmp_path / "a.npy", joints=",".join(NAMES[16::-1])).clips
    np.testing.assert_allclose(clip.joints[:, :17], movement()[:, :17])


def test_a_workbook_is_read_with_its_dates(tmp_path):
    book, start = openpyxl.Workbook(), datetime(2024, 2, 3, 14, 5, 6)
    book.active.append(["About this study"])
    sheet, joints = book.create_sheet("Zoë"), movement()
    rows = wide_rows(joints, [start + timedelta(seconds=time) for time in seconds()])
    rows[5][-3:], joints[4, 24] = [None] * 3, np.nan
    for row in [["Study 7"], [], *rows]:
        sheet.append(row)
    book.save(tmp_path / "t.xlsx")
    assert assert_reads_as(tmp_path / "t.xlsx", joints).started == start.astimezone()
    book.copy_worksheet(sheet)
    book.save(tmp_path / "t.xlsx")
    assert "Only the sheet 'Zoë'" in read_recording(tmp_path / "t.xlsx").notes[0]


@pytest.mark.parametrize("ending", ["gz", "bz2", "xz", "zip"])
def test_compressed_tables(tmp_path, ending):
    plain, path = save(tmp_path / "t.csv", wide_rows(movement())), tmp_path / f"t.csv.{ending}"
    if ending == "zip":
        with zipfile.ZipFile(path, "w") as archive:
            archive.write(plain, "t.csv")
    else:
        path.write_bytes({"gz": gzip, "bz2": bz2, "xz": lzma}[ending].compress(plain.read_bytes()))
    assert_reads_as(path, movement())
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(CuedIdError, match="damaged"):
        read_recording(path)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"\x02\x50\x19\0\0\0\x01\0", "C3D.*Export"),
        (b"HIERARCHY\nROOT Hips\n{\n OFFSET 0 0 0\n", "BVH.*Export"),
        (b"PathFileType\t4\t(X/Y/Z)\ta.trc\n", "TRC"),
        (b"\0\0\0\x20ftypisom", "video.*webcam:VIDEO"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", r"\.xls.*Save it as \.xlsx"),
        (b"MATLAB 7.3 MAT-file", "-v7"),
        (pickle.dumps([1]), "pickle"),
        ("name,Head_X,Head_Y,Head_Z\nZoë,0,1,2\n".encode("cp1252"), "not UTF-8.*CSV UTF-8"),
        (b'{"a":' * 100_000, "damaged"),
        (b'{"Head": [1, 2, ' + b"9" * 5000 + b"]}", "not valid JSON"),
        (b"\x93NUMPY\x01\0", "no plain NumPy array"),
        (b"PK\x03\x04" + b"\0" * 40, "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_files_are_named(tmp_path, content, message):
    (tmp_path / "t").write_bytes(content)
    with pytest.raises(CuedIdError, match=message):
        read_recording(tmp_path / "t")


def test_positions_in_a_picture_point_to_the_webcam(tmp_path):
    picture = (movement()[:, [*OF_AZURE, 3]] - (0, 0, 3)) * (-0.3, -0.3, 0.3) + (0.5, 0.5, 0)
    names = ["nose" if name == "NOSE" else name.lower() for name in AZURE]
    files = [
        save(tmp_path / "a.csv", wide_rows(picture, names=[f"L{number}" for number in range(33)])),
        save(tmp_path / "b.csv", wide_rows(picture[:, 18:28], names=names[18:28])),
        save(tmp_path / "c.csv", wide_rows(picture[:, [5, 12, 18, 22]], names=[names[n] for n in (5, 12, 18, 22)])),
        save(tmp_path / "d.csv", [row[:4] for row in long_rows(picture)]),
        save(tmp_path / "e.csv", headerless_rows(picture, states=np.ones((12, 33)))),
    ]
    for path in files:
        with pytest.raises(CuedIdError, match=r"positions in a picture.*webcam:VIDEO"):
            read_recording(path)


@pytest.mark.parametrize("make", [wide_rows, long_rows])
def test_a_table_is_read_in_blocks_and_in_little_memory(tmp_path, monkeypatch, make):
    joints = movement(3000) + 1e-6
    path = save(tmp_path / "t.csv", make(joints.round(6)))
    monkeypatch.setattr(text, "BLOCK_CHARACTERS", path.stat().st_size // 8)
    monkeypatch.setattr("cuedid_game.storage.tables.bodies.BLOCK_FRAMES", 100)
    tracemalloc.start()
    recording = read_recording(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3 * path.stat().st_size
    np.testing.assert_allclose(recording.clips[0].joints, joints)


def test_a_public_table_gives_a_clip_for_each_person_and_label():
    clips = read_recording(real_data("kard.csv.xz")).labelled()
    assert (len(clips), len(set(clips.people)), len(set(clips.cues))) == (540, 10, 18)
    assert list(clips.columns) == ["person", "setup", "cue", "repetition"]
