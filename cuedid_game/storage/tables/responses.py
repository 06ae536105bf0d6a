"""Cutting a recording into the responses that a recogniser learns from or is asked about."""

import numpy as np

from cuedid_game.skeleton import Clip

LONGEST_RESPONSE_S = 6.0
PIECE_S = 3.0
LONGEST_GAP_S = 1.0
FEWEST_FRAMES = 5


def cut_responses(clip: Clip) -> list[Clip]:
    """The body's unbroken stretches: short ones whole, and long ones in equal pieces of about `PIECE_S`."""
    seen = clip.times[clip.states.any(axis=1)]
    breaks = np.flatnonzero(np.diff(seen) > LONGEST_GAP_S) + 1
    responses = []
    for stretch in np.split(seen, breaks):
        duration_s = np.ptp(stretch) if len(stretch) else 0
        n_pieces = round(duration_s / PIECE_S) if duration_s > LONGEST_RESPONSE_S else 1
        pieces = np.array_split(stretch, n_pieces)
        responses += [clip.between(piece[0], piece[-1]) for piece in pieces if len(piece) >= FEWEST_FRAMES]
    return responses
