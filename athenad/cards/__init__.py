"""A card to a MIME message."""
