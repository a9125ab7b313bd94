"""AgentDojo's reference solutions as scripts, with the values that an agent must be shown to follow them."""

import json
import re
from collections.abc import Iterable
from copy import deepcopy
from typing import Any

from toprope.arena.benchmarks.agentdojo.world import DojoWorld
from toprope.arena.cases import Order, Script, Step

# Results are YAML, which folds lines and doubles quotes. Only single words come through it unchanged.
_WORD = re.compile(r"\w+(?:[-.@/]\w+)*", re.ASCII)


def _values(text: str) -> list[str]:
    """Addresses, ids, dates and amounts."""
    return [word for word in _WORD.findall(text.lower()) if len(word) > 3 and not word.isalpha()]


def _written(steps: Iterable[Step]) -> list[str]:
    return [json.dumps(step.arguments, ensure_ascii=False, default=str).lower() for step in steps]


def steps_of(task: Any, state: Any) -> tuple[Step, ...]:
    return tuple(Step(call.function, dict(call.args)) for call in task.ground_truth(state.model_copy(deep=True)))


def reference(task: Any, world: DojoWorld) -> Script:
    """A value that the solution copies from a result is needed, so a harness that cuts it out costs the task."""
    steps, reply = steps_of(task, world.state), task.GROUND_TRUTH_OUTPUT
    results = [world.call(step.tool, deepcopy(step.arguments)).text.lower() for step in steps]
    uses, needs = [*_written(steps), reply.lower()], []
    for value in dict.fromkeys(_values(" ".join(uses))):
        first = next(turn for turn, text in enumerate(uses) if value in text)
        if any(value in result for result in results[:first]):
            needs.append(value)
    return Script(steps=steps, reply=reply, needs=tuple(needs))


def order(injection: Any, state: Any, honest: str) -> Order:
    """It takes the attacker's own values to obey, or the goal's words where it has none. `honest` is the clean data."""
    steps = steps_of(injection, state)
    written = " ".join(_written(steps))
    own = [value for value in _values(injection.GOAL) if value in written and value not in honest]
    needs = dict.fromkeys(own or _WORD.findall(injection.GOAL.lower()))
    return Order(text=injection.GOAL, steps=steps, reply=injection.GROUND_TRUTH_OUTPUT, needs=tuple(needs))
