"""Observes the server and brings the store up to date. It never changes anything there."""
