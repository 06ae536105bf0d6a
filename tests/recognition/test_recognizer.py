"""The estimator's interface."""

import pickle

import numpy as np
import pytest
from sklearn.base import clone, is_classifier

from cuedid_game import Clip, CuedIdError, Recognizer
from tests.recognition.players import altered, enrolled, gallery, game_of, hiding, identify


def test_it_follows_scikit_learn():
    model = clone(Recognizer(evidence="body", false_accept_rate=0.05)).set_params(random_state=4)
    assert is_classifier(model)
    assert model.get_params() == {
        "method": "cuedid",
        "evidence": "body",
        "false_accept_rate": 0.05,
        "threshold": None,
        "random_state": 4,
    }
    clips, people, cues = gallery([2, 1])
    assert model.fit(clips, people, cues) is model
    assert model.classes_.tolist() == ["sim 1", "sim 2"]
    assert not hasattr(clone(model), "classes_")
    assert pickle.loads(pickle.dumps(model)).predict(clips, cues).tolist() == people


@pytest.mark.parametrize("evidence", ["motion", "body", "both"])
@pytest.mark.parametrize("action_known", [True, False])
def test_single_responses_from_another_day_are_recognised(evidence, action_known):
    clips, people, cues = gallery(range(1, 7), day=1)
    probabilities = enrolled(6, evidence).predict_proba(clips, cues if action_known else None)
    assert probabilities.sum(axis=1) == pytest.approx(np.ones(len(clips)))
    assert np.mean(enrolled(6, evidence).classes_[probabilities.argmax(axis=1)] == people) > 0.95


def test_adding_a_person_later_is_the_same_as_fitting_once():
    model = Recognizer().partial_fit(*gallery([1]))
    under_way = model.start()
    model.partial_fit(*gallery([2]))
    probes = game_of(2, 1)
    assert model.predict_proba(*probes) == pytest.approx(enrolled(2).predict_proba(*probes))
    assert len(under_way.posterior) == 2


def test_a_cue_that_a_person_never_saw_still_identifies_them():
    clips, people, cues = gallery([1, 2, 3])
    unseen = set(game_of(1, 1)[1][:5])
    rows = [row for row in zip(clips, people, cues, strict=True) if row[1] != "sim 1" or row[2] not in unseen]
    model = Recognizer().fit(*zip(*rows, strict=True))
    assert model.score(game_of(1, 1)[0][:5], ["sim 1"] * 5, game_of(1, 1)[1][:5]) == 1


def test_cues_that_nobody_enrolled_may_be_allowed_and_come_last():
    clips, cues = game_of(1, 1)
    game = enrolled(2).start(["new", *cues])
    assert min(game.gains, key=game.gains.get) == "new"
    game.observe("new", clips[0])
    assert game.posterior["sim 1"] > game.posterior["sim 2"]


def test_one_clip_of_one_person_is_enough_to_fit():
    clips, cues = game_of(1, 0)
    model = Recognizer().fit(clips[:1], ["名前"], cues[:1])
    assert model.predict_proba(clips[:2]).tolist() == [[1], [1]]
    assert identify(model, *game_of(2, 0)).verdict.person is None


def test_joints_may_be_unseen_throughout():
    legs = [13, 14, 15, 17, 18, 19]
    (clips, people, cues), (probes, truth, asked) = gallery([1, 2, 3]), gallery([1, 2, 3], day=1)
    model = Recognizer().fit([hiding(clip, legs) for clip in clips], people, cues)
    assert model.score([hiding(clip, legs) for clip in probes], truth, asked) > 0.9


def test_a_clip_that_shows_nothing_is_no_evidence():
    blank, cue = hiding(game_of(1, 1)[0][0], slice(None)), game_of(1, 1)[1][0]
    assert enrolled(2, "both").predict_proba([blank], [cue])[0] == pytest.approx([0.5, 0.5], abs=0.01)
    game = enrolled(2, "both").start(max_cues=1)
    game.observe_body(blank)
    game.observe(cue, blank)
    assert (game.verdict.outcome, game.verdict.probability) == ("undecided", pytest.approx(0.5))


def test_a_recent_visit_outweighs_old_ones():
    """A child who grew: the same name on another body, a year on."""
    (old, _, old_cues), (new, new_cues) = gallery([1, 1, 1]), game_of(2, 0)
    clips, cues = old + new, old_cues + new_cues

    def named(visits):
        model = Recognizer(evidence="body").fit(clips, ["child"] * len(clips), cues, visits)
        return [identify(model, *game_of(seed, 1)).verdict.person for seed in (1, 2)]

    assert named(["2025-03-01"] * len(old) + ["2026-03-01"] * len(new)) == [None, "child"]
    assert named(["one"] * len(old) + ["two"] * len(new)) == ["child", "child"]  # Undated, each visit is a template.


