"""The walk-by mode: following everyone in view, naming the enrolled, and learning labelled runs."""
