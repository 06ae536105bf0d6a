import json
from dataclasses import replace
from datetime import date, timedelta

import pytest
from rich.cells import cell_len
from typer.testing import CliRunner

from cuedid_game.app import admission
from cuedid_game.cli.main import app
from cuedid_game.errors import CuedIdError
from cuedid_game.game.cues import Cue, CueSet
from cuedid_game.recognition.verdict import Outcome, Verdict
from cuedid_game.storage.session_file import read_session
from cuedid_game.storage.store import Store
from tests.storage.examples import CONSENT, SIMULATED, enrol, identify, make_session, make_trial


@pytest.fixture
def store(tmp_path):
    """Ada's enrolment is session 1, Bob's is 2, and 3 is an identification that named Ada."""
    store = Store(tmp_path / "data")
    (ada, _), (bob, _) = enrol(store, "Ada"), enrol(store, "Bob")
    identify(store, {ada: 0.75, bob: 0.25}, named=ada)
    return store


def run(store, *words, typed=None):
    arguments = [*map(str, words), "--data", str(store.folder)]
    return CliRunner().invoke(app, arguments, input=typed, catch_exceptions=False).stdout


def ask(store, *words):
    return json.loads(run(store, *words, "--json"))


def test_looking_and_refusals_create_no_store(tmp_path):
    empty = Store(tmp_path / "nothing")
    assert ask(empty, "people") == ask(empty, "people", "list") == ask(empty, "sessions") == []
    assert "Nobody is enrolled" in run(empty, "people")
    for words in (("people", "forget", "Ada", "--yes"), ("sessions", "exclude", 1), ("sessions", "export", 1)):
        with pytest.raises(CuedIdError, match="list` shows"):
            run(empty, *words)
    assert not empty.folder.exists()


def test_options_before_the_subcommand_count(store):
    result = CliRunner().invoke(app, ["people", "--data", str(store.folder), "--json", "show", "ada"])
    assert json.loads(result.stdout)["name"] == "Ada"


def test_coverage_is_of_the_cue_set_last_played(store):
    cues = [Cue(id=name, region=1, p0=(0, 0), v0=(0, 0), a0=(0, 0)) for name in ("high", "low")]
    session = replace(make_session(cue_set=CueSet(cue=cues)), trials=(make_trial(0, key=cues[0].key),))
    store.recordings.save(session, store.people.get("Ada").id)
    ada = ask(store, "people", "list")[0]
    assert (ada["name"], ada["n_sessions"], ada["last_visit"]) == ("Ada", 2, store.sessions.info(4).day)
    assert [(c["n_cues"], c["missing"], c["n_responses"]) for c in ada["coverage"]] == [(1, ["low"], 4)]
    assert "simulated: 1/2 cues, 4 responses" in run(store, "people")
    assert CONSENT.wording in run(store, "people", "show", "Ada")


def test_names_stay_text_and_line_up(store):
    run(store, "people", "rename", "ada", "[red]山田[/] :smile:")
    lines = run(store, "people").splitlines()
    assert lines[1].startswith("[red]山田[/] :smile:")
    assert len({cell_len(line.partition("simulated")[0]) for line in lines[1:]}) == 1


def test_erasing_asks_first(store):
    for words in (("people", "forget", "Ada"), ("sessions", "delete", 2)):
        for typed in ("n\n", ""):
            with pytest.raises(CuedIdError, match="--yes"):
                run(store, *words, typed=typed)
    assert len(store.sessions.all()) == 3
    run(store, "sessions", "delete", 2, typed="y\n")
    assert [session["number"] for session in ask(store, "sessions", "list")] == [1, 3]


def test_forgetting_lists_the_exports(store, tmp_path):
    path = ask(store, "sessions", "export", 3, tmp_path)["path"]
    assert read_session(tmp_path / "session-3.cuedid").player == store.people.get("Ada").id
    forgotten = ask(store, "people", "forget", "ADA", "--yes")
    assert (forgotten["exports"], len(forgotten["sessions"])) == ([path], 2)
    assert [person["name"] for person in ask(store, "people")] == ["Bob"]


def test_labels_decide_the_gallery(store, monkeypatch):
    monkeypatch.setattr(admission, "judge", lambda *_: Verdict(Outcome.UNDECIDED, None, 0.5))  # the frames are noise
    assert ask(store, "sessions", "confirm", 3, "Ada")["in_gallery"]
    assert ask(store, "sessions", "relabel", 3, "Bob")["person"] == "Bob"
    assert not ask(store, "sessions", "unconfirm", 3)["in_gallery"]
    assert not ask(store, "sessions", "exclude", 1)["in_gallery"]
    assert set(store.galleries.responses(SIMULATED).people) == {store.people.get("Bob").id}
    assert ask(store, "sessions", "include", 1)["in_gallery"]
    assert [session["number"] for session in ask(store, "sessions", "list", "--person", "bob")] == [2, 3]


def test_the_truth_stands_apart_from_the_verdict(store):
    session = ask(store, "sessions", "truth", 3, "--stranger")
    assert (session["truth"], session["verdict"]["person"], session["in_gallery"]) == ("(stranger)", "Ada", False)
    with pytest.raises(CuedIdError, match="played by a stranger"):
        run(store, "sessions", "confirm", 3, "Ada")
    with pytest.raises(CuedIdError, match="exactly one"):
        run(store, "sessions", "truth", 3)
    assert ask(store, "sessions", "truth", 3, "--clear")["truth"] is None


