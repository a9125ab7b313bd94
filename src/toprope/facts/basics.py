"""Facts that can be read off the event itself."""
