"""`cuedid doctor`."""

from dataclasses import asdict

import typer

from cuedid_game.cli.common import DataOption, HeadlessOption, JsonOption, SourceOption, emit, tell

commands = typer.Typer()


@commands.command()
def doctor(
    source: SourceOption = None, data: DataOption = None, headless: HeadlessOption = False, as_json: JsonOption = False
) -> None:
    """Check the sensor, the room, the display and the store, and say how to mend each fault."""
    from cuedid_game.app.doctor import Status, examine
    from cuedid_game.paths import data_folder
    from cuedid_game.ui.window import describe_display

    findings = examine(data_folder(data), source, None if headless else describe_display, tell=tell)
    healthy = all(finding.status != Status.FAULT for finding in findings)
    lines = [f"{finding.status.upper():8} {finding.name:11} {finding.message}" for finding in findings]
    emit({"ok": healthy, "checks": [asdict(finding) for finding in findings]}, "\n".join(lines), as_json)
    if not healthy:
        raise typer.Exit(1)
