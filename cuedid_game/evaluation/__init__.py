"""Data sets, splits, one runner, one set of rates and one report; and the experiments that stand on them."""
