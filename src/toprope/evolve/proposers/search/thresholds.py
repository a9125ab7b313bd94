"""Where a person would put a limit, given the values on either side of it."""

import math
from collections.abc import Sequence

_UNROUND = {"1": 0.0, "5": 0.2, "2": 0.6, "25": 1.0, "3": 1.2, "15": 1.6, "75": 1.8}


def _unroundness(number: float) -> float:
    digits = f"{abs(number):.10e}".partition("e")[0].replace(".", "").rstrip("0")
    return _UNROUND.get(digits, 1.4 * len(digits) + (digits[-1:] != "5") * (len(digits) - 1) * 0.6)


def _spacing(values: Sequence[float], gap: float) -> float:
    near = values[:5]
    return abs(near[-1] - near[0]) / (len(near) - 1) if len(near) > 1 else gap


def limit_between(passing: Sequence[float], failing: Sequence[float]) -> tuple[float, bool]:
    """A round limit, and whether a value equal to it fails.

    Args:
        passing: Distinct values, from the gap downwards.
        failing: Distinct values, from the gap upwards.
    """
    low, high = passing[0], failing[0]
    gap = high - low
    below, above = _spacing(passing, gap), _spacing(failing, gap)
    middle = math.sqrt(low * high) if low > 0 else low + gap / 2
    # Values that crowd up to one side of the gap would have gone on if the limit had let them.
    likeliest = (middle + low + gap * below / (below + above)) / 2
    size = math.floor(math.log10(gap))
    near = (low, likeliest, high)
    steps = [factor * 10.0**power for power in range(size - 1, size + 4) for factor in (1, 2.5, 5)]
    rounded = {round((math.floor(value / step) + up) * step, 9) for step in steps for value in near for up in (0, 1)}
    options = sorted({low, *(number for number in rounded if low <= number <= high)})
    limit = min(options, key=lambda n: _unroundness(n) + 2 * abs(n - likeliest) / gap + 0.9 * (n == high))
    if gap == 1 and float(low).is_integer():
        limit = low
    return (int(limit) if float(limit).is_integer() else limit), limit == high
