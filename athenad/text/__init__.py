"""From a message's bytes to its fields, and from those to features."""
