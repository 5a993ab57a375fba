"""Whether and when mail may move, and what became of a move."""
