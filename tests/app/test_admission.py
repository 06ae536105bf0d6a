from dataclasses import replace
from uuid import uuid4

import pytest

from cuedid_game.app import admission as admissions
from cuedid_game.app.admission import Admission, consent_now
from cuedid_game.app.models import Models
from cuedid_game.errors import CuedIdError
from cuedid_game.game.protocol import BUILT_IN_CONSENTS, CONSENT, IdentificationSettings
from cuedid_game.recognition.verdict import Outcome, Verdict
from cuedid_game.skeleton import SourceKind
from cuedid_game.storage.store import Store
from tests.venue import enrol_directly, played

ADA, BO, STRANGER = 1, 2, 9


@pytest.fixture
def store(tmp_path):
    enrol_directly(tmp_path, ["Ada", "Bo", "Cy"])
    return Store(tmp_path)


def admission(store, name, method="cuedid", **options):
    admission = Admission(store, Models(store, IdentificationSettings(method=method)), CONSENT, name, **options)
    admission.agree()
    return admission


def gallery(store):
    return [info.number for info in store.sessions.all() if info.in_gallery]


@pytest.mark.parametrize("vouched", [False, True])
def test_a_true_claim_joins(store, vouched):
    admitted = admission(store, "ada", vouched=vouched).admit([played(ADA, day=1)])
    assert (admitted.held, admitted.warnings, gallery(store)) == ({}, [], [1, 2, 3, 4])


@pytest.mark.parametrize("method", ["cuedid", "paper"])
@pytest.mark.parametrize("player", [BO, STRANGER])
def test_a_contradicted_claim_is_held_even_on_an_operators_word_and_whatever_the_method(store, player, method):
    n_consents = len(store.people.consents(store.people.get("Ada").id))
    admitted = admission(store, "Ada", method, vouched=True).admit([played(player, day=1)])
    assert list(admitted.held.values()) == [admissions.CONTRADICTED]
    assert (admitted.lookalike and admitted.lookalike.name) == ("Bo" if player == BO else None)
    assert gallery(store) == [1, 2, 3]
    assert len(store.people.consents(admitted.person.id)) == n_consents
    store.sessions.approve(4)
    assert gallery(store) == [1, 2, 3, 4]


@pytest.mark.parametrize(("vouched", "held"), [(True, []), (False, [admissions.NOTHING_TO_COMPARE])])
def test_only_an_operator_can_add_another_kind_of_source(store, vouched, held):
    admitted = admission(store, "Ada", vouched=vouched).admit([played(ADA, day=1, kind=SourceKind.WEBCAM)])
    assert list(admitted.held.values()) == held


@pytest.mark.parametrize(("vouched", "held"), [(True, []), (False, [admissions.UNDECIDED])])
def test_only_an_operator_can_add_what_the_check_cannot_tell(store, monkeypatch, vouched, held):
    monkeypatch.setattr(admissions, "judge", lambda *_: Verdict(Outcome.UNDECIDED, None, 0.5))
    assert list(admission(store, "Ada", vouched=vouched).admit([played(ADA, day=1)]).held.values()) == held


def test_someone_elses_recording_among_a_persons_own_is_held_alone(store):
    own, other = played(ADA, day=1), played(BO, day=1)
    assert list(admission(store, "Ada", vouched=True).admit([own, other]).held) == [other.header.id]
    assert gallery(store) == [1, 2, 3, 4]


def test_a_newcomer_joins_and_their_lookalike_is_named(store):
    admitted = admission(store, "Di").admit([played(BO, day=1)])
    assert (admitted.person.name, admitted.held, admitted.lookalike.name) == ("Di", {}, "Bo")


def test_whoever_is_second_to_take_a_new_name_is_making_a_claim(store):
    first, second = admission(store, "Di"), admission(store, "Di")
    assert not first.admit([played(4)]).held
    assert second.admit([played(STRANGER)]).held
    assert len(store.people.named("Di")) == 1


def test_a_held_recording_is_not_let_in_by_offering_it_again(store):
    session = played(BO, day=1)
    again = replace(session, header=session.header.model_copy(update={"id": uuid4().hex}))
    first, second = (admission(store, "Ada", vouched=True).admit([one]) for one in (session, again))
    assert (second.held, second.added, gallery(store)) == (first.held, [], [1, 2, 3])


def test_nothing_is_stored_without_consent_and_an_earlier_one_needs_an_operator(store):
    models = Models(store, IdentificationSettings())
    assert not Admission(store, models, CONSENT, "Ada", vouched=True).needs_consent
    for name, wording, vouched in [("Ada", CONSENT, False), ("Ada", "Other words.", True), ("Di", CONSENT, True)]:
        with pytest.raises(CuedIdError, match="has not agreed"):
            Admission(store, models, wording, name, vouched=vouched).admit([played(ADA, day=1)])
    assert (len(store.people.all()), store.sessions.count()) == (3, 3)


def test_consent_to_the_first_releases_wording_still_holds(tmp_path):
    store = Store(tmp_path)
    store.people.add("Ada", consent_now(BUILT_IN_CONSENTS[-1]))
    assert not Admission(store, Models(store, IdentificationSettings()), CONSENT, "Ada", vouched=True).needs_consent
