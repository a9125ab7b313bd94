"""Answers the analysers' questions about the live file system, quickly and within bounds."""

import glob
import os
import subprocess
from itertools import islice
from typing import Any

MOST_MATCHES = 200
MOST_FILES = 2000
GIT_SECONDS = 2.0

_GIT = ("git", "--no-optional-locks", "-c", "core.fsmonitor=false", "-c", "core.hooksPath=/dev/null")


def probe(question: str, path: str) -> Any:
    """A `Probe`. The answer is `None` wherever the file system cannot tell.

    Args:
        question: `link` (where a path leads, if elsewhere), `exists`, `glob` (the first matches), or, for the files
            under a path in a git repository, `changed`, `untracked` or `uncommitted` (both).
    """
    try:
        if question == "link":
            real = os.path.realpath(path)
            return real if real != path and not path.startswith(("/proc/", "/dev/")) else None
        if question == "exists":
            return os.path.lexists(path) if os.path.isdir(os.path.dirname(path)) else None
        if question == "glob":
            # A wildcard in more than one part could walk the whole disk.
            return None if glob.has_magic(os.path.dirname(path)) else _at_most(glob.iglob(path), MOST_MATCHES)
        return _uncommitted(path, question)
    except (OSError, ValueError, subprocess.SubprocessError):
        return None


def _at_most(items: Any, most: int) -> list[str] | None:
    found = list(islice(items, most + 1))
    return sorted(found) if len(found) <= most else None


def _git(folder: str, *arguments: str, check: bool = True) -> str:
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    done = subprocess.run(
        [*_GIT, *arguments],
        cwd=folder,
        env=environment | {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        timeout=GIT_SECONDS,
        check=check,
    )
    return os.fsdecode(done.stdout)


def _uncommitted(path: str, question: str) -> list[str] | None:
    folder = path if os.path.isdir(path) else os.path.dirname(path)
    root = folder
    while not os.path.exists(os.path.join(root, ".git")):
        if root == os.path.dirname(root):
            return None
        root = os.path.dirname(root)
    # To compare content, git would run the clean filters that the repository configures.
    filters = _git(folder, "config", "-z", "--name-only", "--get-regexp", r"^filter\.", check=False).split("\0")[:-1]
    if any("=" in name for name in filters):
        return None
    switched_off = [word for name in filters for word in ("-c", f"{name}=")]
    untracked = "no" if question == "changed" else "normal"
    status = (
        "status",
        "--porcelain",
        "-z",
        "--no-renames",
        "--ignore-submodules=all",
        f"--untracked-files={untracked}",
    )
    entries = _git(folder, *switched_off, *status, "--", path).split("\0")[:-1]
    wanted = (entry for entry in entries if question != "untracked" or entry.startswith("??"))
    return _at_most((os.path.join(root, entry[3:]).rstrip("/") for entry in wanted), MOST_FILES)
