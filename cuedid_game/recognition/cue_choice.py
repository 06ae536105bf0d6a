"""What a cue is expected to tell, when a response is too large a thing to integrate over.

A response is reduced to one noisy reading for each candidate, raised for the true one by how clearly the cue shows
them. A stranger raises none. The mutual information of that channel is taken over a fixed set of draws.
"""

import numpy as np

from cuedid_game.recognition.information import information_gain

N_CANDIDATES = 8
"""The most probable people are told apart; the rest would look like a stranger to them, and are counted as one."""
N_DRAWS = 12
SEPARATION = 3.0
"""By how many standard deviations a response to an average cue sets its person apart."""
REPEAT_CORRELATION = 0.6
"""Between one player's responses to one cue. A second counts for a quarter of the first."""


def _standard_noise() -> np.ndarray:
    """(draws, candidates), each candidate's with a mean of exactly 0 and a variance of exactly 1."""
    noise = np.random.default_rng(0).standard_normal((N_DRAWS, N_CANDIDATES), np.float32)
    return (noise - noise.mean(axis=0)) / noise.std(axis=0)


_NOISE = _standard_noise()


def novelty(n_before: int) -> float:
    """What one more response to a cue adds, in independent responses."""
    before, after = (n / (1 + (n - 1) * REPEAT_CORRELATION) for n in (n_before, n_before + 1))
    return after - before


def separations(unrest: np.ndarray) -> np.ndarray:
    """(contexts, people): a cue shows a person the more clearly, the less it disturbs their posture."""
    return SEPARATION * np.sqrt((unrest.mean() + 0.01) / (unrest + 0.01))


def expected_gains(posterior: np.ndarray, separations: np.ndarray) -> np.ndarray:
    """(cues,) bits.

    Parameters
    ----------
    posterior : (people + 1,)
        The stranger comes last.
    separations : (cues, people)
        By how many standard deviations a person's response to a cue stands out from anyone else's.
    """
    candidates = np.argsort(-posterior[:-1], kind="stable")[:N_CANDIDATES]
    n = len(candidates)
    belief = np.append(posterior[candidates], np.delete(posterior, candidates).sum())
    raised = separations[:, None, None, candidates]
    readings = raised * np.eye(n + 1, n)[:, None] + _NOISE[:, :n]
    log_likelihoods = np.zeros((len(separations), n + 1, N_DRAWS, n + 1))
    log_likelihoods[..., :n] = raised * (readings - raised / 2)
    weights = np.repeat(belief / N_DRAWS, N_DRAWS)
    return information_gain(belief, log_likelihoods.reshape(len(separations), -1, n + 1), weights)
