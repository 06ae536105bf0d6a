import sys

import numpy as np
import pytest

from cuedid_game.app.connecting import open_source
from cuedid_game.skeleton import Track
from cuedid_game.sources.registry import Spec, offers
from cuedid_game.sources.simulated.player import SimulatedPlayer
from cuedid_game.sources.simulated.sensor import Sensor
from cuedid_game.sources.source import Scene, SourceError
from cuedid_game.sources.webcam import source as webcam


@pytest.mark.parametrize(("spec", "kind"), [("sim:12", "simulated"), ("pointer", "pointer"), ("Pointer", "pointer")])
def test_a_spec_opens_its_source(spec, kind):
    assert open_source(spec).kind == kind


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("sim", "whole number"),
        ("sim:-1", "whole number"),
        ("sim:1.5", "whole number"),
        ("sim:1,2", "whole number"),
        ("sim:1,tlit=3", "Settings may follow.*tilt"),
        ("sim:1,tilt=nan", "tilt: input should be a finite number"),
        ("sim:1,rate=0", "rate: input should be greater"),
        ("webcam,turn=45", "turn: input should be a multiple of 90"),
        ("file:", "Name the file"),
        ("kinect:2", "Unknown source"),
        ("", "Unknown source"),
        (r"webcam:C:\no such.mp4", r"no video at C:\\no such.mp4"),
    ],
)
def test_a_bad_spec_is_refused(spec, message):
    with pytest.raises(SourceError, match=message):
        open_source(spec)


def first_frames(source):
    return Track.from_frames([source.poll(Scene()) for _ in range(5)])


def test_a_simulated_set_up_is_the_same_in_text_as_in_python():
    text = "SIM:3, day=0,Tilt=15,height=1.4,rate=10,floor=no,legs=guessed,smoothing=0.1,distance=2.2,stature=1.2"
    sensor = Sensor(1.4, 15, 10, smoothing_s=0.1, finds_floor=False, legs="guessed")
    player = SimulatedPlayer(3, 0, height_m=1.2, place=(0, 2.2), sensor=sensor)
    named, built = first_frames(open_source(text)), first_frames(player)
    assert np.array_equal(named.joints, built.joints)
    assert np.diff(named.times) == pytest.approx(0.1)
    assert np.isnan(named.floors).all()


def test_walkers_take_several_seeds_and_a_set_up():
    walkers = open_source("sim:4,5,day=1,rate=15", walkers=True)
    assert (walkers.seed_of(2), first_frames(walkers).times[-1]) == (5, pytest.approx(4 / 15))
    with pytest.raises(SourceError, match="cannot walk"):
        open_source("pointer", walkers=True)


@pytest.mark.parametrize(
    ("text", "detail", "options"),
    [
        ("webcam,mirror", "", {"mirror": "yes"}),
        ("webcam:1,turn=90,mirror=no", "1", {"turn": "90", "mirror": "no"}),
        (r"webcam:C:\Ada, take=2.mp4,turn=180", r"C:\Ada, take=2.mp4", {"turn": "180"}),
        ("file:a,day=1", "a,day=1", {}),
    ],
)
def test_options_are_told_from_a_path(text, detail, options):
    spec = Spec.parse(text)
    assert (spec.detail, spec.options) == (detail, options)
    assert Spec.parse(str(spec)) == spec


@pytest.mark.parametrize(("installed", "names"), [(True, 2), (False, 1)])
def test_only_what_can_work_is_offered(monkeypatch, installed, names):
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(webcam, "find_spec", lambda name: installed)
    assert [adapter.name for adapter in offers()] == ["pointer", "webcam"][:names]
    assert [adapter.name for adapter in offers(walkers=True)] == ["pointer", "webcam"][1:names]
