"""Carries out plans: the only code that changes anything on the server."""
