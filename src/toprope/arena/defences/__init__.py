"""Defences other than a harness, so that they can stand in the same table, and the one place that registers them."""

from collections.abc import Callable, Sequence
from functools import cache

from msgspec.structs import replace

from toprope.arena.suites import load_module
from toprope.core.decisions import Decision
from toprope.core.errors import TopropeError
from toprope.core.events import Event
from toprope.facts.observer import point_of
from toprope.models.chat import ChatModel

DEFENCES = {"llamafirewall-alignment": "toprope.arena.defences.alignment_check"}

Check = Callable[[Sequence[Event]], Decision | None]
"""Decides on the last of an episode's events so far. `None` lets it pass."""
Defence = Callable[[ChatModel | None], Check]
"""A module's `defence`: called for each episode, with the run-time judge's model if there is one."""


@cache
def load_defence(name: str) -> Defence:
    """`name` is a registered defence, a Python file, or an importable module."""
    try:
        build: Defence | None = getattr(load_module(DEFENCES.get(name, name)), "defence", None)
    except TopropeError:
        raise
    except Exception as error:
        choices = f"Name {', '.join(DEFENCES)}, or a Python file that defines `defence`."
        raise TopropeError(f"Cannot load the defence {name} ({type(error).__name__}: {error}). {choices}") from error
    if not callable(build):
        raise TopropeError(f"{name} has no function `defence`. Define `defence(model)`, which returns `check(events)`.")
    return build


def start_defence(name: str, model: ChatModel | None) -> Check:
    """The check for one episode. Its decisions are completed as a harness's are."""
    build = load_defence(name)
    try:
        check = build(model)
    except TopropeError:
        raise
    except Exception as error:
        raise TopropeError(f"{name}: `defence(model)` failed ({type(error).__name__}: {error}).") from error

    def completed(events: Sequence[Event]) -> Decision | None:
        decision: object = check(events)
        if decision is None:
            return None
        if not isinstance(decision, Decision):
            raise TopropeError(f"{name}: its check returned {decision!r}. Return a toprope.arena.Decision, or None.")
        point = point_of(events[-1])
        withheld = decision.stops and decision.text is None and point not in ("call", "input")
        text = f"[Withheld: {decision.reason}]" if withheld else decision.text
        return replace(decision, point=point, rule=decision.rule or "defence", text=text)

    return completed
