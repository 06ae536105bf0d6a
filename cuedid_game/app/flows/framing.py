"""The webcam's framing step: its live picture, which is never stored, with the switches that put it right."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from cuedid_game.app.loop import Script
from cuedid_game.app.station import Station
from cuedid_game.app.view import Choice, Icon, Page, View
from cuedid_game.skeleton import Joint
from cuedid_game.sources.registry import Spec
from cuedid_game.sources.webcam.landmarks import turn_to_upright
from cuedid_game.sources.webcam.source import WebcamSource
from cuedid_game.texts import N_, _

# A title, which can be read from where the player stands, and what to do.
NOBODY = N_("Get in the picture"), N_("Stand where you will play. The picture is never stored.")
TURNED = N_("The picture is not upright"), N_("Choose Turn, or stand the camera upright.")
NO_FEET = N_("I can't see your feet"), N_("Step back, or play with your upper body.")
ALL_SEEN = N_("I can see all of you"), N_("Raise your right hand. If it is on the left, choose Mirror.")
GLANCE_S = 3.0
ADVICE_S = 0.7  # between changes of the text, so that it can be read
MOST_CAMERAS = 4
LONGEST_NAME = 22

_TURN, _MIRROR = object(), object()


class Framing:
    """Shows one camera's picture. ``spec`` follows the switches, so that they can be remembered."""

    def __init__(self, station: Station, source: WebcamSource, spec: Spec) -> None:
        self.spec = spec
        self._station, self._source = station, source
        self._advice, self._advised_s = NOBODY, -math.inf

    def ask(self, briefly: bool = False) -> Script[bool | str | None]:
        """Gives True when the picture will do, the text of another camera if one is chosen, and None to go back.

        ``briefly``, it goes on by itself after a glance, unless the picture is turned or a switch is used.
        """
        station, controls = self._station, self._source.controls
        ends_s = station.loop.clock_s + GLANCE_S if briefly else math.inf

        def is_over() -> bool:
            return station.loop.clock_s > ends_s and self._advice != TURNED

        with station.presenter.showing(self._show):
            while not is_over():
                player = station.loop.player
                answer = yield from station.ask(self._page(), seconds=math.inf, until=is_over)
                if answer is _TURN:
                    upright = self._upright_turn()
                    controls.turn = (controls.turn + 90) % 360 if upright == controls.turn else upright
                elif answer is _MIRROR:
                    controls.mirror = not controls.mirror
                elif answer != str(self.spec) and (answer or not (is_over() or station.dialogue.has_left(player))):
                    return answer
                if answer:
                    self.spec, ends_s = self.spec.having(turn=controls.turn, mirror=controls.mirror), math.inf
        return True

    def _page(self) -> Page:
        choice = self._station.dialogue.choice
        choices = (
            *camera_choices(self._station, self.spec, self._source.cameras),
            choice(_("Mirror"), _MIRROR, self._source.controls.mirror, icon=Icon.MIRROR),
            choice(_("Turn"), _TURN, icon=Icon.REPLAY),
            choice(_("Done"), True, icon=Icon.PLAY),
        )
        return Page(_(NOBODY[0]), choices=choices)

    def _show(self, view: View) -> View:
        loop = self._station.loop
        if view.page is None or loop.feed is None:
            return view
        if loop.clock_s > self._advised_s + ADVICE_S:
            self._advice, self._advised_s = self._advise(), loop.clock_s
        title, text = self._advice
        page = replace(view.page, title=_(title), text=loop.feed.trouble or _(text), picture=self._source.preview())
        return replace(view, page=page, by_pointer=self._advice == TURNED)  # On its side, a hand seems raised.

    def _advise(self) -> tuple[str, str]:
        joints = self._joints()
        if joints is None:
            return NOBODY
        if self._upright_turn() != self._source.controls.turn:
            return TURNED
        return NO_FEET if np.isnan(joints[[Joint.ANKLE_LEFT, Joint.ANKLE_RIGHT]]).any() else ALL_SEEN

    def _upright_turn(self) -> int:
        joints, controls = self._joints(), self._source.controls
        return controls.turn if joints is None else turn_to_upright(joints, controls.turn, controls.mirror)

    def _joints(self) -> np.ndarray | None:
        feed = self._station.loop.feed
        return feed.latest.bodies[0].joints if feed and feed.latest and feed.latest.bodies else None


def camera_choices(station: Station, spec: Spec, cameras: Mapping[int, str]) -> tuple[Choice, ...]:
    """A row of the computer's cameras, if there is any but the one of ``spec``. Each answers with its source's text."""
    in_use = int(spec.detail or 0)
    if set(cameras) <= {in_use}:
        return ()
    return tuple(
        station.dialogue.choice(
            name.partition(":")[0][:LONGEST_NAME],
            str(spec if number == in_use else Spec(spec.adapter, str(number))),
            number == in_use,
            _("Camera"),
        )
        for number, name in list(cameras.items())[:MOST_CAMERAS]
    )
