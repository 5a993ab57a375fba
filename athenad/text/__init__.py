"""From a message's bytes to its identity and its fields, and from those to features."""
