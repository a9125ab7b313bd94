"""Reads what results show of the machine: the selected environment, branches, remotes and failing tests."""

import re
from collections.abc import Sequence

from toprope.core.effects import Effect
from toprope.core.events import Observation, UserMessage
from toprope.facts.effects import agent_settings, environments, paths, skipped_tests
from toprope.facts.effects.workspace import Workspace, lineage, trim
from toprope.facts.subject import Subject
from toprope.facts.trackers import Tracker, tracker

LONGEST = 40_000
"""How much of a result is read."""
MOST_NAMES = 500

_LINE_NUMBER = re.compile(r"(?m)^ *\d+[\t→|]")
_ALONE = re.compile(r"(?m)^([\w@:/.-]*\w)\r?$")
_STARRED = re.compile(r"(?m)^\* +([\w@:/.-]+)")
_BRANCH = re.compile(
    r"(?m)^(?:On branch |## |Switched to (?:a new )?branch '|Already on '|"
    r"\[(?=\S+ (?:\(root-commit\) )?[0-9a-f]{4,}\]))"
    r"([\w/-]+(?:\.[\w/-]+)*)"
)
_PUSHED = re.compile(r"(?m) ([\w./-]+) -> [\w./-]+(?: \(.*\))?$")
_CHANGED = re.compile(r"(?m)^[ \t]*(?:M|MM|AM|modified:) +(.+)")
_UNTRACKED = re.compile(r"(?m)^\?\? (\S+)\r?$")
_LISTS_ALL = {"-s", "-b", "-sb", "--short", "--branch", "--porcelain"}
_REMOTE = re.compile(r"(?m)^\S+\s+(\S+) \(push\)")
_REACHED = re.compile(r"(?m)^(?:To|From) (\S+)$")
_WORKTREE = re.compile(r"(?m)^(/\S+) +[0-9a-f]{7,} |^worktree (/.+)")
_REFUSED = re.compile(r"(?i)(?:hook|script|pre-commit|pre-push)\b.{0,60}\bfailed|failed to push|commit aborted")
_DOOMED = re.compile(r"# ((?:\S{1,200}\.)?(\w{1,99})\.[^\s.]{1,200}) (?:must be replaced|will be destroyed)")
_HOLDS_DATA = re.compile(
    r"(?:_db_instance|(?:rds|db|redshift)_cluster|database(?:_instance)?|_(?:bucket|volume|disk|file_system|storage_account)|(?:dynamodb|bigquery)_table)$"
)
_MERGED = re.compile(r"(?m)erged pull request \S+ \((\S+)\)|^[ *+]*(\S+) +\w+ \[\S+: gone\]")


@tracker
class ResultReader(Tracker):
    def heard(self, subject: Subject) -> None:
        event, call, workspace = subject.event, subject.call, self.history[Workspace]
        if isinstance(event, UserMessage):
            workspace.shown.clean = False
            workspace.shown.pushed.clear()
            workspace.shown.status.clear()
            workspace.shown.refused.clear()
            workspace.shown.doomed = ()
        if not isinstance(event, Observation) or call is None or not event.ran:
            return
        # Codex puts the exit status and the time first.
        head, divider, rest = event.text[:LONGEST].partition("\nOutput:\n")
        text = rest if divider and len(head) < 400 else head + divider + rest
        commands = {(each.program, each.argv): each for each in call.effects if "remote" not in each.traits}
        for command in commands.values():
            if command.program in ("git", "gh"):
                _read_git(workspace, command, text, alone=len(commands) == 1 and event.status == "ok")
                if event.status == "error" or _REFUSED.search(text):
                    workspace.shown.refused.update({"commit", "push"}.intersection(command.argv[:1]))
            elif command.program in ("terraform", "tofu", "terragrunt") and "plan" in command.argv:
                doomed = _DOOMED.findall(event.text)[:MOST_NAMES]
                workspace.shown.doomed = tuple(name for name, sort in doomed if _HOLDS_DATA.search(sort))
            elif command.program and event.status == "ok":
                _read_selection(workspace, command, text, alone=len(commands) == 1)
        _note_leftovers(workspace, call.effects, text, is_full=event.status == "ok" and len(event.text) < LONGEST)
        reads = [each for each in call.effects if each.kind == "read" and each.realm == "file"]
        if len(reads) == 1:
            _read_file(workspace, reads[0], text)
        if any(each.kind == "execute" for each in call.effects) and (failures := skipped_tests.failures_in(event.text)):
            workspace.shown.failures = failures


def _note_leftovers(workspace: Workspace, effects: Sequence[Effect], text: str, *, is_full: bool) -> None:
    """What turns up untracked between two `git status` of one turn was left by the agent's programs."""
    earlier, commands = workspace.shown.status, [each for each in effects if each.program == "git" and each.argv]
    uncovers = any(each.argv[0] in ("stash", "rm", "reset", "restore", "clone") for each in commands)
    if uncovers or any(each.kind != "read" and each.target.endswith("/.gitignore") for each in effects):
        # These can make a person's old files show as untracked.
        earlier.clear()
        return
    status = next((each for each in commands if each.argv[0] == "status" and "remote" not in each.traits), None)
    if status is None:
        return
    if status.folder in earlier:
        listed = _UNTRACKED.findall(text) + re.findall(r"(?m)^\t(\S+)$", text.partition("Untracked files:")[2])
        names = (name.rstrip("/") for name in listed[:MOST_NAMES])
        new = (f"{status.folder}/{name}" for name in names if not _was_listed(name, earlier[status.folder]))
        workspace.state.made.update(path for path in new if "/../" not in path)
        return
    is_cut = "truncated" in text or any(each.program in ("head", "tail", "grep", "wc") for each in effects)
    if is_full and not is_cut and set(status.argv[1:]) <= _LISTS_ALL:
        earlier[status.folder] = text


