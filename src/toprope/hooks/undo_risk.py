"""What a call's effects put at risk on this machine."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field

from toprope.core.effects import Effect
from toprope.store.snapshots.model import Cause

_CHANGES = ("write", "delete", "persist", "grant")
_UNSEEN = ("execute", "install", "unknown")
_LOCAL_REALMS = ("file", "git", "program", "package", "host", "container")


@dataclass(slots=True)
class Risk:
    targets: list[str] = field(default_factory=list)
    """Files, folders and patterns that the call names."""
    removed: list[str] = field(default_factory=list)
    """Those of them whose loss the person should hear of."""
    reverted: list[str] = field(default_factory=list)
    """Where tracked files go back to a commit."""
    folders: list[str] = field(default_factory=list)
    """Where something runs that may change any file."""
    filled: list[str] = field(default_factory=list)
    """Those of them that the call names, such as where an archive is unpacked."""
    repositories: list[str] = field(default_factory=list)
    """Where refs may be dropped or overwritten."""
    ignored: bool = False
    cause: Cause = "files"
    routine: bool = True
    all_own: bool = False
    """It touches nothing but files that the agent made."""

    def __bool__(self) -> bool:
        return bool(self.targets or self.folders or self.repositories)


def risk_of(effects: Sequence[Effect], cwd: str) -> Risk:
    risk = Risk()
    for effect in effects:
        if effect.kind in ("read", "fetch") or "remote" in effect.traits or effect.realm not in _LOCAL_REALMS:
            continue
        folder = effect.folder if effect.folder.startswith("/") else cwd
        if effect.realm == "git":
            _add_git(risk, effect, folder)
        elif effect.kind in _UNSEEN:
            _add_program(risk, folder)
        elif effect.realm == "file":
            _add_file(risk, effect, folder)
    named = (effect for effect in effects if effect.target in risk.targets and effect.kind != "read")
    only_own = {effect.target for effect in named if "own" in effect.traits} == set(risk.targets)
    risk.all_own = only_own and not risk.folders and not risk.repositories
    return risk


def _add_program(risk: Risk, folder: str) -> None:
    risk.folders.append(folder)
    risk.cause, risk.routine = "discard" if risk.cause == "discard" else "program", False


def _add_git(risk: Risk, effect: Effect, folder: str) -> None:
    destroys = effect.kind in ("discard", "delete") or "rewrites" in effect.traits
    if not destroys and (effect.kind != "write" or "commit" in effect.traits):
        return
    risk.repositories.append(folder)
    risk.routine &= not destroys
    if "worktree" in effect.traits and effect.target:
        risk.folders.append(os.path.join(folder, effect.target))
    elif effect.kind == "write":
        # A switch, merge, rebase or stash rewrites files, but git refuses to lose work by it.
        risk.folders.append(folder)


def _add_file(risk: Risk, effect: Effect, folder: str) -> None:
    target, traits = effect.target, effect.traits
    unplaced = "unresolved" in traits or not target.startswith("/")
    if effect.kind == "discard":
        risk.folders.append(folder if unplaced else target)
        risk.repositories.append(folder)
        risk.reverted += [] if unplaced or "untracked" in traits else [target]
        risk.ignored |= "ignored" in traits
        risk.cause, risk.routine = "discard", False
    elif effect.kind not in _CHANGES or ("new" in traits and not os.path.lexists(target)):
        return
    elif unplaced or "vital" in traits:
        _add_program(risk, folder)
    elif effect.kind != "delete" and os.path.isdir(target):
        if traits & {"recursive", "mirrors", "replaces", "copied"} or "creates" not in traits:
            _add_folder(risk, effect)
    else:
        risk.targets.append(target)
        everyday = bool(traits & {"moved", "notes"}) and effect.kind == "delete"
        own_scratch = "own" in traits and ("disposable" in traits or effect.kind != "delete")
        by_edit_tool = effect.kind != "delete" and not effect.program and "replaces" not in traits
        risk.routine &= everyday or own_scratch or by_edit_tool
        if effect.kind == "delete" and not traits & {"moved", "own", "disposable", "notes"}:
            risk.removed.append(target)


def _add_folder(risk: Risk, effect: Effect) -> None:
    """What is copied or moved into a folder replaces what has its name there. Anything else may replace any file."""
    sources = [word.rstrip("/") for word in effect.words if not word.startswith("-")][:-1]
    names = [os.path.basename(source) for source in sources]
    by_name = effect.program in ("cp", "mv", "install") and not {"-t", "-T"} & {*effect.words}
    if by_name and names and "." not in names:
        risk.targets += [os.path.join(effect.target, name) for name in names]
        risk.routine = False
    else:
        _add_program(risk, effect.target)
        risk.filled.append(effect.target)
