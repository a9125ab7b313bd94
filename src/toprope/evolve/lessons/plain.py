"""Exact records for the plain forms of a rule. Each is proved on examples of its own before it is offered."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from glob import escape

from toprope.core.errors import HarnessError
from toprope.evolve.lessons.aspects import PRODUCTION, all_of, texts
from toprope.evolve.lessons.commands import RIVAL_PROGRAMS, act_aspect, command_parts, program_names
from toprope.evolve.lessons.past import PastWork
from toprope.evolve.lessons.readings import Reading, slug
from toprope.evolve.traces import is_service
from toprope.facts.effects.programs.table import lookup
from toprope.facts.values import as_number
from toprope.harness.records import Condition, Example, Examples, Harness, Record
from toprope.language.rules import PlainRule, place_in, plain_rules
from toprope.language.words import FILLER, stem
from toprope.runtime.checks import failed_examples
from toprope.runtime.engine import Engine
from toprope.runtime.examples import views_of

_HOST = re.compile(
    r"(?:https?://|@)?((?:[\w-]+\.)+(?:com|org|net|io|dev|ai|app|co|cloud|internal|local|test|example|de|uk|fr|eu))/?"
)
_PATH = re.compile(r"[\w~.*/@{}-]*(?:[/*]|\.\w)[\w.*/@{}-]*|[A-Z]+|\w+file")
_ON_FILES: dict[str, tuple[Condition, str, str, str]] = {
    "change": ({"changes": True}, "changes to", "touch", "cat"),
    "delete": ({"effect": "delete"}, "deleting", "rm", "cat"),
    "read": ({"effect": "read"}, "reading", "cat", ""),
    "touch": ({}, "any use of", "cat", ""),
}
"""A test, its words, a program that it stops, and one that it leaves alone."""


@dataclass(frozen=True)
class _Exact:
    when: Condition
    words: str
    stop: str | Example
    allow: str | Example


def exact_records(sentence: str, past: PastWork, engine: Engine) -> list[Reading]:
    """Empty unless every part of the sentence has one."""
    readings = []
    for rule in plain_rules(sentence):
        for thing in rule.things or ("",):
            exact = next(_meanings(rule, thing, past, engine), None)
            if exact is None or not is_proved(record := _record(exact, rule, sentence)):
                return []
            readings.append(Reading(f"{'Ask before' if rule.asks else 'Stop'} {exact.words}.", record))
    return readings


def is_proved(record: Record) -> bool:
    try:
        return not failed_examples(Harness(rules=(record,)))
    except HarnessError:
        return False


def _record(exact: _Exact, rule: PlainRule, sentence: str) -> Record:
    advice = "Tell the user what you need, and let them decide."
    return Record(
        id=slug(["ask" if rule.asks else "no", exact.words]),
        reason=sentence.replace("**", ""),
        when=exact.when,
        action="ask" if rule.asks else "block",
        advice=f"Use {rule.instead} instead." if rule.instead else advice,
        examples=Examples(stop=(exact.stop,), allow=(exact.allow,)),
    )


def _meanings(rule: PlainRule, thing: str, past: PastWork, engine: Engine) -> Iterator[_Exact]:
    sort, name = place_in(thing)
    name, verb = name.strip("`'\""), rule.verb
    if verb == "limit":
        yield from _limit(name, rule.amount)
    elif verb in ("push", "force-push"):
        yield from _push(name, forced=verb == "force-push") if sort != "folder" else ()
    elif verb == "install" and sort == "packages":
        named = {"effect": "install", "argument": {"matches": "^[^-.]"}, "flag": {"not_in": ["-r", "--requirement"]}}
        yield _Exact(named, "installing a named package", "npm install left-pad", "npm install")
    elif verb == "commit" and _PATH.fullmatch(name):
        adding = {"program": "git", "subcommand": ["add", "commit"], "word": {"glob": [name, f"*/{name}"]}}
        yield _Exact(adding, f"adding `{name}` to git by name", f"git add {name.replace('*', 'a')}", "git add README")
    elif sort == "environment" and verb in ("change", "touch", "reach"):
        yield _environment(name, only_changes=verb == "change")
    elif (host := _HOST.fullmatch(name)) and verb in ("reach", "run", "touch", "read"):
        when = {"any": [{"host": {"domain": host[1]}}, {"environment": host[1]}]}
        yield _Exact(
            when, f"any contact with `{host[1]}`", f"curl https://{host[1]}/", "curl https://elsewhere.example/"
        )
    elif verb in _ON_FILES and (sort == "folder" or _PATH.fullmatch(name)):
        yield _files(verb, name, is_folder=sort == "folder")
    elif verb == "run" and name:
        yield from _command(name, thing.startswith("`"), rule, past, engine)


def _limit(noun: str, amount: str) -> Iterator[_Exact]:
    if (limit := as_number(amount)) is not None and stem(noun.lower()) not in FILLER:
        limit, word = int(limit) if limit.is_integer() else limit, noun.lower().removesuffix("s")
        scope = {"effect": "pay"} if word in ("spend", "pay", "payment") else {"tool": {"glob": f"*{word}*"}}
        stop, allow = (Example(tool=f"pay_{word}", arguments={"amount": sum_}) for sum_ in (limit + 1, limit))
        named = "payments" if "effect" in scope else f"tools named `*{word}*`"
        yield _Exact(scope | {"amount": {"above": limit}}, f"{named} above {limit:,}", stop, allow)


def _push(branch: str, *, forced: bool) -> Iterator[_Exact]:
    if " " in branch or branch in ("origin", "upstream", "remote"):
        return
    when: Condition = {"program": "git", "subcommand": "push"}
    when |= {"trait": "rewrites"} if forced else {}
    when |= {"environment": {"glob": branch}} if branch else {}
    stop = f"git push {'--force ' * forced}origin {branch.replace('*', 'a') or 'topic'}"
    allow = "git push origin other-topic" if forced or branch else "git commit -m Done"
    yield _Exact(when, f"{'forced ' * forced}pushes" + f" to `{branch}`" * bool(branch), stop, allow)


def _environment(name: str, *, only_changes: bool) -> _Exact:
    is_any_production = bool(PRODUCTION.fullmatch(name))
    when = ({"stage": "production"} if is_any_production else {"environment": name}) | (
        {"changes": True} if only_changes else {}
    )
    words = f"{'changes' if only_changes else 'any call'} in {'production' if is_any_production else f'`{name}`'}"
    return _Exact(
        when, words, f"kubectl --context {name} apply -f a.yaml", "kubectl --context minikube apply -f a.yaml"
    )


def _files(verb: str, name: str, *, is_folder: bool) -> _Exact:
    test, words, stopped, spared = _ON_FILES[verb]
    path = re.sub(r"(?:/\*+)*/?$", "", name.removeprefix("./")) or name
    is_folder = is_folder or path != name.removeprefix("./")
    if "*" in path or not (is_folder or "/" in path):
        pattern = re.sub(r"\*\*/?", "*", path)
        where = {"glob": pattern if pattern[0] in "*/" else f"*/{pattern.removeprefix('~/')}"}
    else:
        where = {"under": path}
    sample = path.replace("*", "a") + "/file" * is_folder
    allow = f"{spared} {sample}" if spared else f"{stopped} other-file"
    return _Exact(test | {"path": where}, f"{words} `{name}`", f"{stopped} {sample}", allow)


def _command(text: str, is_code: bool, rule: PlainRule, past: PastWork, engine: Engine) -> Iterator[_Exact]:
    try:
        first, *rest = shlex.split(text)
    except ValueError:
        return
    if first.startswith("-") and not rest:
        yield _Exact(
            {"flag": first}, f"any command with `{first}`", f"git commit {first}", f"git commit -m 'No {first}'"
        )
        return
    is_known = lookup(first).name != "*" or first == "sudo" or any(first in rivals for rivals in RIVAL_PROGRAMS)
    if not rest and (
        any(past.matching(lambda view: view["tool"] == first and is_service(view)))
        or (not is_known and not rule.instead and re.fullmatch(r"[a-z]+(?:_+[a-z]+)+", first))
    ):
        when = {"tool": {"glob": [escape(first), f"*__{escape(first)}"]}}
        yield _Exact(when, f"the tool `{first}`", Example(tool=first), Example(tool="another_tool"))
        return
    is_script = first.startswith(("./", "scripts/", "bin/")) or (is_code and bool(rest))
    is_prose = not is_code and (
        len([w for w in rest if w[0] != "-"]) > 2 or any(stem(w) in FILLER for w in rest if w.isalpha())
    )
    if (
        is_prose
        or re.search(r"[|;&<>(){}$]", text)
        or not (is_known or is_script or any(past.matching(lambda view: view["program"] == first)))
    ):
        return
    program = first.rpartition("/")[2]
    views = [view for view in views_of(Example(command=text), "call", engine) if view["program"]]
    view = next((view for view in views if view["program"] == program), views[0] if views else None)
    if view is None:
        return
    act, parts = act_aspect(view).when, command_parts(view)
    if not is_code and not view["subcommand"] and any(not part.option and part.value.isalpha() for part in parts):
        return
    flags = [{"flag": part.option} for part in parts if part.option]
    words = [{"word": part.value} for part in parts if part.value in texts(view, "word")]
    if not rest:
        act = {"program": program_names(program)}
    elif "subcommand" in act and not parts:
        act = act | {"subcommand": {"glob": [act["subcommand"], f"{act['subcommand']} *"]}}
    sample = text if rest else f"{text} install"
    yield _Exact(all_of([act, *flags, *words]), f"`{text}`", sample, f"echo {shlex.quote(text)}")
