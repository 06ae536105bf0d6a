"""Labelled clips to evaluate on: the public data sets, and the stores, exports and tables of the user."""
