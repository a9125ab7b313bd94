"""Reads files and folders of logs, whatever their format."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from toprope.core.runs import Problem, Recording


def read(paths: Iterable[Path]) -> Iterator[Recording | Problem]:
    """Every run in these files and folders. A `Problem` here belongs to no run, such as an unreadable file."""
    raise NotImplementedError
