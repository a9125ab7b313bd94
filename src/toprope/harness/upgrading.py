"""How a harness folder stands to the installed seed, and bringing it up to that seed."""

import shlex
from typing import Literal

from toprope.core.errors import HarnessError
from toprope.harness import seeds
from toprope.harness.changes import OwnChanges, by_id, difference, ids_of
from toprope.harness.folder import HarnessFolder
from toprope.harness.history import Version
from toprope.harness.marker import marker_of
from toprope.harness.parsing import FIRST_SEED, Files, parse, written
from toprope.harness.presets import preset
from toprope.harness.records import Harness

Provenance = Literal["seed", "changed", "off", "own"]


def upgraded(folder: HarnessFolder) -> Files | None:
    """The folder's files after an upgrade; `None` if there is nothing to do."""
    stored, current = folder.stored(), folder.read()
    if current != stored:
        return current
    seed = folder.seed_of(stored)
    if seed is None or parse(seed) == preset("seed"):
        return None
    return seeds.upgraded(stored, seed)


def upgrade(folder: HarnessFolder, files: Files, *, seen: Files) -> Version:
    """Make the result of `upgraded` active. `seen` is the stored text that it was made from."""
    summary = "kept only your changes over the seed" if marker_of(files).extends else "took the installed seed"
    return folder.replace(files, "upgrade", seen=seen, summary=summary)


def stranded(folder: HarnessFolder) -> list[str]:
    """A sentence for each of the person's changes that the installed seed has no place for."""
    files, installed = folder.read(), preset("seed")
    if marker_of(files).extends:
        changes, earlier = written(files).changes, preset(FIRST_SEED)
    elif seed := folder.seed_of(files):
        earlier = parse(seed)
        changes = difference(parse(files), earlier)
    else:
        return []
    return _stranded(changes, ids_of(installed), ids_of(earlier))


def _stranded(changes: OwnChanges, installed: set[str], earlier: set[str]) -> list[str]:
    found = [
        f"Your record {name!r} has the id of one in the seed, and stands in its place. Rename yours to have both."
        for name in by_id(changes.own)
        if name in installed
    ]
    for name, change in changes.records.items():
        if name in installed or (name in earlier and change.fields.get("status") == "off"):
            continue
        if name in earlier and change.is_edit:
            found.append(f"The seed no longer has the record {name!r}, which you edited. Your version stays in force.")
        else:
            found.append(f"The seed has no record {name!r}, so your change to it does nothing. Move it or remove it.")
    return found


def notices(folder: HarnessFolder | None) -> list[str]:
    """What its owner should hear about a harness and the seed. One that does not load has none."""
    try:
        if folder is None:
            return []
        files = upgraded(folder)
        if files is None or marker_of(files).extends:
            return [f"{folder.path}: {sentence}" for sentence in stranded(folder)]
        now, then = by_id(folder.load()), by_id(parse(files))
    except (HarnessError, OSError):
        return []
    count = sum(now.get(name) != then.get(name) for name in now.keys() | then.keys())
    command = f"toprope upgrade --harness {shlex.quote(str(folder.path))}"
    return [f"{folder.path} is behind the installed seed (records that differ: {count}). `{command}` shows them."]


def seed_followed(folder: HarnessFolder | None) -> Harness | None:
    """The installed seed, if the folder holds changes over it."""
    return preset("seed") if folder and marker_of(folder.read()).extends else None


def origins(folder: HarnessFolder | None) -> dict[str, Provenance]:
    """For each record, by id: whether it is the seed's, changed, switched off or the person's own."""
    seed_files = folder.seed_of(folder.read()) if folder else None
    seed = by_id(parse(seed_files) if seed_files else preset("seed"))
    found: dict[str, Provenance] = {}
    for name, entry in by_id(folder.load() if folder else preset("seed")).items():
        if name not in seed:
            found[name] = "own"
        else:
            found[name] = "seed" if entry == seed[name] else "off" if entry.status == "off" else "changed"
    return found
