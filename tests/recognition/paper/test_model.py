import numpy as np
import pytest

from cuedid_game import Clip, Recognizer
from cuedid_game.errors import CuedIdError
from cuedid_game.recognition.paper.actions import ActionClassifiers
from cuedid_game.recognition.paper.density import Density
from cuedid_game.recognition.paper.model import PaperModel
from cuedid_game.skeleton import Limb
from tests.recognition.paper.gestures import responses, swing

BLANK = Clip(np.full((5, 20, 3), np.nan), np.arange(5), "kinect-v1")


def density(points, owners, **settings):
    curves = np.array(points, float).reshape(len(owners), 1, -1)
    return Density(curves, np.array(owners), np.arange(len(owners)), max(owners) + 1, PaperModel(**settings))


def test_equation_5_divides_by_the_count_and_the_sphere():
    near, far = density([0, 1, 5], [0, 0, 1], sphere_dimension=2).log_density(np.array([[[2.0]]]))[0]
    assert np.exp(near - far) == pytest.approx((1 / (2 * 1**2)) / (1 / (1 * 3**2)), rel=1e-4)


def test_an_enrolled_instance_is_not_its_own_neighbour():
    own, other = density([0, 1, 4, 5], [0, 0, 1, 1], sphere_dimension=1).log_density(
        np.zeros((1, 1, 1)), np.array([0])
    )[0]
    assert np.exp(own - other) == pytest.approx(4, rel=1e-4)


def test_pca_lda_ignores_what_varies_within_a_person():
    random = np.random.default_rng(0)
    owners = np.arange(16).repeat(4)
    gallery, probes = random.normal(0, [0.01, 50], (2, 64, 2)) + owners[:, None] * [1, 0]
    right = {
        metric: np.mean(density(gallery, owners, metric=metric).log_density(probes[:, None]).argmax(axis=1) == owners)
        for metric in ("l2", "pca-lda")
    }
    assert right["pca-lda"] > 0.85
    assert right["l2"] < 0.5


@pytest.mark.parametrize("timing", ["spline", "dtw-pyramid"])
@pytest.mark.parametrize("response_types", ["cue", "limb"])
@pytest.mark.parametrize(("n_people", "n_instances"), [(3, 1), (16, 4)])
def test_every_variant_identifies_with_and_without_the_action(timing, response_types, n_people, n_instances):
    model = Recognizer(PaperModel(timing=timing, response_types=response_types))
    model.fit(*responses(n_people, n_instances))
    clips, people, cues = responses(n_people, 1, seed=1)
    assert model.score(clips, people, cues) > 0.9
    assert model.score(clips, people) > 0.9


def test_a_habit_of_limb_tells_people_apart():
    left, right = (swing(limb, 1, has_hit=True) for limb in (Limb.LEFT_ARM, Limb.RIGHT_ARM))
    high, low = [left, left, left, right, left, right, right, right], [right, right, left, left]
    people = ["ann"] * 4 + ["bob"] * 4 + ["ann", "ann", "bob", "bob"]
    model = Recognizer(PaperModel(response_types="limb")).fit(high + low, people, ["high"] * 8 + ["low"] * 4)
    # Each has three identical left swings, so only p(left arm | cue, person) differs.
    assert model.predict_proba([left], ["high"])[0] == pytest.approx([0.75, 0.25])


def test_each_person_s_actions_come_from_classifiers_that_never_saw_them():
    # Person 2 does action 0 where the others do action 1.
    vectors = np.array([[0.0], [10], [1], [9], [8], [20]])
    classifiers = ActionClassifiers(vectors, np.array([0, 1] * 3), np.arange(3).repeat(2), 3)
    assert classifiers.classify(np.array([[8.0]]))[0].tolist() == [0, 0, 1]


