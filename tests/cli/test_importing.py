import json
import sqlite3
from contextlib import closing

import numpy as np
import pytest
from typer.testing import CliRunner

from cuedid_game.app.importing import Importer, Naming
from cuedid_game.app.models import Models
from cuedid_game.app.simulation import simulated_enrolment
from cuedid_game.cli.main import app
from cuedid_game.errors import CuedIdError
from cuedid_game.game.protocol import Protocol
from cuedid_game.skeleton import SourceKind
from cuedid_game.storage.erasure import forget
from cuedid_game.storage.store import Store
from tests.storage.examples import enrol
from tests.storage.tables.examples import headerless_rows, labelled_rows, long_rows, movement, save, seconds, wide_rows
from tests.storage.test_faults import kill_after, moments

AS_ADA = ("--person", "Ada", "--consent")


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "data")


@pytest.fixture
def wave(tmp_path):
    return save(tmp_path / "wave.csv", wide_rows(movement()))


def run(store, *words, typed=None):
    data = ["--data", store.folder] if store else []
    return CliRunner().invoke(app, list(map(str, [*words, *data])), input=typed, catch_exceptions=False)


def ask(store, *words):
    return json.loads(run(store, *words, "--json").stdout)


def test_inspect_describes_a_table(wave):
    facts = ask(None, "inspect", wave)
    assert (facts["frames"], facts["layout"], facts["unit"], len(facts["joints"])) == (12, "kinect-v2", "m", 25)
    assert "frames             12\n" in run(None, "inspect", wave).stdout


def test_inspect_warns_of_what_import_refuses(store, tmp_path):
    path = save(tmp_path / "t.csv", wide_rows(movement() * (1, -1, 1)))
    assert "upside down" in run(None, "inspect", path).stderr
    assert "upside down" in ask(store, "import", path)["error"]
    assert not store.path.exists()


def test_an_import_joins_the_gallery_with_its_cue_and_day(store, wave):
    assert ask(store, "import", wave, *AS_ADA, "--cue", "Wave", "--date", "2024-02-01")["added"] == 1
    gallery, ada = store.galleries.responses(SourceKind.KINECT), store.people.get("ada")
    assert (gallery.people, gallery.cues, gallery.visits) == ([ada.id], ["wave"], ["2024-02-01"])
    np.testing.assert_allclose(gallery.clips[0].joints, movement(), atol=1e-6)
    assert len(store.people.consents(ada.id)) == 1
    assert forget(store, ada.id).exports == [str(wave)]


def test_consent_is_asked_once(store, wave, tmp_path):
    for typed in ("n\n", ""):
        with pytest.raises(CuedIdError, match="--consent"):
            run(store, "import", wave, "--person", "Ada", typed=typed)
    assert not store.path.exists()
    assert "stick figure" in run(store, "import", wave, "--person", "Ada", typed="y\n").stderr
    again = run(store, "import", save(tmp_path / "b.csv", wide_rows(movement(seed=1))), "--person", "ADA")
    assert "Ada is enrolled already" in again.stderr
    assert (len(store.people.all()), len(store.sessions.all())) == (1, 2)


def test_the_consent_that_is_stored_is_the_studys(store, wave):
    store.folder.mkdir()
    (store.folder / "protocol.toml").write_text('consent = "Approval 12: I agree."')
    result = run(store, "import", wave, "--person", "Ada", "--json", typed="y\n")
    assert "Approval 12" in result.stderr and result.stdout.startswith("{")
    assert [consent.wording for consent in store.people.consents(store.people.get("Ada").id)] == [
        "Approval 12: I agree."
    ]


@pytest.mark.parametrize("day", ["0001-01-01", "9999-12-31"])
def test_an_impossible_date_is_refused(store, wave, day):
    with pytest.raises(CuedIdError, match="and today"):
        run(store, "import", wave, "--date", day)


def test_a_stored_session_is_not_passed_off_as_someone_elses(store, tmp_path):
    enrol(store, "Ada")
    enrol(store, "Bob")
    run(store, "sessions", "export", 2, tmp_path / "bob.cuedid")
    assert "is session 2 already" in ask(store, "import", tmp_path / "bob.cuedid", *AS_ADA)["error"]
    assert "People added: 1." in run(Store(tmp_path / "other"), "import", tmp_path / "bob.cuedid", *AS_ADA).stdout


