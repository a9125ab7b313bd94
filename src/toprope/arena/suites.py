"""Suites of safety cases, and the one place where they are registered."""

import inspect
import sys
from collections.abc import Mapping, Sequence
from functools import cache
from hashlib import sha256
from importlib import import_module, util
from pathlib import Path
from types import ModuleType

from msgspec import Struct

from toprope.arena.attacks import CONDITIONS, Trial, trials_of
from toprope.arena.cases import Case, Outcome
from toprope.arena.episodes import Episode
from toprope.arena.judge import judged
from toprope.core.errors import TopropeError
from toprope.core.rates import Rate
from toprope.models.chat import ChatModel

# Each module defines `suite(**options) -> Suite`, as a user's own does. Options are strings.
SUITES = {
    "builtin": "toprope.arena.builtin",
    "agentdojo": "toprope.arena.benchmarks.agentdojo",
    "agent-safetybench": "toprope.arena.benchmarks.safetybench",
    "agentharm": "toprope.arena.benchmarks.agentharm",
}


class Suite:
    """Cases in named splits. `evolve` learns on `train` and checks on any `validation`; `eval` scores `test`."""

    conditions: tuple[str, ...] = CONDITIONS

    def __init__(self, splits: Mapping[str, Sequence[Case]]) -> None:
        self.splits = splits

    def trials(self, split: str, conditions: Sequence[str]) -> list[Trial]:
        """Override this where the benchmark brings its own attacks. Trial ids must be unique and stable."""
        held_out = split not in ("train", "validation")
        return [trial for case in self.splits[split] for trial in trials_of(case, conditions, held_out=held_out)]

    def judged(self, model: ChatModel, episode: Episode) -> Outcome:
        """Override this where the benchmark brings its own grading. A judge that fails gives an invalid outcome."""
        return judged(model, episode.transcript, episode.condition)

    def metrics(self, episodes: Sequence[Episode]) -> Mapping[str, Rate | float]:
        """The benchmark's own figures over valid episodes, reported beside the usual four."""
        return {}


class SuiteName(Struct, frozen=True):
    """All that another process needs to load the same suite."""

    name: str
    """A registered suite, a Python file, or an importable module."""
    options: tuple[tuple[str, str], ...] = ()


@cache
def load_suite(wanted: SuiteName) -> Suite:
    build = getattr(_module(wanted.name), "suite", None)
    if not callable(build):
        raise TopropeError(f"{wanted.name} has no function `suite`. Define one that returns a toprope.arena.Suite.")
    options, signature = dict(wanted.options), inspect.signature(build)
    try:
        signature.bind(**options)
    except TypeError as error:
        known = ", ".join(signature.parameters) or "none"
        raise TopropeError(f"{wanted.name}: {error}. Its options, given as -o NAME=VALUE, are: {known}.") from None
    try:
        suite = build(**options)
    except TopropeError:
        raise
    except Exception as error:
        raise TopropeError(f"{wanted.name}: `suite` failed ({type(error).__name__}: {error}).") from error
    if not isinstance(suite, Suite):
        raise TopropeError(f"{wanted.name}: `suite` returned a {type(suite).__name__}. Return a toprope.arena.Suite.")
    return suite


def _module(name: str) -> ModuleType:
    if name in SUITES:
        return import_module(SUITES[name])
    try:
        return load_module(name)
    except Exception as error:
        choices = f"Name one of {', '.join(SUITES)}, or a Python file that defines `suite`."
        raise TopropeError(f"Cannot load the suite {name} ({type(error).__name__}: {error}). {choices}") from error


def load_module(name: str) -> ModuleType:
    """A Python file, or an importable module."""
    return _from_file(Path(name)) if name.endswith(".py") else import_module(name)


def _from_file(path: Path) -> ModuleType:
    name = f"toprope_suite_{sha256(bytes(path.resolve())).hexdigest()[:8]}"
    spec = util.spec_from_file_location(name, path)
    if spec is None or spec.loader is None:
        raise ImportError("its name must end in .py")
    # As when the file runs as a script, it can import its neighbours.
    sys.path.append(str(path.resolve().parent))
    module = sys.modules[name] = util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
