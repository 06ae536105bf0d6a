import io
import json
from datetime import datetime
from threading import Event

import pytest

from cuedid_game.app.events import Events, JsonLines
from cuedid_game.recognition.verdict import Outcome, Verdict
from cuedid_game.skeleton import SourceKind
from tests.broker import eventually

KINECT = SourceKind.KINECT
ADA = Verdict(Outcome.KNOWN, "id-ada", 0.995)


def printed(tell):
    stream = io.StringIO()
    with Events([JsonLines(stream)]) as events:
        tell(events)
    lines = [json.loads(line) for line in stream.getvalue().splitlines()]
    assert all(datetime.fromisoformat(line.pop("time")).tzinfo for line in lines)
    return lines


def test_a_stay_has_one_arrival_and_one_departure_around_the_rest():
    def tell(events):
        events.departure(1)
        events.verdict(1, KINECT, ADA, "Ada", cues=["a"])
        events.arrival(1, KINECT)
        events.score(1, KINECT, 120, "id-ada", "Ada")

    stay = {"run": 1, "source": "kinect", "person": "Ada", "person_id": "id-ada"}
    assert printed(tell) == [
        stay | {"event": "arrival", "person": None, "person_id": None},
        stay | {"event": "verdict", "outcome": "known", "probability": 0.995, "cues": ["a"]},
        stay | {"event": "score", "score": 120},
        stay | {"event": "departure"},
    ]


def test_a_player_who_denies_the_name_leaves_without_it():
    def tell(events):
        events.verdict(1, KINECT, ADA, "Ada")
        events.score(1, KINECT, 0)

    assert [line["person"] for line in printed(tell)] == [None, "Ada", None, None]


def test_a_reader_that_is_stuck_holds_nothing_up():
    class Stuck(io.StringIO):
        def flush(self):
            assert freed.wait(30)

    freed, stream = Event(), Stuck()
    with Events([JsonLines(stream)]) as events:
        for run in range(100):
            events.arrival(run, KINECT)
        assert stream.getvalue().count("\n") <= 1
        freed.set()
    assert stream.getvalue().count("\n") == 200


def test_a_reader_that_has_gone_ends_the_command():
    class Gone(io.StringIO):
        def flush(self):
            raise BrokenPipeError

    with pytest.raises(BrokenPipeError), Events([JsonLines(Gone())]) as events:
        eventually(lambda: events.send("label"))