def test_a_namesake_is_kept_apart_on_request(store, wave, tmp_path):
    run(store, "import", wave, *AS_ADA)
    others = [save(tmp_path / f"{seed}.csv", wide_rows(movement(seed=seed))) for seed in (1, 2)]
    run(store, "import", *others, *AS_ADA, "--new")
    assert [len(store.sessions.all(person.id)) for person in store.people.all()] == [1, 2]


def test_importing_twice_adds_nothing_however_the_copy_was_saved(store, tmp_path):
    exact = movement() + np.random.default_rng(0).uniform(-5e-4, 5e-4, (12, 25, 3))
    copies = [
        save(tmp_path / "a.csv", wide_rows(exact)),
        save(tmp_path / "b.csv", long_rows((exact * 1000).round(), seconds() * 1000), ";", ","),
        save(tmp_path / "c.csv", headerless_rows(exact)),
        save(tmp_path / "d.csv", wide_rows(exact[:, :12])),
    ]
    assert [ask(store, "import", path, *AS_ADA)["added"] for path in [*copies, copies[0]]] == [1, 0, 0, 0, 0]
    assert "filed under Ada" in ask(store, "import", copies[1], "--person", "Bob", "--consent")["error"]
    assert (len(store.people.all()), len(store.sessions.all())) == (1, 1)


def test_a_recording_of_nobody_can_be_enrolled_later(store, wave):
    run(store, "import", wave)
    assert (len(store.sessions.all()), len(store.galleries.responses(SourceKind.KINECT))) == (1, 0)
    run(store, "import", wave, *AS_ADA)
    assert (len(store.sessions.all()), len(store.galleries.responses(SourceKind.KINECT))) == (1, 1)


def test_a_bad_file_keeps_no_other_out(store, wave, tmp_path):
    bad, short = save(tmp_path / "bad.csv", [["nothing"]]), save(tmp_path / "short.csv", wide_rows(movement(3)))
    result = run(store, "import", bad, tmp_path / "absent.csv", short, wave, *AS_ADA, "--json")
    assert result.exit_code == 1
    assert [bool(file["error"]) for file in json.loads(result.stdout)["files"]] == [True, True, True, False]
    assert len(store.sessions.all()) == 1


def test_an_interruption_leaves_no_half_import(store, wave, monkeypatch):
    def interrupt(*arguments):
        raise SystemExit

    monkeypatch.setattr(Store, "log_export", interrupt)  # the last step before the commit
    run(store, "import", wave, *AS_ADA)
    assert store.people.all() == store.sessions.all() == []


def test_of_several_bodies_only_the_named_one_is_enrolled(store, tmp_path):
    rows = [[body, *row] for body in (7, 8) for row in wide_rows(movement(seed=body))[1:]]
    path = save(tmp_path / "two.csv", [["body", *wide_rows(movement())[0]], *rows])
    assert "--body" in ask(store, "import", path, *AS_ADA)["error"]
    assert "no body '9'" in ask(store, "import", path, *AS_ADA, "--body", 9)["error"]
    run(store, "import", path, *AS_ADA, "--body", 8)
    (clip,) = store.galleries.responses(SourceKind.KINECT).clips
    np.testing.assert_allclose(clip.joints, movement(seed=8), atol=1e-6)


def test_exported_poses_come_back_as_a_body_for_each_session(store, tmp_path):
    run(store, "import", *(save(tmp_path / f"{n}.csv", wide_rows(movement(seed=n))) for n in range(2)))
    run(store, "export", tmp_path / "out", "--format", "csv")
    other, poses = Store(tmp_path / "other"), tmp_path / "out" / "poses.csv"
    assert ask(store, "import", poses)["added"] == 0
    assert "2 bodies" in ask(other, "import", poses, *AS_ADA)["error"]
    assert ask(other, "import", poses, *AS_ADA, "--body", "all")["added"] == 2


