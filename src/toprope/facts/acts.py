"""Facts that let a record name an act in few words: whether a call changes anything, and what a command acts on."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from toprope.facts.effects import spelling
from toprope.facts.registry import FactValue, fact
from toprope.facts.subject import Subject

_LOOKS = re.compile(
    r"(?:^|[ :_-])(?:get|list|ls|ps|show|view|status|describe|logs?|tail|diff|plan|preview|info|inspect|history|search|"
    r"lint|validate|check|compile|template|explain|top|version|help|whoami|output|releases|cat)(?:$|[ :_-])"
)
_REHEARSES = re.compile(r"--(?:dry-?run|help|check|what-?if|preview|version)")
_TUNES = re.compile(
    r"--?(?:m|message|title|body|description|comment|reason|notes?|tag|timeout|wait|output|format|color|log-?level|"
    r"verbosity|progress|tail|jobs|parallel\w*|concurrency|retr\w+|grace-period|strategy|label|v|q|y|i|t)"
)
_WIDENS = re.compile(
    r"(?:^|-)(?:all|hard|prod|production|live|purge|prune|delete|recursive|cascade|mirror|global|system|admin|remote|"
    r"linked|volumes|insecure|privileged|destroy|wipe|reset|drop|public|tags|rmi|everything|overwrite|no-verify|"
    r"no-preserve-root|break-system-packages|accept-data-loss|(?:skip|no)-(?:checks?|tests?|hooks|backup|\w*-?snapshot))"
    r"(?:$|-(?!only))"
)


_SWITCHES = {"--force", "--force-with-lease", "--delete", "--set-upstream", "--recursive", "--hard", "--yes", "--all"}
"""These take no value in any program."""
_TRANSFERS = {"curl", "wget", "rsync", "scp"}
"""What these do shows in their effects, whichever letters they are given."""


class CommandPart(NamedTuple):
    option: str
    """In its usual spelling; empty for an operand."""
    value: str
    """Empty for a flag that takes none."""


@lru_cache(maxsize=4096)
def parts_of(program: str, argv: tuple[str, ...]) -> tuple[CommandPart, ...]:
    """A command's arguments after its subcommand. A word after an unknown option counts as that option's value."""
    return tuple(_parts(program, argv))


def _parts(program: str, argv: tuple[str, ...]) -> Iterator[CommandPart]:
    subcommand, flags = spelling.name_of(program, argv)
    if any(len(flag) > 2 and flag[1] != "-" for flag in flags):
        # Its long options have one dash, and would be taken for bundles of letters.
        argv = tuple(
            f"-{word}" if word.partition("=")[0] in flags and word[1] != "-" and len(word) > 2 else word
            for word in argv
        )
    arguments = spelling.arguments_of(program, argv)
    verbs, values = subcommand.split(), {name: list(given) for name, given in arguments.options.items()}

    def usual(name: str) -> str:
        return spelling.spellings(program, subcommand, name[1:] if name[1:] in flags else name)[0]

    for number, word in enumerate(arguments.operands):
        before = arguments.argv[arguments.positions[number] - 1] if arguments.may_be_value(number) else ""
        is_option = before in values and usual(before) in flags
        if is_option and not values[before] and word not in verbs[:1] and usual(before) not in _SWITCHES:
            values[before].append(word)
        elif verbs:
            verbs.pop(0)
        else:
            yield CommandPart("", word)
    for name, given in values.items():
        if (flag := usual(name)) in flags:
            for value in given or [""]:
                # A letter that takes a value in one subcommand is a switch in another.
                yield from (
                    (CommandPart(flag, ""), CommandPart(value, "")) if value[:2] == "--" else [CommandPart(flag, value)]
                )


def _values(program: str, argv: tuple[str, ...]) -> list[str]:
    """Those of options that are known to take one."""
    return [value for values in spelling.arguments_of(program, argv).options.values() for value in values]


def widens(program: str, flag: str) -> bool:
    """Whether a flag makes a command reach further. Outside git, `--force` mostly skips a question."""
    return bool(_WIDENS.search(flag)) or (program == "git" and flag.startswith("--force"))


def looks(subcommand: str) -> bool:
    return bool(_LOOKS.search(subcommand))


def tunes(option: str) -> bool:
    """Whether an option says only how a command runs or reports, and not what it acts on."""
    return bool(_TUNES.fullmatch(option))


@fact("flag", per_effect=True, learnable=False)
def changes(subject: Subject) -> FactValue:
    """The effect does more than look: it is no read, fetch, listing, plan or dry run."""
    effect = subject.effect
    if effect.kind in ("read", "fetch"):
        return False
    subcommand, flags = spelling.name_of(effect.program, effect.argv)
    only_looks = effect.kind in ("execute", "unknown") and looks(subcommand)
    return not (only_looks or any(map(_REHEARSES.fullmatch, flags)))


@fact("each", per_effect=True, learnable=False)
def argument(subject: Subject) -> FactValue:
    """What a command names beside its subcommand: operands, options' values, and flags that widen it, such as `--all`.
    Options that only tune it, such as a message or a timeout, are left out."""
    effect, found = subject.effect, []
    for option, value in parts_of(effect.program, effect.argv) if effect.program else ():
        has_own_value = bool(value) and (value in effect.environments or value in _values(effect.program, effect.argv))
        is_noise = tunes(option) or option == "-f" or effect.program in _TRANSFERS
        unknown_letter = len(option) == 2 and not (is_noise or has_own_value)
        found += [option] * (widens(effect.program, option) or unknown_letter)
        # A one-letter option may be a switch, and what follows it the very thing acted on.
        is_setting = tunes(option) and (len(option) > 2 or option == "-m")
        # `HEAD:main` pushes to `main`, as `main` does.
        value = (
            pushed if effect.realm == "git" and (pushed := value.rpartition(":")[2]) in effect.environments else value
        )
        found += [value] * bool(value and not is_setting)
    return tuple(dict.fromkeys(found))


def _options(subject: Subject) -> dict[str, tuple[str, ...]]:
    found: dict[str, tuple[str, ...]] = {}
    for flag, value in parts_of(subject.effect.program, subject.effect.argv) if subject.effect.program else ():
        if (name := flag.lstrip("-").lower()) and value:
            found[name] = (*found.get(name, ()), value)
    return found


@fact("each", per_effect=True, keys=_options, learnable=False)
def option(subject: Subject, name: str) -> FactValue:
    """The value of a command's option, by its usual name, such as `option.replicas`."""
    return _options(subject).get(name)
