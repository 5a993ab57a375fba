"""Ranks the folders for a message, from counts that are learned."""
