"""Probabilities held as logarithms, and the mutual information of section 4.1 of the paper."""

import numpy as np

TINY = 1e-300
"""Stands in for a probability of zero under a logarithm."""


def softmax(log_weights: np.ndarray) -> np.ndarray:
    """Probabilities in proportion to ``exp(log_weights)``, along the last axis."""
    weights = np.exp(log_weights - log_weights.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)


def entropy(probabilities: np.ndarray) -> np.ndarray:
    """In bits, along the last axis."""
    return -(probabilities * np.log2(probabilities + TINY)).sum(axis=-1)


def information_gain(posterior: np.ndarray, log_likelihoods: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """I(person; response | cue) in bits, as the mean divergence of the next posterior from this one.

    Parameters
    ----------
    posterior : (hypotheses,)
    log_likelihoods : (..., responses, hypotheses)
        Of responses that might come next. Leading axes, such as one for cues, are kept.
    weights : (..., responses)
        How probable each of those responses is now; they sum to 1.
    """
    log_posterior = np.log(posterior + TINY)
    updated = softmax(log_posterior + log_likelihoods)
    divergence = -entropy(updated) - updated @ log_posterior / np.log(2)
    return np.maximum((weights * divergence).sum(axis=-1), 0)


def pairwise_gain(posterior: np.ndarray, distances: np.ndarray) -> np.ndarray:
    """I(person; response | cue) in bits, where a response is too large a thing to integrate over.

    ``distances`` (..., hypotheses, hypotheses) are Bhattacharyya's, between the responses that each pair would give.
    This is the lower bound of Kolchinsky and Tracey, "Estimating mixture entropy with pairwise distances" (2017).
    """
    return np.maximum(-np.log2(np.exp(-distances) @ posterior + TINY) @ posterior, 0)
