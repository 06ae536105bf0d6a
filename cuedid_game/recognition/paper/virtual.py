"""Virtual people, blended from pairs of real ones (section 6.2.2). They support no claim about real people."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from cuedid_game.errors import CuedIdError
from cuedid_game.skeleton import LAYOUTS, Clip, Hit
from cuedid_game.skeleton.normalise import bone_lengths, even_poses, scale_bones

SHARE_RANGE = (0.3, 0.7)


@dataclass(frozen=True)
class VirtualPerson:
    """Moves ``share`` like ``first`` and otherwise like ``second``."""

    first: str
    second: str
    share: float

    @property
    def name(self) -> str:
        return f"virtual ({self.first} + {self.second})"


def draw_virtual_people(people: Iterable[str], n_virtual: int, random: np.random.Generator) -> list[VirtualPerson]:
    """``n_virtual`` people from different pairs of ``people``, or one from every pair if there are fewer pairs."""
    pairs = list(combinations(sorted(set(people)), 2))
    chosen = random.permutation(len(pairs))[:n_virtual]
    return [VirtualPerson(pairs[pair][0], pairs[pair][1], random.uniform(*SHARE_RANGE)) for pair in chosen]


def blend_responses(
    virtual: Iterable[VirtualPerson],
    clips: Sequence[Clip],
    people: Sequence[str],
    cues: Sequence[str],
    n_instances: int,
    random: np.random.Generator,
) -> tuple[list[Clip], list[str], list[str]]:
    """The clips, people and cues of up to ``n_instances`` responses to each cue from each virtual person.

    Only ``clips`` are blended: call this once with a gallery and once with its probes, and neither enters the other.
    Responses in the game are paired only with those of the same limb.
    """
    responses: dict[str, dict[str, list[Clip]]] = defaultdict(lambda: defaultdict(list))
    for clip, owner, cue in zip(clips, people, cues, strict=True):
        responses[owner][cue].append(clip)
    blends, names, their_cues = [], [], []
    for person in virtual:
        for cue, firsts in responses[person.first].items():
            for first, second in _pair_up(firsts, responses[person.second][cue], random)[:n_instances]:
                blends.append(blend(first, second, person.share))
                names.append(person.name)
                their_cues.append(cue)
    return blends, names, their_cues


def blend(first: Clip, second: Clip, share: float) -> Clip:
    """``share`` of ``first`` and the rest of ``second``, once both have the same duration and bone lengths."""
    if first.layout != second.layout:
        raise CuedIdError(f"A {first.layout} clip cannot be blended with a {second.layout} one. Use one sensor's.")
    layout, shares = LAYOUTS[first.layout], np.array([share, 1 - share])
    n_poses = round(shares @ [len(first), len(second)])
    poses = np.array([even_poses(first, n_poses), even_poses(second, n_poses)])
    lengths = shares @ np.median(bone_lengths(poses, layout), axis=1)
    joints = np.tensordot(shares, scale_bones(poses, layout, lengths), axes=1)
    times = np.linspace(0, shares @ [first.duration_s, second.duration_s], n_poses)
    hit = None
    if first.hit and second.hit:
        right, up = shares @ [first.hit.place, second.hit.place]
        hit = Hit(first.hit.limb, (right, up))
    return Clip(joints, times, first.layout, hit=hit, mode=first.mode)


def _pair_up(firsts: list[Clip], seconds: list[Clip], random: np.random.Generator) -> list[tuple[Clip, Clip]]:
    """Random pairs of the same limb, with no clip in two of them."""
    waiting = defaultdict(list)
    for row in random.permutation(len(seconds)):
        waiting[_limb(seconds[row])].append(seconds[row])
    shuffled = [firsts[row] for row in random.permutation(len(firsts))]
    return [(clip, waiting[_limb(clip)].pop()) for clip in shuffled if waiting[_limb(clip)]]


def _limb(clip: Clip) -> str | None:
    return clip.hit.limb if clip.hit else None
