"""Working buttons by hand.

Either hand, raised beside its shoulder, steers a cursor. A zone that scales with the player's body and lies within a
bent arm's reach covers all of the page, so a child, a seated player or one with a single arm reaches every button.
"""

from collections.abc import Sequence

import numpy as np
from pygame import FRect, Vector2

from cuedid_game.app.view import Figure
from cuedid_game.skeleton import Joint, Tracking
from cuedid_game.ui.body import apparent_height
from cuedid_game.ui.buttons import Button, button_at
from cuedid_game.ui.theme import easing

# The zone, in body heights from the shoulder: outwards from, outwards to, up from, up to.
ZONE = (0.0, 0.26, -0.12, 0.15)
# A hand takes the cursor once it is this far (outwards, up), as it is not when holding a drink or a phone...
_TAKES = (0.03, -0.06)
# ...and keeps it down to here. On a lap, an armrest or a hip it is lower; on the chin or in folded arms, further in.
_KEEPS = (-0.07, -0.16)
_ARMS = {Joint.HAND_LEFT: (Joint.SHOULDER_LEFT, -1), Joint.HAND_RIGHT: (Joint.SHOULDER_RIGHT, 1)}
_STEADYING_S = 0.09
_SLACK = 36  # How much wider a button is to a cursor that is already on it.
# A deliberate move gets this far ahead of a follower that lags this much. Jitter and a sinking arm do not.
_MOVE, _MOVE_LAG_S = 80, 0.8


class HandCursor:
    """Where the player points. ``at`` is None while no hand is raised."""

    def __init__(self) -> None:
        self.at: Vector2 | None = None
        self.joint: Joint | None = None
        self.is_sure = False
        self._height = 0.0

    def follow(self, figure: Figure | None, area: FRect, elapsed_s: float) -> None:
        raised = self._raised(figure, elapsed_s) if figure else {}
        if self.joint not in raised:
            # The cursor is gone for a frame between two hands, so that its jump is not taken for a move.
            self.at, self.joint = None, max(raised, key=lambda hand: raised[hand][1], default=None)
            return
        assert figure is not None and self.joint is not None
        outwards, up = raised[self.joint]
        across = 0.5 + _ARMS[self.joint][1] * ((outwards - ZONE[0]) / (ZONE[1] - ZONE[0]) - 0.5)
        down = (ZONE[3] - up) / (ZONE[3] - ZONE[2])
        target = Vector2(area.x + across * area.width, area.y + down * area.height)
        self.at = target if self.at is None else self.at.lerp(target, easing(elapsed_s, _STEADYING_S))
        self.is_sure = bool(figure.states[self.joint] == Tracking.TRACKED)

    def _raised(self, figure: Figure, elapsed_s: float) -> dict[Joint, tuple[float, float]]:
        """Each raised hand's place: (outwards, up) of its shoulder, in body heights."""
        height = apparent_height(figure.points)
        if not height:
            return {}
        self._height += (height - self._height) * (1 if self.joint is None else easing(elapsed_s, 1.0))
        raised = {}
        for hand, (shoulder, side) in _ARMS.items():
            outwards, up = (figure.points[hand] - figure.points[shoulder]) * np.array([side, 1]) / self._height
            least = _KEEPS if hand == self.joint else _TAKES
            if outwards > least[0] and up > least[1]:
                raised[hand] = (float(outwards), float(up))
        return raised


class Dwell:
    """Presses the button on which the cursor stays.

    After a press, on a new page and for a cursor that has only just appeared, nothing counts until the hand has made a
    deliberate move, and the button that it began on does not count until it has been left.
    """

    def __init__(self) -> None:
        self.hovered: Button | None = None
        self.progress = 0.0
        self.is_ready = False
        self._follower: Vector2 | None = None
        self._has_moved = False
        self._began_on: int | None = None

    def disarm(self) -> None:
        self.hovered, self.progress, self.is_ready, self._follower, self._has_moved = None, 0.0, False, None, False

    def follow(self, cursor: HandCursor, buttons: Sequence[Button], elapsed_s: float) -> Button | None:
        """The button that has just been pressed, if any. While the sensor only guesses at the hand, the wait stands."""
        if cursor.at is None:
            self.disarm()
            return None
        if not (self.hovered and self.hovered.rect.inflate(_SLACK, _SLACK).collidepoint(cursor.at)):
            self.hovered, self.progress = button_at(buttons, cursor.at), 0.0
        self.is_ready = self._is_deliberate(cursor.at, elapsed_s)
        if self.hovered is None or not (self.is_ready and cursor.is_sure):
            return None
        self.progress += elapsed_s / self.hovered.dwell_s
        if self.progress < 1:
            return None
        pressed = buttons[self.hovered.index]
        self.disarm()
        return pressed

    def _is_deliberate(self, at: Vector2, elapsed_s: float) -> bool:
        if self._follower is None:
            self._follower, self._began_on = at.copy(), self.hovered.index if self.hovered else None
        self._follower = self._follower.lerp(at, easing(elapsed_s, _MOVE_LAG_S))
        self._has_moved = self._has_moved or at.distance_to(self._follower) > _MOVE
        if self._has_moved and (self.hovered is None or self.hovered.index != self._began_on):
            self._began_on = None
        return self._has_moved and self._began_on is None
