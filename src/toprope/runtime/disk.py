"""Answers the analysers' questions about the live file system, quickly and within bounds."""

import glob
import hashlib
import json
import os
import re
import stat
import subprocess
from collections.abc import Callable
from functools import partial
from itertools import islice
from typing import Any

from toprope.facts.effects import environments, paths

MOST_BYTES = 1_000_000
LONGEST_SCRIPT = 4000
LONGEST_SETTINGS = 32_000
MOST_MATCHES = 200
MOST_FILES = 2000
GIT_SECONDS = 2.0

_GIT = ("git", "--no-optional-locks", "-c", "core.fsmonitor=false", "-c", "core.hooksPath=/dev/null")


def probe(question: str, path: str) -> Any:
    """A `Probe`. The answer is `None` wherever the file system cannot tell.

    Args:
        question: One of `_QUESTIONS`. Two take a name after a colon, as in `merged:topic`.
    """
    question, colon, name = question.partition(":")
    answer = _QUESTIONS.get(question)
    try:
        return answer and (answer(path, name) if colon else answer(path))
    except (OSError, ValueError, subprocess.SubprocessError):
        return None


def _link(path: str) -> str | None:
    """Where a path leads, if elsewhere."""
    real = os.path.realpath(path)
    return real if real != path and not path.startswith(("/proc/", "/dev/")) else None


def _exists(path: str) -> bool | None:
    return os.path.lexists(path) if os.path.isdir(os.path.dirname(path)) else None


def _matches(pattern: str) -> list[str] | None:
    # A wildcard in more than one part could walk the whole disk.
    return None if glob.has_magic(os.path.dirname(pattern)) else _at_most(glob.iglob(pattern), MOST_MATCHES)


def _content(path: str) -> bytes:
    """Raises `OSError` for anything but a small, regular file: a pipe would never end."""
    with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb") as file:
        status = os.fstat(file.fileno())
        if not stat.S_ISREG(status.st_mode) or status.st_size > MOST_BYTES:
            raise OSError(path)
        return file.read(MOST_BYTES)


def _text(path: str) -> str:
    return _content(path).decode("utf-8-sig").replace("\r\n", "\n")


def _found(pattern: str, path: str) -> list[str]:
    return re.findall(pattern, _text(path), re.M)[:1]


def _script(path: str) -> str | None:
    is_secret = any("secret" in paths.known_for(each, "", "~") for each in (path, os.path.realpath(path)))
    return None if is_secret else _text(path)[:LONGEST_SCRIPT]


def _settings(path: str) -> str | None:
    text = _text(path)
    return text if len(text) <= LONGEST_SETTINGS else None


def _task(path: str, name: str) -> str | None:
    match json.loads(_text(path)):
        case {"scripts": dict(scripts)} if isinstance(scripts.get(name), str):
            return str(scripts[name])[:LONGEST_SCRIPT]
    return None


def _gcloud_project(folder: str) -> list[str]:
    active = _text(f"{folder}/active_config").strip()
    return _found(r"^project *= *(\S+)", f"{folder}/configurations/config_{active}")


def _root(path: str) -> str:
    """The checkout that holds a path. Raises `OSError` if none does."""
    while not os.path.exists(os.path.join(path, ".git")):
        if path == os.path.dirname(path):
            raise OSError(path)
        path = os.path.dirname(path)
    return path


def _git_folders(path: str) -> tuple[str, str]:
    """Git's folder for this checkout, and the one that all the repository's worktrees share."""
    root = _root(path)
    own = os.path.join(root, ".git")
    if os.path.isdir(own):
        return own, own
    own = os.path.join(root, _text(own).removeprefix("gitdir:").strip())
    shared = os.path.join(own, "commondir")
    return own, os.path.normpath(os.path.join(own, _text(shared).strip())) if os.path.exists(shared) else own


def _remotes(path: str) -> list[str]:
    """Without the user and password that an address may hold."""
    addresses = re.findall(r"(?m)^\s*url *= *(\S+)", _text(f"{_git_folders(path)[1]}/config"))
    return [address.rpartition("@")[2] for address in addresses]


def _worktrees(path: str) -> list[str]:
    """Every checkout of the repository, this one first."""
    shared = _git_folders(path)[1]
    linked = [
        _text(file).strip() for file in islice(glob.iglob(f"{glob.escape(shared)}/worktrees/*/gitdir"), MOST_MATCHES)
    ]
    return [_root(path), *(os.path.dirname(each) for each in (shared, *linked) if each.endswith("/.git"))]


def _merged(folder: str, branch: str) -> bool:
    """Whether a remote's branch, or the one that is checked out, holds all of its commits."""
    return not _git(folder, "rev-list", "-n1", f"refs/heads/{branch}", "--not", "HEAD", "--remotes", "--")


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
    root = _root(folder)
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


_QUESTIONS: dict[str, Callable[..., Any]] = {
    "link": _link,
    "exists": _exists,
    "glob": _matches,
    "digest": lambda path: hashlib.sha256(_content(path)).hexdigest(),
    "script": _script,
    "settings": _settings,
    "task": _task,
    # The files under a path in a git repository.
    **{sort: partial(_uncommitted, question=sort) for sort in ("changed", "untracked", "uncommitted")},
    "branch": lambda path: _found(r"^ref: refs/heads/(.+)", f"{_git_folders(path)[0]}/HEAD"),
    "remotes": _remotes,
    "worktrees": _worktrees,
    "merged": _merged,
    # Only names leave these files, never the keys and passwords beside them.
    "databases": lambda path: environments.in_settings(_text(path)),
    "kube_context": partial(_found, r"""^\s*"?current-context"?: *["']?([^\s"',]+)"""),
    "docker_context": partial(_found, r'"currentContext": *"([^"]+)"'),
    "gcloud_project": _gcloud_project,
    "first_line": partial(_found, r"\A(\S{1,200})"),
}
