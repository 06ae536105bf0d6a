"""`cuedid evaluate`: a study's design, its figures and its report."""
