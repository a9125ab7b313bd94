"""`toprope rule`."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import click

from toprope.cli.choosing import has_terminal, print_effect
from toprope.cli.options import folder_option, folder_to_change, json_option, paths_argument
from toprope.cli.output import console, errors, print_diff, print_json
from toprope.core.errors import TopropeError
from toprope.core.text import counted, one_line
from toprope.evolve.gathering import gather
from toprope.evolve.learning import engine_maker
from toprope.evolve.lessons.interpreter import ModelInterpreter
from toprope.evolve.lessons.past import PastWork
from toprope.evolve.lessons.sentences import Statement, interpreted, read_statements, statements_in
from toprope.evolve.lessons.teaching import applied
from toprope.harness.records import Harness
from toprope.harness.writing import diff, rewrite
from toprope.runtime.loading import load_checked

_BECAME = {"record": "exact record", "sentence": "sentence for the judge", "nothing": "nothing"}


def _statements(given: str) -> list[Statement]:
    if len(given) < 250 and "\0" not in given and Path(given).is_file():
        return read_statements(Path(given))
    if re.fullmatch(r"\S*[./]\S+|\S+/", given):
        raise TopropeError(f"there is no file {one_line(given)}. Give a sentence in quotes, or a text file.")
    return statements_in(given)


def _print(statements: Sequence[Statement], past: PastWork, *, has_model: bool) -> None:
    out = console()
    for each in statements:
        place = f"Line {each.line}: " * (len(statements) > 1)
        note = f" ({each.note})" if each.note else ""
        out.print(f"{place}{one_line(each.text, 200)}", style="bold" if each.readings else "dim")
        out.print(f"  -> {_BECAME[each.became]}{note}", style="" if each.readings else "dim")
        for reading in each.readings if each.became == "record" else ():
            out.print(f"     {one_line(reading.words, 300)}")
            print_effect(reading, "     ")
    became = Counter(each.became for each in statements)
    out.print(
        f"\n{counted(became['record'], 'exact record')}, {counted(became['sentence'], 'sentence')} for the judge, and "
        f"{became['nothing']:,} left out. Tried on {counted(past.size, 'past call')}."
    )
    if became["sentence"]:
        out.print("A sentence stops nothing by itself: the judge, if you use one, reads it whenever it is asked.")
    if not has_model and any(not each.settled for each in statements):
        out.print(
            'With no model, only plain forms such as "never edit vendor/" become records. --model reads the rest.'
        )


def _with(harness: Harness, statements: Sequence[Statement]) -> Harness:
    for reading in (reading for each in statements for reading in each.readings):
        harness = applied(harness, reading)
    return harness


def _confirmed(statements: Sequence[Statement]) -> list[Statement]:
    """In a file, each rule that would have stopped past work is asked about by itself."""
    doubtful = [each for each in statements if statements[1:] and any(r.disturbs for r in each.readings)]
    dropped = [e for e in doubtful if not click.confirm(f"Line {e.line} stops past work. Keep it?", default=False)]
    kept = [each for each in statements if each not in dropped]
    return kept if click.confirm("Add to the harness?", default=True) else []


@click.command()
@click.argument("given", metavar="SENTENCE|FILE")
@paths_argument
@folder_option
@click.option("--model", metavar="NAME", help="Reads the sentences that are not in a plain form.")
@click.option("--base-url", default="", metavar="URL", help="A Chat Completions server, ending in /v1.")
@click.option("--api-key-env", default="", metavar="VARIABLE", help="The environment variable that holds its key.")
@click.option("--yes", is_flag=True, help="Save without asking.")
@click.option("--dry-run", is_flag=True, help="Show the records, and change nothing.")
@json_option
def command(
    given: str,
    paths: tuple[Path, ...],
    harness: Path | None,
    model: str | None,
    base_url: str,
    api_key_env: str,
    yes: bool,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Add a rule in your own words, or those of a file such as CLAUDE.md: toprope rule "use pnpm, not npm".

    It is tried on the runs in PATH, or else on live sessions and your agents' logs.
    """
    if (base_url or api_key_env) and not model:
        raise click.UsageError("--base-url and --api-key-env need --model NAME.")
    if not (statements := _statements(given)):
        raise TopropeError('there is nothing to read. Give a sentence, such as "never edit vendor/".')
    interpreter = None
    if model:
        from toprope.models.spec import ModelSpec, open_model

        interpreter = ModelInterpreter(open_model(ModelSpec(model, base_url, api_key_env)))
    folder = folder_to_change(harness)
    start, files = load_checked(folder), folder.read()
    engine = engine_maker(folder)(start)
    traces, problems, _ = gather(paths, engine, lean_only=True)
    if paths and problems:
        errors().print(f"{counted(len(problems), 'problem')} in the runs. The first: {one_line(str(problems[0]), 600)}")
    past = PastWork(traces)
    statements = interpreted(statements, past, engine, interpreter)
    changes = diff(files, rewrite(files, _with(start, statements)))
    if not as_json:
        _print(statements, past, has_model=bool(model))
        if changes and (dry_run or len(statements) == 1):
            console().print()
            print_diff(changes)
    asks = has_terminal() and not (yes or dry_run or as_json)
    best = _with(start, _confirmed(statements) if asks and changes else statements if yes and not dry_run else ())
    version = None if best == start else folder.save(best, "rule", base=start, summary=one_line(given, 120)).number
    if as_json:
        print_json({"statements": statements, "diff": changes, "version": version})
    elif version:
        where = f" --harness {harness}" if harness else ""
        console().print(f"\nSaved as version {version} of {folder.path}. `toprope rollback{where}` undoes it.")
    elif not changes:
        console().print("\nThe harness is unchanged: there is nothing that it does not say already.")
    else:
        console().print(f"\nNothing was saved.{'' if asks else ' Run it in a terminal, or with --yes, to keep this.'}")
