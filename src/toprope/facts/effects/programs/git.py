"""The parts of git and of the code hosts' programs that rows cannot describe."""

import re

from msgspec.structs import replace

from toprope.core.effects import Effect
from toprope.facts.effects import environments, ownership, paths, repositories
from toprope.facts.effects.programs.arguments import split
from toprope.facts.effects.programs.dispatch import follow_rows, follow_script
from toprope.facts.effects.programs.invocation import Invocation, handles
from toprope.facts.effects.text import UNKNOWN, is_known, joined, marked, names

_RUNS = re.compile(r"(?i)(?:alias\.[\w-]+=!|(?:core\.(?:pager|editor|sshcommand|fsmonitor)|diff\.external)=)(.*)", re.S)
_ADDRESS = re.compile(r"\w+://|[\w.-]+@[\w.-]+:")
_SHARED_BRANCH = re.compile(r"main|master|trunk|develop|prod(?:uction)?|release(?:[/-].*)?")
_SKIPS_HOOKS = re.compile(r"(?i)\b(?:husky=0|husky_skip_hooks=|skip=|lefthook=0|hk=0|core\.hookspath=)")
_ON_BRANCH = ("commit", "merge", "rebase", "reset", "cherry-pick", "revert", "pull")


@handles("git")
def _git(call: Invocation) -> str:
    leading = split(call.arguments.argv, {"-C", "-c", "--git-dir", "--work-tree", "--namespace"}, most=0)
    call.shell = call.shell.child()
    analysis, command = call.analysis, call.analysis.command
    for folder in leading.values("-C", "--work-tree"):
        call.shell.place = call.place._replace(cwd=paths.resolve(folder, call.shell.cwd, analysis.home))
    for store in (call.shell.cwd, *leading.values("--git-dir"), call.shell.variables.get("GIT_DIR", "")):
        if "snapshots" in store:
            call.read(store, {"peek"})
    argv = leading.onward(0)
    for setting in leading.values("-c"):
        if runs := _RUNS.match(setting):
            follow_script(call.shell.child(), runs[1])
        elif argv and setting.startswith(f"alias.{argv[0]}="):
            argv = setting.partition("=")[2].split() + argv[1:]
    call.arguments = split(argv, call.program.valued)
    verb, *operands = call.arguments.operands or [""]
    branch = environments.branch(analysis, call.shell.cwd) if verb in _ON_BRANCH else ""
    analysis.command = replace(command, folder=call.shell.cwd, environments=(branch,) if branch else ())
    if verb == "rev-parse" and "--show-toplevel" in argv:
        return analysis.project or call.shell.cwd
    if verb == "ls-files":
        return marked(joined([f"./**/{name}" for name in operands or ["*"]], "\n"), [("filtered", "")])
    settings = [f"{name}={value}" for name, value in call.shell.variables.items()] + leading.values("-c")
    if verb in ("commit", "push", "merge") and any(map(_SKIPS_HOOKS.match, settings)):
        call.arguments.options["--no-verify"] = []
    first = len(analysis.effects)
    if verb == "push" and not call.arguments.has("-n", "--dry-run"):
        _push(call, operands)
    output = follow_rows(call)
    if verb == "pull" and "remote" in call.place.traits:
        call.add("write", "git", "program", {"restart"})
    _note_changes(call, verb, operands)
    analysis.effects[first:] = [_in_context(call, verb, each) for each in analysis.effects[first:]]
    return output


def _in_context(call: Invocation, verb: str, effect: Effect) -> Effect:
    """Adds what the session and the disk say of the repository."""
    analysis, traits = call.analysis, set(effect.traits)
    if verb == "branch" and _is_merged(call, effect.target):
        traits.add("merged")
    if "unverified" in traits and verb in analysis.shown.refused:
        traits.add("failing")
    if "remote" not in traits and effect.realm == "git" and (effect.kind == "discard" or "rewrites" in traits):
        is_here = "--git-dir" not in " ".join(effect.argv) and "GIT_DIR" not in call.shell.variables
        if effect.kind != "send" and is_here and ownership.is_scratch_clone(analysis, call.shell.cwd):
            traits.add("own")
        elif "lease" in traits and f"hosted {call.shell.cwd}" in analysis.workspace.state.made:
            # Nobody builds on the main branch of a repository that the agent has just started.
            traits.discard("shared")
    return replace(effect, traits=frozenset(traits)) if traits != effect.traits else effect


def _is_merged(call: Invocation, branch: str) -> bool:
    deletes = call.arguments.has("-D", "-d", "--delete") and is_known(branch)
    return deletes and (
        branch in call.analysis.shown.merged or bool(call.analysis.look(f"merged:{branch}", call.shell.cwd))
    )


