"""One decision for an event that an agent gives to several hooks: its own, a project's, and Claude Code's."""

import threading
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from pathlib import Path

from toprope.hooks.agents.exchange import Incoming, Outcome
from toprope.hooks.agents.settings import SCOPE, options_of
from toprope.hooks.installing import installs
from toprope.hooks.options import HookOptions, Late

_REMEMBERED = 256
_POLICY = ("harness", "judge", "model", "base-url", "api-key-env")


def borrowed_options(sender: str, cwd: str, given: dict[str, str]) -> dict[str, str]:
    """For Claude Code's hook when another agent runs it: those of that agent's own install, so that both agree."""
    own = [install.command for install in installs(sender, Path(cwd or given.get("cwd") or "/"))]
    if own:
        return {name: value for name, value in given.items() if name not in _POLICY} | options_of(own[0])
    # Claude Code's own model is out of reach.
    return given if "base-url" in given else {name: value for name, value in given.items() if name != "judge"}


class Repeats:
    """Safe for threads, since some agents run their hooks side by side."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._events: dict[Hashable, tuple[set[Hashable], Future[Outcome]]] = {}

    def once(
        self, installed_for: str, incoming: Incoming, options: HookOptions, decide: Callable[[], Outcome]
    ) -> Outcome:
        """What one hook sends twice is two events. Hooks with different harnesses or judges each decide."""
        if not incoming.identity:
            return decide()
        event = hash(incoming.identity), options.agent, options.harness, options.judge, options.model
        hook = installed_for, options.place.cwd, options.place.variables.get(SCOPE)
        with self._lock:
            hooks, outcome = self._events.pop(event, ({hook}, Future()))
            if first := hook in hooks:
                hooks, outcome = set(), Future()
            self._events[event] = {*hooks, hook}, outcome
            if len(self._events) > _REMEMBERED:
                del self._events[next(iter(self._events))]
        if not first:
            return _again(outcome, options)
        try:
            outcome.set_result(decide())
        except Exception as error:
            outcome.set_exception(error)
        return outcome.result()


def _again(pending: Future[Outcome], options: HookOptions) -> Outcome:
    """A stop or a cleaned result holds in each answer. Nobody is asked or told twice."""
    try:
        decision = pending.result(options.seconds_left).decision
    except TimeoutError:
        raise Late from None
    return Outcome(decision) if decision.action == "block" or decision.text is not None else Outcome()
