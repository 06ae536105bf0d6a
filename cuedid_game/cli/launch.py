"""What the live commands share: their options, and running a station in a window or on the terminal."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from cuedid_game.cli.common import (
    DataOption,
    HeadlessOption,
    JsonOption,
    MethodOption,
    ProtocolOption,
    emit,
    open_store,
    option,
    option_group,
    tell,
)
from cuedid_game.errors import CuedIdError

if TYPE_CHECKING:
    from cuedid_game.app.events import Events
    from cuedid_game.app.loop import Script
    from cuedid_game.app.station import Station
    from cuedid_game.app.view import Page
    from cuedid_game.game.records import Trial
    from cuedid_game.storage.store import Store

POLL_S = 0.005

PostureOption = Annotated[
    Literal["standing", "seated", "upper-body"], typer.Option(help="Upper-body play needs only 1.5 m of room.")
]
FullscreenOption = Annotated[bool, typer.Option("--fullscreen", help="Fill the screen.")]
MuteOption = Annotated[bool, typer.Option("--mute", help="Play no sound.")]
DateOption = Annotated[
    datetime | None, option("--date", "YYYY-MM-DD", "The day of a simulated visit.", formats=["%Y-%m-%d"])
]
ConditionOption = Annotated[
    str | None, typer.Option("--condition", metavar="NAME", help="Play this condition, and not the one that is next.")
]
JsonLinesOption = Annotated[
    bool, typer.Option("--json-lines", help="Print arrivals, verdicts, scores and departures at once, as JSON lines.")
]
MqttOption = Annotated[
    str | None,
    typer.Option("--mqtt", metavar="URL", help="Publish those events to mqtt[s]://[USER@]HOST[:PORT][/TOPIC]."),
]
GAME_OPTIONS = ("posture", "arms", "slow", "method", "condition", "date", "note")
"""The options of `Launch` that mean nothing without a cued game."""


@dataclass(frozen=True)
class Launch:
    """The options of a live command."""

    data: DataOption = None
    protocol: ProtocolOption = None
    method: MethodOption = None
    condition: ConditionOption = None
    date: DateOption = None
    note: Annotated[str | None, option("--note", "TEXT", "A note to keep with the session.")] = None
    posture: PostureOption = "standing"
    arms: Annotated[Literal["both", "left", "right"], typer.Option(help="The arms to play with.")] = "both"
    slow: Annotated[bool, typer.Option("--slow", help="Slower asteroids.")] = False
    headless: HeadlessOption = False
    fullscreen: FullscreenOption = False
    operator: Annotated[bool, typer.Option("--operator", help="Open the operator's panel in a second window.")] = False
    mute: MuteOption = False
    language: Annotated[str | None, option("--language", "CODE", "The screen's language: en, de or es.")] = None
    json_lines: JsonLinesOption = False
    mqtt: MqttOption = None
    as_json: JsonOption = False

    def __post_init__(self) -> None:
        if self.as_json and self.json_lines:
            raise CuedIdError("--json prints one value at the end and --json-lines one an event. Give only one.")

    def run(self, flow: Callable[["Station"], "Script"], attended: bool = True) -> Any:
        """Run a flow to its end, and give its result; None if the window was closed first."""
        from cuedid_game.app.station import Orders, Station
        from cuedid_game.app.study import read_study
        from cuedid_game.game.protocol import PlayMode
        from cuedid_game.storage.people import clean_text

        clean_text(self.note or "", "note")  # refused now, and not after the game
        store = open_store(self.data)
        study = read_study(self.protocol, store.folder, self.method)
        study.protocol.check_loaded()
        if self.condition is not None:
            study.protocol.condition_named(self.condition)
        mode = PlayMode.model_validate({"posture": self.posture, "arms": self.arms, "slow": self.slow})
        orders = Orders(attended, self.headless, mode, self.date and self.date.date(), self.condition)
        self.choose_language(store)
        with self.events(store) as events, Station(store, study, flow, orders, events) as station:
            return self.show(station)

    def choose_language(self, store: "Store | None" = None) -> None:
        """The terminal always speaks English."""
        from cuedid_game.texts import languages, set_language, system_language

        if not self.headless:
            kept = store and store.setting("language")
            set_language(self.language or (kept if kept and kept in languages() else system_language()))

    @contextmanager
    def events(self, store: "Store | None" = None) -> Iterator["Events"]:
        """Where events go. Without a ``store``, they are about simulated players, who may all be named."""
        from cuedid_game.app.events import open_events

        def may_name(person_id: str) -> bool:
            return store is None or bool(store.people.preferences(person_id).named_to_programs)

        with open_events(self.json_lines, self.mqtt, may_name, tell) as events:
            yield events

    def show(self, station: "Station", quiet: bool = False) -> Any:
        if self.headless:
            run_on_terminal(station, quiet)
        else:
            from cuedid_game.ui.window import run

            run(station, fullscreen=self.fullscreen, operator=self.operator, muted=self.mute)
        return station.loop.result

    def dated(self, source: str | None) -> str | None:
        """A simulated player who is given a date plays as they do on that day, so that a rehearsal repeats."""
        from cuedid_game.sources.registry import Spec

        spec = Spec.parse(source) if source and self.date else None
        if not (spec and self.date and "day" in spec.adapter.options.model_fields):
            return source
        return str(replace(spec, options={"day": str(self.date.toordinal())} | dict(spec.options)))

    def add_note(self, session_id: str | None) -> None:
        if self.note and session_id:
            open_store(self.data).sessions.set_note(session_id, self.note)
        elif self.note:
            tell("Warning: no session was kept, so neither was the note.")

    def emit(self, facts: Any, text: str) -> None:
        """Print the result. Standard output is the events' alone while they are asked for."""
        tell(text) if self.json_lines else emit(facts, text, self.as_json)


