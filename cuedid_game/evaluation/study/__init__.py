"""The evaluation of one data set or store: its design, its scores, their summary and its report."""
