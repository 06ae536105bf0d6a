"""Fit all that the recognisers know beforehand."""
