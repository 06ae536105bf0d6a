"""What is wrong or in doubt gets a message with its line, or a recovery with a note."""

import numpy as np
import pytest

from cuedid_game.errors import CuedIdError
from cuedid_game.storage.tables import formats
from cuedid_game.storage.tables.options import LengthUnit, ReadOptions, TimeUnit
from cuedid_game.storage.tables.reader import read_recording
from tests.storage.tables.examples import (
    headerless_rows,
    long_rows,
    movement,
    save,
    save_json,
    sdk_body,
    seconds,
    wide_rows,
)


@pytest.fixture
def read(tmp_path):
    return lambda rows, **options: read_recording(save(tmp_path / "t.csv", rows), ReadOptions(**options))


def changed(rows, line, column, cell):
    rows[line - 1][column - 1] = cell
    return rows


@pytest.mark.parametrize("make", [wide_rows, long_rows, headerless_rows, lambda j: [r[1:] for r in long_rows(j)[1:]]])
def test_decimal_commas_between_commas_are_named(tmp_path, make):
    path = save(tmp_path / "t.csv", make(movement()))
    path.write_text(path.read_text().replace(".", ","))
    with pytest.raises(CuedIdError, match=r"decimal commas.*semicolons"):
        read_recording(path)


@pytest.mark.parametrize("cell", ["", "NaN", "n/a", "inf", "-Infinity", "#DIV/0!", "-nan(ind)"])
def test_a_cell_without_a_value_hides_one_joint(read, cell):
    (clip,) = read(changed(wide_rows(movement()), 4, 5, cell)).clips
    assert np.argwhere(clip.states == 0).tolist() == [[2, 1]]


def test_typographic_numbers_are_read(read):
    assert read(changed(wide_rows(movement()), 2, 2, "−０.０５")).clips[0].joints[0, 0, 0] == -0.05


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (lambda rows: changed(rows, 4, 5, "about 0.3"), r"line 4 has 'about 0.3' in column 'SpineMid_X'"),
        (lambda rows: changed(rows, 4, 1, "Total"), r"line 4 has 'Total' in column 'time'"),
        (lambda rows: changed(rows, 6, 1, 0.01), r"backwards at line 6.*--fps"),
        (lambda rows: changed(rows, 1, 5, "spine base x"), "the same coordinate"),
        (lambda rows: [row[:-1] for row in rows], "thumb_right has no column for z"),
        (lambda rows: [*rows[:3], rows[3][1:], *rows[4:]], "line 4 has 75 values where the others have 76"),
        (lambda rows: [*rows[:3], [*rows[3], 1, 2], *rows[4:]], "line 4 has more values"),
        (lambda rows: rows[:1], "no rows below the header"),
        (lambda rows: [], "empty"),
        (lambda rows: [["Dear diary"]], "no skeleton table"),
        (lambda rows: [row[:40] for row in rows[1:]], "40 columns are not 20 or 25 joints"),
        (lambda rows: wide_rows(movement() * 0), "no joint is seen"),
        (lambda rows: wide_rows(movement() * (1, -1, 1)), "upside down"),
        (lambda rows: wide_rows(movement() - movement()[:, :1]), "camera space"),
        (lambda rows: headerless_rows(movement()[:, ::-1]), "a header that names each joint"),
    ],
)
def test_faults_are_named(read, rows, message):
    with pytest.raises(CuedIdError, match=message):
        read(rows(wide_rows(movement())))


def test_a_last_line_that_was_cut_off_is_left_out(tmp_path):
    table, lines = (
        save(tmp_path / "a", wide_rows(movement())),
        save_json(tmp_path / "b", map(sdk_body, movement(), seconds())),
    )
    for path in (table, lines):
        path.write_bytes(path.read_bytes()[:-100])
        recording = read_recording(path)
        assert recording.n_frames == 11
        assert "not a whole row" in recording.notes[0]


def test_a_line_break_within_a_cell_moves_no_row(read):
    rows = [[*row, "remark\non two lines" if n == 2 else ""] for n, row in enumerate(wide_rows(movement()))]
    assert read(changed(changed(rows, 1, 77, "remarks"), 4, 76, "")).n_frames == 12


def test_frozen_frames_count_as_not_seen(read):
    joints = movement(60)
    joints[20:50] = joints[19]
    joints[55] = joints[54]
    recording = read(wide_rows(joints))
    assert np.flatnonzero(recording.clips[0].states[:, 0] == 0).tolist() == list(range(20, 50))
    assert "frozen pose" in recording.notes[0] and "line 22" in recording.notes[0]


def test_fps_sets_aside_times_that_run_backwards(read):
    (clip,) = read(changed(wide_rows(movement()), 6, 1, 0.01), fps=10).clips
    assert clip.times[-1] == 1.1


def test_times_in_whole_seconds_give_way_to_an_even_rate(read):
    recording = read(wide_rows(movement(90), [f"10:00:0{n // 30}" for n in range(90)]))
    assert (recording.n_frames, round(recording.fps)) == (90, 30)
    assert "assumed" in recording.notes[0]


