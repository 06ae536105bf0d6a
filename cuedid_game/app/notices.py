"""What the player is told during a game."""

import math

from cuedid_game.app.view import Guide, Hud, Notice
from cuedid_game.game.protocol import Posture
from cuedid_game.game.records import Flaw, Header, Result, Trial
from cuedid_game.game.rules import Game, Wait
from cuedid_game.skeleton import SourceKind

REST_HINT_S = 1.8

_WAITS = {
    Wait.PAUSED: Notice("Paused", Guide.PAUSED),
    Wait.NO_SIGNAL: Notice("No signal from the sensor. Check its cables; the game goes on by itself.", Guide.NO_SIGNAL),
    Wait.LOST: Notice("I can't see you. Stand in front of the sensor.", Guide.STAND_HERE),
    Wait.TOO_CLOSE: Notice("Too close. Step back.", Guide.STEP_BACK),
    Wait.OUT_OF_VIEW: Notice("The sensor can't see your reach. Move to the middle and step back.", Guide.STEP_BACK),
    Wait.REST: Notice("Hands down, and keep still", Guide.REST_POSE),
}
_POINTER_REST = Notice("Bring the mouse back to the figure", Guide.REST_POSE)
_FLAWS = {
    Flaw.SPIKE: "The sensor slipped.",
    Flaw.MOTIONLESS: "Wait for it, then strike.",
    Flaw.FLAILING: "One clean strike, please.",
}


def notice_of(game: Game) -> Notice | None:
    """Why the game is waiting. Just after an asteroid, that is what went wrong with it, if anything did."""
    if game.wait == Wait.BREAK:
        return Notice(f"Take a rest. Going on in {math.ceil(game.break_left_s)} s", Guide.BREAK)
    if game.wait != Wait.REST:
        return _WAITS[game.wait] if game.wait else None
    if game.waited_s > REST_HINT_S:
        return _POINTER_REST if game.header.source == SourceKind.POINTER else _WAITS[Wait.REST]
    return _feedback(game.trials[-1]) if game.trials else _opening(game.header)


def hud_of(game: Game, title: str, best: int | None = None) -> Hud:
    score = game.score
    return Hud(title, game.n_settled, game.director.total, score.points, score.streak, best, score.gained)


def _opening(header: Header) -> Notice:
    if header.source == SourceKind.POINTER:
        return Notice("Move the mouse to hit the asteroids")
    return Notice(f"Hit the asteroids with a hand{' or a foot' if header.mode.posture == Posture.STANDING else ''}")


def _feedback(trial: Trial) -> Notice | None:
    if trial.usable or trial.result == Result.VOID or trial.flaw == Flaw.REDONE:
        return None
    cause = _FLAWS[trial.flaw] if trial.flaw else "Missed."
    return Notice(f"{cause} {'On to the next.' if trial.skipped else 'Here it comes again.'}")
