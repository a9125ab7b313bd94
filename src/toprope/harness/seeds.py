"""Moves a harness that was copied from one seed over to the installed one."""

from functools import lru_cache

from toprope.harness import yaml_patch
from toprope.harness.changes import OwnChanges, applied, by_id, difference, ids_of, keeping_edits, with_retired, without
from toprope.harness.marker import EXTENDING, MARKER
from toprope.harness.parsing import FIRST_SEED, Files, parse
from toprope.harness.presets import preset, preset_files
from toprope.harness.records import FILE_OF, Harness
from toprope.harness.writing import rewrite, rewrite_changes

_YAML = [name for artifact, name in FILE_OF.items() if artifact != "system_prompt"]


def likeliest_seed(harness: Harness) -> Files:
    """For a copy that does not say which seed it came from, as none of the first release does."""
    name = max(FIRST_SEED, "seed", key=lambda name: sum(record in harness.records for record in preset(name).records))
    return preset_files(name)


def seed_share(harness: Harness, seed: Harness) -> float:
    """The part of the seed's records that the harness has switched on."""
    return len({record.id for record in harness.records if record.status == "active"} & ids_of(seed)) / len(
        seed.records
    )


def _changes(harness: Harness, seed: Harness) -> OwnChanges:
    return keeping_edits(difference(harness, seed), seed)


def _take_comments(files: Files, seed_files: Files, ids: set[str]) -> tuple[Files, dict[str, list[yaml_patch.Comment]]]:
    """The files without the comments on these records, and those of the comments that the person wrote."""
    stripped, theirs = dict(files), {}
    for name in _YAML:
        found = [comment for comment in yaml_patch.comments(files[name]) if comment.record in ids]
        stripped[name] = yaml_patch.without_comments(files[name], found)
        theirs[name] = [comment for comment in found if comment.text not in seed_files[name]]
    return stripped, theirs


def _put_comments(files: Files, comments: dict[str, list[yaml_patch.Comment]]) -> Files:
    return files | {name: yaml_patch.with_comments(files[name], comments[name]) for name in _YAML}


def as_changes(files: Files, seed_files: Files) -> Files:
    """A copy of that seed, as the person's changes alone."""
    return dict(_as_changes(tuple(files.items()), tuple(seed_files.items())))


@lru_cache(maxsize=32)
def _as_changes(given: tuple[tuple[str, str], ...], seed_given: tuple[tuple[str, str], ...]) -> Files:
    files, seed_files = dict(given), dict(seed_given)
    seed = parse(seed_files)
    stripped, comments = _take_comments(files, seed_files, ids_of(seed))
    rewritten = rewrite_changes(stripped | {MARKER: EXTENDING}, _changes(parse(files), seed), home=seed)
    untouched = {name: preset_files("own")[name] for name in _YAML if files[name] == seed_files[name]}
    return _put_comments(rewritten | untouched, comments)


def upgraded(files: Files, seed_files: Files) -> Files:
    """A copy of that seed, as a copy of the installed one with the same changes."""
    harness, seed, installed = parse(files), parse(seed_files), preset_files("seed")
    changes = _changes(harness, seed)
    # The new seed's examples are about its own trigger.
    for record in harness.records:
        if (change := changes.records.get(record.id)) and "when" in change.fields:
            change.fields["examples"] = record.examples
    new = without(applied(changes, with_retired(preset("seed"), changes, seed)), ids_of(seed) - ids_of(harness))
    moved = {name for name in ids_of(harness) if new.artifact_of(name) != harness.artifact_of(name)}
    stripped, comments = _take_comments(files, seed_files, moved)
    result = _put_comments(rewrite(stripped, new), comments) | {MARKER: installed[MARKER]}
    # A file that the person never touched takes the new seed's comments and order too.
    fresh = result | {name: installed[name] for name in _YAML if files[name] == seed_files[name]}
    seen = [entry for name in _YAML for entry in by_id(parse({name: fresh[name]})).items()]
    return fresh if len(seen) == len(by_id(new)) and dict(seen) == by_id(new) else result
