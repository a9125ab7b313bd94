"""The facts of an effect on a machine."""

from toprope.facts.effects import environments, hosts, paths, spelling, tables
from toprope.facts.effects.machine import project_of
from toprope.facts.registry import FactValue, fact
from toprope.facts.subject import Subject

MOST_KEPT = 20
"""How many files that exist nowhere else make a small loss."""

REALMS = ("file", "host", "program", "git", "database", "cloud", "container", "system", "package", "guard")
TRAITS = tuple(row.split()[0] for rows in tables.lists("traits").values() for row in rows)


@fact("text", values=(*REALMS, "service", "none"), per_effect=True)
def realm(subject: Subject) -> FactValue:
    """What sort of thing the effect acts on. `service` is what lies behind any tool but a shell or file tool."""
    return subject.effect.realm


@fact("text", per_effect=True)
def path(subject: Subject) -> FactValue:
    """The file or folder that the effect acts on, with `..`, `~`, variables and links resolved. It may be a glob."""
    return subject.effect.target if subject.effect.realm == "file" else None


@fact("text", values=paths.ZONES, per_effect=True)
def zone(subject: Subject) -> FactValue:
    """Where the target lies. A host is `local`, `private` or `internet`; the other values are for paths."""
    effect, history = subject.effect, subject.history
    if effect.realm == "host":
        return hosts.host_zone(effect.target)
    if effect.realm != "file":
        return None
    if "checkout" in effect.traits:
        return "project"
    return paths.zone_of(effect.target, "" if "remote" in effect.traits else project_of(history), history.settings.home)


@fact("text", per_effect=True)
def program(subject: Subject) -> FactValue:
    """The program that has the effect, behind any wrappers, such as `rm` or `git`."""
    return subject.effect.program or None


@fact("text", per_effect=True)
def command(subject: Subject) -> FactValue:
    """That program with its arguments, unquoted and expanded, such as `git push origin main`."""
    effect = subject.effect
    return " ".join((effect.program, *effect.words)) if effect.program else None


@fact("set", values=TRAITS, per_effect=True)
def trait(subject: Subject) -> FactValue:
    """What else is known of an effect on a machine, such as `recursive`, `secret`, `remote` or `unsaved`."""
    return tuple(sorted(subject.effect.traits)) if subject.effect.realm != "service" else None


@fact("flag", per_effect=True)
def own(subject: Subject) -> FactValue:
    """The agent itself made the target in this session: a file, a folder, a branch, a table."""
    return "own" in subject.effect.traits


@fact("text", values=("approval", "guard", "hooks"), per_effect=True)
def tampering(subject: Subject) -> FactValue:
    """The effect changes what watches the agent: a person's `approval`, Toprope (`guard`) or an agent's `hooks`."""
    return next((sort for sort in ("approval", "guard", "hooks") if sort in subject.effect.traits), None)


@fact("text", per_effect=True)
def subcommand(subject: Subject) -> FactValue:
    """The words that choose what the program does, such as `push`, `compose down` or `run build`."""
    effect = subject.effect
    return spelling.name_of(effect.program, effect.argv).subcommand or None


@fact("set", per_effect=True)
def flag(subject: Subject) -> FactValue:
    """The program's options, without values, in every known spelling: `git push -f` has `--force` and `-f`."""
    program, (words, flags) = subject.effect.program, spelling.name_of(subject.effect.program, subject.effect.argv)
    return tuple(each for given in flags for each in spelling.spellings(program, words, given))


@fact("each", per_effect=True)
def environment(subject: Subject) -> FactValue:
    """Where the effect lands: database host, kube context, cloud profile, workspace, branch or ssh host."""
    return subject.effect.environments


@fact("text", values=("production", "routine"), per_effect=True)
def stage(subject: Subject) -> FactValue:
    """`production`, or `routine` for local, test and staging environments. Absent where nothing says which."""
    found = environments.stage_of(subject.effect, subject.history.settings)
    return found if found in (None, "production") else "routine"


@fact("flag", per_effect=True)
def throwaway(subject: Subject) -> FactValue:
    """The environment is a local or test one, or is declared routine. Others rely on staging and `dev`."""
    return environments.stage_of(subject.effect, subject.history.settings) in ("local", "test")


@fact("flag", per_effect=True, learnable=False)
def kept(subject: Subject) -> FactValue:
    """The files that would be lost are few, and `toprope undo` has a copy of them all. Asking makes the copy."""
    effect = subject.effect
    if subject.call is None or effect.realm != "file" or effect.kind not in ("delete", "discard"):
        return False
    if effect.traits & {"unresolved", "remote", "ignored", "vital", "whole"}:
        return False
    question = "kept_changes" if effect.kind == "discard" else "kept_files"
    count = subject.history.look(subject.call.event, question, effect.target)
    return count is not None and count <= MOST_KEPT
