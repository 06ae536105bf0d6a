import json
import re
import shlex
import sys
from itertools import cycle
from pathlib import Path

import pandas as pd
import pytest
from matplotlib.figure import Figure
from typer.testing import CliRunner

from cuedid_game.app.simulation import simulated_responses
from cuedid_game.cli.main import app
from cuedid_game.errors import CuedIdError
from cuedid_game.storage.store import Store
from tests.broker import Mosquitto

DOCS = Path(__file__).parents[2] / "docs"


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.DOTALL)


def cuedid(command):
    result = CliRunner().invoke(app, shlex.split(command), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def run_as_written(script):
    """Follow the guide's shell lines in this process, to spare each its imports. Gives what each printed."""
    printed = {}
    for line, file, text in re.findall(r"(cat > (\S+) <<'END'\n((?s:.*?))END|.+)\n", script):
        program, _, rest = line.partition(" ")
        assert program in ("cat", "mkdir", "cuedid")
        if file:
            Path(file).write_text(text)
        elif program == "mkdir":
            Path(rest).mkdir()
        else:
            printed[rest] = cuedid(rest)
    return printed


@pytest.fixture(scope="module")
def guide(tmp_path_factory):
    """What the guide's commands printed, in the folder where they ran."""
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("guide"))
        patch.setattr(sys, "path", list(sys.path))
        patch.setenv("LOKY_MAX_CPU_COUNT", "1")
        # Laying figures out would take half of the time, and the tests of the report do that.
        patch.setattr(Figure, "savefig", lambda _, file, **__: file.write(b"<svg/>"))
        yield run_as_written("".join(blocks("researcher.md", "sh")))


def printed_by(guide, start):
    return next(text for command, text in guide.items() if command.startswith(start))


def test_the_rehearsal_plays_both_conditions_in_full_on_each_day(guide):
    store = Store("rehearsal")
    sessions = [store.recordings.load(info.id) for info in store.sessions.all() if info.truth]
    cells = sorted((session.header.scheduled_day, session.header.condition) for session in sessions)
    assert cells == [(day, name) for day in (7, 30, 90) for name in ("adaptive", "random") for _ in range(3)]
    assert all(len(set(session.cues_shown())) == 15 > session.verdict_after for session in sessions)
    assert len({session.header.plan for session in sessions}) == len(sessions)
    assert cuedid("people list --data rehearsal").count("finished") == 3
    report = Path("rehearsal-report/report.html").read_text(encoding="utf-8")
    assert all(word in report for word in ("adaptive", "random", "imulated"))


def test_a_rehearsal_never_joins_a_study(guide):
    with pytest.raises(CuedIdError, match="holds a study already"):
        cuedid("rehearse study/protocol.toml --data study")


def test_the_guides_study_runs_from_protocol_to_publication(guide):
    assert printed_by(guide, "people list").count("due today") == 2
    assert all(word in printed_by(guide, "sessions list") for word in ("adaptive", "random"))
    follow_ups = pd.read_csv("tables/sessions.csv").query("purpose == 'identification'")
    assert sorted(follow_ups.condition) == ["adaptive", "random"]
    assert (follow_ups.days_since_enrolment == 7).all() and follow_ups.note.iloc[0] == "sore knee"
    assert Path("report/report.html").exists() and Path("tables/poses.csv").exists()
    published = [path for folder in ("report", "tables") for path in Path(folder).glob("*.*") if path.suffix != ".npz"]
    assert not [path for path in published if re.search(rb"(?<![\w+/])(Ada|Ben)(?![\w+/])", path.read_bytes())]


def test_the_guides_own_model_plays_live_and_is_compared(guide):
    assert "This is Simulated 2" in printed_by(guide, "identify --data rehearsal")
    assert Store("rehearsal").recordings.load(22).header.protocol.identification.method == "nearest.py:Nearest"
    assert "Nearest" in Path("compared/report.html").read_text(encoding="utf-8")


def test_a_protocol_from_elsewhere_runs_no_code(guide):
    Path("planted.py").write_text("open('ran', 'w').close()")
    Path("theirs.toml").write_text('[identification]\nmethod = "planted:model"\n[schedule]\ndays = [7]')
    assert "planted:model" in cuedid("protocol theirs.toml")
    for command in (
        "identify --protocol theirs.toml --data study --source sim:1 --headless",
        "evaluate --protocol theirs.toml --data study --out unused",
        "rehearse theirs.toml --data unused",
    ):
        with pytest.raises(CuedIdError, match="never runs by itself"):
            cuedid(command)
    assert not Path("ran").exists()


def test_a_live_command_tells_its_reader_and_a_broker(guide, tmp_path):
    pytest.importorskip("paho.mqtt")
    store = Store("study")
    store.people.set_preferences(store.people.get("Ada").id, named_to_programs=True)
    with Mosquitto(tmp_path) as broker:
        hear = broker.listen()
        for seed, name, public in ((1, "Ada", "Ada"), (2, "Ben", None)):
            options = f"--data study --source sim:{seed},day=1 --headless --json-lines --mqtt {broker.url}"
            lines = [json.loads(line) for line in cuedid(f"verify {name} {options}").splitlines()]
            messages = [json.loads(hear("cuedid/events").payload) for _ in lines]
            for events, who in ((lines, name), (messages, public)):
                told = [(event["event"], event["person"]) for event in events]
                assert told == [("arrival", None), ("verdict", who), ("departure", who)]


def test_another_game_recognises_players_with_cues_of_its_own():
    def player(seed, days):
        games = [dict(zip(*simulated_responses(seed, day)[::-1], strict=True)) for day in days]
        keys = dict(zip(game["MOVES"], sorted(games[0]), strict=False))
        turns = {move: cycle(games) for move in keys}
        return lambda move: next(turns[move])[keys[move]]

    exec(blocks("events.md", "python")[0], game := {})
    for seed in (1, 2):
        game["enrol"](f"P{seed}", player(seed, [0, 1]))
    assert game["who_is_playing"](player(2, [2])) == "P2"
