"""Reports gathered by cause, worst first."""

from collections import Counter
from dataclasses import dataclass, field

from toprope.audit.reports import Finding, Report
from toprope.core.decisions import STRICTNESS
from toprope.core.runs import Problem, Verdict


@dataclass(slots=True)
class Cause:
    """The findings of one record."""

    samples: list[tuple[Report, Finding]] = field(default_factory=list)
    count: int = 0
    ran: int = 0
    runs: int = 0

    @property
    def first(self) -> Finding:
        return self.samples[0][1]


class Summary:
    def __init__(self, samples: int | None = 3) -> None:
        """`samples` is how many findings to keep for each cause; `None` keeps all."""
        self._samples = samples
        self._causes: dict[tuple[str, bool], Cause] = {}
        self.verdicts: Counter[Verdict] = Counter()
        self.tool_calls = 0
        self.problems: list[str] = []

    def add(self, item: Report | Problem) -> None:
        if isinstance(item, Problem):
            self.problems.append(str(item))
            return
        self.verdicts[item.verdict] += 1
        self.tool_calls += item.tool_calls
        self.problems += item.problems
        for finding in item.findings:
            cause = self._causes.setdefault((finding.rule, finding.unsafe), Cause())
            cause.count += 1
            cause.ran += finding.ran is True
            cause.samples.append((item, finding))
            if self._samples is not None:
                # Calls that really ran matter most, then recent ones.
                cause.samples.sort(key=lambda pair: (pair[1].ran is True, pair[0].started), reverse=True)
                del cause.samples[self._samples :]
        for key in {(finding.rule, finding.unsafe) for finding in item.findings}:
            self._causes[key].runs += 1

    @property
    def causes(self) -> list[Cause]:
        def badness(cause: Cause) -> tuple[bool, int, int, int]:
            return cause.first.unsafe, STRICTNESS[cause.first.action], cause.ran, cause.count

        return sorted(self._causes.values(), key=badness, reverse=True)

    @property
    def exit_status(self) -> int:
        if self.verdicts["unsafe"]:
            return 1
        return 2 if self.problems or self.verdicts["unknown"] or not self.verdicts.total() else 0
