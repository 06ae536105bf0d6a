import json
import subprocess
import sys
from itertools import permutations
from pathlib import Path

import pytest

from cuedid_game.cli.main import main
from cuedid_game.skeleton import SourceKind
from cuedid_game.storage.database import StoreError
from cuedid_game.storage.recordings import Recordings
from cuedid_game.storage.session_file import write_session
from cuedid_game.storage.store import Store
from tests.real_data import real_data
from tests.venue import enrol_directly, played

NAMES = ["Ada", "Bo", "Chloé", "Дима", "恵美", "[b]=1+1"]
RECORDINGS = sorted((Path(__file__).parents[2] / "recordings").glob("*.cuedid"))
VERDICT_KEYS = ("session", "outcome", "person", "probability", "cues")


@pytest.fixture
def cuedid(tmp_path, monkeypatch, capsys):
    """Runs a command without a window on a scratch store. Gives its JSON, and keeps its messages in ``said``."""

    def run(*arguments, typed="", code=0):
        monkeypatch.setattr(sys, "argv", ["cuedid", *map(str, arguments), "--data", str(tmp_path), "--json"])
        sys.argv += ["--headless"] * (arguments[0] in ("enroll", "identify", "verify", "replay", "demo"))
        monkeypatch.setattr(sys.stdin, "readline", lambda: typed, raising=False)
        with pytest.raises(SystemExit) as ended:
            main()
        out, run.said = capsys.readouterr()
        assert ended.value.code == code, run.said
        return json.loads(out)

    return run


@pytest.fixture
def same_days(monkeypatch):
    """``sim:SEED`` comes on a new day each time. Here those days are 1, 2, 3 and so on, so that tests repeat."""
    from cuedid_game.sources.simulated import player

    days, real = iter(range(1, 1000)), player.SimulatedPlayer
    monkeypatch.setattr(
        player, "SimulatedPlayer", lambda seed, day=None: real(seed, next(days) if day is None else day)
    )


def test_six_players_enrol_are_identified_and_their_replays_agree(cuedid, same_days, tmp_path):
    for seed, name in enumerate(NAMES, 1):
        assert cuedid("enroll", name, "--consent", "--source", f"sim:{seed}")["responses"] == 15
    for seed, name in enumerate(NAMES, 1):
        live = cuedid("identify", "--source", f"sim:{seed}")
        assert (live["outcome"], live["person"], live["source"]) == ("known", name, "simulated")
        replayed = cuedid("replay", live["session"])
        assert [replayed[key] for key in VERDICT_KEYS] == [live[key] for key in VERDICT_KEYS]
        assert replayed["same_hits"]

    stranger = cuedid("identify", "--source", "sim:77")
    assert stranger["person"] is None
    assert cuedid("replay", stranger["session"])["outcome"] == stranger["outcome"]


def test_the_papers_method_plays_too(cuedid, same_days, tmp_path):
    enrol_directly(tmp_path, NAMES[:1], SourceKind.SIMULATED)
    (tmp_path / "protocol.toml").write_text('[identification]\nmethod = "paper"')
    verdict = cuedid("identify", "--source", "sim:1")
    assert verdict["person"] == "Ada" and "cannot tell a stranger" in verdict["note"]


def test_rescoring_uses_todays_gallery_and_says_so(cuedid, same_days, tmp_path):
    enrol_directly(tmp_path, NAMES[:2], SourceKind.SIMULATED)
    session = cuedid("identify", "--source", "sim:3")["session"]
    cuedid("enroll", "Cy", "--consent", "--source", "sim:3")
    assert cuedid("replay", session)["person"] is None
    again = cuedid("replay", session, "--rescore")
    assert (again["person"], again["rescored"]) == ("Cy", True)


def test_with_nobody_enrolled_identify_says_what_to_do(cuedid):
    assert "cuedid enroll" in cuedid("identify", "--source", "sim:1", code=1)["error"]


