"""Who, when and under which labels."""

import time
from datetime import datetime, timedelta

import numpy as np
import pytest

from cuedid_game import CuedIdError, read_recording
from tests.storage.tables.examples import labelled_rows, movement, save, seconds, wide_rows


@pytest.fixture(autouse=True, params=["UTC0", "XXX+8"])
def zone(request, monkeypatch):
    monkeypatch.setenv("TZ", request.param)
    getattr(time, "tzset", lambda: None)()
    yield
    monkeypatch.undo()
    getattr(time, "tzset", lambda: None)()


@pytest.fixture
def read(tmp_path):
    return lambda rows, **options: read_recording(save(tmp_path / "t.csv", rows), **options)


@pytest.mark.parametrize(
    "cell",
    [
        *("2024-02-13", "2024/2/13", "13/02/2024", "2/13/2024", "13.02.2024", "13-02-24", "13 Feb 2024", "13-Feb-24"),
        *(
            "February 13, 2024",
            "Tue, 13 Feb 2024",
            "20240213",
            45335,
            45335.9,
            "2024-02-13 00:00:00",
            "2/13/2024 11:05 PM",
        ),
    ],
)
def test_a_date_is_read_however_it_is_written(read, cell):
    assert read(labelled_rows(["date"], [cell])).takes[0].day == "2024-02-13"


@pytest.mark.parametrize(
    "write",
    [
        lambda at: at.strftime("%d/%m/%Y %H:%M:%S.%f"),
        lambda at: at.strftime("%b %d %Y %I:%M:%S.%f %p"),
        lambda at: at.astimezone().isoformat(),
        lambda at: at.strftime("%Y-%m-%d_%H-%M-%S.%f"),
        lambda at: round(at.timestamp() * 1000),
        lambda at: (at - datetime(1899, 12, 30)) / timedelta(days=1),
        lambda at: (at - datetime(1, 1, 1)) // timedelta(microseconds=1) * 10,
    ],
)
def test_times_carry_their_date_over_midnight_and_from_visit_to_visit(read, write):
    starts = datetime(2024, 2, 13, 23, 59, 59, 800000), datetime(2024, 2, 20, 9, 30)
    times = [write(start + timedelta(seconds=time)) for start in starts for time in seconds()]
    takes = read(wide_rows(movement(24), times)).takes
    assert [(take.day, len(take.clip)) for take in takes] == [("2024-02-13", 12), ("2024-02-20", 12)]
    assert takes[0].clip.duration_s == pytest.approx(0.367, abs=1e-4)


@pytest.mark.parametrize("cell", ["13/02/2024 14:05", 45335.587, 20240213140506])
def test_a_time_too_coarse_for_the_frames_still_dates_them(read, cell):
    assert read(wide_rows(movement(), [cell] * 12)).takes[0].day == "2024-02-13"


def test_an_ambiguous_date_is_asked_about_unless_another_settles_it(read):
    rows = labelled_rows(["person", "date"], ["Ada", "03/02/2024"])
    assert read(rows).started is None
    with pytest.raises(CuedIdError, match=r"03 February 2024 or 02 March 2024.*--date-order"):
        read(rows).labelled()
    assert [read(rows, date_order=order).takes[0].day for order in ("dmy", "mdy")] == ["2024-02-03", "2024-03-02"]
    settled = read(labelled_rows(["date"], ["03/02/2024"], ["03/20/2024"]))
    assert [take.day for take in settled.takes] == ["2024-03-02", "2024-03-20"]


@pytest.mark.parametrize("cell", ["soon", "31/02/2024", "", "Feb 2024"])
def test_no_date_is_dropped_in_silence(read, cell):
    assert "line 14" in read(labelled_rows(["person", "date"], ["Ada", "2024-02-13"], ["Bob", cell])).date_doubt


def test_a_clock_since_start_up_and_a_birthday_are_no_dates(read):
    header, *rows = wide_rows(movement(), [1_700_000_000 + n * 33_333 for n in range(12)])
    assert read([["date of birth", *header], *(["2001-02-03", *row] for row in rows)]).started is None


def test_every_label_column_is_kept_for_evaluation(read):
    labels = [["NA", "2024-02-13", "Wave", shoes, 1.5] for shoes in ("on", "off")] + [
        ["007", "2024-02-20", "kick", "on", 2]
    ]
    clips = read(labelled_rows(["Participant", "Date", "Gesture", "shoes", "speed"], *labels)).labelled()
    assert (list(clips.people), list(clips.cues)) == (["NA", "NA", "007"], ["wave", "wave", "kick"])
    assert (list(clips.visits), np.diff(clips.days).tolist()) == (["2024-02-13"] * 2 + ["2024-02-20"], [0, 7])
    assert (list(clips.columns["shoes"]), list(clips.columns["speed"])) == (["on", "off", "on"], ["1.5", "1.5", "2"])


def test_a_persons_clock_may_start_again_and_a_hand_that_opens_cuts_nothing(read):
    rows = labelled_rows(["person", "grip"], ["Ada", "open"], ["Ada", "open"])
    rows[5][1] = "closed"
    recording = read(rows)
    assert (list(map(len, recording.clips)), recording.n_frames) == ([12, 12], 24)
    assert list(recording.takes[0].labels) == ["person"]


def test_without_people_a_table_cannot_be_evaluated(read):
    with pytest.raises(CuedIdError, match="--column person="):
        read(wide_rows(movement())).labelled()


def test_labels_that_look_like_joints_or_dates_stay_labels(read):
    rows = labelled_rows(["name", "subject", "gesture", "candidate"], ["a.xef", "می\u200cنا", "head", "yes"])
    recording = read(rows)
    assert (recording.people, recording.takes[0].cue, recording.date_doubt) == (["می\u200cنا"], "head", None)
