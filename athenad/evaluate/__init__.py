"""Replay, cross-validation and the experiments, on the very model and policy that the daemon runs."""
