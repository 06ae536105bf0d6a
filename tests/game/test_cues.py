import numpy as np
import pytest

from cuedid_game.app.simulation import simulated_enrolment
from cuedid_game.app.study import STANDARD_CUES, read_cues, read_study
from cuedid_game.errors import CuedIdError
from cuedid_game.game.body import Stance
from cuedid_game.game.cues import Cue, throw
from cuedid_game.game.protocol import PlayMode
from cuedid_game.game.records import Camera
from cuedid_game.game.rules import cues_for_mode, is_playable
from tests.figures import CUES, Rig, standing

TEXT = STANDARD_CUES.read_text()


def test_there_are_seven_upper_cues_and_eight_lower():
    assert [cue.region.is_upper for cue in CUES.cue] == [True] * 7 + [False] * 8


@pytest.mark.parametrize("height_m", [1.1, 2.0])
def test_a_child_and_a_tall_adult_reach_every_cue(height_m):
    session = simulated_enrolment(3, height_m=height_m, place=(0, 3))
    assert {trial.cue for trial in session.trials if trial.usable} == {cue.id for cue in CUES.cue}


def test_no_cue_hits_a_player_who_stands_still():
    rig = Rig([cue.id for cue in CUES.cue], max_attempts=1)
    rig.until_over()
    assert [trial.result for trial in rig.game.trials] == ["miss"] * 15


def test_a_cue_is_placed_by_its_region_and_scaled_to_the_player():
    cue = Cue(id="a", region=3, p0=(0.36, 0.5), v0=(-1, 0), a0=(0, 0))
    flight = throw(cue, Stance(x_m=1, y_m=0.6, z_m=3, floor_m=-1, height_m=2), start_s=10)
    assert flight.position(10) == pytest.approx([0, 0, 3])
    assert flight.position(11) == pytest.approx([2, -0.35, 3])


def test_a_slow_cue_takes_the_same_path_in_more_time():
    stance = Stance.measure(standing())
    usual, slow = throw(CUES.cue[0], stance, 0), throw(CUES.cue[0], stance, 0, slow=True)
    assert slow.position(1) == pytest.approx(usual.position(0.6))


def test_height_is_the_same_with_the_legs_out_of_view():
    joints = standing()
    joints[[13, 14, 15, 17, 18, 19]] = np.nan
    assert Stance.measure(joints).height_m == Stance.measure(standing()).height_m == pytest.approx(1.75, abs=0.01)


def playable(joints, **mode):
    mode, stance = PlayMode(**mode), Stance.measure(joints)
    return {cue.id for cue in cues_for_mode(CUES, mode) if is_playable(cue, mode, stance, Camera(), None)}


def test_only_cues_in_reach_and_in_view_are_playable():
    assert len(playable(standing())) == 15
    assert playable(standing(), posture="seated") == {cue.id for cue in CUES.cue[:7]}
    assert "swoop-left" not in playable(standing(), arms="right")
    assert "swoop-right" not in playable(standing(x=1.3, z=2.2))
    assert "skim-left" not in playable(standing(z=1.3))


def test_editing_a_cue_changes_its_key_and_no_other(tmp_path):
    (tmp_path / "cues.toml").write_text(TEXT.replace("region = 1", "region = 2", 1))
    edited = read_cues(tmp_path / "cues.toml")
    assert [a.key == b.key for a, b in zip(CUES.cue, edited.cue, strict=True)] == [False] + [True] * 14
    assert edited.version != CUES.version


def test_a_file_saved_on_windows_is_the_same_file(tmp_path):
    (tmp_path / "cues.toml").write_text(TEXT, encoding="utf-8-sig", newline="\r\n")
    assert read_cues(tmp_path / "cues.toml") == CUES


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("region = 1", "region = 5", "cue 'arch-left': region"),
        ("v0 =", "vo =", "(?s)cue 'arch-left': v0.*vo: there is no such field"),
        ("a0 = [0.0, 0.0]", "a0 = [0, nan]", "cue 'arch-left': a0 number 2"),
        ("a0 = [0.0, 0.0]", "a0 = [0, 0, 1]", "cue 'arch-left': a0: .*frontal plane"),
        ('"arch-right"', '"arch-left"', "'arch-left' is used 2 times"),
        ("region = 1", "region = ", "not valid TOML.*line 15"),
    ],
)
def test_a_bad_file_is_refused_by_cue_and_field(tmp_path, old, new, message):
    (tmp_path / "cues.toml").write_text(TEXT.replace(old, new, 1))
    with pytest.raises(CuedIdError, match=message):
        read_cues(tmp_path / "cues.toml")


def test_case_and_unicode_form_do_not_matter(tmp_path):
    for name, text in {"a": 'name = "Zoë"', "b": 'name = "Zoe\u0308"\n[enrolment]\norder = "Shuffled "'}.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    assert read_study(tmp_path / "a") == read_study(tmp_path / "b")


def test_the_protocol_beside_the_store_is_used_and_finds_its_cues(tmp_path):
    (tmp_path / "mine.toml").write_text(TEXT.replace('"standard"', '"mine"'))
    (tmp_path / "protocol.toml").write_text('cues = "mine.toml"\n[enrolment]\nrepetitions = 2')
    study = read_study(folder=tmp_path)
    assert (study.cue_set.name, study.protocol.enrolment.repetitions) == ("mine", 2)
