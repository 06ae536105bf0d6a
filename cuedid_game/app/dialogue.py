"""Questions on the screen and their answers, going back, and noticing that nobody answers any more."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any, TypeAlias

from cuedid_game.app.loop import Loop, Script
from cuedid_game.app.view import Choice, Icon, Page

ANSWER_S = 600.0
IDLE_S = 45.0

Options: TypeAlias = Mapping[Any, object]
"""Buttons and their answers. A button is a label, or a label and an `Icon`."""


class Idle(Exception):
    """Nobody has done anything for `IDLE_S` at an unattended station. It unwinds every flow up to the kiosk."""


class Dialogue:
    """The one question that is open. At a station that is ``unattended``, it ends when its player leaves.

    Attributes
    ----------
    page : Page or None
    operator_choices : tuple of Choice
        The answers that only the operator's panel offers.
    back : function or None
        What going back does just now.
    """

    def __init__(self, loop: Loop, unattended: bool) -> None:
        self.unattended = unattended
        self.page: Page | None = None
        self.operator_choices: tuple[Choice, ...] = ()
        self.back: Callable[[], None] | None = None
        self._loop = loop
        self._answers: list[Any] = []
        self._stirred_s = 0.0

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
        A page with no ``seconds`` may raise `Idle`.
        """
        choices = (*page.choices, *self._choices(options))
        self.page = replace(page, choices=choices, on_name=self.answer if name else None)
        self.operator_choices = self._choices(operator)
        self._answers.clear()
        loop, player = self._loop, self._loop.player
        ends_s = loop.clock_s + (seconds or ANSWER_S)
        try:
            with self.going_back(self.dismiss if can_leave else None):
                while not (self._answers or loop.clock_s > ends_s or self.has_left(player) or (until and until())):
                    if seconds is None:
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

    def has_left(self, player: int | None) -> bool:
        return self.unattended and player is not None and self._loop.player != player

    def stir(self) -> None:
        """Note a sign of life."""
        self._stirred_s = self._loop.clock_s

    def check_idle(self) -> None:
        if self.unattended and self._loop.clock_s - self._stirred_s > IDLE_S:
            self.stir()
            raise Idle

    def _choices(self, options: Options | None) -> tuple[Choice, ...]:
        def choice(button: str | tuple[str, Icon], value: object) -> Choice:
            label, icon = (button, None) if isinstance(button, str) else button
            return self.choice(label, value, icon=icon)

        return tuple(choice(button, value) for button, value in (options or {}).items())
