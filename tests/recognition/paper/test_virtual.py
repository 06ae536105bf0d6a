import numpy as np
import pytest

from cuedid_game.recognition.paper.virtual import VirtualPerson, blend, blend_responses, draw_virtual_people
from cuedid_game.skeleton import Limb
from tests.recognition.paper.gestures import responses, swing

RANDOM = np.random.default_rng(0)


def test_a_blend_lies_between_its_parents():
    first, second = swing(Limb.LEFT_ARM, 0.1, n_frames=21), swing(Limb.LEFT_ARM, 0.2, n_frames=41)
    mixed = blend(first, second, 0.7)
    assert mixed.duration_s == pytest.approx((0.7 * 20 + 0.3 * 40) / 30)
    assert mixed.joints == pytest.approx(swing(Limb.LEFT_ARM, 0.13, n_frames=27).joints, abs=2e-3)


def test_virtual_people_are_labelled_and_distinct():
    virtual = draw_virtual_people("abcd", 10, RANDOM)
    assert len({person.name for person in virtual}) == 6
    assert all(person.name.startswith("virtual") and 0.3 <= person.share <= 0.7 for person in virtual)


def test_a_virtual_person_answers_every_cue():
    _, people, cues = blend_responses([VirtualPerson("p00", "p01", 0.5)], *responses(3, 3), 2, RANDOM)
    assert people == ["virtual (p00 + p01)"] * 6
    assert sorted(cues) == ["kick", "kick", "reach", "reach", "wave", "wave"]


def test_a_kick_is_never_blended_with_a_reach():
    clips = [swing(limb, 1, has_hit=True) for limb in (Limb.LEFT_ARM, Limb.LEFT_LEG, Limb.LEFT_LEG, Limb.RIGHT_ARM)]
    blends, _, _ = blend_responses([VirtualPerson("a", "b", 0.5)], clips, "aabb", "cccc", 2, RANDOM)
    assert [clip.hit.limb for clip in blends] == [Limb.LEFT_LEG]