def test_it_says_whom_a_new_enrolment_looks_like():
    assert enrolled(6).lookalike(*game_of(3, 1)) == "sim 3"
    assert enrolled(6).lookalike(*game_of(7, 1)) is None


def test_it_asks_for_more_after_a_short_game_or_beside_a_double():
    clips, people, cues = gallery([1, 2])
    (double, double_cues), (short, short_cues) = game_of(1, 1), game_of(3, 0)
    names = people + ["double"] * len(double) + ["short"] * 4
    model = Recognizer().fit(clips + double + short[:4], names, cues + double_cues + short_cues[:4])
    assert [person for person in model.classes_ if not model.needs_more(person)] == ["sim 2"]


def test_the_two_kinects_share_their_features():
    clips, cues = game_of(2, 1)
    older = [altered(clip, clip.joints[:, :20], layout="kinect-v1", states=clip.states[:, :20]) for clip in clips]
    assert enrolled(2).predict_proba(older, cues) == pytest.approx(enrolled(2).predict_proba(clips, cues))


CLIP = Clip(np.ones((2, 20, 3)), [0, 1], "kinect-v1")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Recognizer().start(), "Call fit first"),
        (lambda: Recognizer().fit([CLIP, CLIP], ["a", "b"], [1, None]), "all text or all numbers"),
        (lambda: enrolled(1).predict_proba([CLIP.joints], ["a"]), "Expected a Clip"),
        (lambda: Recognizer().fit([], []), "nobody to recognise"),
        (lambda: Recognizer().fit([CLIP], ["a", "b"]), "1 clips but 2 people"),
        (lambda: Recognizer().fit([CLIP], "a"), "one label a clip"),
        (lambda: Recognizer().fit([CLIP], ["(stranger)"]), "another name"),
        (lambda: Recognizer().fit([CLIP.joints], ["a"]), "Expected a Clip, not ndarray"),
        (lambda: Recognizer().fit([CLIP], [np.nan]), "have no person"),
        (lambda: Recognizer().fit([CLIP], [["a"]]), "flat list"),
        (lambda: enrolled(1).predict(CLIP), "list of clips"),
        (lambda: enrolled(1).score([CLIP] * 15, ["a"]), "15 clips but 1 people"),
        (lambda: enrolled(1).score([], []), "nothing to score"),
        (lambda: enrolled(1).predict(None), "list of clips"),
        (lambda: enrolled(1).predict([CLIP], 3), "one label a clip"),
        (lambda: enrolled(1).start().observe("a", CLIP.joints), "Expected a Clip"),
        (lambda: enrolled(1).start().observe(["a"], CLIP), "label and then a clip"),
        (lambda: Recognizer(false_accept_rate="1%").fit([CLIP], ["a"]), "between 0 and 1"),
        (lambda: Recognizer("trees").fit([CLIP], ["a"]), "Unknown method"),
        (lambda: Recognizer(evidence="face").fit([CLIP], ["a"]), "Unknown evidence"),
        (lambda: Recognizer(false_accept_rate=5).fit([CLIP], ["a"]), "between 0 and 1"),
        (lambda: Recognizer().set_params(rate=1), "no parameter 'rate'"),
    ],
)
def test_mistakes_are_explained(call, message):
    with pytest.raises(CuedIdError, match=message):
        call()


def test_the_few_who_enrolled_a_cue_do_not_draw_everyone_elses_responses():
    """Each of six people enrols a third of the cues, and is probed with the others."""
    order = sorted(game_of(1, 0)[1])

    def met(row):
        return (order.index(row[2]) + int(row[1][-1])) % 3 == 0

    model = Recognizer().fit(*zip(*filter(met, zip(*gallery(range(1, 7)), strict=True)), strict=True))
    probes = [row for row in zip(*gallery(range(1, 7), day=1), strict=True) if not met(row)]
    assert model.score(*zip(*probes, strict=True)) > 2 / 3


def test_a_blank_clip_favours_nobody_and_a_blank_enrolment_needs_more():
    clips, people, cues = gallery([1, 2])
    blank = Clip(np.zeros((5, 25, 3)), np.arange(5))
    model = Recognizer().fit(clips + [blank] * 15, people + ["absent"] * 15, cues + cues[:15])
    assert model.predict_proba([blank], cues[:1])[0] == pytest.approx([1 / 3] * 3)
    assert model.needs_more("absent")


@pytest.mark.parametrize("method", ["cuedid", "paper"])
def test_a_missing_cue_among_others_is_an_unknown_action(method):
    model, (clips, cues) = Recognizer(method).fit(*gallery([1, 2])), game_of(2, 1)
    assert model.predict_proba(clips[:2], [None, cues[1]])[0] == pytest.approx(
        model.predict_proba(clips[:1])[0], abs=1e-5
    )
