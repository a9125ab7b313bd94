"""Hermes: a Python plugin passes its events to the hook."""
