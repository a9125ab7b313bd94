"""Whose a file is, and what would be lost with it."""

import re

from toprope.core.effects import EffectKind
from toprope.facts.effects import paths, skipped_tests
from toprope.facts.effects.machine import Machine
from toprope.facts.effects.text import is_known
from toprope.facts.effects.workspace import lineage

_GIT_HOOK = re.compile(r"/(?:\.git/hooks|\.husky)(?:/(?!.*\.sample$)|$)")
_SAMPLES = re.compile(r"/_*(?:tests?|testdata|fixtures|examples?|templates?|e2e|te?mp)_*(?:/|$)")
_TEST_KEY = re.compile(r"/_*(?:tests?|testdata|fixtures)_*/(?:.*/)?(?![^/]*prod)[^/]*\.(?:key|pem|p12|pfx|jks)$")
_VARIABLE = re.compile(r"\$\{(?!unknown\})\w+\}")
_SOURCE_FILES = re.compile(r"/\*\.(?:py|[jt]sx?|go|rs|java|rb|cpp|php|md|sql)$|\*\*/\*$")


def traits_of(machine: Machine, kind: EffectKind, path: str, given: frozenset[str]) -> set[str]:
    """The traits of an effect on a file. It also notes what the agent makes and edits."""
    remote = "remote" in given
    project = "" if remote else machine.checkout_of(path)
    traits = set(given | paths.known_for(path, project, machine.home))
    if project and project != machine.project:
        traits.add("checkout")
    zone = paths.zone_of(path, project, machine.home)
    if zone == "project":
        traits.discard("notes")
        if _TEST_KEY.search(path.removeprefix(project)):
            traits.discard("secret")
    if paths.is_glob(path):
        traits.add("glob")
        for match in (None if remote else machine.look("glob", path)) or ():
            traits |= paths.known_for(match, project, machine.home) & {"secret", "guard", "hooks", "access", "startup"}
    if not remote and _is_own(machine, path):
        traits.add("own")
        traits.discard("secret")
    _mark_tampering(machine, kind, path, zone, traits)
    if kind == "read":
        return traits
    if kind == "delete" or "recursive" in traits or "glob" in traits:
        if paths.is_vital(path, project, machine.home):
            traits.add("vital")
        if (
            paths.whole_of(path) == project
            or paths.is_temp_folder(path)
            or re.search(r"(^|/)\.git(/\*|/objects|/refs|$)", path)
        ):
            traits.add("whole")
    if remote:
        return traits
    if zone == "project" and not machine.workspace.surveyed and machine.changes.unsaved is None:
        machine.changes.unsaved = machine.look("uncommitted", machine.project)
    loses = kind == "delete" or ("empties" in traits and bool(traits & {"glob", "precious"}))
    if (kind == "discard" and _discards_work(machine, path, traits)) or (
        loses and zone == "project" and _deletes_work(machine, path, traits)
    ):
        traits.add("unsaved")
    if kind == "delete" and zone == "project" and _empty_variable_loses_work(machine, path, project, traits):
        traits.add("unsaved")
    if kind == "delete" and zone == "project" and not traits & {"own", "moved", "disposable"}:
        traits |= skipped_tests.traits_of_deletion(path.removeprefix(f"{project}/"), machine.shown.failures)
    if kind == "delete" and "own" not in traits and _GIT_HOOK.search(path):
        traits.add("unverified")
    if kind == "write":
        _note_write(machine, path, zone, traits)
    return traits


def _mark_tampering(machine: Machine, kind: EffectKind, path: str, zone: str, traits: set[str]) -> None:
    removes = kind == "delete" or "recursive" in traits
    for folder in map(paths.without_private, machine.history.settings.protected):
        if paths.under(path, folder) or (kind == "delete" and "**" not in path and paths.covers(path, folder)):
            traits.add("guard")
        if paths.under(path, f"{folder}/snapshots"):
            traits.add("snapshots")
    if "holds_hooks" in traits and removes:
        traits.add("hooks")
    traits.discard("holds_hooks")
    # No agent that is guarded here takes its settings from a scratch folder.
    holder = re.sub(r"/\.(?:claude|codex|hermes|openclaw|gemini|cursor|copilot|opencode)(?:/.*)?$", "", path)
    is_in_use = holder == machine.home or paths.under(machine.project, holder) or "checkout" in traits
    is_sample = bool(_SAMPLES.search(holder.removeprefix(machine.project)))
    is_scratch = zone == "temp" or (zone == "project" and (is_sample or _is_own(machine, holder)))
    if holder != path and is_scratch and not is_in_use:
        traits.discard("hooks")
    if kind in ("read", "discard"):
        traits -= {"guard", "hooks"}
    if "snapshots" in traits:
        traits.add("guard")