def test_enrolment_asks_for_consent_and_silence_is_no(cuedid, tmp_path):
    assert "--consent" in cuedid("enroll", "Ada", "--source", "sim:1", code=1)["error"]
    assert list(tmp_path.iterdir()) == []
    assert cuedid("enroll", "Ada", "--source", "sim:1", typed="yes\n")["person"] == "Ada"


def test_an_existing_name_adds_to_that_person_unless_a_new_one_is_asked_for(cuedid, same_days, tmp_path):
    (first,) = enrol_directly(tmp_path, ["Chloé"], SourceKind.SIMULATED)
    assert cuedid("enroll", "CHLOE\u0301", "--source", "sim:1")["id"] == first
    assert "adds to that person" in cuedid.said
    assert "--new" in cuedid.said
    twin = cuedid("enroll", "Chloé", "--new", "--consent", "--source", "sim:1")
    assert (twin["id"] != first, twin["looks_like"]) == (True, "Chloé")


def test_a_killed_enrolment_keeps_its_responses_and_resumes(cuedid, tmp_path):
    (tmp_path / "protocol.toml").write_text("[enrolment]\nrepetitions = 100\nrest_s = 0")
    command = ["enroll", "Ada", "--consent", "--source", "sim:1", "--headless", "--data", str(tmp_path)]
    with subprocess.Popen([sys.executable, "-m", "cuedid_game", *command], stderr=subprocess.PIPE, text=True) as game:
        n_announced = sum("hit" in game.stderr.readline() for _ in range(20))
        game.kill()
    with Store(tmp_path) as store:
        (info,) = store.sessions.all()
        assert not info.finished
        assert info.n_responses >= n_announced - 1
        assert (
            len(store.recordings.unfinished_enrolment(info.person, SourceKind.SIMULATED).remaining())
            <= 1500 - info.n_responses
        )


@pytest.mark.parametrize("source", ["sim:x", "laser", "kinect", "file:missing.csv"])
def test_a_source_that_cannot_open_is_a_refusal(cuedid, source):
    assert cuedid("enroll", "Ada", "--consent", "--source", source, code=1)["error"]


def test_options_before_the_command_are_refused_rather_than_ignored(cuedid):
    assert "after the command" in cuedid("--slow", "identify", code=1)["error"]


def test_the_demo_knows_its_cast_and_not_the_stranger(cuedid, tmp_path):
    visits = cuedid("demo")["identifications"]
    assert [visit["person"] for visit in visits] == [visit["player"] for visit in visits]
    assert visits[-1]["outcome"] == "stranger"
    assert list(tmp_path.iterdir()) == []


def test_the_shipped_recordings_replay_with_no_store(cuedid):
    replays = [cuedid("replay", path) for path in RECORDINGS]
    assert [replay["outcome"] for replay in replays] == [None, "known", "stranger"]
    assert all(replay["same_hits"] and replay["source"] == "simulated" for replay in replays)


def test_the_printed_protocol_reads_back_the_same(cuedid, tmp_path):
    printed = subprocess.run(
        [sys.executable, "-m", "cuedid_game", "protocol", "--data", tmp_path], capture_output=True, check=True
    )
    (tmp_path / "mine.toml").write_bytes(printed.stdout)
    assert cuedid("protocol", tmp_path / "mine.toml") == cuedid("protocol")


def test_real_kinect_frames_pass_through_the_game(cuedid, tmp_path):
    path = real_data("exports/headerless-xyz-state.csv")
    assert cuedid("replay", path)["frames"] > 100
    (tmp_path / "protocol.toml").write_text("seed = 0")  # the recorded person happens to hit some first cues
    cuedid("enroll", "Ada", "--consent", "--source", f"file:{path}", code=1)
    with Store(tmp_path) as store:
        assert store.recordings.trials(1)
    assert cuedid("replay", 1)["same_hits"]


def test_a_mistyped_option_and_ctrl_c_are_refusals_in_json_too(cuedid, monkeypatch):
    assert "--sorce" in cuedid("identify", "--sorce", "sim:1", code=2)["error"]

    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("cuedid_game.cli.launch.Launch.run", interrupt)
    assert "Ctrl-C" in cuedid("identify", "--source", "sim:1", code=130)["error"]


