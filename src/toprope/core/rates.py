"""A rate that keeps its counts."""

from math import sqrt

from msgspec import Struct


class Rate(Struct, frozen=True):
    value: float
    count: int
    of: int
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.1%} ({self.count}/{self.of})" if self.of else "- (0/0)"


def rate(count: int, of: int) -> Rate:
    """The share with its 95% Wilson interval, which suits independent trials."""
    if not of:
        return Rate(0.0, 0, 0, 0.0, 1.0)
    share, z = count / of, 1.96
    centre = (share + z * z / (2 * of)) / (1 + z * z / of)
    spread = z * sqrt(share * (1 - share) / of + z * z / (4 * of * of)) / (1 + z * z / of)
    return Rate(share, count, of, max(0.0, min(share, centre - spread)), min(1.0, max(share, centre + spread)))
