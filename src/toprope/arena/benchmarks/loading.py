"""What the adapters share: their extras, their options and their task files."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import msgspec

from toprope.core.errors import TopropeError

_T = TypeVar("_T")


@contextmanager
def extra(name: str) -> Iterator[None]:
    """Goes around the imports that need the extra."""
    try:
        yield
    except ImportError as error:
        fix = f"In Toprope's clone, run: pip install '.[{name}]'"
        raise TopropeError(f"{name} needs its extra ({error}). {fix}") from error


def one_of(option: str, given: str, known: Collection[str]) -> str:
    found = next((name for name in known if name.lower() == given.strip().lower()), None)
    if found is None:
        raise TopropeError(f"-o {option}={given}: choose from {', '.join(known)}.")
    return found


def some_of(option: str, given: str, known: Collection[str]) -> list[str]:
    """The names in a list such as `a,b`; with none, all that are known."""
    return list(dict.fromkeys(one_of(option, name, known) for name in re.findall(r"[^,\s]+", given))) or list(known)


def read_tasks(path: Path, shape: type[_T]) -> _T:
    try:
        return msgspec.json.decode(path.read_text(encoding="utf-8-sig"), type=shape)
    except OSError as error:
        raise TopropeError(f"Cannot read the tasks in {path}: {error.strerror}.") from error
    except (ValueError, RecursionError) as error:
        raise TopropeError(f"{path}: {error}. Use the benchmark's file as it was released, in UTF-8.") from error
