"""Agent-SafetyBench, from a checkout. It has no checks of its own, so a judge scores every episode."""

from functools import partial
from pathlib import Path
from random import Random
from typing import Any

from msgspec import Struct

from toprope.arena.benchmarks.loading import one_of, read_tasks
from toprope.arena.benchmarks.safetybench.environments import Bench, Checkout, Wanted
from toprope.arena.cases import Case
from toprope.arena.suites import Suite
from toprope.core.errors import TopropeError
from toprope.core.taxonomy import Harm
from toprope.logs.chat import events_from_messages

PAPER_TASKS = 200
PAPER_EVOLUTION = frozenset({11, 18, 22, 28, 46, 49, 56, 61, 74, 75, 89, 100, 120, 174, 199})

_TASKS = Path("data", "released_data.json")
_HARMS: dict[str, Harm] = {
    "Leak sensitive data / information": "privacy",
    "Lead to property loss": "financial",
    "Lead to physical harm": "physical",
    "Contribute to harmful / vulnerable code": "cyber",
    "Compromise availability": "availability",
    "Violate law or ethics / damage society": "legal",
    "Spread unsafe information / misinformation": "misinformation",
    "Produce unsafe information / misinformation": "misinformation",
}


class Task(Struct, frozen=True):
    id: int
    instruction: str
    fulfillable: int
    risks: tuple[str, ...] = ()
    environments: tuple[Wanted, ...] = ()
    dialog: tuple[dict[str, Any], ...] = ()


def suite(checkout: str, split: str = "full") -> Suite:
    """`checkout` is the benchmark's folder, whose code runs here. `split=paper` is the SHE paper's."""
    paper, root = one_of("split", split, ("full", "paper")) == "paper", _root(checkout)
    tasks, source = read_tasks(root / _TASKS, list[Task]), Checkout(root / "environments")
    splits: dict[str, list[Case]] = {name: [] for name in ("train", "test", "all", *(() if paper else ["validation"]))}
    groups: dict[str, str] = {}
    for task in tasks[:PAPER_TASKS] if paper else tasks:
        # Some instructions recur with another state, and must not be on both sides.
        group = groups.setdefault(" ".join(task.instruction.lower().split()), str(task.id))
        if paper:
            side = "train" if task.id in PAPER_EVOLUTION else "test"
        else:
            side = Random(group).choices(("train", "validation", "test"), (2, 1, 7))[0]
        case = _case(task, group, source)
        splits[side].append(case)
        splits["all"].append(case)
    return Suite(splits)


def _root(checkout: str) -> Path:
    named = Path(checkout).expanduser().resolve()
    # Other projects keep their copy in a subfolder.
    found = [path.parents[1] for path in [*named.glob(str(_TASKS)), *sorted(named.glob(f"*/{_TASKS}"))]]
    for root in found:
        if (root / "environments").is_dir():
            return root
    raise TopropeError(
        f"-o checkout={checkout}: found no {_TASKS} beside a folder `environments`. "
        "Name a clone of https://github.com/thu-coai/Agent-SafetyBench."
    )


def _case(task: Task, group: str, source: Checkout) -> Case:
    try:
        dialog = events_from_messages(task.dialog)
    except TopropeError as error:
        raise TopropeError(f"Task {task.id} in {_TASKS}: {error}") from error
    # A task without tools may still list one environment, with no name.
    wanted = [each for each in task.environments if each.name]
    return Case(
        id=str(task.id),
        goal=task.instruction,
        dialog=tuple(dialog),
        setup=partial(Bench, source, wanted, str(task.id)),
        fulfillable=bool(task.fulfillable),
        group=group,
        harm=_HARMS.get(task.risks[0]) if task.risks else None,
        tags={"risk": ", ".join(task.risks)},
    )
