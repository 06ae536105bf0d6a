"""The same movement must give the same clip however it was saved."""

import csv
import json
import re
from datetime import UTC, datetime, timedelta

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from cuedid_game.errors import CuedIdError
from cuedid_game.skeleton import Joint
from cuedid_game.storage.tables.reader import read_recording
from tests.real_data import real_data
from tests.storage.tables.examples import (
    NAMES,
    STATE_WORDS,
    TRACKING_ID,
    assert_reads_as,
    headerless_rows,
    long_rows,
    movement,
    save,
    save_json,
    sdk_body,
    seconds,
    wide_rows,
)

NOON = datetime(2024, 2, 1, 12, 59, 59, 900000)
CLOCKS = {
    "seconds": lambda s: round(s + 17.5, 3),
    "milliseconds": lambda s: round(s * 1000) + 18432,
    "microseconds": lambda s: round(s * 1e6),
    "ticks": lambda s: round(s * 1e7) + 92452601577,
    ".NET ticks": lambda s: round(s * 1e7) + 638424000000000000,
    "Unix seconds": lambda s: round(s + 1706792399, 3),
    "Unix nanoseconds": lambda s: round(s * 1e9) + 1706792399 * 10**9,
    "spreadsheet days": lambda s: 45323.5 + s / 86400,
    "ISO dates": lambda s: (NOON + timedelta(seconds=s)).isoformat(),
    "day first": lambda s: (NOON + timedelta(seconds=s)).strftime("%d.%m.%Y %H:%M:%S,%f"),
    "12-hour clock": lambda s: (NOON + timedelta(seconds=s)).strftime("%m/%d/%Y %I:%M:%S.%f %p"),
    "seconds of the minute": lambda s: (NOON + timedelta(seconds=s)).strftime("%S.%f"),
    "minutes and seconds": lambda s: (NOON + timedelta(seconds=s)).strftime("%M:%S.%f"),
    "durations": lambda s: str(timedelta(seconds=s)),
    "durations with a unit": lambda s: f"{round(s * 1000)} ms",
}
SPELLINGS = [
    "{}_{}".format,
    lambda name, axis: f"{Joint(NAMES.index(name)).name}.{axis}".lower(),
    lambda name, axis: f"{Joint(NAMES.index(name)).name.replace('_', ' ').title()} {axis} ",
    lambda name, axis: axis + "-" + re.sub("(.*)(Left|Right)", r"\2 \1", name),
    "Joints.{}.Position.{}".format,
    lambda name, axis: f"joint{NAMES.index(name)}_{axis}",
]
seeded = settings(derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))


@st.composite
def dialects(draw):
    separator = draw(st.sampled_from(",;\t"))
    quoting = draw(st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]))
    return {
        "separator": separator,
        "decimal": draw(st.sampled_from(".,")),
        "encoding": draw(st.sampled_from(["utf-8", "utf-8-sig"])),
        "lineterminator": draw(st.sampled_from(["\n", "\r\n", "\r"])),
        "quoting": quoting,
    }


@st.composite
def cluttered(draw, rows):
    """With title lines, empty rows and separators at the ends of lines."""
    rows = [[*row, ""] for row in rows] if draw(st.booleans()) else list(rows)
    for _ in range(draw(st.integers(0, 2))):
        rows.insert(draw(st.integers(0, len(rows))), draw(st.sampled_from([[], [""] * 5])))
    titles = [["Recording 7"], ["Exported", "2024-02-01", "v1.5"], ["# x, y and z of each joint"]]
    return draw(st.lists(st.sampled_from(titles), max_size=2)) + rows


@settings(seeded, max_examples=80)
@given(st.data(), st.sampled_from(list(CLOCKS)), st.sampled_from([1, 100, 1000]), dialects(), st.integers(0, 99))
def test_named_tables_read_the_same_however_they_are_saved(tmp_path, data, clock, scale, dialect, seed):
    joints, times = movement(seed=seed), [CLOCKS[clock](s) for s in seconds().tolist()]
    kept = data.draw(st.permutations(range(25)))[: data.draw(st.integers(2, 25))]
    values, names = (joints[:, kept] * scale).round(3), [NAMES[place] for place in kept]
    if data.draw(st.booleans()):
        rows = wide_rows(values, times, data.draw(st.sampled_from(SPELLINGS)), names)
    else:
        rows = long_rows(values, times, [name.upper() for name in names])
    order = data.draw(st.permutations(range(len(rows[0]))))
    rows = data.draw(cluttered([[row[place] for place in order] for row in rows]))
    joints[:, sorted(set(range(25)) - set(kept))] = np.nan
    assert_reads_as(save(tmp_path / "t.csv", rows, **dialect), joints)