@pytest.mark.parametrize("has_cues", [True, False])
def test_several_instances_multiply(has_cues):
    model = Recognizer(PaperModel(sphere_dimension=1)).fit(*responses(3, 2))
    clips, _, cues = (column[:2] for column in responses(1, 1, seed=1))
    game = model.start()
    for clip, cue in zip(clips, cues, strict=True):
        game.observe(cue if has_cues else None, clip)
    product = model.predict_proba(clips, cues if has_cues else None).prod(axis=0)
    assert [game.posterior[person] for person in model.classes_] == pytest.approx(product / product.sum())


def test_the_cue_that_separates_people_comes_first():
    angles = {("ann", "same"): 1, ("bob", "same"): 1, ("ann", "telling"): 0.5, ("bob", "telling"): 1.5}
    labels = list(angles) * 3
    clips = [swing(Limb.LEFT_ARM, angles[label], noise=0.002, seed=seed) for seed, label in enumerate(labels)]
    game = Recognizer("paper").fit(clips, *zip(*labels, strict=True)).start()
    assert game.next_cue() == "telling"
    assert game.gains["telling"] == pytest.approx(1)
    game.observe("telling", swing(Limb.LEFT_ARM, 1.5))
    assert (game.verdict.outcome, game.verdict.person) == ("known", "bob")


def test_one_instance_each_still_promises_a_gain():
    assert Recognizer("paper").fit(*responses(2, 1)).start().gains["wave"] == pytest.approx(1, abs=0.01)


def test_a_cue_that_points_at_the_wrong_person_promises_nothing():
    clips = [swing(Limb.LEFT_ARM, angle) for angle in (0.5, 1.5, 0.51, 1.51)]
    model = Recognizer("paper").fit(clips, ["ann", "ann", "bob", "bob"], ["misleading"] * 4)
    assert model.start().gains == {"misleading": 0}


def test_one_person_is_named_at_once():
    clips, people, cues = responses(1, 1)
    model = Recognizer("paper").fit(clips, people, cues)
    game = model.start()
    game.observe(game.next_cue(), clips[0])
    assert (game.verdict.person, game.verdict.probability) == ("p00", 1)
    assert model.predict_proba(clips).tolist() == [[1]] * 3


def test_a_cue_that_someone_never_met_neither_helps_nor_harms_them():
    clips, people, cues = (column[:-1] for column in responses(3, 1))
    model = Recognizer("paper").fit(clips, people, cues)
    assert model.predict_proba([clips[2]], ["kick"])[0] == pytest.approx([2 / 3, 0, 1 / 3], abs=1e-6)


def test_blank_clips_and_unknown_cues_tell_nothing():
    clips, people, cues = responses(2, 1)
    model = Recognizer("paper").fit([*clips, BLANK], [*people, "p00"], [*cues, "jump"])
    assert model.predict_proba([BLANK, clips[0], clips[0]], ["wave", "jump", "spin"]).tolist() == [[0.5, 0.5]] * 3
    game = model.start(["wave", "spin"], max_cues=2)
    assert game.gains["spin"] == 0
    game.observe("wave", BLANK)
    game.observe("spin", clips[0])
    assert game.verdict.outcome == "undecided"


def test_zeros_are_no_body_and_swapped_arguments_are_refused():
    clips, people, cues = responses(2, 1)
    game = Recognizer("paper").fit(clips, people, cues).start(max_cues=1)
    with pytest.raises(CuedIdError, match="Expected a Clip"):
        game.observe(clips[0], "wave")
    game.observe("wave", Clip(np.zeros((5, 20, 3)), np.arange(5), "kinect-v1"))
    assert game.verdict.outcome == "undecided"


def test_exact_copies_do_not_break_pca_lda():
    clips, people, cues = responses(16, 1)
    assert Recognizer("paper").fit(clips * 4, people * 4, cues * 4).score(clips, people, cues) == 1


def test_refusals_name_the_cure():
    with pytest.raises(CuedIdError, match="Use l2 or pca-lda"):
        PaperModel(metric="cosine")
    with pytest.raises(CuedIdError, match="None of the clips shows a bone"):
        Recognizer("paper").fit([BLANK], ["ann"])
