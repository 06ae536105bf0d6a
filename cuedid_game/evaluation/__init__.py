"""Data set readers, protocols, metrics and reports."""