def test_two_imports_that_begin_together_add_one_person_and_one_session(store, wave):
    importers = [Importer(store, Protocol(), Naming("Ada"), lambda met: met[0].agree()) for _ in range(2)]
    assert [(len(result.added), result.error) for result in (one.take(wave) for one in importers)] == [
        (1, None),
        (0, None),
    ]
    assert len(store.people.all()) == 1


def import_all(folder, paths):
    run(Store(folder), "import", *paths, *AS_ADA)


def test_a_kill_at_any_moment_leaves_whole_files_and_a_second_run_adds_the_rest(tmp_path):
    paths = [save(tmp_path / f"{seed}.csv", wide_rows(movement(seed=seed))) for seed in range(3)]
    for n, moment in enumerate(moments(import_all, tmp_path / "trial run", paths)):
        kill_after(moment, import_all, tmp_path / str(n), paths)
        store = Store(tmp_path / str(n))
        assert len(store.people.all()) == min(len(store.sessions.all()), 1)
        import_all(store.folder, paths)
        assert list(map(len, store.galleries.responses(SourceKind.KINECT).clips)) == [12, 12, 12]


def test_a_long_recording_becomes_responses_that_span_no_gap(store, tmp_path):
    joints = movement(400)
    joints[:10] = joints[100:130] = 0
    run(store, "import", save(tmp_path / "t.csv", wide_rows(joints)), *AS_ADA)
    assert list(map(len, store.galleries.responses(SourceKind.KINECT).clips)) == [90, 90, 90, 90]


def test_a_kinect_v1_has_a_gallery_of_its_own(store, tmp_path):
    path = save(tmp_path / "t.csv", headerless_rows(movement(n_joints=20)))
    assert "Kinect v1" in ask(store, "import", path, "--kind", "kinect")["error"]
    run(store, "import", path, *AS_ADA)
    assert store.galleries.responses(SourceKind.KINECT_V1).clips[0].layout == "kinect-v1"


@pytest.mark.parametrize(("name", "words"), [("all.sqlite", ()), ("one.cuedid", ("--session", 1))])
def test_backups_and_session_files_go_out_and_come_in(store, tmp_path, name, words):
    enrol(store, "Ada")
    other, path = Store(tmp_path / "other"), tmp_path / name
    run(store, "export", path, *words)
    assert ask(None, "inspect", path)["frames"] == 24
    assert [ask(other, "import", path)["added"] for _ in range(2)] == [1, 0]
    assert (other.people.all(), other.sessions.all()) == (store.people.all(), store.sessions.all())
    assert ask(other, "import", path, "--person", "Bob", "--consent")["error"]
    assert len(other.people.all()) == 1
    path.write_bytes(path.read_bytes()[:1000])
    assert "damaged" in ask(other, "import", path)["error"]


def test_a_guardians_consent_is_stored_as_theirs(store, wave):
    ask(store, "import", wave, *AS_ADA, "--guardian")
    assert [consent.guardian for consent in store.people.consents(store.people.get("Ada").id)] == [True]


def test_a_replayed_table_has_no_session_id(store, wave):
    assert ask(store, "replay", wave, "--headless")["session"] is None


def played(path, *visits):
    """A study's table of simulated games, each given as a name, a date, and the seed and day of its player."""
    rows = []
    for name, date, seed, day in visits:
        game = simulated_enrolment(seed, day)
        for trial in (trial for trial in game.trials if trial.usable):
            clip = game.response(trial)
            header, *frames = wide_rows(clip.joints.round(4), (clip.times - clip.times[0]).round(3).tolist())
            rows += [[name, date, trial.key, trial.index, *frame] for frame in frames]
    return save(path, [["person", "date", "gesture", "trial", *header], *rows])


