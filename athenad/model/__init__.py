"""The classifier, topic discovery, misfiles and drift. No I/O."""
