"""The model cache: a start reads no frame, and what is kept for that goes with the person and with the model."""

from datetime import UTC, datetime

import pytest

from cuedid_game.app import models
from cuedid_game.app.models import Models
from cuedid_game.app.simulation import simulated_enrolment
from cuedid_game.game.protocol import IdentificationSettings
from cuedid_game.recognition import features
from cuedid_game.skeleton import SourceKind
from cuedid_game.storage.erasure import forget
from cuedid_game.storage.people import Consent
from cuedid_game.storage.recordings import Recordings
from cuedid_game.storage.store import Store
from tests.recognition.players import game_of

KIND = SourceKind.SIMULATED


def enrol(store, name, seed, days=(0,)):
    person = store.people.add(name, Consent("Simulated", datetime.now(UTC)))
    for day in days:
        store.recordings.save(simulated_enrolment(seed, day), person.id)
    return person.id


def start(store, **settings):
    return Models(store, IdentificationSettings(**settings)).get(KIND)


@pytest.fixture
def store(tmp_path):
    store = Store(tmp_path)
    enrol(store, "Ada", 1)
    enrol(store, "Bo", 2)
    return store


@pytest.fixture
def read(monkeypatch):
    """The sessions whose frames have been read."""
    sessions, responses = [], Recordings.responses
    monkeypatch.setattr(Recordings, "responses", lambda self, ref: sessions.append(ref) or responses(self, ref))
    return sessions


def test_frames_are_read_once_and_the_answers_stay_the_same(store, read):
    first, second = start(store), start(store)
    assert len(read) == 2
    assert (first.predict_proba(*game_of(2, 1)) == second.predict_proba(*game_of(2, 1))).all()
    cy = enrol(store, "Cy", 3)
    assert start(store).judge(*game_of(3, 1)).person == cy and len(read) == 3


def test_another_model_describes_the_frames_again(store, read, monkeypatch):
    start(store)
    monkeypatch.setattr(features, "__version__", "later")
    start(store)
    assert len(read) == 4
    assert [key.split()[1] for (key,) in store.db.rows("SELECT key FROM derived")] == ["later"] * 2


def test_erasure_reaches_the_features_on_disk_and_in_memory(store):
    cache = Models(store, IdentificationSettings())
    cache.get(KIND)
    blobs = [data for (data,) in store.db.rows("SELECT data FROM derived ORDER BY session")]
    forget(store, "Ada")
    assert [blob[2000:2064] in store.path.read_bytes() for blob in blobs] == [False, True]
    assert cache.get(KIND).classes_.tolist() == [store.people.get("Bo").id]
    forget(store, "Bo")
    assert cache.get(KIND) is None and not cache._described


def test_the_papers_method_gets_the_frames(store):
    assert start(store, method="paper").judge(*game_of(1, 1)).person == store.people.get("Ada").id


def test_a_large_gallery_keeps_each_persons_fullest_and_latest_games(store, monkeypatch):
    monkeypatch.setattr(models, "MOST_RESPONSES", 1)
    cy = enrol(store, "Cy", 3, days=range(4))
    assert start(store).gallery_.people.tolist().count(cy) == 30
