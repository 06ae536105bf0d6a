import sys

import pytest

from cuedid_game.errors import CuedIdError
from cuedid_game.game.protocol import CONSENT, PlayMode, Protocol, Schedule

FOREST = "from sklearn.ensemble import ExtraTreesClassifier\nopen('ran', 'w').close()\nmodel = ExtraTreesClassifier(7)"


def read(text):
    return Protocol.from_toml(text, "p.toml")


@pytest.fixture
def forest(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "forest.py").write_text(FOREST)
    return tmp_path / "ran"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name = " + "[" * 5000, "nested too deeply"),
        ("name = " + "{a = " * 5000, "nested too deeply"),
        ("seed = " + "9" * 5000, "thousands of digits"),
        ("seed = 0x" + "f" * 5000, "thousands of digits"),
        ("seed = 0x" + "f" * 50, "seed: .*less than"),
        ("[[condition]]\nname = 0x" + "f" * 5000, "thousands of digits"),
        ("a" + ".a" * 2000 + " = 1", "nested too deeply"),
        ('[[condition]]\nname = "A"\n[[condition]]\nname = "a"', "more than once"),
        ('[[condition]]\nname = "A"\nmode = "sitting"', "condition 'A': mode: 'sitting' is none of.*seated"),
        ('[[condition]]\nname = "A"\nstrategy = "best"', "condition 'A': strategy"),
        ('[condition]\nname = "A"', r"condition: .*\[\[condition\]\]"),
        ('[identification]\nmethod = "forest"', "'cuedid' or 'paper'"),
        ('[identification]\nresponse_types = "limb"', "method = 'paper'"),
        ("[schedule]\ndays = [7, -1]", "days number 2"),
        ("expire_after_days = 60\n[schedule]\ndays = [30, 90]", "erased between visits"),
        ("expire_after_days = 61\n[schedule]\ndays = [7, 30, 90]", "more than the last day, 90"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_protocol_is_refused_with_its_cause(text, message):
    with pytest.raises(CuedIdError, match=message):
        read(text)


def test_a_condition_changes_only_what_it_states():
    protocol = read(
        '[identification]\nmax_cues = 3\n[[condition]]\nname = "Limbs"\nmethod = "Paper"\nresponse_types = "limb"\n'
        'mode = "Seated,  left arm"'
    )
    settings = protocol.under("limbs").identification
    assert (settings.max_cues, settings.recognizer().method.response_types) == (3, "limb")
    assert protocol.identification.recognizer().method == "cuedid"
    assert protocol.condition[0].mode == PlayMode(posture="seated", arms="left")
    assert read(protocol.to_toml()) == protocol
    with pytest.raises(CuedIdError, match="It has Limbs"):
        protocol.under("legs")


def test_a_stamp_reads_back_whatever_was_applied_to_it():
    stamp = read('[identification]\nmethod = "paper"\nresponse_types = "limb"').with_method("cuedid")
    assert Protocol.model_validate_json(stamp.model_dump_json()) == stamp


def test_a_visit_may_be_a_little_early_and_as_late_as_the_next_allows():
    schedule = Schedule(days=(30, 1, 7))
    days = {0: 0, 1: 1, 4: 1, 5: 7, 27: 7, 28: 30, 400: 30}
    assert {day: schedule.visit_on(day) for day in days} == days


def test_the_consent_says_how_to_erase_and_the_last_releases_is_still_built_in():
    assert "My data" in CONSENT
    assert not Protocol(consent=CONSENT.split(" To see")[0]).has_own_consent
    assert Protocol(consent="I agree.").has_own_consent


def test_only_the_command_line_loads_code(forest):
    protocol = read('[[condition]]\nname = "ours"\n[[condition]]\nname = "mine"\nmethod = "forest.py:model"')
    for refused in (protocol.check_loaded, protocol.under("mine").identification.recognizer):
        with pytest.raises(CuedIdError, match="never runs by itself"):
            refused()
    with pytest.raises(CuedIdError, match="no such field"):
        read('[identification]\n_loaded = {"forest.py:model" = 1}')
    assert not forest.exists()

    loaded = protocol.with_method("forest.py:model")
    assert loaded.under("mine").identification.recognizer().method.n_estimators == 7
    assert loaded.under("ours").identification.recognizer().method == "cuedid"
    with pytest.raises(CuedIdError, match="never runs by itself"):
        Protocol.model_validate_json(loaded.model_dump_json()).check_loaded()


@pytest.mark.parametrize(
    "method", ["forest.py", "sklearn.ensemble:ExtraTreesClassifier", "forest.py:ExtraTreesClassifier"]
)
def test_a_method_is_an_object_or_what_makes_one(forest, method):
    assert type(Protocol().with_method(method).identification.recognizer().method).__name__ == "ExtraTreesClassifier"


@pytest.mark.parametrize(
    ("method", "message"),
    [
        ("trees.py:model", "no file trees.py"),
        ("forest.py:tree", "nothing called 'tree'"),
        ("broken.py", r"ZeroDivisionError.*broken.py, line 2"),
        ("no_such_module:model", "No module named"),
        ("math:pi", "is a float"),
    ],
)
def test_a_method_that_does_not_load_says_why(forest, method, message):
    forest.with_name("broken.py").write_text("\n1 / 0")
    with pytest.raises(CuedIdError, match=message):
        Protocol().with_method(method)
