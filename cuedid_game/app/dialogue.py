"""Questions on the screen and their answers, going back, and noticing that nobody answers any more."""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any, TypeAlias

from cuedid_game.app.loop import Loop, Script
from cuedid_game.app.view import Choice, Icon, Page
from cuedid_game.texts import _

ANSWER_S = 600.0
IDLE_S = 50.0
WARNING_S = 15.0

Options: TypeAlias = Mapping[Any, object]
"""Buttons and their answers. A button is a label, or a label and an `Icon`."""


class Idle(Exception):
    """Nobody has done anything for `IDLE_S` at an unattended station. It unwinds every flow up to the kiosk."""


def way_back() -> dict[Any, None]:
    """The button that does what Esc does."""
    return {(_("Back"), Icon.BACK): None}


class Dialogue:
    """The one question that is open. At a station that is ``unattended``, it ends when its player leaves.

    Attributes
    ----------
    page : Page or None
    operator_choices : tuple of Choice
        The answers that only the operator's panel offers.
    back : function or None
        What going back does just now.
    stirred_s : float
        When there was last a sign of life, on the loop's clock.
    """

    def __init__(self, loop: Loop, unattended: bool) -> None:
        self.unattended = unattended
        self.page: Page | None = None
        self.operator_choices: tuple[Choice, ...] = ()
        self.back: Callable[[], None] | None = None
        self._loop = loop
        self._answers: list[Any] = []
        self.stirred_s = 0.0
        self._is_at_the_desk = self._can_idle = False

    def choice(self, label: str, value: object, *fields: Any, **named: Any) -> Choice:
        """A choice that answers the open question with ``value``. The other arguments go to `Choice`."""
        return Choice(label, partial(self.answer, value), *fields, **named)

    def answer(self, value: object) -> None:
        self._answers.append(value)
        self.stir()

    def dismiss(self) -> None:
        """Leave the open question unanswered."""
        self.answer(None)

    def ask(
        self,
        page: Page,
        options: Options | None = None,
        *,
        operator: Options | None = None,
        name: bool = False,
        seconds: float | None = None,
        until: Callable[[], bool] | None = None,
        can_leave: bool = True,
    ) -> Script[Any]:
        """Show a page until it is answered, from ``options``, by the ``operator`` or with a ``name``.

        The answer is None after ``seconds``, once ``until`` is true, or when the player leaves or goes back.
        A name may be typed away from the sensor, so leaving does not end that. Unless ``seconds`` is infinite, this may
        raise `Idle`. Without ``can_leave``, going back does what it did before the page.
        """
        choices = (*page.choices, *self._choices(options))
        self.page = replace(page, choices=choices, on_name=self.answer if name else None)
        self.operator_choices = self._choices(operator)
        self._answers.clear()
        loop, player = self._loop, None if name else self._loop.player
        ends_s, self._can_idle = loop.clock_s + (seconds or ANSWER_S), seconds != math.inf
        try:
            with self.going_back(self.dismiss if can_leave else self.back):
                while not (self._answers or loop.clock_s > ends_s or self.has_left(player) or (until and until())):
                    if self._can_idle:
                        self.check_idle()
                    yield
        finally:
            self.page, self.operator_choices = None, ()
        return self._answers[0] if self._answers else None

    @contextmanager
    def going_back(self, action: Callable[[], None] | None) -> Iterator[None]:
        """Let ``action`` be what going back does. With None, it closes the window."""
        before, self.back = self.back, action
        try:
            yield
        finally:
            self.back = before

    @contextmanager
    def at_the_desk(self) -> Iterator[None]:
        """Let questions outlast the comings and goings before the sensor, since they are not put to its player."""
        before, self._is_at_the_desk = self._is_at_the_desk, True
        try:
            yield
        finally:
            self._is_at_the_desk = before

    def has_left(self, player: int | None) -> bool:
        return self.unattended and not self._is_at_the_desk and player not in (None, self._loop.player)

    def stir(self) -> None:
        """Note a sign of life."""
        self.stirred_s = self._loop.clock_s

    @property
    def is_nearly_idle(self) -> bool:
        """Whether the open question is about to be taken from someone who may only be reading it."""
        quiet_s = self._loop.clock_s - self.stirred_s
        return self.unattended and self.page is not None and self._can_idle and quiet_s > IDLE_S - WARNING_S

    def check_idle(self) -> None:
        if self.unattended and self._loop.clock_s - self.stirred_s > IDLE_S:
            self.stir()
            raise Idle

    def _choices(self, options: Options | None) -> tuple[Choice, ...]:
        def choice(button: str | tuple[str, Icon], value: object) -> Choice:
            label, icon = (button, None) if isinstance(button, str) else button
            return self.choice(label, value, icon=icon)

        return tuple(choice(button, value) for button, value in (options or {}).items())
