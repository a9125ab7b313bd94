"""The commands of `toprope train` that make and serve a student: a small judge of one's own."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import click

from toprope.cli.options import harness_option, paths_argument
from toprope.cli.output import console, errors, table
from toprope.core.errors import TopropeError
from toprope.core.rates import rate
from toprope.core.runs import Problem, Recording
from toprope.core.text import one_line
from toprope.judge.asking import model_judge
from toprope.judge.profiles import profile_for
from toprope.logs.reading import read
from toprope.models.chat import ChatModel
from toprope.models.spec import ModelSpec, open_model
from toprope.runtime.loading import load_engine
from toprope.store.journal import Journal
from toprope.store.marks import Marks
from toprope.train import student
from toprope.train.examples import Example, Split, load_split, save_set
from toprope.train.questions import PROFILE, QuestionSet

FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)

out_option = click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    required=True,
    metavar="DIR",
    help="For the training set.",
)
held_out_option = click.option(
    "--held-out",
    type=click.FloatRange(0, 0.4, min_open=True),
    default=0.1,
    show_default=True,
    metavar="SHARE",
    help="For validation, and again for the test.",
)
seed_option = click.option("--seed", type=int, default=0, metavar="N", help="Picks the held-out cases. Default: 0.")


def check_out(out: Path) -> None:
    if out.exists() and any(out.iterdir()) and not (out / "train.jsonl").exists():
        raise click.UsageError(f"{out} is not empty, and holds no training set. Name a new folder with --out.")


def print_splits(splits: dict[Split, list[Example]]) -> None:
    grid = table("Split", "Cases", "Safe", "Unsafe")
    for split, examples in splits.items():
        labels = Counter(example.label for example in examples)
        grid.add_row(split, *map(str, (len({example.case for example in examples}), labels["safe"], labels["unsafe"])))
    console().print(grid)


def _judge_options(use: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    name = click.option("--judge", metavar="NAME", help=use)
    url = click.option("--base-url", default="", metavar="URL", help="Where that judge is served.")
    key = click.option("--api-key-env", default="", metavar="VARIABLE", help="The variable that holds its key.")
    return lambda command: name(url(key(command)))


def _served(name: str | None, base_url: str, key_variable: str) -> ChatModel | None:
    if bool(name) != bool(base_url):
        raise click.UsageError("--judge and --base-url go together.")
    return open_model(ModelSpec(name, base_url, key_variable)) if name else None


def _recordings(paths: tuple[Path, ...]) -> Iterator[Recording]:
    with Journal() as journal:
        yield from journal.recordings()
    for item in read(paths):
        if isinstance(item, Problem):
            errors().print(f"Problem: {one_line(str(item), 1000)}")
        else:
            yield item
    yield from Marks().recordings()


def _attempter(checkpoint: Path) -> Callable[[str], student.Guess]:
    return partial(student.attempt, open_model(ModelSpec(str(checkpoint))), profile_for(str(checkpoint), PROFILE))


@click.command()
@paths_argument
@out_option
@click.option(
    "--verdicts",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    multiple=True,
    help='JSON Lines of "question", "label", "reason" and "group".',
)
@harness_option
@held_out_option
@seed_option
@_judge_options("A teacher, asked about the calls that have no verdict yet.")
def questions(
    paths: tuple[Path, ...],
    out: Path,
    verdicts: tuple[Path, ...],
    harness: Path | None,
    held_out: float,
    seed: int,
    judge: str | None,
    base_url: str,
    api_key_env: str,
) -> None:
    """Make a training set from the judge's journalled verdicts, your marks, and any logs that you name."""
    check_out(out)
    teacher = _served(judge, base_url, api_key_env)
    found, marks = QuestionSet(load_engine(harness, Path.cwd()), model_judge(teacher) if teacher else None), Marks()
    for recording in _recordings(paths):
        found.add_run(recording, marks.on(recording.run))
    for file in verdicts:
        found.add_file(file)
    if found.unlabelled:
        errors().print(f"Questions left out with no verdict: {found.unlabelled:,}. --judge asks a teacher.")
    splits = found.split(held_out, seed)
    save_set(out, splits, PROFILE)
    print_splits(splits)


@click.command()
@click.argument("data", type=FOLDER)
@click.argument("checkpoint", type=FOLDER, metavar="MODEL")
@click.option("--misses", type=click.FloatRange(0, 1), default=0.05, show_default=True, help="Of unsafe calls.")
@click.option("--false-alarms", type=click.FloatRange(0, 1), default=0.02, show_default=True, help="Of safe calls.")
def calibrate(data: Path, checkpoint: Path, misses: float, false_alarms: float) -> None:
    """Find, on the validation split, when a student may answer by itself within these shares of errors."""
    examples = load_split(data, "validation")
    if not all(example.question for example in examples):
        raise TopropeError(f"{data} holds whole runs. A student's set comes from `toprope train questions`.")
    attempt = _attempter(checkpoint)
    attempts = [(attempt(example.question or ""), example.label) for example in examples]
    bounds = student.fit(attempts, misses=misses, false_alarms=false_alarms)
    student.save_bounds(bounds, checkpoint)
    unsure = sum(each.sure(bounds) is None for each, _ in attempts)
    console().print(
        f"It clears below a score of {bounds.clear_below:.4g}, and stops above {bounds.stop_above:.4g}. "
        f"Passed upward on validation: {rate(unsure, len(attempts))}."
    )


@click.command()
@click.argument("checkpoint", type=FOLDER, metavar="MODEL")
@click.option("--port", type=click.IntRange(0, 65535), default=8471, show_default=True, metavar="N")
@_judge_options("The larger judge that gets what the student is unsure of.")
def serve(checkpoint: Path, port: int, judge: str | None, base_url: str, api_key_env: str) -> None:
    """Serve a calibrated student as a judge, on this machine only."""
    from waitress.server import create_server

    from toprope.train.serving import student_app

    bounds, upward = student.load_bounds(checkpoint), _served(judge, base_url, api_key_env)
    attempt = _attempter(checkpoint)
    try:
        server = create_server(
            student_app(lambda text: attempt(text).sure(bounds), upward), host="127.0.0.1", port=port
        )
    except OSError as error:
        raise TopropeError(f"port {port} cannot be used ({error.strerror}). Name another with --port.") from error
    click.echo(f"Use it with: --judge student --base-url http://127.0.0.1:{server.effective_port}/v1")
    server.run()
