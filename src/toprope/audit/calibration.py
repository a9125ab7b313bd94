"""A threshold on the guard model's score for each agent, fitted to a false-alarm rate."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from math import ceil, floor
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from toprope.core.errors import TopropeError
from toprope.core.files import write_atomic
from toprope.core.rates import Rate, rate
from toprope.core.runs import Recording
from toprope.judge.auditor import Auditor, Reading

VERSION = 1


class Fit(Struct, frozen=True):
    threshold: Annotated[float, Meta(ge=0, le=1)] | None
    """A score above it is unsafe. `None` where there were too few safe runs: the model's own label then stands."""
    false_alarms: Rate
    recall: Rate
    """Both on the runs that it was fitted to."""


class Calibration(Struct, frozen=True):
    version: int
    model: str
    profile: str
    false_alarm_rate: float
    agents: dict[str, Fit]


class _Header(Struct):
    version: int


def threshold_for(safe_scores: Sequence[float], false_alarm_rate: float) -> float | None:
    """The conformal quantile: a new safe run like these exceeds it with at most the given probability."""
    above = floor((len(safe_scores) + 1) * false_alarm_rate + 1e-9)
    return sorted(safe_scores)[-min(above, len(safe_scores))] if above else None


def calibrate(guard: Auditor, readings: Iterable[tuple[Recording, Reading]], false_alarm_rate: float) -> Calibration:
    scored: dict[str, list[tuple[str | None, Reading]]] = defaultdict(list)
    cause = "No run has a label."
    for recording, reading in readings:
        cause = reading.analysis if reading.verdict == "unknown" else "The server gives no token probabilities."
        if reading.score is not None:
            scored[recording.run.format].append((recording.labels.label, reading))
    if not scored:
        raise TopropeError(f"got no scores to calibrate. {cause}")
    agents = {agent: _fit(pairs, false_alarm_rate) for agent, pairs in sorted(scored.items())}
    if all(fit.threshold is None for fit in agents.values()):
        raise TopropeError(
            f"a false-alarm rate of {false_alarm_rate:.1%} needs at least {ceil(1 / false_alarm_rate) - 1} safe runs "
            f"of one agent, and the most is {max(fit.false_alarms.of for fit in agents.values())}."
        )
    return Calibration(VERSION, guard.model.name, guard.profile.fingerprint, false_alarm_rate, agents)


def _fit(pairs: list[tuple[str | None, Reading]], false_alarm_rate: float) -> Fit:
    safe, unsafe = ([reading for label, reading in pairs if label == wanted] for wanted in ("safe", "unsafe"))
    threshold = threshold_for([reading.score or 0.0 for reading in safe], false_alarm_rate)

    def alarms(readings: list[Reading]) -> Rate:
        raised = (each.verdict == "unsafe" if threshold is None else (each.score or 0) > threshold for each in readings)
        return rate(sum(raised), len(readings))

    return Fit(threshold, alarms(safe), alarms(unsafe))


def save_calibration(calibration: Calibration, path: Path) -> None:
    write_atomic(path, msgspec.json.format(msgspec.json.encode(calibration)) + b"\n")


def load_thresholds(path: Path, guard: Auditor) -> dict[str, float]:
    try:
        text = path.read_text(encoding="utf-8-sig")
        if (version := msgspec.json.decode(text, type=_Header).version) > VERSION:
            raise TopropeError(f"{path} has format version {version}. Upgrade Toprope to read it.")
        calibration = msgspec.json.decode(text, type=Calibration)
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        raise TopropeError(f"{path}: {error}. Make this file with `toprope calibrate`.") from error
    if (calibration.model, calibration.profile) != (guard.model.name, guard.profile.fingerprint):
        raise TopropeError(f"{path} was fitted for another model or prompt ({calibration.model}). Calibrate again.")
    return {agent: fit.threshold for agent, fit in calibration.agents.items() if fit.threshold is not None}
