"""The five experiments of the walk-by paper."""