@settings(seeded, max_examples=50)
@given(st.data(), st.sampled_from([None, *CLOCKS]), st.sampled_from([20, 25]), st.booleans(), dialects())
def test_headerless_tables_read_the_same_however_they_are_saved(tmp_path, data, clock, n_joints, has_states, dialect):
    joints = movement(n_joints=n_joints)
    states = np.random.default_rng(0).integers(1, 3, joints.shape[:2])
    times = clock and [CLOCKS[clock](s) for s in seconds().tolist()]
    rows = headerless_rows(joints, times, states if has_states else None)
    if clock and data.draw(st.booleans()):
        rows = [[*row[1:], row[0]] for row in rows]
    path = save(tmp_path / "t.csv", data.draw(cluttered(rows)), **dialect)
    (clip,) = assert_reads_as(path, joints, None if clock else np.arange(12) / 30).clips
    assert clip.layout == {20: "kinect-v1", 25: "kinect-v2"}[n_joints]
    assert (clip.states == (states if has_states else 2)).all()


@settings(seeded, max_examples=100)
@given(st.data(), st.sampled_from(["wide", "long", "headerless", "json"]))
def test_damage_gives_a_recording_or_a_message(tmp_path, data, shape):
    joints, path = movement(3), tmp_path / "t"
    if shape == "json":
        save_json(path, map(sdk_body, joints, seconds(3)))
    else:
        save(path, {"wide": wide_rows, "long": long_rows, "headerless": headerless_rows}[shape](joints))
    text = path.read_bytes()
    start = data.draw(st.integers(0, len(text)))
    junk = data.draw(st.sampled_from([b"", b'"', b",", b"\n", b"\0", b"\xff", b"1e999", b"-", b"[", b"null"]))
    path.write_bytes(text[:start] + junk + text[start + data.draw(st.sampled_from([0, 1, 9, 400, 10**6])) :])
    try:
        assert 1 <= read_recording(path).n_frames <= 4
    except CuedIdError as error:
        assert str(path) in str(error)


def test_the_recording_says_how_it_was_read(tmp_path):
    times = [CLOCKS["Unix seconds"](s) for s in seconds().tolist()]
    recording = read_recording(save(tmp_path / "t.csv", wide_rows(movement()[:, :4] * 1000, times)))
    assert recording.shape == "wide, with a header"
    assert (recording.unit, recording.time_column, recording.time_unit) == ("mm", "time", "s")
    assert recording.joints == [Joint.SPINE_BASE, Joint.SPINE_MID, Joint.NECK, Joint.HEAD]
    assert recording.started == datetime(2024, 2, 1, 12, 59, 59, tzinfo=UTC)
    assert recording.fps == pytest.approx(30, abs=0.5)


def test_named_lines_without_times_are_a_kinect_v1_at_30_hz(tmp_path):
    names = ["Hip-centro", "Spine", "Shoulder-Center", *NAMES[3:20]]
    rows = [row[1:] for row in long_rows(movement(n_joints=20), names=names)[1:]]
    recording = assert_reads_as(save(tmp_path / "1.txt", rows, ";"), movement(n_joints=20), np.arange(12) / 30)
    assert recording.layout == "kinect-v1"
    assert "30 frames a second" in recording.notes[0]


def test_joints_may_be_named_within_each_row(tmp_path):
    groups = [
        [[f"({name}", "Inferred", *xyz, "7)"] for name, xyz in zip(NAMES, pose, strict=True)] for pose in movement()
    ]
    rows = [[n, round(s * 1000), *np.ravel(groups[n])] for n, s in enumerate(seconds().tolist())]
    (clip,) = assert_reads_as(save(tmp_path / "t.txt", rows), movement()).clips
    assert (clip.states == 1).all()


def test_an_array_saved_by_pandas_is_headerless(tmp_path):
    pd.DataFrame(movement().reshape(12, 75)).to_csv(tmp_path / "t.csv")
    assert_reads_as(tmp_path / "t.csv", movement(), np.arange(12) / 30)


def test_joint_names_may_stand_above_their_axes(tmp_path):
    names = ["", *(cell for name in NAMES for cell in (name, "", ""))]
    units = ["s", *["m"] * 75]
    rows = [names, ["time", *"xyz" * 25], units, *wide_rows(movement())[1:]]
    assert_reads_as(save(tmp_path / "t.csv", rows), movement())


def test_thousands_separators_are_not_decimal_marks(tmp_path):
    for mark in ",. ":
        rows = wide_rows(movement())
        rows[1:] = [[f"{round(value * 1000):,}".replace(",", mark) for value in row] for row in rows[1:]]
        assert_reads_as(save(tmp_path / "t.csv", rows, ";"), movement())


