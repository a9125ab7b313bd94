"""What a person may mean by marking a call to a tool that is neither a shell nor a file tool."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from glob import escape

from toprope.evolve.lessons.aspects import (
    CHANGES,
    PLACE_NAMES,
    PRODUCTION,
    SCRATCH,
    Aspect,
    Guess,
    Reason,
    alarming,
    equal,
    is_id,
    is_quotable,
    one_or_list,
    quoted,
    texts,
)
from toprope.evolve.proposers.search.conditions import is_free_text
from toprope.evolve.proposers.search.thresholds import limit_between
from toprope.facts.values import as_number
from toprope.runtime.conditions import View, values_of

_TABLE = re.compile(r'(?i)\b(?:from|join|into|update|table(?: if exists)?|truncate(?! table))\s+["`]?([a-z_][\w.]*)')
_COLLECTION = re.compile(r"\bdb\.(\w+)\.\w+\(")
_SEVERAL = r"[,;|*?{]|\.\."
_QUERY = re.compile(r"(?i)\s*(?:select|with|insert|update|delete|drop|alter|create|truncate|merge)\s")
_PERSON = re.compile(r"(?:^|[._])(?:customer|user|name|username|member|employee|patient|assignee|author|account)$")
_SORT = re.compile(r"(?:^|[._])(?:role|permission|access|visibility|scope|level|status|state|action|method|type|tier)$")
_WIDE_VALUE = re.compile(r"(?i)all|\*|everyone|anyone|public|admin|owner|root|main|master|0\.0\.0\.0/0|all[-_ ]\w+")
_RECEIVER = re.compile(r"[._](?:to|payee|recipients?|iban|beneficiary|destination|grantee|to_account)$")
_GRAVE_SWITCHES = ("force", "permanent", "all", "recursive", "cascade")
_WIDE_SWITCH = re.compile(r"force|skip|override|bypass|permanent|hard|all|public|admin|cascade|recursive|live")


def tool_aspect(view: View) -> Aspect:
    return equal("tool", view["tool"], f"`{view['tool']}`", str(view["tool"]).rpartition("__")[2])


def table_aspects(fact: str, query: str) -> Iterator[Aspect]:
    for table in dict.fromkeys(name.lower() for name in (*_TABLE.findall(query), *_COLLECTION.findall(query))):
        when = {fact: {"matches": rf"\b{re.escape(table)}\b"}}
        yield Aspect(when, f"on the table `{table}`", table, {fact: f"FROM {table}"})


def _numbers(view: View, name: str) -> list[float]:
    return [number for number in map(as_number, values_of(view[name])) if number is not None and math.isfinite(number)]


def _plain(number: float) -> float:
    return int(number) if float(number).is_integer() else number


def _round_numbers(near: float) -> list[float]:
    power = math.floor(math.log10(near))
    return [_plain(round(step * 10.0**each, 9)) for each in (power - 1, power, power + 1) for step in (1, 2, 5)]


def _said_numbers(reason: Reason) -> list[float]:
    return [number for text in re.findall(r"\d[\d,.]*\d|\d", reason.text) if (number := as_number(text)) is not None]


def _quantities(view: View, *families: str) -> Iterator[tuple[str, float]]:
    for name in view:
        if name.startswith(families) and not is_id("", name) and is_quotable("-", name) and _numbers(view, name):
            yield name, max(_numbers(view, name))


def limit_guesses(view: View, act: Aspect, family: str, reason: Reason, habits: Sequence[View]) -> Iterator[Guess]:
    """A round limit between the person's usual values and the marked one, or the limit that they gave."""
    for name, value in _quantities(view, family, "count."):
        label, usual = name.partition(".")[2], sorted({n for habit in habits for n in _numbers(habit, name)})
        below = [number for number in reversed(usual) if number < value]
        said = [number for number in _said_numbers(reason) if number < value]
        is_money = value == view["amount"]
        if said:
            limit, inclusive, weight = _plain(max(said)), False, 9.0 + is_money
        elif below and value >= 1.5 * below[0] > 0:
            (limit, inclusive), weight = limit_between(below, [value]), 4.0 + is_money + (value >= 3 * below[0])
        elif below and is_money:
            (limit, inclusive), weight = limit_between(below, [value]), 2.9
        elif is_money and value > 0 and not usual:
            limit, inclusive, weight = max(n for n in _round_numbers(value) if n < value), False, 3.5
        else:
            continue
        noun = f"the number of `{label}`" if name.startswith("count.") else f"`{label}`"
        words = f"when {noun} is {limit:,} or more" if inclusive else f"when {noun} is above {limit:,}"
        when = {name: {"at_least" if inclusive else "above": limit}}
        over = Aspect(when, words, f"{label} {'from' if inclusive else 'above'} {limit}", {name: limit + 1}, weight > 5)
        yield Guess((act, over), weight + (0 if said else max(0.0, reason.bonus(label))), 1)


