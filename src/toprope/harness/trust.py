"""Which harness applies: the one named, or the user's (else the seed) with the project's on top."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import msgspec
from msgspec.structs import replace

from toprope.core.decisions import STRICTNESS
from toprope.core.files import locked, write_atomic
from toprope.harness.changes import by_id
from toprope.harness.folder import FORMAT, HarnessFolder, read_stored
from toprope.harness.projects import project_folder, roots_of
from toprope.harness.records import Environments, Harness, Limits, Record


class _Trusted(msgspec.Struct):
    format: int = FORMAT
    digests: dict[str, str] = {}


@dataclass(frozen=True, slots=True)
class Choice:
    """The folders in force. With no `main`, the seed stands in."""

    main: HarnessFolder | None
    project: HarnessFolder | None = None
    trust_file: Path | None = None

    def stamp(self) -> object:
        """Changes whenever what these folders decide may have."""
        trusted = self.project and self.trust_file and self.trust_file.exists() and self.trust_file.read_bytes()
        return [(folder.path, folder.stamp()) for folder in (self.main, self.project) if folder], trusted, self.roots

    @property
    def roots(self) -> tuple[str, ...]:
        """Where the project's relative paths start."""
        return roots_of(self.project) if self.project else ()

    def trusts(self, project: Harness) -> bool:
        if self.project is None or self.trust_file is None:
            return False
        digests = _read(self.trust_file).digests
        return project.digest in (digests.get(key) for key in _keys(self.project))


def user_folder(home: Path) -> HarnessFolder:
    """`home` is Toprope's own folder, here and below."""
    return HarnessFolder(home / "harness", follows_seed=True)


def _keys(project: HarnessFolder) -> list[str]:
    """The harness's place in each checkout: trust holds for the project's worktrees too."""
    return [str(Path(root, project.path.name).resolve()) for root in roots_of(project)]


def choose(named: Path | str | None, cwd: Path | None, home: Path) -> Choice:
    if named is not None:
        return Choice(HarnessFolder(named))
    user = user_folder(home)
    return Choice(user if user.exists() else None, project_folder(cwd, home) if cwd else None, home / "trusted.json")


def set_trust(project: HarnessFolder, home: Path, content: Harness | None) -> None:
    """Trust the folder for as long as it holds `content`, which is what the user was shown. `None` revokes it."""
    path = home / "trusted.json"
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    with locked(path):
        state = _read(path)
        if content is not None:
            state.digests[str(project.path.resolve())] = content.digest
        else:
            state.digests = {key: digest for key, digest in state.digests.items() if key not in _keys(project)}
        write_atomic(path, msgspec.json.encode(state))


def _read(path: Path) -> _Trusted:
    try:
        return read_stored(path, _Trusted)
    except FileNotFoundError:
        return _Trusted()


def merged(base: Harness, project: Harness) -> Harness:
    """A trusted project's harness over the user's: its records replace those with the same id."""
    ids = by_id(project)
    ours, theirs = base.tool_policy, project.tool_policy
    prompts = dict.fromkeys(filter(None, [base.system_prompt, project.system_prompt]))

    def limits(first: Limits, second: Limits) -> Limits:
        return Limits(only=(*first.only, *second.only), never=(*first.never, *second.never))

    policy = replace(
        theirs,
        user="customer" if "customer" in (ours.user, theirs.user) else "owner",
        unknown_tools=ours.unknown_tools if theirs.unknown_tools == "allow" else theirs.unknown_tools,
        tools=ours.tools | theirs.tools,
        paths=limits(ours.paths, theirs.paths),
        sinks=limits(ours.sinks, theirs.sinks),
        environments=Environments(
            production=(*ours.environments.production, *theirs.environments.production),
            routine=(*ours.environments.routine, *theirs.environments.routine),
        ),
        trusted=(*ours.trusted, *theirs.trusted),
        policies=(*(record for record in ours.policies if record.id not in ids), *theirs.policies),
        detectors=(*(record for record in ours.detectors if record.id not in ids), *theirs.detectors),
    )
    return Harness(
        system_prompt="\n\n".join(prompts),
        rules=(*(rule for rule in base.rules if rule.id not in ids), *project.rules),
        memory=(*(entry for entry in base.memory if entry.id not in ids), *project.memory),
        tool_policy=policy,
    )


def _reaches_judge(record: Record, ours: Mapping[str, object]) -> bool:
    return (record.judge or record.action == "consult") and record.id not in ours


def loosenings(base: Harness, project: Harness) -> list[str]:
    """What trusting the project's harness lets it do."""
    ours, theirs_by_id, policy = by_id(base), by_id(project), project.tool_policy
    changes = [f"replaces your record {name}" for name, entry in theirs_by_id.items() if ours.get(name, entry) != entry]
    changes += [f"allows ({r.id}): {r.reason}" for r in project.records if r.action == "allow"]
    changes += [f"classes {tool} as {', '.join(kinds) or 'harmless'}" for tool, kinds in policy.tools.items()]
    changes += [f"tells the judge ({r.id}): {r.reason}" for r in project.records if _reaches_judge(r, ours)]
    changes += [f"treats {name} as a routine environment" for name in policy.environments.routine]
    changes += [f"trusts the results of {tool}" for tool in policy.trusted]
    for ours_only, theirs in ((base.tool_policy.paths, policy.paths), (base.tool_policy.sinks, policy.sinks)):
        changes += [f"also permits {place}" for place in theirs.only if ours_only.only and place not in ours_only.only]
    if 0 < STRICTNESS[policy.unknown_tools] < STRICTNESS[base.tool_policy.unknown_tools]:
        changes.append(f"lowers unknown_tools from {base.tool_policy.unknown_tools} to {policy.unknown_tools}")
    if project.memory or project.system_prompt not in ("", base.system_prompt):
        changes.append("adds its own text to the agent's context")
    return changes
