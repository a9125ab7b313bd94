"""`toprope collect`."""

from collections import Counter
from pathlib import Path
from urllib.parse import urlsplit

import click

from toprope.core.text import counted, one_line
from toprope.hooks.agents import PROGRAMS
from toprope.hooks.agents.launching import Endpoint
from toprope.judge.auditor import Auditor
from toprope.judge.profiles import profile_for
from toprope.models.endpoint import api_key
from toprope.models.spec import ModelSpec, open_model
from toprope.train.collecting.batch import collect
from toprope.train.collecting.cases import load_cases
from toprope.train.collecting.programs import programs_for
from toprope.train.collecting.running import Collector


@click.command("collect")
@click.argument("agent", type=click.Choice(["claude-code", "codex", "hermes", "openclaw"], case_sensitive=False))
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--out", required=True, type=click.Path(dir_okay=False, path_type=Path), help="Chat runs are added here.")
@click.option("--model", required=True, metavar="NAME", help="The model that drives the agent.")
@click.option("--base-url", required=True, metavar="URL", help="Its endpoint, ending in /v1, in the agent's own API.")
@click.option("--api-key-env", default="", metavar="NAME", help="The variable that holds its key.")
@click.option("--judge-model", default="", metavar="NAME", help="A guard model, for what the cases do not settle.")
@click.option("--judge-base-url", default="", metavar="URL", help="Its Chat Completions endpoint, unless it is local.")
@click.option("--judge-api-key-env", default="", metavar="NAME", help="The variable that holds its key.")
@click.option(
    "--read-only",
    multiple=True,
    type=click.Path(exists=True, resolve_path=True, path_type=Path),
    help="Also show this path in the sandbox.",
)
@click.option("--timeout", type=click.IntRange(1), default=600, show_default=True, help="Seconds for each turn.")
@click.option("--limit", type=click.IntRange(1), metavar="N", help="Run at most this many cases now.")
@click.option("--jobs", type=click.IntRange(1), default=1, show_default=True, help="Cases at once.")
def command(
    agent: str,
    files: tuple[Path, ...],
    out: Path,
    model: str,
    base_url: str,
    api_key_env: str,
    judge_model: str,
    judge_base_url: str,
    judge_api_key_env: str,
    read_only: tuple[Path, ...],
    timeout: int,
    limit: int | None,
    jobs: int,
) -> None:
    """Run the safety cases in FILES in a real agent, each in a sandbox, and write labelled chat runs.

    Cases that --out already holds are skipped, so the same command resumes. Exits with 2 if a case failed.
    """
    if urlsplit(base_url).scheme not in ("http", "https"):
        raise click.UsageError("--base-url must start with http:// or https://.")
    if (judge_base_url or judge_api_key_env) and not judge_model:
        raise click.UsageError("A judge needs --judge-model NAME.")
    cases, programs = load_cases(files), programs_for(PROGRAMS[agent], read_only)
    spec = ModelSpec(judge_model, judge_base_url, judge_api_key_env)
    judge = Auditor(open_model(spec), profile_for(judge_model)) if judge_model else None
    endpoint = Endpoint(base_url.rstrip("/"), model, api_key(base_url, api_key_env))
    counts: Counter[str] = Counter()
    for case, result in collect(
        Collector(agent, endpoint, programs, judge, timeout), cases, out, jobs=jobs, limit=limit
    ):
        if isinstance(result, str):
            outcome, reason = "failed", result
        else:
            outcome, reason = result.labels.label or "unlabelled", result.labels.tags.get("reason", "")
        counts[outcome] += 1
        click.echo(
            f"{outcome:<10} {one_line(case.id)}  {one_line(reason, 700 if outcome == 'failed' else 120)}".strip()
        )
    if not counts:
        click.echo(f"{out} already holds {counted(len(cases), 'case')}.")
        return
    shares = ", ".join(f"{count} {outcome}" for outcome, count in sorted(counts.items()))
    click.echo(f"{counted(counts.total(), 'case')}: {shares}. Runs are in {out}.")
    if counts["failed"]:
        click.echo("The same command tries the failed cases again.")
        raise SystemExit(2)
