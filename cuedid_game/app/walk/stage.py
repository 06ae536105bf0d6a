"""What watching and enrolling share: a station that sees everyone, and how it shows them."""

from collections.abc import Callable
from dataclasses import replace

from cuedid_game.app.connecting import Connector
from cuedid_game.app.station import Script, Station
from cuedid_game.app.view import Figure, Guide, Notice, View
from cuedid_game.app.walk.runs import Everyone, Run, Runs
from cuedid_game.skeleton import SourceKind
from cuedid_game.sources.source import Source

REMINDER = "Recognition is on"
PROMISE = "only people who agreed are named or stored"


def connect(station: Station, opener: Callable[[str], Source], spec: str | None) -> Script[None]:
    """Open the source as the game does, but follow every body."""
    yield from Connector(opener).connect(station, spec)
    assert station.feed is not None
    station.feed.lock = Everyone()


def show_crowd(view: View, station: Station, runs: Runs, label: Callable[[Run], str], notice: str) -> View:
    """The sensor's whole view, with a label on everyone. A passer-by's hands never press a button."""
    if station.feed is None or (frame := station.feed.latest) is None:
        return view
    source = "Simulated walkers" if station.source.kind == SourceKind.SIMULATED else view.banner
    view = replace(view, stance=None, by_pointer=True)
    if view.page:
        return replace(view, banner=REMINDER, figures=())
    followed = [body for body in frame.bodies if body.tracking_id in runs.current]
    trouble = station.source.trouble
    return replace(
        view,
        banner=f"{source} · {PROMISE}",
        figures=tuple(Figure.of(body, frame.floor, label(runs.current[body.tracking_id])) for body in followed),
        notice=Notice(trouble.text, Guide.NO_SIGNAL) if trouble else Notice(notice),
    )
