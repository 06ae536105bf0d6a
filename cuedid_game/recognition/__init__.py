"""Who moves like this: features, response models, the posterior and cue choice."""
