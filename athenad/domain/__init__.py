"""Shared types and pure rules. Imports nothing else of athenad."""
