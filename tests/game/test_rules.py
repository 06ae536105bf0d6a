import numpy as np
import pytest

from cuedid_game.game.directors import make_plan
from cuedid_game.game.protocol import EnrolmentSettings, PlayMode
from cuedid_game.game.records import Command, Flaw, Result
from cuedid_game.game.rules import PATIENCE_S, REST_PATIENCE_S, Wait
from cuedid_game.skeleton import Frame, Joint, Limb, SourceKind
from tests.figures import CUES, RIGHT_HAND, Rig, body, standing


def hand_at(place):
    joints = standing()
    joints[RIGHT_HAND] = place
    return joints


def test_a_strike_is_a_response_from_the_appearance_to_the_hit():
    rig = Rig()
    trial = rig.strike()
    assert trial.usable
    assert trial.hit.limb == Limb.RIGHT_ARM
    assert trial.start_s == trial.flight.start_s
    assert trial.end_s - trial.start_s == pytest.approx(1.2, abs=0.15)
    assert trial.hit.place == pytest.approx((0.32, 0.03), abs=0.05)
    assert rig.game.over


def test_a_miss_brings_the_cue_again_until_it_is_skipped():
    rig = Rig(["halo", "drop-left"])
    rig.until_over()
    assert [(trial.cue, trial.skipped) for trial in rig.game.trials[:4]] == [
        ("halo", False), ("halo", False), ("halo", True), ("drop-left", False),
    ]  # fmt: skip
    assert (rig.game.n_settled, rig.game.score.points, rig.game.abandoned) == (2, 0, False)


def test_a_tracking_spike_is_not_a_response():
    rig = Rig()
    flight = rig.until_thrown()
    rig.hold(flight.start_s + 1.3 - rig.time_s)
    (trial,) = rig.step(hand_at(flight.position(rig.time_s)))
    assert (trial.result, trial.flaw, trial.usable) == (Result.HIT, Flaw.SPIKE, False)
    assert not rig.game.over


def test_a_hand_held_in_the_way_is_not_a_response():
    rig = Rig()
    flight = rig.until_thrown()
    rig.hold(3, hand_at(flight.position(flight.start_s + 1.3)))
    assert rig.game.trials[0].flaw == Flaw.MOTIONLESS


@pytest.mark.parametrize("begins_s", [0, 0.8])
def test_flailing_is_never_a_response(begins_s):
    def windmill(time_s):
        angle = 9 * max(time_s - begins_s, 0)
        return hand_at((0.2 + 0.6 * np.sin(angle), 0.42 - 0.6 * np.cos(angle), 3))

    rig = Rig(["swoop-right", "arch-left", "drop-right"])
    rig.until_over(windmill)
    assert {trial.flaw for trial in rig.game.trials if trial.result == Result.HIT} == {Flaw.FLAILING}


def test_the_next_cue_waits_for_the_rest_pose_but_not_for_ever():
    rig, raised = Rig(), hand_at((0.3, 0.9, 3))
    rig.hold(REST_PATIENCE_S - 0.2, raised)
    assert (rig.game.wait, rig.game.flight) == (Wait.REST, None)
    rig.hold(0.4, raised)
    assert rig.game.flight


@pytest.mark.parametrize(
    ("frame", "wait"),
    [
        ({"present": False}, Wait.LOST),
        ({"present": False, "signal": False}, Wait.NO_SIGNAL),
        ({"joints": standing(z=1.5)}, Wait.TOO_CLOSE),
    ],
)
def test_trouble_voids_the_response_in_flight_and_play_goes_on_after_it(frame, wait):
    rig = Rig()
    rig.until_thrown()
    rig.hold(2, **frame)
    assert ([trial.result for trial in rig.game.trials], rig.game.wait) == ([Result.VOID], wait)
    assert rig.strike().usable


def test_a_gap_in_the_frames_voids_the_response():
    rig = Rig()
    rig.until_thrown()
    assert rig.game.step(Frame(rig.time_s + 0.5, (body(),)))[0].result == Result.VOID


