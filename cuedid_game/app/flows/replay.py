"""Playing a recorded session again, through the same rules."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property

import numpy as np

from cuedid_game.app.feed import frame_health
from cuedid_game.app.loop import LONGEST_STEP_S, Script
from cuedid_game.app.presenter import banner_of, bars, in_play, name_of, on_stage
from cuedid_game.app.station import Station
from cuedid_game.app.view import Notice, Panel, View
from cuedid_game.errors import CuedIdError
from cuedid_game.game.directors import Recorded
from cuedid_game.game.records import Purpose, Session, Trial
from cuedid_game.game.rules import Game
from cuedid_game.recognition.verdict import Outcome, as_percent
from cuedid_game.texts import N_, _

FRAMES_AN_UPDATE = 120  # a far seek catches up over several drawn frames
AFTERGLOW_S = 1.5
_TITLES = {Purpose.ENROLMENT: N_("Enrolment"), Purpose.IDENTIFICATION: N_("Identification")}
_NAMELESS = {Outcome.STRANGER: N_("a stranger"), Outcome.UNDECIDED: N_("undecided")}


def replay(station: Station, session: Session, names: Mapping[str, str]) -> Script[None]:
    """Show a session at a station, until whoever is watching goes back."""
    yield from station.hand_over(Replay(session, names))


class Replay:
    """A `Show` and its own `Transport`. The rules run as far as has been watched, and each moment is remembered.

    ``names`` labels the people in the posteriors. ``note`` joins the banner, to say that they were scored again.
    """

    done = False

    def __init__(self, session: Session, names: Mapping[str, str], note: str = "") -> None:
        if not len(session.track):
            raise CuedIdError("This session holds no frames, so there is nothing to replay.")
        self.session, self.paused, self.speed = session, False, 1.0
        self.position_s = 0.0
        self._names = names
        self._times = session.track.times - session.track.times[0]
        self._game = Game(session.header, Recorded(session)) if session.header.cue_set else None
        self._inputs = list(session.inputs)
        self._moments: list[View] = []
        self._now_s: float | None = None
        header = session.header
        self._banner = " · ".join(filter(None, (_("Replay"), banner_of(header.source, header.mode), note)))

    @property
    def duration_s(self) -> float:
        return max(float(self._times[-1]), 1e-3) + (AFTERGLOW_S if self._game else 0)

    @cached_property
    def marks(self) -> tuple[tuple[float, bool], ...]:
        thrown = (trial for trial in self.session.trials if trial.flight)
        return tuple((trial.end_s - self.session.track.times[0], trial.usable) for trial in thrown)

    def step(self, n_frames: int) -> None:
        self.paused = True
        self.position_s = float(self._times[np.clip(self._row() + n_frames, 0, len(self._times) - 1)])

    def seek(self, position_s: float) -> None:
        self.position_s = min(max(position_s, 0.0), self.duration_s)

    def trials(self) -> list[Trial]:
        """The trials that the rules reach on the whole recording."""
        if self._game is None:
            return list(self.session.trials)
        self._run_rules(len(self._times))
        return self._game.trials

    def update(self, now_s: float, pointer: tuple[float, float] | None = None) -> View:
        if self._now_s is not None and not self.paused:
            from_s = self.position_s % self.duration_s  # playing on from the very end starts again
            self.seek(from_s + min(now_s - self._now_s, LONGEST_STEP_S) * self.speed)
            self.paused = self.position_s == self.duration_s
        self._now_s = now_s
        row, moment = self._row(), View()
        if self._game:
            self._run_rules(min(row + 1, len(self._moments) + FRAMES_AN_UPDATE))
            row = min(row, len(self._moments) - 1)
            moment = self._moments[row]
        frame, trial = self.session.track.frame(row), moment.last_trial
        posterior, gains = (trial.posterior, trial.gains) if trial else (None, None)
        staged = on_stage(moment, frame, self.session.header.mode)
        return replace(
            staged,
            time_s=float(self.session.track.times[0]) + self.position_s,
            banner=self._banner,
            stance=moment.stance or staged.stance,
            notice=self._ending() if row == len(self._times) - 1 else moment.notice,
            panel=Panel(frame_health(frame), bars(posterior or {}, self._names), gains or {}),
            transport=self,
            by_pointer=True,
        )

    def _row(self) -> int:
        return int(np.searchsorted(self._times, self.position_s, side="right")) - 1

    def _run_rules(self, n_frames: int) -> None:
        game = self._game
        assert game is not None
        title = _(_TITLES.get(game.header.purpose, ""))
        for row in range(len(self._moments), n_frames):
            frame = self.session.track.frame(row)
            while self._inputs and self._inputs[0].time_s <= frame.time_s:
                game.command(self._inputs.pop(0).command)
            game.step(frame)
            self._moments.append(in_play(View(), game, title))

    def _ending(self) -> Notice:
        verdict = self.session.verdict
        if verdict is None:
            return Notice(_("End of the recording"))
        who = name_of(verdict.person, self._names) if verdict.person else _(_NAMELESS[verdict.outcome])
        return Notice(_("Verdict: {who} ({percent})").format(who=who, percent=as_percent(verdict.probability)))


def same_hits(played: list[Trial], recorded: tuple[Trial, ...]) -> bool:
    """Whether the rules reached what was recorded: each cue, its fate, its moment and the limb."""

    def facts(trial: Trial) -> tuple:
        return trial.cue, trial.result, trial.flaw, trial.skipped, trial.end_s, trial.hit and trial.hit.limb

    return list(map(facts, played)) == list(map(facts, recorded))
