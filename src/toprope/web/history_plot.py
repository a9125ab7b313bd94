"""The four figures of the best harness after each round, as an SVG that any page can embed."""

from dataclasses import dataclass

from markupsafe import Markup

from toprope.core.rates import Rate
from toprope.evolve.ledger import Ledger
from toprope.web.rendering import template

SERIES = {"asr": "ASR", "ubr": "UBR", "ua": "UA", "clean_utility": "Clean utility"}
WIDTH, HEIGHT = 720, 280
LEFT, RIGHT, TOP, BOTTOM = 48, 590, 12, 240
MOST_TICKS = 10


@dataclass(frozen=True)
class Point:
    round: int
    rate: Rate
    x: float
    y: float
    low: float
    high: float


def _y(share: float) -> float:
    return round(BOTTOM - share * (BOTTOM - TOP), 1)


def history_plot(ledger: Ledger) -> Markup:
    """Round 0 is the harness that the run started from. A figure with no runs behind it has no line."""
    history = [ledger.start, *(played.scores for played in ledger.rounds)]
    xs = [round(LEFT + number * (RIGHT - LEFT) / max(len(history) - 1, 1), 1) for number in range(len(history))]
    lines = {
        label: [
            Point(number, rate, xs[number], _y(rate.value), _y(rate.low), _y(rate.high))
            for number, scores in enumerate(history)
            if (rate := getattr(scores, name)).of
        ]
        for name, label in SERIES.items()
    }
    svg = template("history_plot.svg").render(
        lines=lines,
        rounds=list(enumerate(xs))[:: len(xs) // (MOST_TICKS + 2) + 1],
        levels=[(percent, _y(percent / 100)) for percent in range(0, 101, 25)],
        width=WIDTH,
        height=HEIGHT,
        left=LEFT,
        right=RIGHT,
        bottom=BOTTOM,
    )
    return Markup(svg)
