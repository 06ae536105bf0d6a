"""A scikit-learn classifier as the method."""

import pytest
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

from cuedid_game import CuedIdError, Recognizer
from tests.recognition.players import gallery, game_of, hiding, identify


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("classifier", [LogisticRegression(), ExtraTreesClassifier(30, random_state=0)])
def test_it_recognises_as_a_closed_set_and_is_left_unfitted(classifier):
    clips, people, cues = gallery([1, 2, 3])
    model = Recognizer(classifier).fit([hiding(clip, [15]) for clip in clips], people, cues)
    probes, truth, asked = gallery([1, 2, 3], day=1)
    assert model.score(probes, truth, asked) > 0.9 and model.score(probes, truth) > 0.8
    assert identify(model, *game_of(2, 1)).verdict.person == "sim 2"
    assert identify(model, *game_of(7, 1)).posterior["(stranger)"] == 0
    assert model.describe() == repr(classifier) and not hasattr(classifier, "classes_")


def test_one_person_is_enough():
    assert Recognizer(LogisticRegression()).fit(*gallery([1])).predict(game_of(2, 1)[0][:1]).tolist() == ["sim 1"]


@pytest.mark.parametrize("method", [SVC(), LogisticRegression])
def test_what_gives_no_probabilities_is_refused(method):
    with pytest.raises(CuedIdError, match="predict_proba"):
        Recognizer(method).fit(*gallery([1, 2]))