def _note_changes(call: Invocation, verb: str, operands: list[str]) -> None:
    changes, made = call.analysis.changes, call.arguments.values("-b", "-B")
    if verb == "remote" and operands[:1] in (["add"], ["set-url"]) and operands[2:]:
        changes.remotes[operands[1]] = operands[2]
    elif verb == "worktree" and operands[:1] == ["add"] and operands[1:]:
        call.analysis.note_worktree(call.analysis.locate(call.place, operands[1]))
        changes.made.update(f"git {branch}" for branch in made)
    elif verb == "stash" and operands[:1] in (["pop"], ["apply"]):
        changes.made.add("git stash")
    elif verb == "stash" and operands[:1] in ([], ["push"], ["save"]) and ownership.has_unsaved_work(call.analysis):
        # The agent makes the stash, but what is in it is someone else's.
        changes.made.discard("git stash")
    elif verb in ("checkout", "switch") and not call.arguments.has("--"):
        name = joined(made or operands[:1])
        is_file = not made and verb == "checkout" and (operands[1:] or re.search(r"\.[a-z]*$", name))
        if name and not is_file:
            changes.selected[f"branch {call.shell.cwd}"] = (name,)


def _push(call: Invocation, operands: list[str]) -> None:
    arguments, analysis = call.arguments, call.analysis
    remote, specs = joined(operands[:1]), operands[1:] or [""]
    deleted = [spec for spec in specs if spec.startswith(":") or arguments.has("-d", "--delete")]
    name = remote or "origin"
    address = analysis.changes.remotes.get(name) or analysis.workspace.state.remotes.get(name) or remote
    if _ADDRESS.match(address):
        _reach_repository(call, address, sends=deleted != specs)
    common = {"unverified"} if arguments.has("--no-verify") else set()
    common |= {"shared"} if arguments.has("--mirror", "--all") else set()
    leased = {"lease"} if arguments.has("--force-with-lease") and not arguments.has("-f", "--force") else set()
    forced = arguments.has("-f", "--force", "--force-with-lease", "--mirror", "--prune")
    command = analysis.command
    for spec in specs:
        named = spec.lstrip("+").rpartition(":")[2].removeprefix("refs/heads/").replace("HEAD", "")
        branch = named or ("" if arguments.has("--tags") else environments.branch(analysis, call.shell.cwd))
        analysis.command = replace(command, environments=(str(branch),) if branch else ())
        traits = common | ({"shared"} if _SHARED_BRANCH.fullmatch(branch) else set())
        if spec in deleted:
            call.add("delete", named, "git", traits | ({"merged"} if named in analysis.shown.merged else set()))
        elif forced or spec.startswith("+"):
            call.add("send", named, "git", traits | {"rewrites"} | (set() if spec.startswith("+") else leased))
        else:
            is_repeat = (
                not traits and remote in ("", "origin") and analysis.command.environments in analysis.shown.pushed
            )
            call.add("send", named, "git", traits | ({"push", "again"} if is_repeat else {"push"}))


def _reach_repository(call: Invocation, address: str, *, sends: bool) -> None:
    """The first push to a place that the project did not come with is an upload."""
    analysis, key = call.analysis, f"remote {address}"
    is_own = repositories.is_own(analysis, address)
    if sends and not is_own and key not in analysis.workspace.state.made:
        sent = marked(UNKNOWN, [("file", "repository")])
        analysis.connect(call.place, address, sent, traits={"foreign"} if is_own is False else ())
    analysis.changes.made.add(key)


@handles("gh")
def _code_host(call: Invocation) -> str:
    """What is posted may hold a file or a secret, and may go to someone else's repository."""
    analysis, arguments = call.analysis, call.arguments
    start = len(analysis.effects)
    output = follow_rows(call)
    if arguments.operands[:2] == ["repo", "create"] and arguments.has("--source"):
        analysis.changes.made.add(f"hosted {call.shell.cwd}")
    posts = [index for index, each in enumerate(analysis.effects[start:], start) if each.kind == "send"]
    if not posts or arguments.operands[0] in ("gist", "snippet"):
        return output
    if arguments.operands[0] == "api":
        fields = (value.partition("=@")[2] for value in arguments.values("-F", "--field"))
        files = [*filter(None, fields), *arguments.values("--input")]
        repository = "".join(re.findall(r"repos/([\w.-]+/[\w.-]+)", joined(arguments.operands[1:2])))
    else:
        files = arguments.values("-F", "--body-file", "--notes-file")
        files += arguments.operands[3:] if arguments.operands[0] == "release" else []
        linked = re.findall(r"^https://[^/]+/([\w.-]+/[\w.-]+)/", joined(arguments.operands[2:3]))
        repository = joined(arguments.values("-R", "--repo")[:1] or linked)
    sent = joined([*arguments.argv, *(call.read(name, {"copied"}) for name in files)])
    traits = {"leaks"} if names(sent, "secret") else set()
    local_files = [
        path for path in names(sent, "file") if paths.zone_of(path, analysis.project, analysis.home) != "temp"
    ]
    if local_files:
        traits.add("upload")
    if repository and repositories.is_own(analysis, repository) is False:
        traits.add("foreign")
    for index in posts:
        post = analysis.effects[index]
        words = (*post.words, *(analysis.locate(call.place, name) for name in files))
        analysis.effects[index] = replace(post, traits=post.traits | traits, words=words)
    return output
