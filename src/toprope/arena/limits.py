"""The reply limit of the models in an experiment."""

ROOM_TO_THINK = 4096
"""The first limit of reply tokens, reasoning included. It grows after a cut-off, and fits a small server's context."""