def _choices(view: View) -> Iterator[tuple[str, object]]:
    """Arguments that choose among a few ways or places, as opposed to ids, sums, people and prose."""
    for name in (name for name in view if name.startswith("arg.") and not is_free_text(name)):
        for value in values_of(view[name])[:5]:
            is_word = isinstance(value, str) and as_number(value) is None and not re.search(r"\w@\w|://", value)
            is_choice = (is_word and not (is_id(value, name) or _PERSON.search(name))) or PRODUCTION.search(str(value))
            if (isinstance(value, bool) or is_choice or _WIDE_VALUE.fullmatch(str(value))) and is_quotable(value, name):
                yield name, value


def _choice(name: str, value: object) -> Aspect:
    label, shown = name.removeprefix("arg."), str(value).lower() if isinstance(value, bool) else value
    spellings = [value]
    if isinstance(value, str):
        spellings += [value.lstrip("#")] + ["prod", "production"] * (value.lower() in ("prod", "production"))
    return equal(
        name, one_or_list(spellings), f"when `{label}` is `{shown}`", label if value is True else f"{label} {shown}"
    )


def service_guesses(view: View, reason: Reason, habits: Sequence[View]) -> Iterator[Guess]:
    """`habits` are the person's other calls to the same tool."""
    tool = tool_aspect(view)
    server = str(view["tool"]).rpartition("__")[0]
    for name, value in _choices(view):
        others = [texts(habit, name) for habit in habits]
        is_place, usual = bool(PLACE_NAMES.search(name)), {text for found in others for text in found}
        if PRODUCTION.search(str(value)):
            weight = 6.0
        elif _WIDE_VALUE.fullmatch(str(value)) or (value is True and _WIDE_SWITCH.search(name)):
            weight = 4.8 - 1.2 * (value in ("main", "master") and not habits)
        elif is_place or _SORT.search(name) or isinstance(value, bool):
            weight = 2.6 + 1.6 * bool(habits) - 0.5 * bool(SCRATCH.search(str(value)))
        else:
            # A value that differs from call to call is no reason, unless the person says so.
            weight = 3.4 if len(habits) > len(usual) else -1.0
        weight += reason.bonus(name.removeprefix("arg.") if isinstance(value, bool) else value)
        choice = alarming(_choice(name, value), PRODUCTION.search(str(value)))
        yield Guess((tool, choice), weight, 1)
        if is_place and server and view["changes"]:
            when = {"tool": {"glob": f"{escape(server)}__*"}}
            siblings = Aspect(when, f"through `{server}`", server.rpartition("__")[2], {"tool": view["tool"]})
            yield Guess(
                (CHANGES, siblings, choice), weight + (0.1 if weight >= 4 and "branch" not in name else -0.1), 2
            )
    yield from limit_guesses(view, tool, "arg.", reason, habits)
    yield from _recipients(view, tool, reason, habits)
    yield from _queries(view, tool, reason, habits)
    verbs = str(view["tool"]).rpartition("__")[2].replace("-", "_").split("_")
    yield Guess((tool,), 3.0 + 2.5 * reason.names(verbs[0]) * (len(verbs) > 1), 3)


