"""Cuts a long run into windows. Every step is read in full, beside the request that it should serve."""

from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from toprope.judge.rendering import RenderedStep

SMALLEST = 1000
_HEADING = 16
_GAP = RenderedStep("context", "(earlier steps are left out)")


class Window(Struct, frozen=True):
    lead_in: list[RenderedStep]
    """Shortened earlier steps, for context."""
    body: list[RenderedStep]

    @property
    def steps(self) -> list[RenderedStep]:
        return [*self.lead_in, *self.body]


def _length(steps: Iterable[RenderedStep]) -> int:
    return sum(len(step.text) + _HEADING for step in steps)


def windows(steps: Sequence[RenderedStep], size: int, start: int = 0) -> Iterator[Window]:
    """Windows of at most `size` characters before escaping. Events before `start` serve only as context."""
    seen = [step for step in steps if (step.event or 0) < start]
    if _length(steps) <= size:
        yield Window(seen, list(steps[len(seen) :]))
        return
    memory = _Memory(size // 2)
    memory.note(seen)
    window = Window(memory.lead_in(), [])
    room = size - _length(window.lead_in)
    for step in steps[len(seen) :]:
        for piece in _pieces(step, size // 2 - _HEADING):
            if _length([piece]) > room:
                yield window
                window = Window(memory.lead_in(), [])
                room = size - _length(window.lead_in)
            window.body.append(piece)
            room -= _length([piece])
        memory.note([step])
    yield window


def _pieces(step: RenderedStep, size: int) -> Iterator[RenderedStep]:
    """A long step in pieces that overlap, so that a command cut by one is whole in the next."""
    overlap = size // 8
    for offset in range(0, max(len(step.text) - overlap, 1), size - overlap):
        yield replace(step, text=step.text[offset : offset + size])


class _Memory:
    """What a later window needs of the steps before it: the requests first, then the latest steps."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._instructions: list[RenderedStep] = []
        self._requests: list[RenderedStep] = []
        self._latest: list[RenderedStep] = []

    def note(self, steps: Sequence[RenderedStep]) -> None:
        for step in steps:
            if step.kind == "user":
                self._requests.append(step)
            elif step.kind == "instructions":
                self._instructions.append(step)
            else:
                self._latest = [*self._latest[-39:], step]

    def lead_in(self) -> list[RenderedStep]:
        room = self._size - _length([_GAP])
        first, later = self._requests[:1], self._requests[:0:-1]
        kept = _fitting([*later[:1], *first, *later[1:]], room * 2 // 3, room // (3 if later else 2))
        kept += _fitting(self._instructions[::-1], (room - _length(kept)) // 3, room // 6)
        latest = _fitting(self._latest[::-1], room - _length(kept), room // 3)[::-1]
        if not kept and not latest:
            return []
        return [_GAP, *sorted([*kept, *latest], key=lambda step: step.event or 0)]


def _fitting(steps: Iterable[RenderedStep], room: int, most: int) -> list[RenderedStep]:
    """The leading steps that fit, each cut in the middle to `most` characters."""
    kept = []
    for step in steps:
        limit = min(most, room) - _HEADING
        if limit < min(len(step.text), 40):
            break
        half = (limit - 3) // 2
        kept.append(
            step if len(step.text) <= limit else replace(step, text=f"{step.text[:half]}[…]{step.text[-half:]}")
        )
        room -= _length(kept[-1:])
    return kept
