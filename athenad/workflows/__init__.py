"""The decisions. Each reads a View and returns a Plan, or the cards that should exist; none writes."""
