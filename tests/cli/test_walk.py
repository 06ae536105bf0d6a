import io
import json
import sys
from functools import partial

import pytest

from cuedid_game.app.admission import consent_now
from cuedid_game.cli.main import main
from cuedid_game.game.protocol import CONSENT
from cuedid_game.skeleton import Joint
from cuedid_game.sources.simulated import walkers
from cuedid_game.storage.store import Store


@pytest.fixture
def walk(tmp_path, monkeypatch, capsys):
    """Runs ``cuedid walk`` without a window on a scratch store, and gives each line of its output as JSON."""
    monkeypatch.setattr(walkers, "SimulatedWalkers", partial(walkers.SimulatedWalkers, day=1))

    def run(*arguments, typed="", code=0):
        options = ["--headless", "--data", tmp_path / "store"] + ["--json"] * ("--json-lines" not in arguments)
        monkeypatch.setattr(sys, "argv", ["cuedid", "walk", *map(str, (*arguments, *options))])
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
        with pytest.raises(SystemExit) as ended:
            main()
        out, err = capsys.readouterr()
        assert ended.value.code == code, err
        return [json.loads(line) for line in out.splitlines()]

    run.store = Store(tmp_path / "store")
    return run


def recording(path, *passes):
    """A table of one row a joint, in which the (seed, walk) ``passes`` cross the view at the same time."""
    rows = [
        (time_s, seed, joint.name, *point)
        for seed, number in passes
        for clip in [walkers.simulated_walk(seed, number, 90)]
        for time_s, pose in zip(clip.times, clip.joints, strict=True)
        for joint, point in zip(Joint, pose, strict=True)
    ]
    path.write_text("\n".join(["time,body,joint,x,y,z", *(",".join(map(str, row)) for row in sorted(rows))]))
    return path


def test_enrolled_walkers_are_named_and_passers_by_leave_nothing(walk):
    for seed, name in ((1, "Ada"), (2, "恵美")):
        assert walk("enroll", name, "--source", f"sim:{seed}", "--consent")[0]["seconds"] >= 20
    before = walk.store.path.read_bytes()
    lines = walk("--source", "sim:2,9,1", "--json-lines")
    assert {line["run"]: line["person"] for line in lines} == {1: "恵美", 2: None, 3: "Ada"}
    assert walk.store.path.read_bytes() == before


def test_nothing_is_stored_without_consent_to_this_use(walk):
    assert "Nobody's walk is enrolled" in walk("--source", "sim:1", code=1)[0]["error"]
    assert "no consent" in walk("enroll", "Ada", "--source", "sim:1", typed="3\n", code=1)[0]["error"]
    assert not walk.store.path.exists()
    walk.store.people.add("Ada", consent_now(CONSENT))
    labels = '{"run": 1, "person": "ada"}\nnonsense\n{"run": 7, "person": "Bo", "consent": true}\n'
    (result,) = walk("--source", "sim:1", "--labels", typed=labels)
    errors = {label["run"]: label["error"] for label in result["labels"]}
    assert "has not agreed" in errors[1] and "one line such as" in errors[None] and "not among" in errors[7]
    assert walk.store.sessions.all() == []


def test_a_label_from_another_program_is_learnt_while_people_go_on_walking(walk):
    label = json.dumps({"run": 1, "person": "Ada", "consent": True})
    (result,) = walk("--source", "sim:1,9,10,11,1", "--labels", typed=label)
    assert {run["run"]: run["person"] for run in result["runs"]} == {1: None, 2: None, 3: None, 4: None, 5: "Ada"}
    assert len(walk.store.sessions.all()) == 1


def test_files_may_hold_several_bodies(walk, tmp_path):
    pair = recording(tmp_path / "pair.csv", (1, 0), (9, 0))
    assert "with --body" in walk("enroll", "Ada", pair, "--consent", code=1)[0]["error"]
    more = [recording(tmp_path / f"{number}.csv", (1, number)) for number in (1, 2)]
    assert len(walk("enroll", "Ada", pair, *more, "--consent", "--body", "1")[0]["sessions"]) == 3
    later = recording(tmp_path / "later.csv", (1, 5), (9, 5))
    runs = walk(later)[0]["runs"]
    assert {(run["file"], run["body"], run["person"]) for run in runs} == {
        (str(later), "1", "Ada"),
        (str(later), "9", None),
    }


def test_options_before_the_command_are_refused(walk):
    assert "Options go after" in walk("--seconds", "1", "enroll", "Ada", code=1)[0]["error"]


def test_a_file_is_enrolled_once_and_under_one_name(walk, tmp_path):
    path = recording(tmp_path / "walk.csv", (1, 0))
    first, again = (walk("enroll", "Ada", path, "--consent")[0]["sessions"] for _ in range(2))
    assert "filed under Ada" in walk("enroll", "Bob", path, "--consent", code=1)[0]["error"]
    assert first == again == [info.id for info in walk.store.sessions.all()]
    assert list(walk.store.people.names().values()) == ["Ada"]


def test_a_walk_that_contradicts_its_name_is_held(walk):
    for seed, name in ((1, "Ada"), (2, "Bo")):
        walk("enroll", name, "--source", f"sim:{seed}", "--consent")
    gallery = walk.store.galleries.entries("simulated", walks=True)
    (held,) = walk("enroll", "Ada", "--source", "sim:2,day=2", code=1)
    assert (held["held"], held["looks_like"]) == (True, "Bo")
    (result,) = walk("--source", "sim:2,day=3", "--labels", typed='{"run": 1, "person": "Ada"}')
    assert [(label["person"], label["held"]) for label in result["labels"]] == [(None, True)]
    assert walk.store.galleries.entries("simulated", walks=True) == gallery


def test_the_axes_that_a_refusal_asks_for_can_be_given(walk, tmp_path):
    path = recording(tmp_path / "walk.csv", (1, 0))
    path.write_text(path.read_text().replace("x,y,z", "x,z,y", 1))
    assert "Give --axes" in walk("enroll", "Ada", path, "--consent", code=1)[0]["error"]
    assert walk("enroll", "Ada", path, "--consent", "--axes=x,z,y")[0]["sessions"]
    assert [run["person"] for run in walk("--source", f"file:{path}", "--axes=x,z,y")[0]["runs"]] == ["Ada"]
