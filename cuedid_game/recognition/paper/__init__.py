"""The method of the paper "Person Identification from Contextual Motion"."""
