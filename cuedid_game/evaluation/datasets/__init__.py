"""Labelled clips to evaluate on: readers for public data sets, and for the user's own store."""