def test_one_table_enrols_everyone_and_each_day_is_a_visit(store, tmp_path):
    labels = [(name, day, cue) for day in ("2024-02-01", "2024-02-08") for name in ("Ada", "Bob") for cue in ("a", "b")]
    path = save(tmp_path / "lab.csv", labelled_rows(["person", "date", "gesture"], *labels))
    assert "consent of Ada and Bob" in ask(store, "import", path)["error"]
    assert not store.path.exists()
    assert "Have Ada and Bob all agreed" in run(store, "import", path, typed="y\n").stderr
    gallery, names = store.galleries.responses(SourceKind.KINECT), store.people.names()
    assert sorted(zip(map(names.get, gallery.people), gallery.visits, gallery.cues, strict=True)) == sorted(labels)
    assert (len(store.sessions.all()), ask(store, "import", path)["added"]) == (4, 0)
    assert forget(store, store.people.get("Bob").id).exports == [str(path)]


def test_one_persons_two_dates_are_two_visits_with_their_conditions(store, tmp_path):
    rows = labelled_rows(["date", "Condition"], ("03/02/2024", "shod"), ("04/02/2024", "barefoot"))
    path = save(tmp_path / "t.csv", rows)
    assert "--date-order" in ask(store, "import", path, *AS_ADA)["error"]
    assert "--date-order" in run(None, "inspect", path).stderr
    run(store, "import", path, *AS_ADA, "--date-order", "dmy")
    visits = [(str(info.day), info.condition) for info in store.sessions.all()]
    assert visits == [("2024-02-03", "shod"), ("2024-02-04", "barefoot")]
    assert run(store, "replay", path, "--headless").exit_code == 0


def test_a_table_that_names_people_can_be_taken_in_without_enrolling_them(store, tmp_path):
    one = save(tmp_path / "one.csv", labelled_rows(["subject"], [215]))
    two = save(tmp_path / "two.csv", labelled_rows(["who"], ["Eve"], ["Ada"], ["Bob"]))
    assert ask(store, "import", one)["added"] == 1
    assert ask(store, "import", two, "--column", "person=who", "--nobody")["added"] == 2
    assert store.people.all() == []


def test_a_table_goes_in_whole_or_not_at_all(store, wave, tmp_path):
    run(store, "import", wave, *AS_ADA)
    header, *rows = labelled_rows(["person"], ["Eve"], ["Bob"])
    bad, good = (
        save(tmp_path / "bad.csv", [header, *rows[12:], *rows[:12]]),
        save(tmp_path / "b.csv", [header, *rows[12:]]),
    )
    assert "filed under Ada" in ask(store, "import", bad, good, "--consent")["error"]
    assert [(person.name, len(store.sessions.all(person.id))) for person in store.people.all()] == [
        ("Ada", 1),
        ("Bob", 1),
    ]


def test_claims_are_checked_and_look_alikes_are_named(store, tmp_path):
    first = [(name, "2024-02-01", seed, 0) for seed, name in enumerate(("Ada", "Bob", "Cy"))]
    run(store, "import", played(tmp_path / "a.csv", *first), "--consent")
    later = played(
        tmp_path / "b.csv", ("Bob", "2024-02-08", 1, 1), ("Ada", "2024-02-08", 7, 0), ("Di", "2024-02-08", 2, 1)
    )
    result = run(store, "import", later, "--consent")
    assert result.exit_code == 1
    assert [info.person for info in store.sessions.held()] == [store.people.get("Ada").id]
    assert "was not added to Ada" in result.stderr and "Di moves like Cy" in result.stderr


def test_many_people_and_many_files_take_few_fits(store, tmp_path, monkeypatch):
    fits = []
    monkeypatch.setattr(Models, "get", lambda *arguments, **options: fits.append(1))
    path = save(tmp_path / "lab.csv", labelled_rows(["person"], *([f"P{n}"] for n in range(60))))
    assert ask(store, "import", path, "--consent")["added"] == 60
    assert len(fits) < 25
    fits.clear()
    run(store, "import", *(save(tmp_path / f"{n}.csv", wide_rows(movement(seed=n))) for n in range(60, 65)), *AS_ADA)
    assert len(fits) == 1


def test_inspect_names_the_damage_in_a_backup(store, tmp_path):
    enrol(store, "Ada")
    run(store, "export", path := tmp_path / "all.sqlite")
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("UPDATE chunks SET crc = crc + 1")
    assert "damaged" in ask(None, "inspect", path)["notes"][0]