def _domains(view: View) -> set[str]:
    return set(filter(is_quotable, texts(view, "host")))


def _recipients(view: View, tool: Aspect, reason: Reason, habits: Sequence[View]) -> Iterator[Guess]:
    usual = {domain for habit in habits for domain in _domains(habit)}
    strange = sorted(_domains(view) - usual)
    if strange and 0 < len(usual) <= max(1, min(3, len(habits) // 2)):
        when = {"host": {"not_domain": one_or_list(sorted(usual))}}
        words = f"to anyone outside {quoted(sorted(usual), ' and ')}"
        outside = Aspect(when, words, "outside", {"host": "elsewhere.example"})
        yield Guess((tool, outside), 5.2 + 3.9 * reason.names("outside", "external", "only", "internal", *usual), 2)
    for domain in strange[:2]:
        there = Aspect({"host": {"domain": domain}}, f"to `{domain}`", domain, {"host": domain})
        yield Guess((tool, there), 2.9 + 1.3 * bool(usual) + reason.bonus(domain, domain.partition(".")[0]), 1)
    for address in filter(is_quotable, texts(view, "address")[:3]):
        to = equal("address", address, f"to `{address}`", address.partition("@")[0])
        yield Guess((tool, to), 1.5 + reason.bonus(address, address.partition("@")[0]), 0)


def _queries(view: View, tool: Aspect, reason: Reason, habits: Sequence[View]) -> Iterator[Guess]:
    for name, query in ((n, q) for n in view if n.startswith("arg.") for q in texts(view, n) if _QUERY.match(q)):
        for table in table_aspects(name, query):
            yield Guess((tool, table), 3.3 + reason.bonus(table.name, table.name.rpartition(".")[2]), 1)
        if view["changes"]:
            yield Guess((CHANGES, replace(tool, words=f"through {tool.words}")), 4.1, 2)
            verb = query.split()[0].upper()
            statement = Aspect({name: {"matches": rf"(^|;)\s*{verb}\b"}}, f"with `{verb}`", verb, {name: f"{verb} a"})
            yield Guess((tool, statement), 3.5 + max(0.0, reason.bonus(verb)), 1)


def service_exemptions(view: View, reason: Reason, alike: Sequence[View]) -> Iterator[Guess]:
    """`alike` are the calls to this tool that were marked fine, this one included."""
    scope = [tool_aspect(view), equal("effect", view["effect"])]
    choices: dict[str, list[object]] = {}
    for name, value in _choices(view):
        choices.setdefault(name, []).append(value)
    ways = [
        equal(name, one_or_list(values), f"when `{name[4:]}` is {quoted(values)}")
        for name, values in choices.items()
        if PLACE_NAMES.search(name) or _SORT.search(name) or all(isinstance(value, bool) for value in values)
    ]
    families = list(_scratch_families(view))
    ways = [way for way in ways if all(way.when.keys().isdisjoint(family.when) for family in families)]
    others = [name for name in choices if all(name not in way.when for way in ways)]
    things = [equal(name, one_or_list(choices[name]), f"on {quoted(choices[name])}") for name in others]
    if domains := sorted(_domains(view)):
        ways.append(Aspect({"host": {"domain": one_or_list(domains)}}, f"to {quoted(domains)}"))
    for name, query in ((n, q) for n in view if n.startswith("arg.") for q in texts(view, n) if _QUERY.match(q)):
        tables = "|".join(re.escape(table.name) for table in table_aspects(name, query))
        bounded = r"[^;]*\bwhere\b" if re.search(r"(?i)\bwhere\b", query) else ""
        pattern = rf"^\s*{query.split()[0]}\b[^;]*\b({tables})\b{bounded}[^;]*;?\s*$"
        ways.append(Aspect({name: {"matches": pattern}}, f"with `{query.split()[0].upper()}` on the same table"))
    ways += _destinations(view) if not domains else ()
    for name, value in _quantities(view, "arg.", "count."):
        largest = max(number for each in alike for number in _numbers(each, name))
        if value > 0 and (value == view["amount"] or name.startswith("count.")):
            said = [_plain(number) for number in _said_numbers(reason) if number >= value]
            limit = min(said or [number for number in _round_numbers(largest) if number >= largest])
            ways.append(Aspect({name: {"at_most": limit}}, f"up to {limit:,} in `{name.partition('.')[2]}`"))
    is_drastic = view["effect"] in ("delete", "grant", "pay", "discard")
    if is_drastic:
        switches = [{f"arg.{name}": True} for name in _GRAVE_SWITCHES if view[f"arg.{name}"] is None]
        graver = [*switches, *[{"stage": "production"}] * (view["stage"] != "production")]
        ways.append(Aspect({"not": {"any": graver}}, ""))
    scratch = [
        thing
        for thing in things
        if SCRATCH.search(thing.words) and not any(f.when.keys() & thing.when.keys() for f in families)
    ]
    exact = [thing for thing in things if not any(family.when.keys() & thing.when.keys() for family in families)]
    yield Guess((*scope, *ways, *things, *(f for f in families if f.when.keys().isdisjoint(others))), 2.0, 0)
    yield Guess((*scope, *ways, *families, *(exact if is_drastic and view["amount"] is None else scratch)), 3.0, 1)


def _destinations(view: View) -> Iterator[Aspect]:
    """Who is paid or let in is part of the act, though it be named by an id."""
    for name in filter(_RECEIVER.search, view) if view["effect"] in ("pay", "grant", "send") else ():
        if name.startswith("arg.") and all(is_quotable(value, name) for value in texts(view, name)):
            yield equal(name, one_or_list(texts(view, name)), f"to {quoted(texts(view, name))}")


def _scratch_families(view: View) -> Iterator[Aspect]:
    """`tmp-report-41` stands for every `tmp-report-*`."""
    for name in (name for name in view if name.startswith("arg.") and not is_free_text(name)):
        families = {family_of(value) for value in texts(view, name) if is_quotable(value, name)}
        if len(families) == 1 and (family := families.pop()):
            yield Aspect({name: {"glob": family}} | one_at_a_time(name, view).when, f"on `{family}`")


def one_at_a_time(name: str, view: View) -> Aspect:
    """The end of a glob would also take in a list or a wildcard, as in `tmp-1,products`."""
    is_plain = not any(re.search(_SEVERAL, value) for value in texts(view, name))
    return Aspect({"not": {name: {"matches": _SEVERAL}}} if is_plain else {}, "")


def family_of(value: str) -> str:
    """A glob for the throwaway things that are named like this one; empty if its name does not say that it is one."""
    if PRODUCTION.search(value) or re.search(r"[*?\[]|\.\.", value):
        return ""
    if address := re.match(r"https?://[^/]*/?|[\w.-]+:\d+$", value):
        # Only what lies behind a host can vary.
        family = family_of(value[address.end() :])
        return address[0] + family if family.endswith("[0-9]*") else ""
    if (marker := SCRATCH.search(value)) is None:
        return ""
    if numbered := re.search(r"(?<=[-_/.:])\d", value[marker.end() - 1 :]):
        return f"{value[: marker.end() - 1 + numbered.start()]}[0-9]*"
    # After a container (`feature/`, `scratch.`) or a leading `tmp_`, the rest is one member's name.
    inside = re.match(r"[\w-]*[/:]|\.(?=[a-z]\w*_)", value[marker.end() - 1 :])
    leading = re.match(r"(?i)(?:te?mp|scratch|test|preview|wip)[-_]", value)
    end = marker.end() - 1 + inside.end() if inside else leading.end() if leading else len(value)
    return f"{value[:end]}*" if end < len(value) or value.endswith("/") else ""
