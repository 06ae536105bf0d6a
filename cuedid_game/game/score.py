"""Points and streaks."""

from dataclasses import dataclass

from cuedid_game.game.records import Result, Trial

HIT_POINTS = 100
SPEED_POINTS = 100
STREAK_POINTS = 10
LONGEST_PAID_STREAK = 10


@dataclass(frozen=True)
class Score:
    points: int = 0
    streak: int = 0
    gained: int = 0  # by the last trial

    def after(self, trial: Trial) -> "Score":
        """A clean hit earns more the earlier it comes and the longer the streak. An interruption costs nothing."""
        if trial.result == Result.VOID:
            return Score(self.points, self.streak)
        if not trial.usable or trial.flight is None:
            return Score(self.points)
        time_left = 1 - (trial.end_s - trial.start_s) / (trial.flight.end_s - trial.flight.start_s)
        bonus = round(SPEED_POINTS * max(time_left, 0)) + STREAK_POINTS * min(self.streak, LONGEST_PAID_STREAK)
        return Score(self.points + HIT_POINTS + bonus, self.streak + 1, HIT_POINTS + bonus)