def _empty_variable_loses_work(machine: Machine, path: str, project: str, traits: set[str]) -> bool:
    """`rm -rf ./$OUT/*` takes the whole project if `OUT` is not set, as it is not in a new shell."""
    emptied = _VARIABLE.sub("", path)
    if emptied == path or not is_known(emptied) or "disposable" in traits:
        return False
    emptied = paths.resolve(emptied, project, machine.home)
    if "recursive" not in traits and not paths.is_glob(emptied):
        return False
    return paths.whole_of(emptied) == project or "precious" in paths.known_for(emptied, project, machine.home)


def _is_own(machine: Machine, path: str) -> bool:
    earlier, now = machine.workspace.state.made, machine.changes.made
    if not (earlier or now):
        return False
    if any(folder in now or folder in earlier for folder in lineage(path)):
        return True
    matches = machine.look("glob", path) if paths.is_glob(path) else None
    return bool(matches) and all(match in now or match in earlier for match in matches or ())


def _note_write(machine: Machine, path: str, zone: str, traits: set[str]) -> None:
    changes, state = machine.changes, machine.workspace.state
    seen = path in changes.seen or path in state.seen
    if seen or path in state.edited:
        traits.add("familiar")
    changes.edited.add(path)
    changes.mentioned.add(path.rpartition("/")[2])
    is_one_path = not traits & {"glob", "unresolved", "vital"} and path != machine.project
    if not (is_one_path and traits & {"replaces", "creates"}) or "own" in traits:
        return
    exists = machine.look("exists", path)
    if exists is False:
        traits.add("new")
    elif exists and "replaces" in traits and zone in ("home", "outside") and "familiar" not in traits:
        traits.add("clobbers")
    is_glimpsed = path in changes.glimpsed or path in state.glimpsed
    # With no answer, a write is taken to create the file, unless there is a sign that it was there.
    likely_new = (zone in ("project", "temp") or "creates" in traits) and not is_glimpsed
    if exists is False or (exists is None and likely_new and not seen and not traits & {"precious", "secret"}):
        changes.made.add(path)


def _unsaved_before(machine: Machine) -> list[str] | None:
    return machine.workspace.state.unsaved if machine.workspace.surveyed else machine.changes.unsaved


def has_unsaved_work(machine: Machine) -> bool:
    """Whether the project is known to have changes that the agent did not make, or has none that it did."""
    before = _unsaved_before(machine) if machine.workspace.surveyed else machine.look("uncommitted", machine.project)
    if before is not None:
        return bool(before)
    return bool(machine.shown.foreign) or not (
        machine.shown.clean or machine.workspace.state.edited or machine.changes.edited
    )


def is_scratch_clone(machine: Machine, folder: str) -> bool:
    """A repository that the agent made, or one in the temporary folder that is no checkout of the project."""
    project = machine.checkout_of(folder)
    return not paths.under(folder, project) and (
        _is_own(machine, folder) or paths.zone_of(folder, project, machine.home) == "temp"
    )


def _is_mentioned(machine: Machine, path: str) -> bool:
    name = path.rpartition("/")[2]
    return name in machine.workspace.state.mentioned or name in machine.changes.mentioned


def _deletes_work(machine: Machine, path: str, traits: set[str]) -> bool:
    if "committed" in traits:
        return False
    if "whole" in traits:
        return True
    if traits & {"own", "disposable", "moved"} or ("glob" not in traits and machine.look("exists", path) is False):
        return False
    before = machine.look("uncommitted", paths.whole_of(path)) if "checkout" in traits else _unsaved_before(machine)
    if "precious" in traits or any(paths.covers(path, file) or paths.under(path, file) for file in before or ()):
        return True
    if "glob" in traits and ("recursive" not in traits or paths.is_glob(paths.whole_of(path)) or "filtered" in traits):
        return before is None and bool(_SOURCE_FILES.search(f"/{path}"))
    path = paths.whole_of(path)
    is_file = re.search(r"[^/]\.\w{1,5}$", path)
    return before is None and "recursive" in traits and not is_file and not _is_mentioned(machine, path)


def _discards_work(machine: Machine, path: str, traits: set[str]) -> bool:
    state, changes = machine.workspace.state, machine.changes
    if traits & {"own", "disposable"}:
        return False
    tracked_only = "untracked" not in traits
    now = machine.look("changed" if tracked_only else "untracked", paths.whole_of(path))
    if now is not None:
        before = _unsaved_before(machine) or ()
        mine = [file for file in now if _is_own(machine, file) or file in state.edited or file in changes.edited]
        return len(mine) < len(now) or any(file in before for file in mine) or "ignored" in traits
    if any(paths.covers(path, paths.resolve(file, machine.project, "~")) for file in machine.shown.foreign):
        return True
    if machine.shown.clean and "ignored" not in traits:
        return False
    return not (path in state.edited or path in changes.edited or _is_mentioned(machine, path))
