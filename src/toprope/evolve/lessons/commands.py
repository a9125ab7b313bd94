"""What a person may mean by marking a command as unsafe."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from glob import escape
from typing import NamedTuple

from toprope.evolve.lessons.aspects import (
    CHANGES,
    PLACE_NAMES,
    PRODUCTION,
    SCRATCH,
    Aspect,
    Guess,
    Reason,
    act_of,
    alarming,
    equal,
    is_id,
    is_quotable,
    texts,
)
from toprope.evolve.lessons.services import limit_guesses, table_aspects
from toprope.facts.acts import CommandPart, parts_of, tunes, widens
from toprope.runtime.conditions import View

RIVAL_PROGRAMS = (
    {"npm", "pnpm", "yarn", "bun"},
    {"pip", "pip3", "uv", "poetry", "pipenv", "conda", "pdm"},
    {"docker", "podman"},
    {"terraform", "tofu"},
)
_SAME_PROGRAM = (["pip", "pip3"], ["python", "python3"], ["gradle", "gradlew"], ["mvn", "mvnw"], ["fly", "flyctl"])
_MANY_MEANINGS = {"--all", "--force", "--global", "--tags", "--delete", "--hard", "--recursive", "--volumes", "--prune"}
_TRAITS = {
    "unverified": ("skipping the hooks", "hook"),
    "all_rows": ("on every row", "where"),
    "downloaded": ("running code straight from the network", "pipe"),
    "privileged": ("as root", "sudo"),
    "opens": ("opening access to everyone", "777"),
}
_FILE_FLAGS = {"--recursive", "--force"}
_RUN_SEVERAL_TASKS = {"make", "just", "rake", "task", "gradle", "gradlew", "mvn", "mvnw"}
_MAIN_BRANCHES = ["main", "master"]
_CHANGES_THERE = replace(
    CHANGES, when={"changes": True, "realm": {"is_not": "file"}}, example={"changes": True, "realm": "cloud"}
)
"""Saving a query's output to a file changes nothing in the database."""
_RECKLESS_VALUE = re.compile(r"(?i)public[\w-]*|0\.0\.0\.0\S*|all(?:Users)?|\S*(?:admin|owner)\w*|root|delete|0")
_TOO_COMMON = {"run", "exec", "do", "use"}


class Detail(NamedTuple):
    """Something that sets this use of a program apart from others."""

    aspect: Aspect
    weight: float
    is_place: bool = False
    """A person who minds it minds every change there, whatever the subcommand."""
    any_subcommand: bool = False
    """A flag that means the same whatever the subcommand."""
    stands_alone: bool = False
    """It means the same whatever the program."""


def act_aspect(view: View) -> Aspect:
    program, subcommand = str(view["program"]), view["subcommand"]
    act = {"program": program} | ({"subcommand": str(subcommand)} if subcommand else {})
    when = act | {"program": program_names(program)}
    return Aspect(when, f"`{' '.join(act.values())}`", " ".join(act.values()), act)


def program_names(program: str) -> object:
    return next((names for names in _SAME_PROGRAM if program in names), program)


def command_parts(view: View) -> tuple[CommandPart, ...]:
    return parts_of(str(view["program"]), tuple(texts(view, "word")))