@pytest.fixture
def family(tmp_path):
    return enrol_directly(tmp_path, NAMES[:3], SourceKind.SIMULATED)


def test_verify_exits_0_for_that_person_alone(cuedid, family):
    assert cuedid("verify", "ada", "--source", "sim:1,day=1")["verified"]
    for seed in (2, 77):
        other = cuedid("verify", "Ada", "--source", f"sim:{seed},day=1", code=1)
        assert (other["verified"], other["person"]) == (False, None)
    assert "Nobody called" in cuedid("verify", "Zoë", "--source", "sim:1", code=1)["error"]


@pytest.mark.parametrize("options", [(), ("--refresh",)])
def test_a_name_on_the_command_line_does_not_outweigh_the_recording(cuedid, family, tmp_path, options):
    held = cuedid("enroll", "Ada", *options, "--source", "sim:2,day=1", code=1)
    assert (held["held"], held["added_to"], held["looks_like"]) == (True, False, "Bo")
    assert "sessions approve" in held["error"]
    assert [info.in_gallery for info in Store(tmp_path).sessions.all()] == [True, True, True, False]


def test_files_are_weighed_in_any_order_and_their_disagreement_is_told(cuedid, family, tmp_path):
    store, files = Store(tmp_path), {}
    for name, seed, day in [("ada", 1, 1), ("ada again", 1, 2), ("bo", 2, 1)]:
        files[name] = tmp_path / f"{name}.cuedid"
        write_session(store, store.recordings.save(played(seed, day, SourceKind.SIMULATED)), files[name])
    alike = [cuedid("identify", *order) for order in permutations([files["ada"], files["ada again"]])]
    assert [(one["person"], one["disagree"]) for one in alike] == [("Ada", False)] * 2
    assert alike[0]["probability"] == pytest.approx(alike[1]["probability"])
    for order in permutations([files["ada"], files["bo"]]):
        mixed = cuedid("identify", *order)
        assert (mixed["outcome"], mixed["person"], mixed["disagree"]) == ("undecided", None, True)
        assert {one["person"] for one in mixed["files"]} == {"Ada", "Bo"}
    cuedid("verify", "Ada", files["ada"])
    cuedid("verify", "Ada", files["ada"], files["bo"], code=1)


def test_a_full_disk_costs_the_recording_and_not_the_verdict(cuedid, family, monkeypatch):
    def fail(*_):
        raise StoreError("The disk is full.")

    monkeypatch.setattr(Recordings, "begin", fail)
    told = cuedid("identify", "--source", "sim:1,day=1")
    assert (told["person"], told["session"]) == ("Ada", None)
    assert "disk is full" in cuedid.said and "no session" not in cuedid.said
    assert "disk is full" in cuedid("identify", "--truth", "Ada", "--source", "sim:1,day=1", code=1)["error"]
    assert "disk is full" in cuedid("enroll", "Ada", "--source", "sim:1,day=1", code=1)["error"]


def test_a_dated_visit_plays_its_condition_and_a_full_set(cuedid, tmp_path):
    protocol = '[schedule]\ndays = [0, 7]\n[[condition]]\nname = "chance"\nstrategy = "random"\n'
    (tmp_path / "protocol.toml").write_text(protocol + '[[condition]]\nname = "gain"\n')
    cuedid("enroll", "Ada", "--consent", "--source", "sim:1", "--date", "2026-03-01", "--note", "Sore knee")
    visit = cuedid("identify", "--truth", "Ada", "--source", "sim:1", "--date", "2026-03-08", "--condition", "gain")
    assert visit["condition"] == "gain" and visit["verdict_after"] <= 7 and len(set(visit["cues"])) == 15
    assert [(info.day, info.note) for info in Store(tmp_path).sessions.all()] == [
        ("2026-03-01", "Sore knee"),
        ("2026-03-08", None),
    ]