def test_a_session_is_shown_trial_by_trial(store):
    last_line = run(store, "sessions", "show", 3).splitlines()[-1]
    assert " ".join(last_line.split()) == "2 cue1 hit left-arm 1.00 Ada 75.0%"
    assert len(ask(store, "sessions", "show", store.sessions.info(3).id[:8])["trials"]) == 2


def test_a_session_is_exported_into_a_folder_that_is_still_to_be_made(store, tmp_path):
    run(store, "sessions", "export", 1, f"{tmp_path / 'new'}/")
    assert [path.name for path in (tmp_path / "new").iterdir()] == ["session-1.cuedid"]


def test_forgetting_never_asks_to_delete_a_store(store, tmp_path):
    run(store, "export", store.folder, "--format", "csv")
    other = Store(tmp_path / "other")
    run(other, "import", store.folder)
    assert f"{store.path} (another store" in run(other, "people", "forget", "Ada", "--yes")
    exports = ask(store, "people", "forget", "Ada", "--yes")["exports"]
    assert exports == sorted(map(str, store.folder.glob("*.csv")))


def test_a_forgotten_name_leaves_the_paths_of_exports_which_are_not_then_called_gone(store, tmp_path):
    run(store, "people", "rename", "Ada", "Ada Lovelace")
    assert ask(store, "export", tmp_path / "Ada_Lovelace_and_Bob.db")["format"] == "backup"
    run(store, "people", "forget", "Ada Lovelace", "--yes")
    assert b"Lovelace" not in store.path.read_bytes()
    assert "*_and_Bob.db (* stands for" in run(store, "people", "forget", "Bob", "--yes")


def test_relabelling_someones_last_enrolment_says_what_is_left_of_them(store):
    result = CliRunner().invoke(app, ["sessions", "relabel", "2", "Ada", "--data", str(store.folder)])
    assert "Bob has no enrolment left" in result.stderr


def test_a_relabelling_that_the_recording_contradicts_is_held_until_it_is_approved(tmp_path):
    store = Store(tmp_path)
    for name, seed in (("Ada", 1), ("Bob", 2), ("Ada again", 1)):
        run(store, "enroll", name, "--source", f"sim:{seed}", "--headless", "--consent")
    assert ask(store, "sessions", "relabel", 3, "Ada")["in_gallery"]

    refused = ask(store, "sessions", "relabel", 2, "Ada")
    assert (refused["held"], refused["in_gallery"], "sessions approve" in refused["error"]) == (True, False, True)
    assert "claimed by Ada, held because" in run(store, "sessions", "held")
    assert [session["in_gallery"] for session in ask(store, "sessions", "approve", 2)] == [True]
    assert ask(store, "sessions", "held") == []
    assert [session["held"] for session in ask(store, "sessions", "unapprove", 2)] == [True]
    assert ask(store, "sessions", "relabel", 2, "Bob")["in_gallery"]


def test_attributes_notes_and_conditions_are_listed_once_there_are_any(store):
    assert "Attributes" not in run(store, "people")
    run(store, "people", "set", "ada", "Hand=left", "motto=a=b")
    run(store, "sessions", "note", store.recordings.save(make_session(condition="random")), "new\nshoes")
    assert ask(store, "people")[0]["attributes"] == {"hand": "left", "motto": "a=b"}
    assert "hand=left, motto=a=b" in run(store, "people")
    last_line = run(store, "sessions").splitlines()[-1]
    assert " random " in last_line and last_line.endswith("new shoes")
    with pytest.raises(CuedIdError, match="not KEY=VALUE"):
        run(store, "people", "set", "Ada", "age=31", "left")
    assert ask(store, "people", "set", "Ada", "motto=")["attributes"] == {"hand": "left"}


def test_the_list_says_who_is_due(store):
    (store.folder / "protocol.toml").write_text("[schedule]\ndays = [0, 7]")
    in_a_week = date.fromisoformat(store.sessions.info(1).day) + timedelta(7)
    assert not ask(store, "people")[0]["due"]["due"]
    assert "day 7 due today" in run(store, "people", "list", "--date", in_a_week)


def test_a_choice_changes_only_what_it_names(store):
    run(store, "people", "prefer", "Ada", "--scoreboard", "--announce")
    chosen = ask(store, "people", "prefer", "Ada", "--no-announce")["preferences"]
    assert (chosen["on_scoreboard"], chosen["named_to_programs"]) == (True, False)


def test_expiry_needs_a_number_of_days_and_asks_first(store):
    with pytest.raises(CuedIdError, match="--days"):
        run(store, "people", "expire")
    store.set_expiry_days(30)
    assert "Nothing has expired after 30 days" in run(store, "people", "expire")
    store.db.change("UPDATE people SET added = '2020-01-01' WHERE name = 'Bob'")
    store.db.change("UPDATE sessions SET started = '2020-01-01' WHERE number = 2")
    with pytest.raises(CuedIdError, match="--yes"):
        run(store, "people", "expire", typed="n\n")
    assert "Bob is forgotten" in run(store, "people", "expire", "--yes")


def test_the_operators_expiry_is_refused_if_it_is_shorter_than_the_study(store):
    store.set_expiry_days(7)
    (store.folder / "protocol.toml").write_text("[schedule]\ndays = [30]")
    with pytest.raises(CuedIdError, match="would erase a study"):
        run(store, "people", "expire", "--yes")