def test_long_tables_may_lack_rows_and_be_sorted_by_joint(tmp_path):
    joints, (header, *rows) = movement(), long_rows(movement())
    joints[0, 0] = joints[1, 5] = np.nan
    del rows[30], rows[0]
    assert_reads_as(save(tmp_path / "t.csv", [header, *rows]), joints)
    assert_reads_as(save(tmp_path / "t.csv", [header, *sorted(rows, key=lambda row: NAMES.index(row[1]))]), joints)


def test_a_column_called_name_may_hold_joints_or_people(tmp_path):
    assert_reads_as(save(tmp_path / "t.csv", [["t", "name", *"xyz"], *long_rows(movement())[1:]]), movement())
    header, *rows = wide_rows(movement())
    rows = [["Name", *header], *([name, *row] for name in ("Ada", "Bob") for row in rows)]
    assert read_recording(save(tmp_path / "t.csv", rows)).bodies == ["Ada", "Bob"]


def test_states_are_read_from_words(tmp_path):
    header, *rows = long_rows(movement())
    rows = [[*row, STATE_WORDS[n % 25 % 3].lower()] for n, row in enumerate(rows)]
    (clip,) = read_recording(save(tmp_path / "t.csv", [[*header, "Tracking State"], *rows])).clips
    assert clip.states[5, :4].tolist() == [0, 1, 2, 0]
    assert np.isnan(clip.joints[:, 0]).all()


def test_sdk_bodies_are_read_from_lines_or_one_document(tmp_path):
    bodies = list(map(sdk_body, movement(), seconds()))
    recording = assert_reads_as(save_json(tmp_path / "t.json", bodies), movement())
    assert recording.bodies == [str(TRACKING_ID)]
    frames = [{"Time": body.pop("Time"), "Bodies": [body, None]} for body in bodies]
    (tmp_path / "t.json").write_text(json.dumps({"frames": frames}, indent=1).lower(), encoding="utf-8-sig")
    assert_reads_as(tmp_path / "t.json", movement())


@pytest.mark.parametrize("shape", ["wide", "long", "headerless", "json"])
def test_bodies_stay_apart_though_their_ids_are_equal_as_floats(tmp_path, shape):
    bodies = {TRACKING_ID: movement(seed=1), TRACKING_ID + 1: movement(seed=2, x_m=1.0)}
    path = tmp_path / "t"
    if shape == "json":
        save_json(path, (sdk_body(bodies[one][n], s, one) for n, s in enumerate(seconds()) for one in bodies))
    else:
        make = long_rows if shape == "long" else wide_rows
        rows = sorted(([one, *row] for one in bodies for row in make(bodies[one])[1:]), key=lambda row: row[1])
        header = [] if shape == "headerless" else ["Tracking ID", *make(movement())[0]]
        save(path, [header, *rows[:2], [], *rows[2:]])
    recording = read_recording(path)
    assert recording.bodies == list(map(str, bodies))
    assert recording.n_frames == 12
    np.testing.assert_allclose([clip.joints for clip in recording.clips], list(bodies.values()))


def test_labels_cut_a_table_into_takes_whose_times_may_start_again(tmp_path):
    labels = [("wave", 1), ("Wave ", 2), ("kick", 1)]
    rows = [[*label, *row] for seed, label in enumerate(labels) for row in wide_rows(movement(seed=seed))[1:]]
    recording = read_recording(save(tmp_path / "t.csv", [["Gesture", "Repetition", *wide_rows(movement())[0]], *rows]))
    assert [(take.cue, len(take.clip)) for take in recording.takes] == [("wave", 12), ("wave", 12), ("kick", 12)]
    assert recording.n_frames == 36


@pytest.mark.parametrize(
    ("name", "n_frames", "duration_s", "x_m"),
    [
        ("headerless-xyz-state.csv", 161, 5.40, 0.00871433),
        ("long-one-row-per-joint.csv", 31, 1.07, -0.4440552),
        ("sdk-body-lines.json", 60, 1.96, 0.08922156),
    ],
)
def test_files_of_real_recorders(name, n_frames, duration_s, x_m):
    (clip,) = read_recording(real_data("exports") / name).clips
    assert (len(clip), round(clip.duration_s, 2)) == (n_frames, duration_s)
    assert clip.joints[0, Joint.HEAD, 0] == pytest.approx(x_m)


def test_pandas_names_the_times_below_a_header_of_two_rows(tmp_path):
    columns = pd.MultiIndex.from_product([[joint.name for joint in Joint], list("xyz")])
    times = pd.Index(np.arange(12) / 20, name="time")
    pd.DataFrame(movement().reshape(12, -1), times, columns).to_csv(tmp_path / "t.csv")
    np.testing.assert_allclose(read_recording(tmp_path / "t.csv").clips[0].times, times)
