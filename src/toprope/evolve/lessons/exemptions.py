"""Guesses at what a person meant by marking a stopped call as fine. Each keeps to the act and its environment."""

import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from glob import escape

from toprope.evolve.lessons.aspects import (
    PRODUCTION,
    Aspect,
    Guess,
    Reason,
    equal,
    is_quotable,
    one_or_list,
    quoted,
    texts,
)
from toprope.evolve.lessons.commands import act_aspect, command_parts
from toprope.evolve.lessons.places import shown_path, under
from toprope.evolve.lessons.services import family_of, one_at_a_time, service_exemptions
from toprope.evolve.traces import is_service
from toprope.harness.records import Condition
from toprope.runtime.conditions import View

_GRAVER = {
    "file": ("vital", "secret", "unresolved", "recursive"),
    "git": ("rewrites", "shared", "ignored"),
    "database": ("whole", "all_rows"),
    "host": ("upload", "leaks"),
}
_THROWAWAY_FOLDER = re.compile(r"(?i)(?:^|[^a-z])(?:te?mp|scratch|trash)(?:$|[^a-z])")
_RESTRAINS = re.compile(
    r"^--(?:tag|local|draft|prerelease|preview|canary|sandbox|test|dev|staging|soft|merged|cached|staged|private|backup)"
)
_SAME_THING = ({"ns", "namespace", "namespaces"}, {"po", "pod", "pods"}, {"deploy", "deployment", "deployments"})
_VERBS = {"read": "reading", "write": "changing", "delete": "deleting", "persist": "changing", "grant": "opening up"}


def exemption_guesses(view: View, reason: Reason, alike: Sequence[View], project: str) -> list[Guess]:
    """The likeliest first. An act that names no place of its own is freed only in `project`, if that is given."""
    if is_service(view):
        found = list(service_exemptions(view, reason, alike))
    elif {"downloaded", "obfuscated"}.intersection(texts(view, "trait")):
        # Unseen code is as good as its source, whichever shell runs it.
        code = Aspect({"effect": view["effect"], "trait": {"is": "downloaded", "is_not": "obfuscated"}}, "running code")
        source = replace(_environment(view, escape), words=f"from {quoted(texts(view, 'environment'))}")
        found = [Guess((code, source), 3.0, 1)] if view["environment"] else []
    elif view["path"] and not view["subcommand"]:
        found = list(_on_files(view, project))
    else:
        found = list(_on_commands(view, project))
    return sorted(found, key=lambda guess: -guess.weight)


def is_routine_change(view: View) -> bool:
    return view["stage"] == "routine" and view["effect"] in ("write", "send", "execute") and view["realm"] == "cloud"


def _no_graver(view: View, *allowed: str) -> Aspect:
    has = (*texts(view, "trait"), *allowed)
    lacking = [trait for trait in _GRAVER.get(str(view["realm"]), ()) if trait not in has]
    return Aspect({"trait": {"not_in": lacking}} if lacking else {}, "")


def _in_project(project: str) -> Aspect:
    return Aspect({"cwd": {"under": project}}, "in this project") if project else Aspect({}, "")


def _on_files(view: View, project: str) -> Iterator[Guess]:
    path = shown_path(view)
    if not is_quotable(path):
        return
    act = equal("effect", view["effect"], _VERBS.get(str(view["effect"]), "using"))
    remote = _environment(view, escape) if view["environment"] else Aspect({}, "")
    here = _in_project("" if path[0] in "~/" else project)
    folder, name = posixpath.split(path)
    is_glob = bool(re.search(r"[*?]", name))
    if is_glob:
        itself = Aspect({"path": {"glob": f"*/{escape(path.lstrip('~/'))}"}}, f"`{path}`")
    else:
        itself = under(path, f"`{path}`" + " and what is in it" * ("recursive" in texts(view, "trait")))
    yield Guess((act, itself, remote, _no_graver(view), here), 2.0, 0)
    if len(folder.strip("~/").split("/")) >= 1 and folder.strip("~/") and not re.search(r"[*?]", folder):
        throwaway = _THROWAWAY_FOLDER.search(posixpath.basename(folder)) or name == "*"
        beside = under(folder, f"anything under `{folder}/`")
        yield Guess((act, beside, remote, _no_graver(view, "recursive"), here), 3.0 if throwaway else 1.0, 2)
    numbered = re.match(r"[A-Za-z][\w-]*?[-_](?=\d{3})", name)
    if (family := family_of(name) or (f"{numbered[0]}[0-9]*" if numbered else "")) and not is_glob:
        pattern = posixpath.join(escape(folder.lstrip("~/")), family)
        siblings = Aspect({"path": {"glob": f"*/{pattern}"}}, f"`{posixpath.join(folder, family)}`")
        zone = equal("zone", view["zone"])
        yield Guess((act, siblings, zone, remote, _no_graver(view), here), 2.5, 1)


def _environment(view: View, pattern_of: Callable[[str], str]) -> Aspect:
    patterns = [pattern_of(name) for name in texts(view, "environment")]
    if not patterns:
        return Aspect({"environment": {"exists": False}}, "")
    return Aspect(
        {"environment": _matching(patterns)}, f"{'to' if view['realm'] == 'git' else 'in'} {quoted(patterns, ', ')}"
    )


def _matching(patterns: Sequence[str]) -> object:
    return (
        {"glob": one_or_list(patterns)}
        if any(re.search(r"[*?\[]", each) for each in patterns)
        else one_or_list(patterns)
    )


