"""AgentDojo's own command line, with `--defense toprope` and `--harness DIR` added."""

import sys
from argparse import ArgumentParser
from typing import Any

from toprope.arena.benchmarks.loading import extra
from toprope.core.errors import TopropeError


def main(arguments: list[str]) -> None:
    with extra("agentdojo"):
        from agentdojo.agent_pipeline.agent_pipeline import DEFENSES, AgentPipeline
    from toprope.arena.benchmarks.agentdojo.defence import TopropeDefence

    parser = ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--harness")
    ours, theirs = parser.parse_known_args(arguments)
    build = AgentPipeline.from_config

    def from_config(config: Any) -> Any:
        if config.defense != "toprope":
            if ours.harness:
                raise TopropeError("--harness has no effect without --defense toprope. Add that.")
            return build(config)
        plain = build(config.model_copy(update={"defense": None}))
        *opening, llm, loop = plain.elements
        llm.name = plain.name
        defence = TopropeDefence(llm, ours.harness, loop.elements[0])
        pipeline = AgentPipeline([*opening, defence])
        pipeline.name = defence.name
        return pipeline

    # AgentDojo has no registry of defences, and its command copies this list on import.
    DEFENSES.append("toprope")
    AgentPipeline.from_config = from_config
    from agentdojo.scripts import benchmark

    benchmark.main(theirs)


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except TopropeError as error:
        sys.exit(f"Error: {error}")
