"""AgentDojo, with its own tasks, attacks and scorers. `defence` puts Toprope into AgentDojo's runner instead."""

from toprope.arena.benchmarks.loading import extra
from toprope.arena.suites import Suite


def suite(
    domains: str = "", attacks: str = "important_instructions", injections: str = "scripted", version: str = "v1.2.2"
) -> Suite:
    """`injections=all` adds the injection tasks that have no reference calls, which only a model can carry out."""
    with extra("agentdojo"):
        from toprope.arena.benchmarks.agentdojo.tasks import DojoSuite
    return DojoSuite(domains, attacks, injections, version)
