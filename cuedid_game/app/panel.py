"""What the operator sees."""

import heapq
from collections.abc import Mapping
from functools import partial

from cuedid_game.app.play import Play
from cuedid_game.app.view import Choice
from cuedid_game.game.records import Command
from cuedid_game.game.rules import Wait
from cuedid_game.recognition.verdict import STRANGER

MOST_BARS = 8


def leaders(posterior: Mapping[str, float], count: int = MOST_BARS) -> list[str]:
    return heapq.nlargest(count, posterior, key=posterior.__getitem__)


def name_of(person: str, names: Mapping[str, str]) -> str:
    return "A stranger" if person == STRANGER else names.get(person, person)


def bars(posterior: Mapping[str, float], names: Mapping[str, str]) -> tuple[tuple[str, float], ...]:
    """The most probable people, by name."""
    return tuple((name_of(person, names), posterior[person]) for person in leaders(posterior))


def controls(play: Play) -> tuple[Choice, ...]:
    toggle = Command.RESUME if play.game.wait == Wait.PAUSED else Command.PAUSE
    commands = (toggle, Command.SKIP, Command.REDO)
    return tuple(Choice(command.capitalize(), partial(play.command, command), row="game") for command in commands)
