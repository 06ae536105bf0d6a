"""The store as a data set: tidy CSV tables and a NumPy archive, with their dictionary."""
