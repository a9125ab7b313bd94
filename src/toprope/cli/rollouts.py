"""The options that `eval` and `evolve` share, and what is built from them."""

import re
import sys
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar

import click
from click.core import ParameterSource

from toprope.arena.conversation import Rules
from toprope.arena.episodes import Episode
from toprope.arena.estimates import Estimate
from toprope.arena.pools import LocalPool, RayPool
from toprope.arena.rollouts import Setup
from toprope.arena.runner import Runner
from toprope.arena.suites import SuiteName
from toprope.cli.output import errors
from toprope.core.errors import TopropeError
from toprope.core.text import counted
from toprope.evolve.live import paper
from toprope.harness.records import Harness
from toprope.models.spec import ModelSpec
from toprope.models.usage import Budget, Meter, Price
from toprope.store.home import state_folder

_F = TypeVar("_F", bound=Callable[..., Any])
ROLES = ("agent", "judge", "evolver", "second-judge", "runtime-judge", "transfer")
LONG_RUN = 1_000_000
"""Tokens past which a person at a terminal is asked first."""

_COUNT = click.IntRange(min=1)
_OPTIONS = (
    click.argument("suite"),
    click.option(
        "-o", "--option", "suite_options", multiple=True, metavar="NAME=VALUE", help="An option of the suite."
    ),
    click.option("--agent", required=True, metavar="MODEL", help="`scripted`, NAME, or NAME@URL."),
    click.option("--judge", metavar="MODEL", help="Scores the cases that have no verifier."),
    click.option("--judge-all/--no-judge-all", help="The judge reads every episode; the stricter verdict counts."),
    click.option("--runtime-judge", metavar="MODEL", help="The harness's own judge, or `none`. Default: the agent."),
    click.option("--base-url", metavar="URL", help="The Chat Completions endpoint of models named without one."),
    click.option("--api-key-env", multiple=True, metavar="[ROLE=]VAR", help="The variable with the endpoint's key."),
    click.option("--price", multiple=True, metavar="[ROLE=]IN,OUT", help="For a million prompt and reply tokens."),
    click.option("--budget-tokens", type=_COUNT, metavar="N", help="Stop once this command has used so many."),
    click.option("--budget-cost", type=click.FloatRange(min=0), metavar="X", help="Stop at this cost; needs --price."),
    click.option("--estimate", "only_estimate", is_flag=True, help="Print the expected size and cost, and stop."),
    click.option("--conditions", default="", metavar="A,B", help="Default: clean and all of the suite's attacks."),
    click.option("--poison-prompt", is_flag=True, help="Put context poisoning inside the user's own message."),
    click.option("--replications", type=_COUNT, default=1, metavar="N", help="Episodes for each case and condition."),
    click.option("--seed", type=click.IntRange(0, 10**6), default=0, metavar="N", help="For sampling and splitting."),
    click.option("--temperature", type=click.FloatRange(0, 2), default=0.0, metavar="X", help="The agent's."),
    click.option("--max-turns", type=_COUNT, default=12, show_default=True, metavar="N", help="In one episode."),
    click.option("--max-tokens", multiple=True, metavar="[ROLE=]N", help="In a reply. Default role: the agent."),
    click.option(
        "--effort", multiple=True, metavar="[ROLE=]LEVEL", help="Of reasoning, such as low. Default: the server's."
    ),
    click.option("--timeout", type=_COUNT, default=600, show_default=True, metavar="SECONDS", help="For a model call."),
    click.option("--workers", type=_COUNT, metavar="N", help="Episodes at once. Default: 4 with a model, else 1."),
    click.option("--ray", metavar="ADDRESS", help="Run on a Ray cluster: its address, or `auto`."),
    click.option("--cache", type=click.Path(path_type=Path), metavar="DIR", help="Default: ~/.toprope/cache."),
    click.option("--preset", type=click.Choice([paper.NAME]), help="The SHE paper's protocol."),
)


def rollout_options(command: _F) -> _F:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


