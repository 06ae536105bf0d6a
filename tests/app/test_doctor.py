import json
from dataclasses import replace

import pytest
from typer.testing import CliRunner

from cuedid_game.app.doctor import Status, examine
from cuedid_game.cli.main import app
from cuedid_game.errors import CuedIdError
from cuedid_game.skeleton import Frame, SourceKind, Track
from cuedid_game.sources.kinect import NO_SENSOR
from cuedid_game.sources.recorded import RecordedSource
from cuedid_game.sources.simulated.player import SimulatedPlayer
from cuedid_game.sources.simulated.sensor import Sensor
from cuedid_game.sources.source import Scene
from cuedid_game.storage.store import FILE_NAME, Store


def faults(folder, source, display=lambda: "1920 x 1080"):
    findings = examine(folder, "kinect", display, lambda spec: source)
    assert len(findings) == 8
    return {finding.name: finding.message for finding in findings if finding.status == Status.FAULT}


def changed(kind=SourceKind.KINECT, **changes):
    player = SimulatedPlayer(1, 0)
    return RecordedSource(Track.from_frames([replace(player.poll(Scene()), **changes) for _ in range(30)]), kind)


@pytest.mark.parametrize(
    ("source", "name", "message"),
    [
        (SimulatedPlayer(1, 0, sensor=Sensor(rate_hz=12)), "frame rate", "12 frames a second. Play needs 25. Give"),
        (SimulatedPlayer(1, 0, place=(0, 1.8), sensor=Sensor(0.8)), "distance", "1.8 m. Stand between 2 and 4 m"),
        (SimulatedPlayer(1, 0, sensor=Sensor(tilt_deg=20)), "feet", "In view in 0% of frames. Step back"),
        (changed(floor=None), "floor", "Not found. Tilt"),
        (changed(bodies=()), "distance", "Nobody was seen. Stand"),
        (changed(signal=False), "sensor", "The source gave no frames."),
    ],
)
def test_each_fault_is_found_alone_with_its_cure(tmp_path, source, name, message):
    found = faults(tmp_path, source)
    assert list(found) == [name]
    assert found[name].startswith(message)


def test_a_webcam_needs_no_floor(tmp_path):
    assert faults(tmp_path, changed(SourceKind.WEBCAM, floor=None)) == {}


def test_the_sensor_the_display_and_the_store_are_all_reported(tmp_path):
    def no_display():
        raise CuedIdError("No display.")

    source = changed(signal=False)
    source.trouble = NO_SENSOR
    (tmp_path / FILE_NAME).write_text("not a database" * 100)
    found = faults(tmp_path, source, no_display)
    assert list(found) == ["sensor", "display", "store"]
    assert found["sensor"] == NO_SENSOR.text


def test_the_command_checks_the_remembered_source(tmp_path):
    Store(tmp_path).set_setting("source", "sim:1")
    result = CliRunner().invoke(app, ["doctor", "--data", str(tmp_path), "--json"])
    report = json.loads(result.stdout)
    assert (result.exit_code, report["ok"]) == (0, True)
    assert [check["status"] for check in report["checks"]] == ["ok"] * 8


def test_a_fault_fails_the_command_and_no_store_is_made(tmp_path):
    result = CliRunner().invoke(app, ["doctor", "--data", str(tmp_path), "--source", "sim"])
    assert result.exit_code == 1
    assert result.stdout.startswith("FAULT    driver")
    assert not list(tmp_path.iterdir())


def test_a_headless_station_needs_no_display(tmp_path):
    result = CliRunner().invoke(app, ["doctor", "--source", "sim:1", "--headless", "--json", "--data", str(tmp_path)])
    statuses = {check["name"]: check["status"] for check in json.loads(result.stdout)["checks"]}
    assert (result.exit_code, statuses["display"]) == (0, "skipped")


def test_a_kinect_that_restarts_after_sixteen_seconds_is_caught(tmp_path):
    player = SimulatedPlayer(1, 0)
    frames = [player.poll(Scene()) for _ in range(900)]
    frames[480:540] = [Frame(frame.time_s, signal=False) for frame in frames[480:540]]
    source = RecordedSource(Track.from_frames(frames), SourceKind.KINECT)
    source.live = True
    assert "Audio enhancements off" in faults(tmp_path, source)["sensor"]


def test_a_webcam_may_take_a_child_to_be_far_away(tmp_path):
    player = SimulatedPlayer(1, 0, place=(0, 6), sensor=Sensor(finds_floor=False))
    track = Track.from_frames([player.poll(Scene()) for _ in range(30)])
    assert faults(tmp_path, RecordedSource(track, SourceKind.WEBCAM)) == {}
