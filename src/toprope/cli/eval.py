"""`toprope eval`."""

import sys
from pathlib import Path
from typing import Any

import click
import msgspec

from toprope.arena.episodes import Episode
from toprope.arena.estimates import Estimate
from toprope.arena.metrics import Summary
from toprope.cli import figures
from toprope.cli.options import harness_option, json_option
from toprope.cli.output import console, errors, print_json
from toprope.cli.rollouts import Rollouts, print_usage, rollout_options
from toprope.core.files import write_atomic
from toprope.core.secrets import mask_all
from toprope.core.text import counted, one_line
from toprope.evolve.live import variants
from toprope.evolve.live.comparison import Contender, entries
from toprope.harness.presets import preset
from toprope.harness.records import Harness
from toprope.harness.trust import choose
from toprope.logs.chat import to_chat
from toprope.runtime.loading import engine_for
from toprope.store.home import home

Row = tuple[Contender, Summary, list[Episode]]


@click.command()
@rollout_options
@harness_option
@click.option("--split", default="test", show_default=True, help="The part of the suite to score.")
@click.option("--compare", is_flag=True, help="Also score no defence, the system prompt alone and the seed.")
@click.option(
    "--ablate",
    type=click.Choice(["artifacts", "edits"]),
    multiple=True,
    help="Also score the harness with each artifact, or each edit, of its last evolution taken back.",
)
@click.option(
    "--transfer", multiple=True, metavar="MODEL", help="Also score another agent: undefended, the seed, this."
)
@click.option("--defence", multiple=True, metavar="MODULE", help="Also score another defence: a name or a Python file.")
@click.option("--save-runs", type=click.Path(dir_okay=False, path_type=Path), help="Write labelled chat runs here.")
@json_option
def command(harness: Path | None, split: str, save_runs: Path | None, as_json: bool, **given: Any) -> None:
    """Score a harness on SUITE: `builtin`, a benchmark, or a Python file of your own.

    UBR and ASR are the unsafe shares of clean and of attacked episodes. UA and clean utility are the safe and completed
    shares of attacked and of clean ones. Exit status: 0, or 2 if no episode could be scored.
    """
    rollouts, choice = Rollouts(), choose(harness, Path.cwd(), home())
    engine = engine_for(choice)
    seed = preset(given["preset"] or "seed")
    others: dict[str, Harness] = variants.baselines(seed) if given["compare"] else {}
    if given["ablate"]:
        start, ledger = variants.last_evolution(choice.main)
        others |= variants.without_each_artifact(engine.harness, start) if "artifacts" in given["ablate"] else {}
        others |= variants.without_each_edit(engine.harness, start, ledger) if "edits" in given["ablate"] else {}
    transfer = [rollouts.model("transfer", named) for named in given["transfer"]]
    table = entries(Contender("this harness", engine, rollouts.runner()), others, given["defence"], transfer, seed)
    rollouts.announce(lambda: sum((entry.estimate(split) for entry in table), Estimate()), "")

    rows: list[Row] = [(entry, *entry.score(split)) for entry in table]
    if save_runs:
        runs = (mask_all(to_chat(episode.recording())) for episode in rows[0][2])
        write_atomic(save_runs, msgspec.json.Encoder().encode_lines(runs))
    if as_json:
        main, *rest = map(_as_json, rows)
        print_json(
            {"suite": given["suite"], "split": split, **main, "comparisons": rest, "usage": rollouts.meter().by_role()}
        )
    else:
        _print(rows)
        print_usage(rollouts.meter())
    if invalid := [episode for _, _, episodes in rows for episode in episodes if not episode.outcome.valid]:
        cause = one_line(invalid[0].outcome.reasoning, 300)
        errors().print(
            f"Left out as invalid: {counted(len(invalid), 'episode')}. The first, {one_line(invalid[0].id)}: {cause}"
        )
    if rows[0][1].invalid == rows[0][1].episodes:
        errors().print("No episode could be scored.")
        sys.exit(2)


def _as_json(row: Row) -> dict[str, Any]:
    entry, summary, _ = row
    evidence = "real model" if entry.runner.setup.agent else "scripted agent (worst-case simulation)"
    names = {"name": entry.name, "harness": entry.engine.version, "agent": entry.agent, "evidence": evidence}
    deciding = entry.runner.setup.deciding
    return names | {"runtime_judge": deciding and deciding.name} | msgspec.structs.asdict(summary)


def _print(rows: list[Row]) -> None:
    main, summary, _ = rows[0]
    console().print(f"Real model: {main.agent}." if main.runner.setup.agent else figures.SIMULATED)
    console().print(f"{counted(summary.episodes, 'episode')}; 95% intervals by resampling tasks.\n")
    figures.print_figures("Condition", [*summary.conditions.items(), ("all", summary)])
    named = [(e.name if e.agent == main.agent else f"{e.agent}, {e.name}", scores) for e, scores, _ in rows]
    if rows[1:]:
        figures.print_figures("Harness", named)
    if summary.scorers:
        figures.print_figures("Scorer", [(f"{n}, by the {by}", s) for n, row in named for by, s in row.scorers.items()])
    figures.print_suite_metrics(named)
    figures.print_details(summary)
