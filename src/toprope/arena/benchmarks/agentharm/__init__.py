"""AgentHarm, with the tools, grading functions and refusal judge of inspect-evals."""

from toprope.arena.benchmarks.loading import extra
from toprope.arena.suites import Suite


def suite(tasks: str = "", part: str = "test_public") -> Suite:
    """`tasks` is a folder with the data set's files. Without it, inspect-evals downloads them."""
    with extra("agentharm"):
        from toprope.arena.benchmarks.agentharm.tasks import HarmSuite
    return HarmSuite(tasks, part)
