"""A project's harness: where it is, and which folders its relative paths start from."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from toprope.harness.folder import HarnessFolder

PROJECT_FOLDER = ".toprope"


def project_folder(cwd: Path, home: Path) -> HarnessFolder | None:
    """The nearest `.toprope` at or above `cwd` that holds a harness. A worktree without one has its project's."""
    for place in _places(cwd):
        folder = HarnessFolder(place / PROJECT_FOLDER)
        if folder.path != home and folder.exists():
            return folder
    return None


def _places(cwd: Path) -> Iterator[Path]:
    for parent in (cwd, *cwd.parents):
        yield parent
        if os.path.isfile(parent / ".git") and (main := _checkouts(parent)[0]) != parent:
            inner = main / cwd.relative_to(parent)
            yield from (place for place in (inner, *inner.parents) if place.is_relative_to(main))


def roots_of(project: HarnessFolder) -> tuple[str, ...]:
    """The folder that holds the harness, in each checkout of its repository. The main checkout comes first."""
    root = project.path.parent
    top = next((parent for parent in (root, *root.parents) if os.path.exists(parent / ".git")), root)
    places = [checkout / root.relative_to(top) for checkout in _checkouts(top)]
    return tuple(dict.fromkeys([*map(os.path.realpath, places), str(root)]))


def _checkouts(top: Path) -> list[Path]:
    """The main checkout and the worktrees of the repository at `top`, as git's own files list them."""
    with suppress(OSError, ValueError):
        git = top / ".git"
        if git.is_file():
            own = top / git.read_text().removeprefix("gitdir:").strip()
            git = Path(os.path.realpath(own / (own / "commondir").read_text().strip()))
        links = sorted(git.glob("worktrees/*/gitdir"))
        worktrees = [Path(os.path.realpath(link.parent / link.read_text().strip())).parent for link in links]
        found = [git.parent, *worktrees] if git.name == ".git" else worktrees
        # Anyone can write a `.git` file that names a trusted project, so the project has to name it back.
        if os.path.realpath(top) in map(os.path.realpath, found):
            return found
    return [top]