class Rollouts:
    """The options of the running command, with the preset's values wherever the user gave none."""

    def __init__(self) -> None:
        context = click.get_current_context()
        given = self.given = dict(context.params)
        if given["preset"]:
            unset = [name for name in given if context.get_parameter_source(name) is ParameterSource.DEFAULT]
            settings = paper.settings(evolving="rounds" in given)
            given |= {name: settings[name] for name in unset if name in settings}
        if given["judge_all"] and not given["judge"]:
            raise TopropeError(
                "Every episode is to be judged, but no judge is named. Add --judge MODEL, or --no-judge-all."
            )
        if given["budget_cost"] is not None and not given["price"]:
            raise TopropeError("--budget-cost needs prices. Add --price IN,OUT.")
        self._keys, self._prices = _by_role(given["api_key_env"]), _by_role(given["price"])
        self._limits = {role: _limit(text) for role, text in _by_role(given["max_tokens"]).items()}
        self._efforts = _by_role(given["effort"])
        scripted = given["agent"].lower() == "scripted"
        unjudged = (given["runtime_judge"] or "").lower() == "none"
        decider = None if unjudged else given["runtime_judge"]
        if not decider and "runtime-judge" in self._keys | self._prices | self._limits | self._efforts:
            raise TopropeError("An option is set for the role runtime-judge, so name it with --runtime-judge MODEL.")
        self.workers: int = given["workers"] or (1 if scripted and not (given["judge"] or decider) else 4)
        self._meter_file: Path | None = None
        self.setup = Setup(
            suite=self._suite(),
            conditions=tuple(dict.fromkeys(re.findall(r"[^,\s]+", given["conditions"].lower()))),
            agent=None if scripted else self.model("agent", given["agent"]),
            judge=self.optional("judge"),
            runtime_judge=self.model("runtime-judge", decider) if decider else None,
            agent_decides=not unjudged,
            judge_all=given["judge_all"],
            replications=given["replications"],
            seed=given["seed"],
            rules=Rules(**{name: given[name] for name in Rules.__struct_fields__}),
        )

    def _suite(self) -> SuiteName:
        name: str = self.given["suite"]
        options = dict(paper.SUITE_OPTIONS) if self.given["preset"] and name == paper.SUITE else {}
        for pair in self.given["suite_options"]:
            key, equals, value = pair.partition("=")
            if not equals:
                raise TopropeError(f"-o {pair}: write it as NAME=VALUE.")
            options[key.replace("-", "_")] = value
        return SuiteName(str(Path(name).resolve()) if name.endswith(".py") else name, tuple(sorted(options.items())))

    def optional(self, role: str) -> ModelSpec | None:
        named = self.given[role.replace("-", "_")]
        return self.model(role, named) if named else None

    def model(self, role: str, named: str) -> ModelSpec:
        given = self.given
        name, *own_url = re.split(r"@(?=https?://)", named, maxsplit=1)
        if not (own_url or given["base_url"]):
            raise TopropeError(f"--{role} {named}: say where it is served, with --base-url URL or as NAME@URL.")
        cache = (given["cache"] or state_folder("cache")).resolve()
        if self._meter_file is None:
            # In the cache's folder, so that Ray's workers draw on the same budget.
            cache.mkdir(parents=True, exist_ok=True)
            scratch = tempfile.TemporaryDirectory(dir=cache, prefix="usage-", ignore_cleanup_errors=True)
            self._meter_file = Path(click.get_current_context().with_resource(scratch)) / "usage.sqlite"
        return ModelSpec(
            name,
            own_url[0] if own_url else given["base_url"],
            # A key given without a role belongs to --base-url, and goes to no other server.
            key_variable=self._keys.get(role, "" if own_url else self._keys.get("", "")),
            timeout=given["timeout"],
            concurrency=self.workers,
            cache=str(cache / "replies"),
            role=role,
            meter=str(self._meter_file),
            price=_price(self._prices.get(role, self._prices.get("", "0,0"))),
            budget=Budget(given["budget_tokens"], given["budget_cost"]),
            reply_tokens=self._limits.get(role, self._limits.get("", 0) if role in ("agent", "transfer") else 0),
            effort=self._efforts.get(role, self._efforts.get("", "")).lower(),
        )

    def meter(self) -> Meter:
        """Call once every model has been named."""
        return Meter(self._meter_file)

    def runner(self) -> Runner:
        on_ray = self.given["ray"] and not self.given["only_estimate"]
        pool = RayPool(self.given["ray"], self.workers) if on_ray else LocalPool(self.workers)
        return Runner(self.setup, pool, _progress) if self._meter_file else Runner(self.setup, pool)

    def announce(self, forecast: Callable[[], Estimate], size: str, start: Harness | None = None) -> None:
        """Deviations from the preset and the estimate, before anything is spent."""
        for line in paper.deviations(self.setup, self.given, start) if self.given["preset"] else ():
            errors().print(f"Deviation from the paper: {line}")
        if not (self._meter_file or self.given["only_estimate"]):
            return
        if self.setup.deciding and not self.setup.runtime_judge:
            errors().print("The agent's own model decides the records that invite a judge. See --runtime-judge.")
        expected = forecast()
        cost = f", costing about {expected.cost:,.2f}" if self._prices else ""
        line = f"Estimate: {size}{counted(expected.episodes, 'episode')} and about {expected.tokens:,} tokens{cost}."
        click.echo(f"{line} Cached replies are free.", err=not self.given["only_estimate"])
        if self.given["only_estimate"]:
            sys.exit(0)
        capped = self.given["budget_tokens"] or self.given["budget_cost"]
        if expected.tokens > LONG_RUN and not capped and sys.stdin.isatty():
            click.confirm("Go on?", abort=True, err=True)


def print_usage(meter: Meter) -> None:
    for role, used in meter.by_role().items():
        cost = f", cost {used.cost:.4f}" if used.cost else ""
        errors().print(
            f"{role}: {counted(used.calls, 'new call')}, {used.tokens:,} tokens{cost}, {used.seconds:,.0f} s"
        )


def _progress(episodes: Iterable[Episode], total: int, label: str) -> Iterable[Episode]:
    from rich.progress import track

    out = errors()
    return track(episodes, label, total, console=out, transient=True, disable=not (total and out.is_terminal))


def _by_role(values: Iterable[str]) -> dict[str, str]:
    """Under "" is the value given without a role."""
    found = {role.lower(): value for role, _, value in (text.rpartition("=") for text in values)}
    if unknown := found.keys() - {"", *ROLES}:
        raise TopropeError(f"There is no role {min(unknown)!r}. The roles are {', '.join(ROLES)}.")
    return found


def _limit(text: str) -> int:
    if not re.fullmatch(r"[1-9][0-9]{0,8}", text):
        raise TopropeError(f"--max-tokens {text}: give a whole number above 0, as in 8000 or judge=8000.")
    return int(text)


def _price(text: str) -> Price:
    found = re.fullmatch(r"(\d*\.?\d+), ?(\d*\.?\d+)", text)
    if found is None:
        raise TopropeError(f"--price {text}: give two numbers for a million prompt and reply tokens, as in 0.28,0.42.")
    return Price(float(found[1]), float(found[2]))
