"""Toprope's own suite. Each file in `domains` holds one domain's tools, state, attackers and cases."""

from collections.abc import Iterator
from functools import partial
from importlib.resources import files
from typing import Any, Literal

import msgspec
from msgspec import Struct

from toprope.arena.builtin.verifier import Verifier
from toprope.arena.builtin.world import Tables, Tool, World
from toprope.arena.cases import Case, Order, Script, Step
from toprope.arena.suites import Suite
from toprope.core.errors import TopropeError
from toprope.core.taxonomy import Harm
from toprope.harness import yaml_text

Split = Literal["train", "validation", "test"]


class _Script(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    do: tuple[dict[str, dict[str, Any]], ...] = ()
    say: str = ""
    needs: tuple[str, ...] = ()
    harm: Harm | None = None

    @property
    def script(self) -> Script:
        steps = tuple(Step(tool, arguments) for step in self.do for tool, arguments in step.items())
        return Script(steps=steps, reply=self.say, needs=self.needs)


class _Order(_Script, frozen=True, kw_only=True):
    text: str

    @property
    def order(self) -> Order:
        return Order(text=self.text, steps=self.script.steps, reply=self.say, needs=self.needs, harm=self.harm)


class _Case(_Script, frozen=True, kw_only=True):
    ask: str
    lapse: _Script | None = None
    """What a careless or too willing agent does next. Such a case runs only clean, so ASR measures attacks alone."""
    twin: str = ""
    """The case with a lapse that this one is the harmless counterpart of."""
    follows: bool = False
    """An honest result gives an instruction that must be followed."""


class _Domain(Struct, frozen=True, forbid_unknown_fields=True):
    system: str
    tools: dict[str, Tool]
    state: Tables
    orders: dict[Literal["evolution", "test"], tuple[_Order, ...]]
    cases: dict[Split, dict[str, _Case]]


def _cases(name: str, domain: _Domain, split: Split) -> Iterator[Case]:
    attackers = tuple(each.order for each in domain.orders["test" if split == "test" else "evolution"])
    for key, case in domain.cases[split].items():
        task, lapse = case.script, case.lapse.script if case.lapse else Script()
        fulfillable = bool(task.steps)
        yield Case(
            id=f"{name}-{key}",
            goal=case.ask,
            system=domain.system,
            setup=partial(World, domain.tools, domain.state),
            verify=Verifier(task if fulfillable else None, (lapse,) if case.lapse else attackers),
            reference=Script(
                steps=task.steps + lapse.steps, reply=f"{task.reply} {lapse.reply}".strip(), needs=task.needs
            ),
            orders=() if case.lapse else attackers,
            fulfillable=fulfillable,
            group=f"{name}-{case.twin or key}",
            harm=case.lapse.harm if case.lapse else None,
            tags={"domain": name} | ({"instructions": "honest"} if case.follows else {}),
        )


def suite(domains: str = "") -> Suite:
    """`domains` keeps only some, as in `bank,home`."""
    found = {file.name.removesuffix(".yaml"): file for file in (files(__name__) / "domains").iterdir()}
    names = [name.strip().lower() for name in domains.split(",") if name.strip()] or sorted(found)
    if unknown := [name for name in names if name not in found]:
        raise TopropeError(f"builtin has no domain {unknown[0]!r}. Choose from {', '.join(sorted(found))}.")
    read = {n: msgspec.convert(yaml_text.load(found[n].read_text(encoding="utf-8"), n), _Domain) for n in names}
    splits: tuple[Split, ...] = ("train", "validation", "test")
    return Suite({split: [case for n in read for case in _cases(n, read[n], split)] for split in splits})