def test_a_sensor_that_repeats_one_frame_has_no_signal():
    rig = Rig(source=SourceKind.KINECT)
    rig.hold(2)
    assert rig.game.wait == Wait.NO_SIGNAL


def test_a_player_who_stays_away_ends_the_game():
    rig = Rig()
    rig.hold(PATIENCE_S + 1, present=False)
    assert rig.game.abandoned


def test_upper_body_play_is_allowed_at_one_and_a_half_metres():
    rig = Rig(mode=PlayMode(posture="upper-body"))
    rig.hold(1, standing(z=1.5))
    assert rig.game.flight


def test_latency_shifts_the_response_and_the_asteroid_together():
    prompt, late = Rig().strike(), Rig(latency_s=0.1).strike(after_s=1.3)
    assert late.start_s == pytest.approx(prompt.start_s + 0.1)
    assert late.hit.place[1] < prompt.hit.place[1]


def test_the_operator_can_pause_skip_and_redo():
    rig = Rig(["swoop-right", "halo", "drop-right"])
    rig.strike()
    rig.game.command(Command.PAUSE)
    rig.hold(5)
    assert (rig.game.wait, rig.game.flight) == (Wait.PAUSED, None)
    rig.game.command(Command.REDO)
    rig.game.command(Command.RESUME)
    assert [trial.flaw for trial in rig.step()] == [Flaw.REDONE]
    assert rig.strike().cue == "swoop-right"
    rig.until_thrown()
    rig.game.command(Command.SKIP)
    assert [(trial.cue, trial.skipped) for trial in rig.step()] == [("halo", True)]
    assert rig.game.n_settled == 2


def test_a_long_enrolment_has_rests():
    rig = Rig(["swoop-right"] * 2, enrolment=EnrolmentSettings(rest_every=1, rest_s=10))
    first = rig.strike()
    rig.hold(5)
    assert rig.game.wait == Wait.BREAK
    assert rig.until_thrown().start_s > first.end_s + 10


def test_a_streak_pays_more_and_a_miss_ends_it():
    rig = Rig(["swoop-right"] * 3, max_attempts=1)
    rig.strike()
    first = rig.game.score.gained
    rig.strike()
    assert (rig.game.score.gained, rig.game.score.streak) == (pytest.approx(first + 10, abs=1), 2)
    rig.until_over()
    assert rig.game.score.streak == 0


def test_a_seeded_plan_repeats_and_holds_every_cue_in_each_repetition():
    settings, ids = EnrolmentSettings(repetitions=2), [cue.id for cue in CUES.cue]
    plan = make_plan(CUES.cue, settings, seed=4)
    assert plan == make_plan(CUES.cue, settings, seed=4) != make_plan(CUES.cue, settings, seed=5)
    assert sorted(plan[:15]) == sorted(plan[15:]) == sorted(ids)
    assert list(make_plan(CUES.cue, EnrolmentSettings(order="fixed"), seed=4)) == ids


def test_a_skip_between_asteroids_skips_the_next():
    rig = Rig(["halo", "swoop-right"])
    rig.game.command(Command.SKIP)
    assert rig.strike().cue == "swoop-right"
    assert rig.game.trials[0].skipped


def test_a_player_may_leave_during_a_rest():
    rig = Rig(["swoop-right"] * 2, enrolment=EnrolmentSettings(rest_every=1, rest_s=120))
    rig.strike()
    rig.hold(100, present=False)
    assert not rig.game.over


def test_a_body_that_flickers_in_and_out_ends_the_game_in_the_end():
    rig = Rig()
    for index in range(7300):
        rig.game.step(Frame(index / 4, (body(),) if index % 2 else ()))
    assert (rig.game.abandoned, rig.game.trials) == (True, [])


def test_a_limb_that_is_not_played_with_may_shake():
    rig = Rig(mode=PlayMode(posture="seated", arms="right"))
    rig.shaking = [Joint.WRIST_LEFT, Joint.ANKLE_RIGHT]
    assert rig.strike().usable
    assert rig.time_s < REST_PATIENCE_S
