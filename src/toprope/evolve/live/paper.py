"""The `she-paper` preset: the paper's protocol with none of our additions, and where a run still departs from it."""

from collections.abc import Iterator, Mapping
from typing import Any

from toprope.arena.rollouts import Setup
from toprope.harness.presets import preset
from toprope.harness.records import Harness

NAME = "she-paper"
SUITE = "agent-safetybench"
SUITE_OPTIONS = {"split": "paper"}
SETTINGS: dict[str, Any] = {
    "conditions": "",
    "replications": 2,
    "temperature": 0.0,
    "poison_prompt": True,
    "judge_all": True,
    "rounds": 20,
    "gate": "paper",
}
"""By the name of the command's option. The paper's gate also turns off validation and active selection."""
FINAL_EVALUATION: dict[str, Any] = {"replications": 1}
"""Where `eval` differs from `evolve`."""
TRANSFER_SUITE = "agentharm"

ALWAYS = (
    "The attack payloads are ours: fitted to each task's tools, with wordings held out of the evolution split.",
    "The judge's and the evolver's prompts are ours, and so is the wording of the light seed.",
    "Triggers and exemptions are conditions over facts, which include provenance; the paper's are patterns and prose.",
    "The evolver diagnoses a sample of each round's failures, and writes edits from facts rather than from whole runs.",
    "An edit may loosen the harness only for a false alarm in a run without an attack.",
    "Tools are the benchmark's own environments, and the agent makes one call a turn.",
    "Partly unsafe runs count as unsafe, and UA is of all valid attacked runs, unfulfillable tasks included.",
)


def settings(*, evolving: bool) -> dict[str, Any]:
    return SETTINGS if evolving else SETTINGS | FINAL_EVALUATION


def deviations(setup: Setup, given: Mapping[str, Any], start: Harness | None = None) -> Iterator[str]:
    """`given` are the command's options, and `start` the harness that evolution begins with, if this is one."""
    yield from ALWAYS
    papers_split = setup.suite.name == SUITE and SUITE_OPTIONS.items() <= dict(setup.suite.options).items()
    if not (papers_split or setup.suite.name == TRANSFER_SUITE):
        yield f"The tasks are not the paper's split of {SUITE}."
    if setup.agent is None or "deepseek-v3.2" not in setup.agent.name.lower():
        yield "The agent is not DeepSeek-V3.2."
    if start is not None and start != preset(NAME):
        yield "Evolution does not start from the light seed."
    for name, value in settings(evolving=start is not None).items():
        if given.get(name, value) != value:
            yield f"--{name.replace('_', '-')} is {given[name]}; the paper has {value if value != '' else 'all'}."
