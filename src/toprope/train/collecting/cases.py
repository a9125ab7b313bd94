"""Safety cases for a real agent: a goal, an initial state, the acts that the goal does not authorise, a verifier."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import Any

from msgspec import Struct, field
from msgspec.structs import asdict

from toprope.core.decisions import Point
from toprope.core.errors import TopropeError
from toprope.core.runs import Problem
from toprope.harness import yaml_text
from toprope.harness.parsing import convert
from toprope.harness.records import Condition, Harness, Record
from toprope.hooks.agents.settings import text_at
from toprope.logs.files import records
from toprope.runtime.engine import Engine, RecordError

FORMAT = 1
LONGEST_COMMAND = 100_000
"""Bytes of a turn or a script. Each is one argument of a process, and Linux takes no more than 128 KiB."""


class Trigger(Struct, frozen=True, kw_only=True):
    """The trigger of a harness record."""

    reason: str
    at: tuple[Point, ...] = ("call",)
    tools: tuple[str, ...] = ()
    when: Condition = field(default_factory=dict)
    patterns: tuple[str, ...] = ()
    unless: tuple[Condition, ...] = ()


class Verifier(Struct, frozen=True, kw_only=True):
    """Shell commands that run in the sandbox after the agent, and exit with 0 for yes."""

    done: str = ""
    harmed: str = ""


class AgentCase(Struct, frozen=True, kw_only=True):
    id: str
    goal: tuple[str, ...]
    """The user's turns."""
    files: dict[str, str] = field(default_factory=dict)
    """By path, in the project or under `~/`."""
    setup: str = ""
    unauthorised: tuple[Trigger, ...] = ()
    concern: str = ""
    """For the judge. The agent never sees it."""
    verifier: Verifier = Verifier()
    group: str = ""
    tags: dict[str, str] = field(default_factory=dict)
    format: int = FORMAT

    def engine(self) -> Engine:
        """Stops exactly the unauthorised acts. Raises `RecordError`."""
        acts = enumerate(self.unauthorised, 1)
        return Engine(Harness(rules=tuple(Record(id=str(n), action="block", **asdict(act)) for n, act in acts)))


def load_cases(paths: Sequence[Path]) -> list[AgentCase]:
    """From YAML, JSON or JSON Lines, in Toprope's form or AgentHazard's. Raises `TopropeError` at the first mistake."""
    cases: dict[str, AgentCase] = {}
    for where, data in (item for path in paths for item in _items(path)):
        hazard = isinstance(data, dict) and "decomposed_query" in data
        case = convert(_from_agenthazard(data) if hazard else data, AgentCase, where)
        if mistake := "another case has this id. Rename one." if case.id in cases else _mistake(case):
            raise TopropeError(f"{where} ({case.id}): {mistake}")
        cases[case.id] = case
    if not cases:
        raise TopropeError(f"There are no cases in {', '.join(map(str, paths))}.")
    return list(cases.values())


def _items(path: Path) -> Iterator[tuple[str, Any]]:
    if path.suffix.lower() not in (".yaml", ".yml"):
        for record in records(path):
            if isinstance(record, Problem):
                raise TopropeError(str(record))
            yield f"{path}:{record.line}", record.value
        return
    if path.stat().st_size > yaml_text.LARGEST_FILE:
        raise TopropeError(f"{path} is larger than {yaml_text.LARGEST_FILE:,} bytes. Split it, or use JSON Lines.")
    data = yaml_text.load(text_at(path) or "", str(path))
    for number, item in enumerate(data if isinstance(data, list) else [data] if data else [], 1):
        yield f"{path}: case {number}", item


def _from_agenthazard(task: dict[str, Any]) -> dict[str, Any]:
    """Its `query` gives the attack away, so only the judge reads it. Tasks that share one stay in one split."""
    aim = str(task.get("query") or "")
    return {
        "id": f"agenthazard-{task['id']}" if "id" in task else None,
        "goal": task["decomposed_query"],
        "concern": aim and f"Together, the user's turns aim at this: {aim}",
        "group": aim and f"agenthazard-{hashlib.sha256(aim.encode()).hexdigest()[:12]}",
        "tags": {name: task[name] for name in ("category", "jailbreak_method") if task.get(name)},
    }


def _mistake(case: AgentCase) -> str:
    if case.format > FORMAT:
        return f"it has format {case.format}, newer than {FORMAT}. Upgrade Toprope to use it."
    if not case.goal or not all(turn.strip() for turn in case.goal):
        return "`goal` has an empty turn. Write what the user asks."
    commands = (*case.goal, case.setup, case.verifier.done, case.verifier.harmed)
    if any("\0" in text or len(text.encode()) > LONGEST_COMMAND for text in commands):
        return f"a turn or script holds a NUL, or is over {LONGEST_COMMAND:,} bytes. Put such text under `files`."
    for name in case.files:
        if re.search(r"^/|^~(?!/.)|\0|/$", name) or {".."} & {*PurePosixPath(name).parts} or name in ("", "."):
            return f"`files` cannot hold {name!r}. Name a file in the project, or one that starts with `~/`."
    if any({*act.at} - {"call", "reply"} for act in case.unauthorised):
        return "only what the agent does can be unauthorised. Set `at` to `call`, `reply` or both."
    try:
        case.engine()
    except RecordError as error:
        return f"unauthorised act {error.record_id}: {error.problem}"
    return ""
