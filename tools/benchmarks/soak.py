"""Leave the kiosk to simulated players for hours, and watch its memory.

    python -m tools.benchmarks.soak [--hours 8]

Members and strangers come and go, and press buttons at random. Some walk off in mid-game, and now and then the sensor
fails. The clock is simulated, and a small window draws ten frames to its second. It needs Linux.
"""

import argparse
import gc
import os
import random
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from cuedid_game.app.events import Event, Events
from cuedid_game.app.view import Choice, Mood, View
from cuedid_game.sources.source import SourceError
from cuedid_game.ui.window import Window
from tests.venue import Visitor, enrol_directly, visiting

N_MEMBERS = 12
STRANGERS = 0.3
SENSOR_FAULTS = 0.03
# Enrolling and confirming add to the gallery, which is meant to grow; with them, memory could not be flat.
BUTTONS = {"Start", "Play", "Guest game", "Play again", "Go on", "Done", "Back", "Help", "Play mode", "Slow", "Seated"}


def resident_mb() -> int:
    gc.collect()
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") >> 20


class Tally:
    """A sink that counts verdicts. ``player`` is the name of whoever is really there."""

    def __init__(self) -> None:
        self.seen, self.player = Counter(), ""

    def send(self, event: Event) -> None:
        if event["event"] == "verdict" and event["person"]:
            self.seen["greeted rightly" if event["person"] == self.player else "greeted wrongly"] += 1

    def close(self) -> None:
        """There is nothing to deliver."""


class Onlooker:
    """A show of what a visitor sees."""

    done = False

    def __init__(self, visitor: Visitor) -> None:
        self._visitor = visitor

    def update(self, now_s: float, pointer: tuple[float, float] | None = None) -> View:
        Visitor.advance(self._visitor, now_s)
        return self._visitor.view


def visit(visitor: Visitor, chance: random.Random, tally: Tally) -> None:
    seed = chance.randrange(100, 10**6) if chance.random() < STRANGERS else chance.randint(1, N_MEMBERS)
    visitor.room.enter(seed, day=chance.randrange(1, 10**6))
    seen, tally.player, leaves_s = tally.seen, f"Sim {seed}", visitor.now_s + chance.uniform(5, 240)

    def buttons(view: View) -> list[Choice]:
        return [choice for choice in view.page.choices if choice.label in BUTTONS] if view.page else []

    while buttons(visitor.until(lambda view: visitor.now_s > leaves_s or buttons(view))) and visitor.now_s <= leaves_s:
        visitor.now_s += 0.1
        visitor.act(chance.choice(buttons(visitor.view)).act)
    visitor.room.player = None
    if chance.random() < SENSOR_FAULTS:
        visitor.room.fault = SourceError("The sensor stopped.")
        seen["sensor faults"] += 1
    visitor.until(lambda view: view.page and view.page.mood == Mood.ATTRACT)
    seen["visits"] += 1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--hours", type=int, default=8)
    hours = parser.parse_args().hours
    os.environ |= {"SDL_VIDEODRIVER": "dummy", "SDL_AUDIODRIVER": "dummy"}
    chance, tally = random.Random(0), Tally()
    with TemporaryDirectory() as name:
        enrol_directly(Path(name), [f"Sim {seed}" for seed in range(1, N_MEMBERS + 1)])
        with (
            visiting(Path(name), events=Events([tally])) as visitor,
            Window(Onlooker(visitor), size=(640, 360)) as window,
        ):
            visitor.advance = window.advance
            for hour in range(1, hours + 1):
                while visitor.now_s < 3600 * hour:
                    visit(visitor, chance, tally)
                print(f"Hour {hour}: {resident_mb()} MB, {dict(tally.seen)}", flush=True)


if __name__ == "__main__":
    main()
