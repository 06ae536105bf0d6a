from dataclasses import replace

from cuedid_game import WalkRecognizer
from cuedid_game.app.runs import Runs
from cuedid_game.skeleton import Body, Frame
from cuedid_game.sources.simulated.walkers import simulated_walk


def frames(seed, tracking_id, start_s=0.0, n_frames=70, walk=50):
    clip = simulated_walk(seed, walk, 90)
    return [
        Frame(start_s + row / 30, (Body.measured(tracking_id, clip.joints[row], clip.states[row]),), clip.floor)
        for row in range(min(n_frames, len(clip)))
    ]


def follow(all_frames, recognizer=None):
    judged = []
    runs = Runs(judged.append)
    runs.recognizer = recognizer
    for frame in all_frames:
        runs.step(frame)
    runs.close()
    return sorted(judged, key=lambda run: run.number)


def test_runs_end_at_a_new_id_a_long_gap_or_a_leap_and_glimpses_are_dropped():
    first = frames(1, 7)
    dropout = first[:30] + first[40:]
    leap = frames(2, 7, first[-1].time_s + 1 / 30)
    runs = follow(dropout + leap + frames(2, 7, 10) + frames(2, 8, 12.4) + frames(3, 9, 20, n_frames=5))
    assert [(run.tracking_id, round(run.start_s)) for run in runs] == [(7, 0), (7, 2), (7, 10), (8, 12)]


def test_six_at_once_each_keep_their_own_verdict():
    enrolled = [(seed, walk) for seed in range(1, 6) for walk in range(3)]
    recognizer = WalkRecognizer().fit([simulated_walk(*walk, 90) for walk in enrolled], [seed for seed, _ in enrolled])
    crowd = [
        replace(moment[0], bodies=tuple(frame.bodies[0] for frame in moment))
        for moment in zip(*(frames(seed, 100 + seed) for seed in range(1, 7)), strict=False)
    ]
    runs = follow(crowd, recognizer)
    assert [run.verdict.person for run in runs] == [1, 2, 3, 4, 5, None]
    assert not any(run.alone for run in runs)
