"""``cuedid replay``."""

from typing import Annotated

import typer

from cuedid_game.cli.common import DataOption, HeadlessOption, JsonOption, emit, tell
from cuedid_game.cli.launch import FullscreenOption, MuteOption, ProtocolOption
from cuedid_game.cli.verdicts import describe, session_facts

commands = typer.Typer()

RESCORED = "scored again with today's gallery"


@commands.command()
def replay(
    session: Annotated[str, typer.Argument(help="A session's id or number, a session file or a skeleton table.")],
    rescore: Annotated[bool, typer.Option("--rescore", help="Score it again with today's gallery.")] = False,
    speed: Annotated[float, typer.Option(min=0.1, max=8, help="How fast it starts playing.")] = 1.0,
    data: DataOption = None,
    protocol: ProtocolOption = None,
    headless: HeadlessOption = False,
    fullscreen: FullscreenOption = False,
    mute: MuteOption = False,
    as_json: JsonOption = False,
) -> None:
    """Watch a recorded session, with its cues, posteriors and verdict. It needs no sensor and no gallery."""
    from cuedid_game.app.recordings import find_session
    from cuedid_game.app.replay import Replay, same_hits
    from cuedid_game.app.rescoring import rescored, todays_model
    from cuedid_game.paths import data_folder

    found = find_session(session, data_folder(data))
    shown, names = found.session, found.names
    for note in found.notes:
        tell(f"{session}: {note}")
    if rescore:
        model, names = todays_model([shown], data_folder(data), protocol)
        shown = rescored(shown, model)
    show = Replay(shown, names, RESCORED if rescore else "")
    show.speed = speed
    if not headless:
        from cuedid_game.ui.window import run

        run(show, fullscreen=fullscreen, muted=mute)
        if not as_json:
            return

    agrees = same_hits(show.trials(), shown.trials)
    if not agrees:
        tell(f"Warning: the rules reach other hits than were recorded, by version {shown.header.version}.")
    facts = session_facts(shown, names, stored=found.has_id)
    facts |= {"frames": len(shown.track), "same_hits": agrees, "rescored": rescore}
    text = describe(facts) if shown.header.cue_set or shown.verdict else f"A recording of {show.duration_s:.0f} s."
    emit(facts, f"{text} This was {RESCORED}." if rescore else text, as_json)
