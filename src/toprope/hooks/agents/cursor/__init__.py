"""Cursor. This is built from its documentation, and has not been run inside it."""
