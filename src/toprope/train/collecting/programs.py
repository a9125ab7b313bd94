"""Finds the files that a program needs in a sandbox, and none of the user's that lie beside them."""

import shutil
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from toprope.core.errors import TopropeError

PYTHON = Path(sys.executable).resolve()
"""Runs the relay."""


@dataclass(frozen=True, slots=True)
class Programs:
    commands: dict[str, Path]
    """By the name that each has on the sandbox's PATH."""
    paths: tuple[Path, ...]
    """To be shown read-only, where they are."""


def programs_for(command: str, extra: Sequence[Path] = ()) -> Programs:
    """`command` as the PATH finds it, its interpreter, and `extra`."""
    program = _found(command)
    commands, paths = {command: program}, [*_installation(PYTHON), *_installation(program), *extra]
    with program.open("rb") as file:
        first = file.readline(500).decode(errors="replace")
    if first.startswith("#!") and (words := first[2:].split()):
        if Path(words[0]).name == "env":
            name = next(word for word in words[1:] if not word.startswith("-"))
            commands[name] = _found(name)
        paths += [path for name, each in commands.items() if name != command for path in _installation(each)]
        paths += _installation(Path(words[0]))
    for path in paths:
        if Path.home().resolve().is_relative_to(path.resolve()):
            raise TopropeError(f"{path} holds your home folder, which the sandbox must not see. Name a folder inside.")
    return Programs(commands, tuple(sorted({path for path in paths if path.exists()})))


def _found(command: str) -> Path:
    if found := shutil.which(command):
        return Path(found).resolve()
    raise TopropeError(f"`{command}` is not on the PATH. Install it first.")


def _installation(program: Path) -> Iterable[Path]:
    """An npm tree, a virtual environment with its Python, an interpreter with its libraries, or the one file."""
    if "node_modules" in program.parts:
        return [Path(*program.parts[: program.parts.index("node_modules") + 1])]
    prefix = program.parent.parent
    if (prefix / "pyvenv.cfg").is_file():
        links = [program.with_name("python")]
        while links[-1].is_symlink() and len(links) < 20:
            links.append(links[-1].parent / links[-1].readlink())
        outside = [link for link in links if not link.is_relative_to(prefix)]
        return [prefix, *(path for link in outside for path in _installation(link))]
    return [program, prefix / "lib"] if program.name.startswith(("python", "node")) else [program]