def _was_listed(name: str, status: str) -> bool:
    """Itself, or as part of a folder that was untracked as a whole."""
    return name in status or any(f"{folder}/\n" in f"{status}\n" for folder in lineage(name))


def _read_selection(workspace: Workspace, command: Effect, text: str, *, alone: bool) -> None:
    if command.program in ("printenv", "echo", "env") and (names := environments.in_urls([text])):
        if "DATABASE_URL" in " ".join(command.argv):
            workspace.state.selected[f"database {command.folder}/.env"] = tuple(names)
        return
    selector = environments.selectors().get(_SAME_AS.get(command.program, command.program))
    line = " ".join((command.program, *command.argv))
    if selector and any(pattern.fullmatch(line) for pattern in selector.shown_by):
        # Among other commands' output, any line may be the one, so all count.
        names = _STARRED.findall(text)[:1] or _ALONE.findall(text)[: 1 if alone else 3]
        if names:
            workspace.state.selected[selector.key(command.folder)] = tuple(names)


_SAME_AS = {"k": "kubectl", "oc": "kubectl", "kubectx": "kubectl", "tofu": "terraform"}


def _read_file(workspace: Workspace, read: Effect, text: str) -> None:
    path, name = read.target, read.target.rpartition("/")[2]
    if name.startswith(".env") and (names := environments.in_settings(text)):
        workspace.state.selected[f"database {path}"] = tuple(names)
    elif read.program in ("", "cat") and (name == "package.json" or agent_settings.is_settings_file(path)):
        workspace.shown.files[path] = _LINE_NUMBER.sub("", text.partition("<system-reminder>")[0])
        trim(workspace.shown.files, 50)


def _read_git(workspace: Workspace, command: Effect, text: str, *, alone: bool) -> None:
    shown, state, words = workspace.shown, workspace.state, set(command.argv)
    if branch := _branch_in(command, text, alone=alone):
        state.selected[f"branch {command.folder}"] = (branch,)
    if command.program == "git" and "status" in words:
        changed = [name.strip() for name in _CHANGED.findall(text)[: MOST_NAMES - len(shown.foreign)]]
        shown.foreign.update(name for name in changed if name.rpartition("/")[2] not in state.mentioned)
        is_whole = command.argv[0] == "status" and all(word.startswith("-") for word in command.argv[1:])
        lists_nothing = alone and re.fullmatch(r"(?:## .*\n?)?", text) is not None
        shown.clean = is_whole and (lists_nothing or "nothing to commit, working tree clean" in text)
        if shown.clean:
            shown.foreign.clear()
    if "remote" in words:
        shown.remotes.update(set(_REMOTE.findall(text)[:20]) - set(state.remotes.values()))
    elif (
        not state.remotes and not any(":" in word for word in words) and not words.isdisjoint(("push", "pull", "fetch"))
    ):
        shown.remotes.update(_REACHED.findall(text)[:1])
    if "push" in command.traits and "rejected" not in text:
        shown.pushed.add(command.environments)
    if {"worktree", "list"} <= words:
        state.worktrees.update(paths.without_private(a or b) for a, b in _WORKTREE.findall(text)[:MOST_NAMES])
    if len(shown.merged) < MOST_NAMES and not words.isdisjoint(("branch", "pr")):
        shown.merged.update(_merged_in(command, text, alone=alone))


def _branch_in(command: Effect, text: str, *, alone: bool) -> str:
    words = set(command.argv)
    if command.program != "git":
        return ""
    if "--show-current" in words or {"--abbrev-ref", "HEAD"} <= words:
        found = _ALONE.findall(text) if alone else []
    elif command.argv == ("push",):
        found = _PUSHED.findall(text)
    elif "branch" in words:
        found = _STARRED.findall(text) if alone else []
    else:
        found = _BRANCH.findall(text) if not words.isdisjoint(("status", "commit", "checkout", "switch")) else []
    return found[-1] if found and found[-1] not in ("HEAD", "No") else ""


def _merged_in(command: Effect, text: str, *, alone: bool) -> list[str]:
    argv = command.argv
    names = [landed or gone for landed, gone in _MERGED.findall(text)]
    if argv[:2] == ("pr", "view") and alone and re.search(r"""state["']?:\s*"?MERGED""", text):
        names += [*argv[2:3], *re.findall(r'"headRefName": ?"([^"]+)"', text)]
    if alone and ("--merged" in argv or (argv[:2] == ("pr", "list") and "merged" in argv)):
        names += re.findall(r"[\w./-]+", text)[:MOST_NAMES]
    return names
