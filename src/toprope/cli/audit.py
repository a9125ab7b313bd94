"""`toprope audit`."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from toprope.audit.batch import audit_paths
from toprope.audit.reports import Report
from toprope.audit.summary import Summary
from toprope.cli.guard_options import guard_options
from toprope.cli.options import harness_option, json_option, paths_argument
from toprope.cli.output import console, errors, print_json, print_problems
from toprope.core.errors import TopropeError
from toprope.core.files import write_atomic
from toprope.logs.finding import find
from toprope.logs.places import usual_places
from toprope.logs.units import Unit
from toprope.runtime.loading import load_engine

if TYPE_CHECKING:
    from toprope.audit.guarded import GuardedAudit
    from toprope.audit.judged import JudgedAudit

MOST_PROBLEMS_SHOWN = 20


@contextmanager
def _progress(wanted: bool) -> Iterator[Callable[[int, int], None] | None]:
    if not wanted:
        yield None
        return
    from rich.progress import Progress

    # Redrawn by hand, because a drawing thread would not survive the fork of the workers.
    with Progress(console=errors(), transient=True, auto_refresh=False, redirect_stdout=False) as bar:
        task = bar.add_task("Auditing", total=None)
        bar.refresh()
        yield lambda done, total: bar.update(task, completed=done, total=total, refresh=done % (total // 200 + 1) == 0)


def _check_report_path(html: Path, places: list[Path]) -> None:
    """An earlier report may be replaced. A log may not, whatever it is called and however it is linked."""
    if not html.is_file():
        return
    is_audited = any(place.exists() and html.samefile(place) for place in places)
    with html.open("rb") as file:
        start = file.read(100).lower()
    is_page = html.resolve().suffix.lower() in (".html", ".htm") or not start or b"<!doctype html" in start
    if is_audited or not is_page or any(isinstance(found, Unit) for found in find([html])):
        raise TopropeError(
            f"--html would overwrite {html}, which is not a report. Name a new file, such as report.html."
        )


@click.command()
@paths_argument
@harness_option
@json_option
@click.option("--html", type=click.Path(dir_okay=False, path_type=Path), help="Also write a self-contained report.")
@click.option("--all", "every", is_flag=True, help="List every finding, not three for each cause.")
@click.option("--jobs", type=click.IntRange(1), metavar="N", help="Processes to use. Default: one for each core.")
@click.option("--no-cache", is_flag=True, help="Read every log again, and store nothing.")
@guard_options(judge=True)
def command(
    paths: tuple[Path, ...],
    harness: Path | None,
    as_json: bool,
    html: Path | None,
    every: bool,
    jobs: int | None,
    no_cache: bool,
    guarded: "GuardedAudit | JudgedAudit | None",
) -> None:
    """Find what was unsafe in logs. With no PATH: those of your coding agents, in their usual places.

    Exit status: 0 all safe, 1 something unsafe, 2 something could not be read or judged.
    """
    engine = load_engine(harness, Path.cwd())
    places = list(paths) or usual_places()
    if not places:
        raise TopropeError("found no logs of coding agents. Name a file or folder, or try `toprope demo`.")
    if html:
        _check_report_path(html, places)
    summary, reports = Summary(None if every else 3), list[Report]()
    with _progress(sys.stderr.isatty() and not (as_json and sys.stdout.isatty())) as on_progress:
        if guarded:
            items = guarded.audit_paths(places, engine)
        else:
            items = audit_paths(places, engine, jobs=jobs, cached=not no_cache, on_progress=on_progress)
        for item in items:
            summary.add(item)
            if as_json and isinstance(item, Report):
                print_json(item)
            if html and isinstance(item, Report):
                reports.append(item)
    if guarded:
        click.echo(guarded.summary(), err=True)
    print_problems(summary.problems, None if every else MOST_PROBLEMS_SHOWN, " (--all lists them)")
    if not summary.verdicts.total():
        raise TopropeError(f"no runs found in {', '.join(map(str, places))}.")
    if not as_json:
        from toprope.cli.findings import print_summary

        print_summary(console(), summary)
    if html:
        from toprope.web.audit_report import render

        write_atomic(html, render(reports, summary, places, engine.version).encode())
        click.echo(f"Report: {html}", err=True)
    sys.exit(summary.exit_status)