def launching(*, without: tuple[str, ...] = ()) -> Callable[[Any], Any]:
    """Give a command the options of `Launch`, but for those named. It receives them as its argument ``launch``."""
    return option_group("launch", Launch, without)


def run_on_terminal(station: "Station", quiet: bool = False) -> None:
    """Run to the end with no window: at the sensor's pace, or as fast as a source that is not live can go."""
    from cuedid_game.app.loop import LONGEST_STEP_S
    from cuedid_game.app.view import Guide, View

    now_s, last, loop = 0.0, View(), station.loop
    while not station.done:
        frame = loop.feed and loop.feed.latest
        view = station.update(now_s)
        if not quiet and view.last_trial and view.last_trial is not last.last_trial:
            tell(_describe(view.last_trial))
        guide = view.notice and view.notice.guide
        is_news = guide != (last.notice and last.notice.guide)
        if view.notice and is_news and guide not in (None, Guide.STRIKE, Guide.KNOWN):
            tell(view.notice.text)
        if view.page and view.page != last.page and not quiet:
            _present(station, view.page)
        last, feed = view, loop.feed
        if feed and (feed.source.live or (feed.latest is frame and not feed.source.exhausted)):
            began_s = time.monotonic()
            time.sleep(POLL_S)
            now_s += time.monotonic() - began_s
        else:
            now_s += LONGEST_STEP_S


def _describe(trial: "Trial") -> str:
    fate = f"hit with the {trial.hit.limb.replace('-', ' ')}" if trial.hit else trial.result
    notes = filter(None, (fate, trial.flaw and f"not used ({trial.flaw})", "skipped" if trial.skipped else None))
    return f"  {trial.cue}: {', '.join(notes)}"


def _present(station: "Station", page: "Page") -> None:
    """Print a page and read the answer, a number, or "yes" for the first. Anything else leaves it unanswered."""
    tell(f"{page.title}\n{page.text}" if page.choices else f"{page.title}: {page.text}")
    if not page.choices:
        return
    for number, choice in enumerate(page.choices, 1):
        tell(f"  {number}  {choice.label}")
    tell("Type a number and press Enter.")
    typed = sys.stdin.readline().strip().lower()
    by_text = {str(number): choice for number, choice in enumerate(page.choices, 1)}
    by_text |= dict.fromkeys(("y", "yes"), page.choices[0])
    if typed in by_text:
        by_text[typed].act()
    else:
        station.dialogue.dismiss()
