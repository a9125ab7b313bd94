"""Runs git so that it changes nothing in a project and starts none of the project's programs."""

import contextlib
import os
import shutil
import stat
import subprocess
from collections.abc import Iterable
from pathlib import Path
from typing import IO, NamedTuple

from toprope.store.snapshots.choices import SECONDS
from toprope.store.snapshots.model import FileState, SnapshotError

_QUIET = ("--no-optional-locks", "--literal-pathspecs", "-c", "core.fsmonitor=false", "-c", "core.hooksPath=/dev/null")
_OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
_MODES = {"100644": 0o666, "100755": 0o777, "120000": 0}
_SMALL_INDEX = 500_000
"""Bytes, which is about 5,000 files."""


class GitRefused(SnapshotError):
    """Git ran and ended with an error, as it does in a repository that is broken or somebody else's."""


class Status(NamedTuple):
    commit: str
    """Empty before the first commit."""
    changed: list[str]
    untracked: list[str]
    ignored: list[str]


def run(
    folder: str,
    *arguments: str,
    given: bytes | IO[bytes] = b"",
    fine: tuple[int, ...] = (0,),
    seconds: float = SECONDS,
    variables: dict[str, str] | None = None,
) -> bytes:
    """What git prints. `given` is its input, and `fine` the exit statuses that are no failure."""
    if not shutil.which("git"):
        raise SnapshotError("git is not installed")
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    try:
        done = subprocess.run(
            ["git", "-C", folder, *_QUIET, *arguments],
            env=inherited | _OFFLINE | (variables or {}),
            input=given if isinstance(given, bytes) else None,
            stdin=None if isinstance(given, bytes) else given,
            capture_output=True,
            timeout=seconds,
        )
    except subprocess.TimeoutExpired as error:
        raise SnapshotError(f"git took more than {seconds:g} s in {folder}") from error
    if done.returncode not in fine:
        cause = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise GitRefused(f"git failed in {folder} ({cause})")
    return done.stdout


def _fields(output: bytes) -> list[str]:
    return os.fsdecode(output).split("\0")[:-1]


def root_of(path: str) -> str:
    """The top of the working tree that holds the path; empty if there is none."""
    while not os.path.lexists(os.path.join(path, ".git")):
        if path == os.path.dirname(path):
            return ""
        path = os.path.dirname(path)
    return path


def status(root: str, *, others: bool = True) -> Status:
    """What differs from the last commit, as absolute paths. `others` asks for untracked and ignored ones too."""
    # To compare contents, git would run the filters that the repository configures.
    filters = _fields(run(root, "config", "-z", "--name-only", "--get-regexp", r"^filter\.", fine=(0, 1)))
    if any("=" in name for name in filters):
        raise SnapshotError(f"a git filter in {root} cannot be switched off")
    switched_off = [word for name in filters for word in ("-c", f"{name}=")]
    form = ("--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames", "--ignore-submodules=all")
    scope = ("--untracked-files=normal", "--ignored=matching") if others else ("--untracked-files=no",)
    found = Status("", [], [], [])
    for line in _fields(run(root, *switched_off, "--work-tree=.", "status", *form, *scope)):
        if line.startswith("# branch.oid ") and "(" not in line:
            found = found._replace(commit=line.split()[-1])
        elif line[0] in "1u":
            found.changed.append(f"{root}/{line.split(' ', 8 if line[0] == '1' else 10)[-1]}")
        elif line[0] in "?!":
            (found.untracked if line[0] == "?" else found.ignored).append(f"{root}/{line[2:].rstrip('/')}")
    return found


def submodules(root: str) -> list[str]:
    if not os.path.isfile(f"{root}/.gitmodules"):
        return []
    query = ("config", "-z", "--no-includes", "--file", ".gitmodules", "--get-regexp", r"\.path$")
    paths = (
        os.path.realpath(f"{root}/{pair.partition(chr(10))[2]}") for pair in _fields(run(root, *query, fine=(0, 1)))
    )
    return [path for path in paths if path.startswith(f"{root}/") and root_of(path) == path]


