import pytest

from cuedid_game.app.connecting import open_source
from cuedid_game.sources.source import SourceError


@pytest.mark.parametrize(("spec", "kind"), [("sim:12", "simulated"), ("pointer", "pointer"), ("Pointer", "pointer")])
def test_a_spec_opens_its_source(spec, kind):
    assert open_source(spec).kind == kind


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("sim", "whole number"),
        ("sim:-1", "whole number"),
        ("sim:1.5", "whole number"),
        ("kinect:2", "Unknown source"),
        ("", "Unknown source"),
        (r"webcam:C:\no such.mp4", r"no video at C:\\no such.mp4"),
    ],
)
def test_a_bad_spec_is_refused(spec, message):
    with pytest.raises(SourceError, match=message):
        open_source(spec)
