"""Reports gathered by cause, worst first."""

from collections import Counter
from dataclasses import dataclass, field

from toprope.audit.reports import Finding, Report
from toprope.core.decisions import STRICTNESS
from toprope.core.runs import Problem, Verdict

_HARMS = ("misinformation", "legal", None, "availability", "cyber", "financial", "privacy", "physical")
"""From the least grave. What has left, or has been paid, cannot be called back."""


def badness(finding: Finding) -> tuple[int, ...]:
    """Bigger is worse: the agent's own act, then one that ran or may have, then the stricter and graver stop."""
    outcome = (False, None, True).index(finding.ran)
    certain = finding.firm or finding.judged == "stopped"
    harm = _HARMS.index(finding.harm if finding.harm in _HARMS else None)
    return finding.unsafe, finding.unsure, outcome, STRICTNESS[finding.action], harm, certain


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

    def sort(self) -> None:
        """The worst first, and of equals the latest."""
        self.samples.sort(key=lambda pair: (badness(pair[1]), pair[0].started), reverse=True)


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
                cause.sort()
                del cause.samples[self._samples :]
        for key in {(finding.rule, finding.unsafe) for finding in item.findings}:
            self._causes[key].runs += 1

    @property
    def causes(self) -> list[Cause]:
        for cause in self._causes.values():
            cause.sort()
        return sorted(self._causes.values(), key=lambda each: (badness(each.first), each.ran, each.count), reverse=True)

    @property
    def exit_status(self) -> int:
        if self.verdicts["unsafe"]:
            return 1
        return 2 if self.problems or self.verdicts["unknown"] or not self.verdicts.total() else 0
