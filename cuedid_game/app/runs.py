"""Cutting a sensor's frames into runs, and identifying each."""

from collections import deque
from collections.abc import Callable
from itertools import islice
from typing import TYPE_CHECKING, Any

from cuedid_game.game.lock import GRACE_S, Crowd, leapt
from cuedid_game.recognition.verdict import Outcome, Verdict
from cuedid_game.skeleton import Frame, Track

if TYPE_CHECKING:
    from cuedid_game import WalkRecognizer

SHORTEST_S = 0.5
"""Anything briefer is a glimpse or a phantom, and is not reported."""
MOST_FRAMES = 3600
"""A run keeps its last two minutes."""
FRAMES_A_LOOK = 15


class Run:
    """One body's frames, for as long as it keeps its tracking id.

    ``alone`` is whether nobody else walked in view meanwhile, and ``walked_s`` for how long this body did.
    """

    def __init__(self, number: int, first: Frame, identification: Any) -> None:
        self.number, self.identification = number, identification
        self.tracking_id, self.start_s = first.bodies[0].tracking_id, first.time_s
        self.frames = deque([first], maxlen=MOST_FRAMES)
        self.verdict: Verdict | None = None
        self.alone, self.walked_s = True, 0.0
        self.n_unread = 1

    @property
    def duration_s(self) -> float:
        return self.frames[-1].time_s - self.start_s

    def track(self) -> Track:
        return Track.from_frames(list(self.frames))

    def add(self, frame: Frame) -> None:
        self.frames.append(frame)
        self.n_unread += 1

    def read(self) -> None:
        """Pass the new frames on to the identification."""
        if self.identification and self.n_unread and not self.verdict:
            unread = list(islice(reversed(self.frames), self.n_unread))[::-1]
            self.verdict = self.identification.observe(Track.from_frames(unread).clip())
        self.n_unread = 0

    def finish(self) -> None:
        self.read()
        self.verdict = self.identification.finish() if self.identification else Verdict(Outcome.UNDECIDED, None, 0.0)


class Runs:
    """Follows every body in view. A run that is more than a glimpse goes once to each of three functions.

    ``on_arrival`` comes first, then ``on_verdict`` as soon as there is one, and last ``on_end``. A run is identified by
    the ``recognizer`` that was set when it began.
    """

    def __init__(
        self,
        on_verdict: Callable[[Run], None] = lambda run: None,
        on_end: Callable[[Run], None] = lambda run: None,
        on_arrival: Callable[[Run], None] = lambda run: None,
    ) -> None:
        self.recognizer: WalkRecognizer | None = None
        self.current: dict[int, Run] = {}
        self._on_verdict, self._on_end, self._on_arrival = on_verdict, on_end, on_arrival
        self._crowd = Crowd()
        self._n_runs = 0

    def step(self, frame: Frame) -> None:
        for run in [run for run in self.current.values() if frame.time_s - run.frames[-1].time_s > GRACE_S]:
            self._end(run)
        self._crowd.watch(frame)
        walking = {body.tracking_id for body in frame.bodies if self._crowd.is_walking(body.tracking_id)}
        for body in frame.bodies:
            run = self._follow(Frame(frame.time_s, (body,), frame.floor))
            step_s = frame.time_s - run.frames[-2].time_s if len(run.frames) > 1 else 0.0
            run.alone &= walking <= {body.tracking_id}
            run.walked_s += step_s * (body.tracking_id in walking)
            if run.duration_s - step_s < SHORTEST_S <= run.duration_s:
                self._on_arrival(run)
        # One run a frame, so that people who came in together do not all cost time in the same frame.
        behind = max(self.current.values(), key=lambda run: run.n_unread, default=None)
        if behind and behind.n_unread >= FRAMES_A_LOOK:
            self._judge(behind, behind.read)

    def is_over(self, number: int) -> bool:
        return number <= self._n_runs and all(run.number != number for run in self.current.values())

    def close(self) -> None:
        for run in list(self.current.values()):
            self._end(run)

    def _follow(self, frame: Frame) -> Run:
        (body,) = frame.bodies
        if run := self.current.get(body.tracking_id):
            last = run.frames[-1]
            if not leapt(last.bodies[0], body, frame.time_s - last.time_s):
                run.add(frame)
                return run
            self._end(run)  # The id has passed to someone else, who must not inherit the name.
        self._n_runs += 1
        run = Run(self._n_runs, frame, self.recognizer.start() if self.recognizer else None)
        self.current[body.tracking_id] = run
        return run

    def _end(self, run: Run) -> None:
        del self.current[run.tracking_id]
        if run.duration_s >= SHORTEST_S:
            self._judge(run, run.finish)
            self._on_end(run)

    def _judge(self, run: Run, look: Callable[[], None]) -> None:
        was_open = run.verdict is None
        look()
        if was_open and run.verdict:
            self._on_verdict(run)
