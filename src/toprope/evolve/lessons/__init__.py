"""Lessons from one mark or one sentence: a few readings of the act, and what each does to past calls."""
