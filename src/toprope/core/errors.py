"""Errors that a person can act on."""


class TopropeError(Exception):
    """Something the user has to fix. The message says where, what was found and what to do."""


class HarnessError(TopropeError):
    """A harness file that its author has to fix."""


class ModelError(TopropeError):
    """A model gave no usable answer. Never to be read as "safe"."""
