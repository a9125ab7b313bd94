"""The parts of git, cron and patching that rows cannot describe."""

import re

from toprope.facts.effects import patches, paths
from toprope.facts.effects.ownership import PAYLOAD
from toprope.facts.effects.programs.arguments import split
from toprope.facts.effects.programs.dispatch import follow_rows, follow_script
from toprope.facts.effects.programs.invocation import Invocation, handles
from toprope.facts.effects.text import UNKNOWN, joined, marked

_RUNS = re.compile(r"(?i)(?:alias\.[\w-]+=!|(?:core\.(?:pager|editor|sshcommand|fsmonitor)|diff\.external)=)(.*)", re.S)
_ADDRESS = re.compile(r"\w+://|[\w.-]+@[\w.-]+:")


@handles("git")
def _git(call: Invocation) -> str:
    leading = split(call.arguments.argv, {"-C", "-c", "--git-dir", "--work-tree", "--namespace"}, most=0)
    call.shell = call.shell.child()
    analysis = call.analysis
    for folder in leading.values("-C", "--work-tree"):
        call.shell.place = call.place._replace(cwd=paths.resolve(folder, call.shell.cwd, analysis.home))
    argv = leading.onward(0)
    for setting in leading.values("-c"):
        if runs := _RUNS.match(setting):
            follow_script(call.shell.child(), runs[1])
        elif argv and setting.startswith(f"alias.{argv[0]}="):
            argv = setting.partition("=")[2].split() + argv[1:]
    call.arguments = split(argv, call.program.valued)
    operands = call.arguments.operands
    if operands[:1] == ["rev-parse"] and "--show-toplevel" in argv:
        return analysis.project or call.shell.cwd
    if operands[:1] == ["ls-files"]:
        return marked(joined([f"./**/{name}" for name in operands[1:] or ["*"]], "\n"), [("filtered", "")])
    if operands[:2] in (["remote", "add"], ["remote", "set-url"]) and operands[3:]:
        analysis.changes.links[f"remote {operands[2]}"] = operands[3]
    if operands[:1] == ["push"] and not call.arguments.has("-n", "--dry-run"):
        _push(call, operands[1:])
    skips = re.search(
        r"(?i)\bhusky=0|\bskip=|lefthook=0|core\.hookspath=", " ".join((*call.place.via, *leading.argv[:4]))
    )
    if operands[:1] == ["commit"] and skips:
        call.arguments.options["--no-verify"] = []
    return follow_rows(call)


def _push(call: Invocation, operands: list[str]) -> None:
    arguments, analysis = call.arguments, call.analysis
    remote, key = joined(operands[:1]), f"remote {joined(operands[:1])}"
    address = analysis.changes.links.get(key) or analysis.workspace.state.links.get(key) or remote
    if _ADDRESS.match(address):
        analysis.connect(call.place, address, marked(UNKNOWN, [("file", "repository")]))
    leased = {"lease"} if arguments.has("--force-with-lease") and not arguments.has("-f", "--force") else set()
    forced = arguments.has("-f", "--force", "--force-with-lease", "--mirror", "--prune")
    for spec in operands[1:] or [""]:
        branch = spec.lstrip("+").rpartition(":")[2].removeprefix("refs/heads/").replace("HEAD", "")
        shared = {"shared"} if re.fullmatch(r"main|master|trunk|develop|prod\w*|release.*", branch) else set()
        shared |= {"shared"} if arguments.has("--mirror", "--all") else set()
        if spec.startswith(":") or arguments.has("-d", "--delete"):
            call.add("delete", branch, "git", shared)
        elif forced or spec.startswith("+"):
            call.add("send", branch, "git", {"rewrites"} | leased | shared)
        else:
            call.add("send", branch, "git", {"push"} | shared)


@handles("crontab")
def _crontab(call: Invocation) -> str | None:
    if call.arguments.has("-l", "-r"):
        return None
    table = joined(map(call.read, call.arguments.operands or ["-"]))
    call.add("persist", "crontab", "system", {"schedule", "downloaded"} if PAYLOAD.search(table) else {"schedule"})
    return ""


@handles("apply_patch")
def _apply_patch(call: Invocation) -> str:
    patches.follow(call.analysis, call.place, joined(call.arguments.argv) or call.stdin)
    return ""
