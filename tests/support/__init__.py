"""Servers, a mail client, a faulty network and modelled providers, for tests and benchmarks."""
