"""Whether the classifier's first choice is sure enough to act on."""