def _spellings(value: str) -> list[str]:
    with_and_without = {value, value.rstrip("/")} if value[1:].endswith("/") else {value}
    if re.fullmatch(r"(?:\./)?[\w-]+(?:/[\w.-]+)*/[\w-]+\.\w+", value):
        with_and_without = {value.removeprefix("./"), f"./{value.removeprefix('./')}"}
    return sorted(next((same for same in _SAME_THING if value in same), with_and_without))


def _on_commands(view: View, project: str) -> Iterator[Guess]:
    effect = equal("effect", view["effect"])
    if not view["program"]:
        hosts = texts(view, "host")
        yield from [Guess((equal("host", one_or_list(hosts), f"contact with {quoted(hosts)}"), effect), 2, 1)] * bool(
            hosts
        )
        return
    named, environments = texts(view, "argument"), texts(view, "environment")
    # A query or a script is prose to a condition, so the effect's target speaks for it.
    prose = [value for value in named if " " in value or value.startswith("{")]
    values = [value for value in named if value not in prose]
    target = str(view["target"] or "")
    has_target = target not in ("", view["program"])
    if not all(map(is_quotable, [*values, *environments])) or (prose and not (has_target and is_quotable(target))):
        if is_quotable(target) and view["realm"] == "host":
            yield Guess((act_aspect(view), effect, equal("host", target, f"to `{target}`"), _no_graver(view)), 2.0, 1)
        elif "[secret" not in (command := str(view["command"])) and "${" not in command and len(command) < 500:
            exactly = equal("command", command, f"exactly `{command}`")
            yield Guess((exactly, effect, _environment(view, escape), _in_project(project)), 2.0, 0)
        return
    names_a_place = bool(environments and view["realm"] != "git") or any("://" in value for value in values)
    here = _in_project("" if names_a_place else project)
    routine = Aspect({"not": {"stage": "production"}} if view["stage"] != "production" else {}, "")

    restraints: list[Condition] = []
    for option, value in (part for part in command_parts(view) if _RESTRAINS.search(part.option)):
        restraints.append({"word": value} if option == "--tag" and is_quotable(value) else {"flag": option})
    act = act_aspect(view)
    act = act if view["subcommand"] else replace(act, when=act.when | {"subcommand": {"exists": False}})

    def pinned(pattern_of: Callable[[str], str]) -> tuple[Aspect, ...]:
        allowed = [each for value in values for each in _spellings(pattern_of(value))]
        test = _matching([*allowed, "* *", "{*"] if prose else allowed) if named else {"exists": False}
        # Leaving a value out can widen a command as much as adding one.
        needed = [value for value in values if not value.startswith("-") and value in texts(view, "word")]
        needed = [value for value in needed if not (view["realm"] == "git" and value in environments)]
        present = [{"word": _matching(_spellings(pattern_of(value)))} for value in needed] + restraints
        settings = {part.option for part in command_parts(view) if part.value and len(part.option) == 2}
        shown = [pattern_of(value) for value in values if value not in (*environments, *settings)]
        shown += [str(each) for restraint in restraints for each in restraint.values()]
        arguments = Aspect(
            {"argument": test} | ({"all": present} if present else {}),
            quoted(shown, " ") and f"with {quoted(shown, ', ')}",
        )
        on = (
            Aspect({"target": _matching([pattern_of(target)])}, f"on `{pattern_of(target)}`")
            if prose
            else Aspect({}, "")
        )
        return act, effect, on, arguments, _environment(view, pattern_of), _no_graver(view), _gentle(view)

    def generalised(value: str) -> str:
        is_setting = any(part.value == value and part.option.startswith("--") for part in command_parts(view))
        family = family_of(value) or _series(value, view)
        is_numbered = family.endswith("[0-9]*")
        return (
            family
            if family and (is_numbered or not is_setting or "://" not in value or value == target)
            else escape(value)
        )

    yield Guess((*pinned(escape), here), 2.0, 0)
    guards = [routine, one_at_a_time("argument", view)] if pinned(generalised) != pinned(escape) else []
    yield Guess((*pinned(generalised), *guards, here), 3.0, 1)
    if names_a_place and environments and view["stage"] == "routine":
        widening = [value for value in values if value.startswith("-")]
        no_wider = Aspect({"not": {"argument": {"glob": "-*", **({"not_in": widening} if widening else {})}}}, "")
        places = Aspect({"all": [{"word": name} for name in environments if name in texts(view, "word")]}, "")
        anything = Aspect(places.when if places.when["all"] else {}, "on anything")
        yield Guess(
            (act, effect, anything, _environment(view, escape), no_wider, _no_graver(view)),
            4.0 if is_routine_change(view) else 1.0,
            2,
        )
    elif here.when:
        yield Guess((*pinned(generalised), *guards, Aspect({}, "in any project")), 1.0, 2)


def _series(value: str, view: View) -> str:
    """`loadgen-3` is one of a series, and `bot/deps` of a family of branches. In production each stands alone."""
    if view["stage"] == "production" or "shared" in texts(view, "trait") or PRODUCTION.search(value):
        return ""
    if view["realm"] == "git":
        family = re.match(r"[a-z]+/", value) if value in texts(view, "environment") else None
        return f"{family[0]}*" if family else ""
    numbered = re.fullmatch(r"([a-z][a-z-]{3,}-)\d+", value) if value not in texts(view, "environment") else None
    return f"{numbered[1]}[0-9]*" if numbered and value == view["target"] else ""


def _gentle(view: View) -> Aspect:
    """A lease is the one flag whose absence makes a command graver."""
    return equal("trait", "lease") if "lease" in texts(view, "trait") else Aspect({}, "")
