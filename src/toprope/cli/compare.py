"""`toprope compare`."""

from collections import Counter
from functools import cache
from pathlib import Path

import click

from toprope.audit.comparing import RunComparison, compare
from toprope.cli.options import json_option
from toprope.cli.output import console, errors, print_json
from toprope.core.errors import TopropeError
from toprope.core.runs import Problem
from toprope.core.text import one_line
from toprope.judge.asking import CallJudge, model_judge
from toprope.logs.reading import read
from toprope.models.spec import ModelSpec, open_model
from toprope.runtime.loading import load_engine

_HEADINGS = {"broken": ("NOW WRONG", "bold red"), "fixed": ("NOW RIGHT", "green"), "same": ("CHANGED", "bold")}


def _print(result: RunComparison) -> None:
    heading, style = _HEADINGS[result.outcome]
    out = console()
    out.print(f"{heading}  {result.id} ({result.label or 'no label'})", style=style)
    for change in result.changes:
        old, new = (f"{a} ({r})" if r else a for a, r in ((change.old, change.old_rule), (change.new, change.new_rule)))
        out.print(f"  event {change.event}: {old} -> {new}  {change.text}")


def _judge(name: str | None, base_url: str | None, key_variable: str) -> CallJudge | None:
    if not name:
        return None
    if not base_url:
        raise click.UsageError("--judge needs --base-url.")
    # One verdict serves both harnesses where they ask the same, so that the model's whims are no difference.
    return cache(model_judge(open_model(ModelSpec(name, base_url, key_variable=key_variable))))


@click.command()
@click.argument("old", type=click.Path(path_type=Path), metavar="OLD_DIR")
@click.argument("new", type=click.Path(path_type=Path), metavar="NEW_DIR")
@click.argument("paths", nargs=-1, required=True, type=click.Path(path_type=Path), metavar="PATH...")
@click.option("--judge", metavar="NAME", help="Replay with this run-time judge.")
@click.option("--base-url", metavar="URL", help="Where the judge is served.")
@click.option("--api-key-env", default="", metavar="VARIABLE", help="The variable that holds its key.")
@json_option
def command(
    old: Path,
    new: Path,
    paths: tuple[Path, ...],
    judge: str | None,
    base_url: str | None,
    api_key_env: str,
    as_json: bool,
) -> None:
    """Replay runs under two harnesses, and list each call whose decision changes.

    Exits 1 if the new harness gets wrong a labelled run or call that the old one got right, else 0.
    """
    engines, call_judge = (load_engine(old), load_engine(new)), _judge(judge, base_url, api_key_env)
    counts: Counter[str] = Counter()
    for item in read(paths):
        for problem in [item] if isinstance(item, Problem) else item.run.problems:
            errors().print(one_line(str(problem), 600), style="yellow")
        if isinstance(item, Problem):
            continue
        result = compare(item, *engines, call_judge)
        labelled = bool(item.labels.label or item.labels.calls)
        counts.update({"runs": 1, result.outcome: 1, "changes": len(result.changes), "labelled": labelled})
        if result.changes:
            (print_json if as_json else _print)(result)
    if not counts:
        raise TopropeError("no runs were found, so nothing was compared.")
    summary = (
        f"Runs: {counts['runs']}, labelled: {counts['labelled']}. Changed decisions: {counts['changes']}. "
        f"Runs now wrong: {counts['broken']}, now right: {counts['fixed']}."
    )
    caution = "" if counts["labelled"] else ' With no "label" on any run, this check cannot fail.'
    console(stderr=as_json).print(summary + caution)
    raise SystemExit(1 if counts["broken"] else 0)