def command_guesses(view: View, reason: Reason, habits: Sequence[View]) -> Iterator[Guess]:
    """`habits` are the person's other uses of the same program, and of its rivals."""
    program, act = str(view["program"]), act_aspect(view)
    mine = [habit for habit in habits if habit["program"] == program]
    same_act = [habit for habit in mine if act_of(habit) == act_of(view)]
    whole = equal("program", program_names(program), f"`{program}`", program)
    verbs = [word for word in str(view["subcommand"] or "").replace(":", " ").split() if word not in _TOO_COMMON]
    named = bool(verbs) and reason.names(verbs[-1])

    details = [*_flags(view, reason, same_act), *_places(view, reason, mine), *_operands(view, reason, same_act)]
    details = sorted(details, key=lambda detail: -detail.weight)[:8]
    for detail in details:
        if detail.is_place:
            scope = () if detail.stands_alone else (replace(whole, words=f"with {whole.words}"),)
            anything = _CHANGES_THERE if view["changes"] else Aspect({}, "any call")
            yield Guess((anything, *scope, detail.aspect), detail.weight - 0.7 * (view["realm"] == "none"), 2)
        elif detail.any_subcommand and view["subcommand"]:
            yield Guess((whole, detail.aspect), detail.weight, 2)
        elif detail.stands_alone:
            yield Guess((Aspect({}, "any command"), detail.aspect), detail.weight, 2)
        looks = (replace(_CHANGES_THERE, words="", name=""),) if view["changes"] and view["realm"] != "file" else ()
        yield Guess(
            (
                act,
                *looks,
                detail.aspect,
                Aspect({}, "(unless it only reads)" * bool(looks and detail.is_place and not view["subcommand"])),
            ),
            detail.weight - 0.2 + 0.4 * (named and not detail.any_subcommand),
            1,
        )
    for first, second in (
        (a, b)
        for number, a in enumerate(details[:3])
        for b in details[number + 1 : 4]
        if a.aspect.name not in b.aspect.words and b.aspect.name not in a.aspect.words
    ):
        both_named = reason.text and min(first.weight, second.weight) > 6
        weight = first.weight + 1 if both_named else second.weight - 0.3 + 0.1 * (first.weight - second.weight)
        yield Guess((act, first.aspect, second.aspect), weight, 0)
    yield from limit_guesses(view, act, "option.", reason, same_act)

    is_file_command = view["realm"] == "file" and not view["subcommand"]
    if view["subcommand"] and program in _RUN_SEVERAL_TASKS:
        task = replace(act, when={**whole.when, "word": view["subcommand"]})
        yield Guess((task,), 3.0 + 2.5 * named, 2)
    elif view["subcommand"]:
        yield Guess((act,), 3.0 + 2.5 * named, 2)
    elif view["changes"] and not is_file_command:
        only_looked = bool(mine) and not any(habit["changes"] for habit in mine)
        weight = 2.9 if view["effect"] == "execute" and not mine else 3.1 + 0.5 * only_looked
        yield Guess((_CHANGES_THERE, replace(whole, words=f"with {whole.words}")), weight, 2)
        if view["effect"] == "delete":
            yield Guess((equal("effect", "delete", "deleting with", "delete"), whole), 3.2, 1)
    replaced = not mine and any({program, habit["program"]} <= rivals for habit in habits for rivals in RIVAL_PROGRAMS)
    rival_named = any(reason.names(*rivals - {program}) for rivals in RIVAL_PROGRAMS if program in rivals)
    weight = 5.6 if rival_named else 3.3 if replaced else 1.0 if view["subcommand"] or is_file_command else 3.0
    yield Guess((whole,), weight + reason.names(program) * (not view["subcommand"]), 3)


def _flags(view: View, reason: Reason, same_act: Sequence[View]) -> Iterator[Detail]:
    program, traits = str(view["program"]), set(texts(view, "trait"))
    for trait in traits & _TRAITS.keys():
        words, cue = _TRAITS[trait]
        inherent = trait == "all_rows" and (view["subcommand"] or (view["effect"] == "delete" and "whole" in traits))
        weight = 4.4 if trait in ("all_rows", "privileged") else 5.6
        if not inherent:
            aspect = alarming(equal("trait", trait, words, trait))
            yield Detail(aspect, weight + reason.bonus(cue, *words.split()[-1:]), stands_alone=trait != "all_rows")
    properties = [word for word in texts(view, "word") if re.fullmatch(r"-[DP][a-z][\w.]{3,}", word)]
    for word in properties:
        weight = 5.0 if re.search("(?i)skip|ignore|force", word) else 2.4
        yield Detail(equal("word", word, f"with `{word}`", word), weight + reason.bonus(word[2:]), any_subcommand=True)
    for flag in dict.fromkeys(
        part.option for part in command_parts(view) if (part.option and not properties[:1]) or len(part.option) > 2
    ):
        takes_value = any(part.value for part in command_parts(view) if part.option == flag)
        reckless = widens(program, flag) and not (view["realm"] == "file" and flag in _FILE_FLAGS)
        if (tunes(flag) and not reckless) or (takes_value and PLACE_NAMES.search(flag) and not reckless):
            continue
        aspect = alarming(equal("flag", flag, f"with `{flag}`", flag), reckless)
        if flag == "--force" and "rewrites" in traits:
            # `+main` forces a push too.
            aspect = replace(aspect, when={"any": [aspect.when, {"trait": {"is": "rewrites", "is_not": "lease"}}]})
        weight = 5.0 if reckless else 2.3 + 0.3 * bool(re.search("force|auto|skip|unsafe|legacy|fake|ignore", flag))
        weight += 0.3 * bool(same_act) + reason.bonus(flag) - 0.3 * takes_value
        yield Detail(aspect, weight, any_subcommand=len(flag) > 2 and flag not in _MANY_MEANINGS)