def test_a_time_unit_in_doubt_is_asked_for(read):
    with pytest.raises(CuedIdError, match="column 1 steps by 10"):
        read(headerless_rows(movement(), range(0, 120, 10)))
    rows = wide_rows(movement(), [n * 10**6 * 7 for n in range(12)])
    with pytest.raises(CuedIdError, match="--time-unit"):
        read(rows)
    assert read(rows, time_unit=TimeUnit.NANOSECONDS).clips[0].times[1] == 0.007


def test_clocks_that_disagree_are_asked_about(read):
    header, *rows = wide_rows(movement())
    rows = [[*header, "elapsed"], *([*row, row[0] * 2] for row in rows)]
    with pytest.raises(CuedIdError, match="--time-column"):
        read(rows)
    assert read(rows, time_column="Elapsed").clips[0].times[3] == 0.2


def test_an_odd_unit_is_refused_and_can_be_given(read):
    rows = wide_rows((movement() + np.array([0, 0, 3])) * 100)
    with pytest.raises(CuedIdError, match="--unit"):
        read(rows)
    assert read(rows, unit=LengthUnit.CENTIMETRES).clips[0].joints[0, 0, 2] > 5


@pytest.mark.parametrize("make", [wide_rows, long_rows])
def test_bodies_that_no_known_column_tells_apart_are_not_fused(read, make):
    rows = [[who, *row] for who, x_m in (("a", 0), ("b", 1)) for row in make(movement(x_m=x_m))[1:]]
    rows = [["who", *make(movement())[0]], *sorted(rows, key=lambda row: row[1])]
    recording = read(rows)
    assert (recording.bodies, recording.n_frames) == (["1", "1-2"], 12)
    np.testing.assert_allclose([clip.joints for clip in recording.clips], [movement(), movement(x_m=1)])
    assert read(rows, body_column="who").bodies == ["a", "b"]


def test_a_body_that_takes_over_is_another_and_a_spike_is_left_aside(read):
    joints = np.concatenate([movement(20), movement(10, x_m=1)])
    joints[5] += 2
    recording = read(wide_rows(joints))
    assert list(map(len, recording.clips)) == [19, 10, 1]
    assert "line 7" in recording.notes[0]


def test_a_missing_row_is_named_where_nothing_else_marks_the_frames(read):
    rows = [row[1:] for row in long_rows(movement())]
    del rows[30]
    with pytest.raises(CuedIdError, match="out of their order at line 31"):
        read(rows)


def test_other_files_are_refused(tmp_path, monkeypatch):
    with pytest.raises(CuedIdError, match="CSV UTF-8"):
        read_recording(save(tmp_path / "t.csv", wide_rows(movement()), encoding="utf-16"))
    with pytest.raises(CuedIdError, match="No such file"):
        read_recording(tmp_path / "absent.csv")
    monkeypatch.setattr(formats, "MAX_BYTES", 1000)
    with pytest.raises(CuedIdError, match="the limit is"):
        read_recording(tmp_path / "t.csv")


def test_a_time_of_day_in_one_number_runs_on_over_the_hour(read):
    packed = [145959800 + ms if ms < 200 else 150000000 + ms - 200 for ms in range(0, 396, 33)]
    assert read(wide_rows(movement(), packed)).clips[0].times == pytest.approx(np.arange(12) * 0.033, abs=1e-4)


def test_a_sentinel_is_an_unseen_joint(read):
    joints = movement()
    joints[3, 7] = -9999
    assert np.argwhere(read(wide_rows(joints)).clips[0].states == 0).tolist() == [[3, 7]]


def test_a_body_with_z_up_is_refused(read):
    with pytest.raises(CuedIdError, match="along z"):
        read(wide_rows(movement()[..., [0, 2, 1]] + (0, 0, 2)))


def test_numbered_joints_without_a_zero_say_how_they_were_counted(read):
    rows = wide_rows(movement()[:, 1:13], names=[f"joint{number}" for number in range(1, 13)])
    assert "counts from 0" in read(rows).notes[0]


@pytest.mark.parametrize("time", ["00:30", "23:30"])
def test_dates_without_a_zone_are_local(read, time):
    stamped = wide_rows(movement(), [f"2024-03-05 {time}:{second:06.3f}" for second in seconds()])
    dated = [[("2024-03-05" if line else "date"), *row] for line, row in enumerate(wide_rows(movement()))]
    assert f"{read(stamped).started.astimezone():%F %R}" == f"2024-03-05 {time}"
    assert f"{read(dated).started.astimezone():%F}" == "2024-03-05"


def test_joints_with_a_time_each_stay_one_frame_in_a_file_cut_short(read):
    header, *rows = long_rows(movement())
    recording = read([header, *([time + n % 25 * 1e-5, *rest] for n, (time, *rest) in enumerate(rows[:-5]))])
    assert (recording.n_frames, recording.clips[0].states[:-1].min()) == (12, 2)
