"""From a message's bytes to its identity and its fields, and from those to features."""

# Raise it when a change, in the parser or in features.py, makes stored features mislead. Every message is then fetched
# again in the background, and its old features are used until then.
FEATURES_VERSION = 6
