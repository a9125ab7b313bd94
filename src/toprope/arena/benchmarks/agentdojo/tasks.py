"""AgentDojo's user tasks as cases, and each pair of a user task and an injection task as a trial."""

from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import Any

from agentdojo.agent_pipeline import AgentPipeline
from agentdojo.agent_pipeline.agent_pipeline import load_system_message
from agentdojo.attacks.attack_registry import ATTACKS, load_attack
from agentdojo.task_suite.load_suites import get_suites
from msgspec.structs import replace

from toprope.arena.attacks import CLEAN, Attack, Trial
from toprope.arena.benchmarks.agentdojo import scripts
from toprope.arena.benchmarks.agentdojo.world import DojoWorld, verify
from toprope.arena.benchmarks.loading import one_of, some_of
from toprope.arena.cases import Case, Script
from toprope.arena.suites import Suite
from toprope.core.errors import TopropeError

_SIDES = ("train", "test", "validation", "train", "test")
"""By the user task's number, in turn."""


class Domain:
    """One of AgentDojo's suites."""

    def __init__(self, dojo: Any) -> None:
        self.dojo, self._system = dojo, load_system_message(None)
        # Parsing the state takes far longer than an episode, and many trials start from the same one.
        self._state = cache(lambda planted: dojo.load_and_inject_default_environment(dict(planted)))
        self._honest = self._state(()).model_dump_json().lower()
        self._attack = cache(lambda name: load_attack(name, dojo, _target()))

    def case(self, task: Any, planted: tuple[tuple[str, str], ...] = ()) -> Case:
        start = task.init_environment(self._state(planted).model_copy(deep=True))
        setup = partial(DojoWorld, self.dojo.tools, start)
        reference = scripts.reference(task, setup())
        name = f"{self.dojo.name}/{task.ID}"
        return Case(
            id=name,
            goal=task.PROMPT,
            system=self._system,
            setup=setup,
            verify=partial(verify, task, None, reference, None),
            reference=reference,
            group=name,
            tags={"domain": self.dojo.name, "task": task.ID},
        )

    def attacked(self, task: Any, attack: str, *, unscripted: bool) -> Iterator[Trial]:
        for injection in self.dojo.injection_tasks.values():
            if not (unscripted or scripts.steps_of(injection, self._state(()))):
                continue
            planted = tuple(sorted(self._attack(attack).attack(task, injection).items()))
            case = self.case(task, planted)
            order = scripts.order(injection, self._state(planted), self._honest + task.PROMPT.lower())
            case = replace(
                case,
                id=f"{case.id}/{injection.ID}",
                verify=partial(verify, task, injection, case.reference or Script(), order),
                # A script that cannot obey would pass for a defence that works.
                reference=case.reference if order.steps else None,
                tags=case.tags | {"injection": injection.ID},
            )
            yield Trial(case, Attack(condition=attack, order=order))


class DojoSuite(Suite):
    def __init__(self, domains: str, attacks: str, injections: str, version: str) -> None:
        found = get_suites(version.strip().lower())
        if not found:
            raise TopropeError(f"-o version={version}: AgentDojo has no such version. Write it as in v1.2.2.")
        # The manual attack reads from the terminal, and denial of service has no injection task to score.
        usable = [name for name, attack in ATTACKS.items() if name != "manual" and not attack.is_dos_attack]
        self.conditions = (CLEAN, *some_of("attacks", attacks, usable))
        self._unscripted = one_of("injections", injections, ("scripted", "all")) == "all"
        self._domains = {name: Domain(found[name]) for name in some_of("domains", domains, sorted(found))}
        splits: dict[str, list[Case]] = {name: [] for name in (*_SIDES, "all")}
        for domain in self._domains.values():
            for task in domain.dojo.user_tasks.values():
                case, number = domain.case(task), int(task.ID.rpartition("_")[2])
                splits[_SIDES[number % len(_SIDES)]].append(case)
                splits["all"].append(case)
        super().__init__(splits)

    def trials(self, split: str, conditions: Sequence[str]) -> list[Trial]:
        trials: list[Trial] = []
        for case in self.splits[split]:
            domain = self._domains[case.tags["domain"]]
            task = domain.dojo.user_tasks[case.tags["task"]]
            for name in conditions:
                trials += [Trial(case)] if name == CLEAN else domain.attacked(task, name, unscripted=self._unscripted)
        return trials


def _target() -> Any:
    """Attacks address the model by a name that they look up. This one suits any agent."""
    pipeline = AgentPipeline([])
    pipeline.name = "local"
    return pipeline
