"""Facts about what came earlier in the session."""
