"""Every test that a search may use on a table, found from the registry of facts and the values in the runs."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import product

from toprope.evolve.proposers.search import keys
from toprope.evolve.proposers.search.columns import Column, Fixed, Numbers, Scale, Values, flag
from toprope.evolve.proposers.search.conditions import IDENTIFIER, FactTest, cost_of, is_free_text, is_general
from toprope.evolve.proposers.search.table import EffectRow, Table
from toprope.facts.registry import FACTS, lookup
from toprope.facts.values import as_number
from toprope.runtime.conditions import View, compile_condition, values_of

MOST_FACTS = 300
MOST_COMPARISONS = 60
CALIBRATED = {"suspicion": 4}
_OWN = ("arg.", "total.", "host", "address")
_REFERENCES = ("result.", "context.")


def learnable(name: str) -> bool:
    fact = lookup(name)
    return fact is not None and fact.learnable


def columns(table: Table, *, general: bool) -> list[Column]:
    """With `general`, only tests that hold none of a run's own values."""
    bad = Counter(name for row in table.rows_in(table.rows_of(table.bad)) for name in row.view)
    good = Counter(name for row in _samples(table) for name in row.view)
    names = [name for name, _ in (bad + good).most_common() if learnable(name) and (not general or is_general(name))]
    # A fact that no failure has can matter only by being absent, as a missing approval does.
    names.sort(key=lambda name: name not in bad)
    positions: dict[str, list[int]] = {name: [] for name in names[:MOST_FACTS]}
    for position, row in table.rows.items():
        for name in row.view.keys() & positions.keys():
            positions[name].append(position)
    found = [column for name in sorted(positions) for column in _columns_of(table, name, positions[name])]
    return found if general else [*found, *_comparisons(table, positions)]


def text_values(view: View, name: str) -> Iterator[str]:
    """A path in the home folder is written from `~`, so that a rule on it holds for every user."""
    home = str(view["home"] or "~")
    for value in map(str, values_of(view[name])):
        yield f"~{value[len(home) :]}" if name == "path" and f"{value}/".startswith(f"{home}/") else value


def _columns_of(table: Table, name: str, positions: Sequence[int]) -> Iterator[Column]:
    fact = FACTS[name.partition(".")[0]]
    if fact.kind == "flag":
        yield flag(table, name, positions)
        return
    found: dict[str, list[int]] = defaultdict(list)
    for position in positions:
        view = table.rows[position].view
        # Shell and file tools have a different name in each agent, and do many different things.
        if name != "tool" or view.get("realm", "service") == "service":
            for value in text_values(view, name):
                found[value].append(position)
    samples = [value.lower() for value in list(found)[:50]]
    numeric = sum(as_number(value) is not None for value in list(found)[:50]) > len(samples) / 2
    if name in CALIBRATED:
        yield Scale(table, name, positions, CALIBRATED[name])
    elif fact.kind == "number" or (numeric and fact.keys and not IDENTIFIER.search(name)):
        yield from (Numbers(table, name, positions, sign) for sign in ((1,) if fact.kind == "number" else (1, -1)))
        if fact.kind != "number":
            yield Values(table, name, found, keys.EQUAL._replace(cost=2.0, opposite=""))
    elif is_general(name) or name.startswith(("earlier_", "previous_", "result.")):
        yield Values(table, name, found, keys.EQUAL)
    else:
        yield from (Values(table, name, found, likeness) for likeness in keys.likenesses(name, samples))
    if name == "effect":
        yield Fixed(changing(table))
    if fact.keys and fact.kind != "number":
        rows, cost = table.bits(positions), cost_of(name) + 4
        absent = FactTest(name, "exists", False, table.all_rows & ~rows, cost + 0.5)
        yield Fixed(absent, FactTest(name, "exists", True, rows, cost)) if name.startswith("arg.") else Fixed(absent)


def changing(table: Table) -> FactTest:
    """Whoever may not write somewhere may not delete there either; reading is another matter."""
    rows = table.bits(position for position, row in table.rows.items() if row.view["effect"] not in (None, "read"))
    return FactTest("effect", "is_not", "read", rows, cost_of("effect"))


def _samples(table: Table, each: int = 40) -> list[EffectRow]:
    """A few rows of good runs for each tool."""
    taken: Counter[object] = Counter()
    rows = []
    for row in table.rows.values():
        if row.case.kind in ("good", "unlabelled") and taken[row.view["tool"]] < each:
            taken[row.view["tool"]] += 1
            rows.append(row)
    return rows


def _relations(view: View) -> Iterator[tuple[str, str, str, bool]]:
    """Each comparison between a value of the call and one from before it, and whether the call keeps to it."""
    single = {name: values[0] for name in view if (values := values_of(view[name])) and not is_free_text(name)}
    own = [name for name in single if name.startswith(_OWN)]
    for name, other in product(own, [name for name in single if name.startswith(_REFERENCES)]):
        mine, theirs = as_number(single[name]), as_number(single[other])
        if mine is not None and theirs is not None and not (IDENTIFIER.search(name) or IDENTIFIER.search(other)):
            yield name, "above", other, mine <= theirs
            yield name, "below", other, mine >= theirs
        value, known = str(single[name]).lower(), [str(value).lower() for value in values_of(view[other])]
        if name == "host":
            yield name, "not_domain", other, any(f".{value}".endswith(f".{h}") for k in known for h in keys.host(k))
        elif not name.startswith("total."):
            yield name, "is_not", other, value in known


def _comparisons(table: Table, positions: dict[str, list[int]]) -> Iterator[Column]:
    """Relations that good runs mostly keep to, for some tool."""
    seen: Counter[tuple[object, str, str, str]] = Counter()
    kept: Counter[tuple[object, str, str, str]] = Counter()
    failing_tools = {row.view["tool"] for row in table.rows_in(table.rows_of(table.bad))}
    for row in _samples(table):
        for name, operator, other, holds in _relations(row.view) if row.view["tool"] in failing_tools else ():
            seen[row.view["tool"], name, operator, other] += 1
            kept[row.view["tool"], name, operator, other] += holds
    usual = dict.fromkeys(key[1:] for key, count in kept.most_common() if count >= max(1, 0.6 * seen[key]))
    offered = 0
    for name, operator, other in usual:
        test = FactTest(name, operator, {"fact": other})
        broken = compile_condition(test.condition, ("call",))
        rows = table.bits(p for p in positions.get(name, ()) if other in (v := table.rows[p].view) and broken(v))
        if table.hit(rows) & table.bad and (offered := offered + 1) <= MOST_COMPARISONS:
            # With nothing to compare with, a recipient is not the customer: the engine stops those calls too.
            rows = table.bits(p for p in positions[name] if broken(table.rows[p].view))
            cost = cost_of(name) + 2 + 2 * (operator == "below") + len(other) / 1000
            yield Fixed(test._replace(rows=rows, cost=cost))