def is_ignored(root: str, path: str) -> bool:
    # This command refuses the setting that makes paths literal, and takes them so anyway.
    query = ("--no-literal-pathspecs", "check-ignore", "-z", "--stdin")
    return bool(run(root, *query, given=os.fsencode(f"./{os.path.relpath(path, root)}\0"), fine=(0, 1, 128)))


def usual_mode(root: str) -> int:
    """The mode that git gives folders and programs here. Other files get it without the right to run."""
    readable = os.stat(f"{root}/.git").st_mode & 0o666
    return readable | (readable & 0o444) >> 2


def unusual_modes(root: str) -> list[str]:
    """Tracked files and folders whose mode git would not bring back. Too slow to ask of a large repository."""
    own = f"{root}/.git"
    with contextlib.suppress(OSError):
        if os.path.isfile(own):
            own = os.path.join(root, os.fsdecode(Path(own).read_bytes()).removeprefix("gitdir:").strip())
        if os.path.getsize(f"{own}/index") < _SMALL_INDEX:
            files = [f"{root}/{name}" for name in _fields(run(root, "ls-files", "-z"))]
            usual = usual_mode(root)
            return [path for path in sorted({*files, *map(os.path.dirname, files)}) if _is_unusual(path, usual)]
    return []


def _is_unusual(path: str, usual: int) -> bool:
    try:
        mode = os.lstat(path).st_mode
    except OSError:
        return False
    return not stat.S_ISLNK(mode) and stat.S_IMODE(mode) not in (usual, usual & 0o666)


def committed(root: str, commit: str, paths: Iterable[str]) -> dict[str, FileState]:
    """Those of the paths that are in the commit, as they are there."""
    wanted = {path.removeprefix(f"{root}/") for path in paths}
    states: dict[str, FileState] = {}
    usual = usual_mode(root)
    # A long list of names would not fit on a command line.
    named = sorted(wanted) if len(wanted) < 100 else []
    for line in _fields(run(root, "ls-tree", "-r", "-z", "-l", commit, "--", *named, fine=(0, 128))) if wanted else ():
        details, _, name = line.partition("\t")
        mode, _, blob, size = details.split()
        if name in wanted and mode in _MODES and size.isdigit():
            bits = _MODES[mode] & usual
            states[f"{root}/{name}"] = FileState("file" if bits else "link", bits, blob, int(size), "", root)
    return states


def differing(root: str, old: str, new: str) -> list[str]:
    names = _fields(run(root, "diff-tree", "-r", "-z", "--name-only", "--no-renames", old, new))
    return [f"{root}/{name}" for name in names]


def refs(root: str) -> dict[str, str]:
    """The commit of each branch, tag and remote ref. A stash is named `stash COMMIT`, since its number shifts."""
    listing = run(root, "for-each-ref", "--format=%(refname) %(objectname) %(symref)")
    found = {words[0]: words[1] for line in os.fsdecode(listing).split("\n") if len(words := line.split()) == 2}
    stashes = run(root, "rev-list", "--walk-reflogs", "refs/stash").decode().split() if "refs/stash" in found else []
    kept = {name: commit for name, commit in found.items() if name.split("/")[1] in ("heads", "tags", "remotes")}
    return kept | {f"stash {commit}": commit for commit in stashes}


def leads_to(root: str, old: str, new: str) -> bool:
    """Whether the new commit builds on the old one."""
    return not run(root, "rev-list", "-1", old, "--not", new, fine=(0, 128))


def blobs(folder: str, names: Iterable[str], variables: dict[str, str] | None = None) -> dict[str, bytes]:
    """The contents by name, exactly as stored. One that is missing is left out."""
    asked = "".join(f"{name}\n" for name in dict.fromkeys(names)).encode()
    output = run(folder, "cat-file", "--batch", given=asked, seconds=60, variables=variables) if asked else b""
    found, at = {}, 0
    while at < len(output):
        end = output.index(b"\n", at)
        name, *details = output[at:end].decode().split()
        at = end + 1
        if len(details) == 2:
            found[name] = output[at : at + int(details[1])]
            at += int(details[1]) + 1
    return found
