import unicodedata
from dataclasses import replace
from datetime import timedelta

import pytest

from cuedid_game.errors import CuedIdError
from cuedid_game.storage.people import Consent, clean_name
from tests.storage.examples import CONSENT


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
