"""The four artifacts, their typed edits and their versions on disk."""
