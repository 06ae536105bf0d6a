import unicodedata
from dataclasses import replace
from datetime import timedelta

import pytest

from cuedid_game.errors import CuedIdError
from cuedid_game.game.protocol import PlayMode
from cuedid_game.storage.erasure import forget
from cuedid_game.storage.people import Consent, Preferences, clean_name
from cuedid_game.storage.sessions import Hold
from tests.storage.examples import CONSENT, enrol, identify, make_session


@pytest.mark.parametrize(
    ("name", "typed"),
    [
        ("Zoë  Ray", unicodedata.normalize("NFD", " ZOË ray ")),
        ("Straße", "STRASSE"),
        ("Οδυσσέας", "ΟΔΥΣΣΈΑΣ"),
        ("山田 太郎", "山田\u3000太郎"),
        ("Ada", "\ufeffＡｄａ"),
        ("O'Neil; DROP TABLE people", "o'neil; drop table people"),
    ],
)
def test_a_name_is_found_however_it_is_typed(store, name, typed):
    person = store.people.add(name, CONSENT)
    store.people.add("Zoe Ray", CONSENT)
    assert store.people.named(typed) == [person]
    assert store.people.get(typed) == store.people.get(person.id) == store.people.get(person.id[:8]) == person


@pytest.mark.parametrize("name", ["", " \n", "\u200b", "...", "a" * 101, "Ada\x1b[2J", "Ada\0", "\udcff", "(Stranger)"])
def test_absurd_names_are_refused(name):
    with pytest.raises(CuedIdError):
        clean_name(name)


def test_cleaning_keeps_the_joiners_that_scripts_spell_with():
    assert clean_name(" علی\u200cرضا\u202e ") == "علی\u200cرضا"


def test_namesakes_stay_apart_and_must_be_given_by_id(store):
    first, second = store.people.add("Ada", CONSENT), store.people.add("ada", CONSENT)
    with pytest.raises(CuedIdError, match=f"{first.id[:8]}.*{second.id[:8]}"):
        store.people.get("Ada")
    store.people.rename(second.id, "Ada B")
    assert store.people.get("Ada") == first


def test_consent_is_to_a_wording(store):
    child = store.people.add("Ada", CONSENT)
    assert store.people.has_consented(child.id, CONSENT.wording.replace(" ", "\r\n"))
    assert not store.people.has_consented(child.id, "Something new.")
    by_guardian = Consent("Something new.", CONSENT.given + timedelta(days=1), guardian=True, guardian_name="Bea")
    store.people.record_consent(child.id, by_guardian)
    assert store.people.consents(child.id) == [CONSENT, by_guardian]


def test_nobody_is_added_without_their_consent_being_stored(store):
    with pytest.raises(CuedIdError):
        store.people.add("Ada", replace(CONSENT, guardian=True, guardian_name="\0"))
    assert store.people.all() == []


def test_only_the_best_score_is_kept(store):
    ada = store.people.add("Ada", CONSENT).id
    assert store.people.best_score(ada) is None
    for score in (200, 900, 400):
        store.people.record_score(ada, score)
    assert store.people.best_score(ada) == 900


def test_each_mode_has_its_best_and_only_those_who_chose_so_are_named_beside_it(store):
    ada, bob = (store.people.add(name, CONSENT).id for name in ("Ada", "Bob"))
    for person, score, mode in ((ada, 300, ""), (bob, 500, ""), (ada, 90, "seated")):
        store.people.record_score(person, score, mode)
    store.people.set_preferences(ada, on_scoreboard=True)
    assert store.people.standings() == [(bob, None, 500), (ada, "Ada", 300)]
    store.people.set_best(ada, None)
    assert store.people.bests(ada) == {"seated": 90}


def test_the_mode_is_the_one_enrolled_in_until_another_is_chosen(store):
    one_armed = PlayMode(arms="left", slow=True)
    ada, _ = enrol(store, "Ada", mode=one_armed)
    store.people.set_preferences(ada, language="de", difficulty=2.5)
    assert store.people.preferences(ada) == Preferences(mode=one_armed, language="de", difficulty=2.5)
    store.people.set_preferences(ada, mode=PlayMode(), language=None)
    assert store.people.preferences(ada) == Preferences(difficulty=2.5)


def test_an_attribute_is_one_however_its_key_is_typed(store):
    ada = store.people.add("Ada", CONSENT).id
    for key, value in (("Hand", "right"), (" hand ", " left"), ("age", "31"), ("AGE", "")):
        store.people.set_attribute(ada, key, value)
    assert store.people.all_attributes() == {ada: {"hand": "left"}}


def test_numbers_and_pseudonyms_stay_and_are_never_given_again(store):
    ids = [store.people.add(str(n), CONSENT).id for n in range(20)]
    first = store.people.pseudonyms()
    assert sorted(first.values()) == [f"P{n:03}" for n in range(1, 21)]
    assert list(first) != ids
    forget(store, ids[-1])
    newcomer = store.people.add("Ada", CONSENT)
    del first[ids[-1]]
    assert (newcomer.number, store.people.pseudonyms()) == (21, first | {newcomer.id: "P021"})


def test_a_person_sees_what_is_kept_of_them_and_of_nobody_else(store, tmp_path):
    (ada, enrolment), (bob, _) = enrol(store, "Ada"), enrol(store, "Bob")
    identify(store, {ada: 1.0}, named=ada)
    store.recordings.save(make_session(), ada, Hold("undecided"))
    store.log_export(tmp_path / "hers", [enrolment])
    store.log_export(tmp_path / "his", [bob])
    kept = store.personal_data(ada)
    assert (kept.n_sessions, kept.n_visits, kept.n_held, kept.n_copies, kept.consents) == (2, 1, 1, 1, [CONSENT])