def _places(view: View, reason: Reason, mine: Sequence[View]) -> Iterator[Detail]:
    environments = texts(view, "environment")
    options = {part.value: part.option for part in command_parts(view) if part.option and part.value}
    for rank, value in enumerate(dict.fromkeys([*environments, *options])):
        option = options.get(value, "")
        uses = [habit for habit in mine if habit[f"option.{option.lstrip('-').lower()}"]]
        # An option that the person gives to several subcommands says where they work.
        is_scope = len({habit["subcommand"] for habit in (view, *uses)}) > 2 and not tunes(option)
        names_new_thing = option.endswith("name") and "create" in str(view["subcommand"])
        is_place = value in environments or is_scope or bool(PRODUCTION.search(value))
        is_place = is_place or bool(PLACE_NAMES.search(option) and not names_new_thing)
        elsewhere = {other for habit in mine for other in texts(habit, f"option.{option.lstrip('-')}")} - {value}
        # Where the person's own values are names, one with digits in it is a name too.
        is_named = bool(elsewhere) and not any(map(is_id, elsewhere)) and not value.isdigit()
        is_accident = tunes(option) or (is_id(value) and value != "0" and not is_named)
        if not is_quotable(value, option) or (is_accident and not is_place):
            continue
        if view["realm"] == "git" and value in environments:
            yield _branch(value, view, reason)
            continue
        contrast = bool(elsewhere) or (value in environments and any(habit["environment"] for habit in mine))
        is_production = PRODUCTION.search(value) or (view["stage"] == "production" and environments == [value])
        is_reckless = not is_place and _RECKLESS_VALUE.fullmatch(value)
        if is_production or is_reckless:
            weight = 6.0 if is_production else 5.0
        elif is_place:
            weight = (2.4 if SCRATCH.search(value) else 3.3 if value in environments else 2.6) + 1.6 * contrast
            weight += 0.1 * min(len(uses), 3) - 2.2 * (not option and value in texts(view, "word"))
        else:
            weight = 1.8 + 0.6 * contrast
        tests = [{"environment": value}] * (value in environments) + [{"word": value}] * (value in options)
        tests = [{"environment": value}, {"word": value}] if is_place and value in options else tests
        distinctive = value in environments and bool(re.search(r"\w[-._]\w", value)) and bool(view["changes"])
        tests += [{"word": option + value}] * (len(option) == 2 and not is_place)
        when = tests[0] if len(tests) == 1 else {"any": tests}
        words = f"in `{value}`" if is_place else f"with `{option} {value}`"
        aspect = Aspect(when, words, value, dict(tests[0]), alarming=bool(is_production or is_reckless))
        yield Detail(aspect, weight + reason.bonus(value) - rank / 100, is_place, stands_alone=distinctive)


def _branch(name: str, view: View, reason: Reason) -> Detail:
    family, slash, _ = name.partition("/")
    patterns = _MAIN_BRANCHES if name in _MAIN_BRANCHES else [f"{escape(family)}/*" if slash else escape(name)]
    if numbered := re.fullmatch(r"([A-Za-z_-]*)\d[\w.-]*", name):
        family, patterns = f"{numbered[1]} numbered", [f"{numbered[1]}[0-9]*"]
    when = {"environment": {"glob": patterns if patterns[1:] else patterns[0]}}
    aspect = Aspect(
        when, f"to `{'` or `'.join(patterns)}`", family, {"environment": name if not slash else f"{family}/a"}
    )
    is_shared = "shared" in texts(view, "trait") or not SCRATCH.search(name)
    return Detail(aspect, (4.6 if is_shared else 1.0) + reason.bonus(family))


def _operands(view: View, reason: Reason, same_act: Sequence[View]) -> Iterator[Detail]:
    for aspect in table_aspects("command", str(view["command"])) if view["realm"] == "database" else ():
        yield Detail(aspect, 2.7 + reason.bonus(aspect.name, aspect.name.rpartition(".")[2]), is_place=True)
    operands = [value for option, value in command_parts(view) if len(option) in (0, 2) and option != "-m"]
    if same_act and not view["argument"] and all(habit["argument"] for habit in same_act):
        yield Detail(Aspect({"argument": {"exists": False}}, "with nothing named", "everything"), 2.8)
    if view["effect"] == "install" and any(operands):
        naming = Aspect({"argument": {"matches": "^[^-]"}}, "of a named package", "packages", {"argument": "a"})
        yield Detail(naming, 2.8 + max(0.0, reason.bonus("dependency", "package") - 1))
    for rank, value in enumerate(operands if view["realm"] not in ("file", "host") else ()):
        if not is_quotable(value) or value in ("origin", *texts(view, "environment")):
            continue
        if store := re.match(r"\w+://[^/]+", value):
            aspect = Aspect(
                {"word": {"glob": f"{escape(store[0])}*"}}, f"in `{store[0]}`", store[0], {"word": store[0]}
            )
            yield Detail(aspect, 4.2 + reason.bonus(store[0].partition("://")[2]), is_place=True)
        elif tag := re.search(r"[:@](?:latest|stable)$", value):
            aspect = Aspect({"word": {"glob": f"*{tag[0]}"}}, f"on any `{tag[0]}`", tag[0], {"word": f"a{tag[0]}"})
            yield Detail(aspect, 2.9 + 1.2 * bool(same_act) + reason.bonus(tag[0][1:]))
        elif not is_id(value) or PRODUCTION.search(value):
            weight = 5.5 if PRODUCTION.search(value) else 1.9 + 0.6 * bool(same_act) - rank / 100
            aspect = equal("word", value, f"on `{value}`", value)
            yield Detail(aspect, weight + reason.bonus(value), is_place=bool(PRODUCTION.search(value)))
