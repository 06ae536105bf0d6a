"""``cuedid cues``, ``protocol`` and ``rehearse``: preparing a study."""

from pathlib import Path
from typing import Annotated

import typer

from cuedid_game.cli.common import DataOption, HeadlessOption, JsonOption, MethodOption, emit, open_store, tell
from cuedid_game.errors import CuedIdError

commands = typer.Typer()


@commands.command()
def cues(
    file: Annotated[Path | None, typer.Argument(help="A cue file. Default: the standard cues.")] = None,
    out: Annotated[Path | None, typer.Option(metavar="PNG", help="Save the picture, and open no window.")] = None,
    headless: HeadlessOption = False,
    as_json: JsonOption = False,
) -> None:
    """Check a cue file, and draw its cues around a body."""
    from cuedid_game.app.study import STANDARD_CUES, read_cues
    from cuedid_game.game.body import AVERAGE_ADULT
    from cuedid_game.game.protocol import PlayMode
    from cuedid_game.game.records import Camera
    from cuedid_game.game.rules import is_playable
    from cuedid_game.ui.preview import save_preview, show_preview
    from cuedid_game.ui.window import has_display

    cue_set = read_cues(file)
    out_of_reach = [cue.id for cue in cue_set.cue if not is_playable(cue, PlayMode(), AVERAGE_ADULT, Camera(), None)]
    for cue_id in out_of_reach:
        tell(f"Warning: the cue {cue_id!r} never comes within reach, so it will not be thrown.")
    if out:
        save_preview(cue_set, out)
    elif not headless and has_display():
        show_preview(cue_set)
    lines = [f"{len(cue_set.cue)} cues, {cue_set.name!r}, version {cue_set.version}, in {file or STANDARD_CUES}"]
    lines += [f"  {cue.id:<20} {cue.region.name.lower().replace('_', ' ')}" for cue in cue_set.cue]
    facts = cue_set.model_dump(mode="json") | {"version": cue_set.version, "out_of_reach": out_of_reach}
    emit(facts, "\n".join(lines), as_json)


@commands.command()
def protocol(
    file: Annotated[Path | None, typer.Argument(help="A protocol file. Default: the one in force.")] = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Save the settings in a new file too.")] = None,
    data: DataOption = None,
    as_json: JsonOption = False,
) -> None:
    """Check a protocol file, and print every setting as TOML that you can save and edit."""
    from cuedid_game.app.study import read_study, save_protocol
    from cuedid_game.paths import data_folder

    settings = read_study(file, data_folder(data)).protocol
    if out and out.expanduser().exists():
        raise CuedIdError(f"{out} exists already. Edit it, or choose another name.")
    if out:  # PowerShell's ">" would write UTF-16, which is not TOML
        save_protocol(settings, out.expanduser(), file.parent if file else data_folder(data))
    emit(settings.model_dump(mode="json"), settings.to_toml(), as_json)


@commands.command()
def rehearse(
    file: Annotated[Path, typer.Argument(help="A protocol file with a schedule.")],
    data: Annotated[Path, typer.Option("--data", metavar="DIR", help="A new folder for the simulated study.")],
    people: Annotated[int, typer.Option(metavar="N", min=2, max=1000, help="How many take part.")] = 6,
    method: MethodOption = None,
    as_json: JsonOption = False,
) -> None:
    """Let simulated people play every visit of a protocol, to try out its design and its report."""
    from cuedid_game.app import simulation
    from cuedid_game.app.study import read_study, save_protocol
    from cuedid_game.paths import PROTOCOL_FILE

    study, counts = read_study(file, method=method), {}
    with open_store(data) as store:
        for day, sessions in simulation.rehearse(store, study, people):
            counts[day] = len(sessions)
            tell(f"Day {day}: {len(sessions)} sessions.")
        if not (store.folder / PROTOCOL_FILE).exists():
            save_protocol(study.protocol, store.folder / PROTOCOL_FILE, file.parent)
    text = (
        f"{people} simulated people played {sum(counts.values())} sessions. They say nothing about accuracy on people. "
        f"For the report: cuedid evaluate --data {data}"
    )
    emit({"simulated": True, "people": people, "sessions_by_day": counts, "data": store.folder}, text, as_json)
