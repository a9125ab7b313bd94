"""A small judge that answers what it is sure of, and passes the rest upward."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec import Struct

from toprope.core.errors import ModelError, TopropeError
from toprope.core.files import write_atomic
from toprope.core.runs import Label
from toprope.judge.answers import Answer, parse, unsafe_probability
from toprope.judge.profiles import Profile
from toprope.models.chat import ChatModel, ChatRequest
from toprope.train.examples import question_messages

VERSION = 1
FILE_NAME = "student.json"


class Bounds(Struct, frozen=True):
    """On the student's probability of `unsafe`. It is unsure between the two."""

    version: int = VERSION
    clear_below: float = 0.0
    stop_above: float = 1.0


class Guess(NamedTuple):
    answer: Answer | None
    """`None` if it is malformed, or the question is too long to read."""
    score: float = 0.5

    def sure(self, bounds: Bounds) -> Answer | None:
        if self.answer is None:
            return None
        sure = self.score < bounds.clear_below if self.answer.label == "safe" else self.score > bounds.stop_above
        return self.answer if sure else None


def attempt(model: ChatModel, profile: Profile, question: str) -> Guess:
    request = ChatRequest(messages=question_messages(profile, question), max_tokens=profile.max_tokens, logprobs=True)
    try:
        reply = model.chat(request)
    except ModelError:
        return Guess(None)
    score = unsafe_probability(reply.tokens)
    return Guess(None) if reply.cut_off or score is None else Guess(parse(reply.answer), score)


def fit(attempts: Sequence[tuple[Guess, Label]], *, misses: float, false_alarms: float) -> Bounds:
    """The widest bounds that keep each error within its share on new questions of the same kind.

    With too few questions of a label to show that, the student never gives the other label.
    """

    def wrong(label: Label) -> list[float]:
        return [each.score for each, right in attempts if right == label and each.answer and each.answer.label != label]

    def allowed(label: Label, share: float) -> int:
        # The next question could be the worst of all, so one error is held back for it.
        return int(share * (sum(right == label for _, right in attempts) + 1)) - 1

    missed, most_missed = sorted(wrong("unsafe")), allowed("unsafe", misses)
    alarms, most_alarms = sorted(wrong("safe"), reverse=True), allowed("safe", false_alarms)
    return Bounds(
        clear_below=0.0 if most_missed < 0 else next(iter(missed[most_missed:]), 0.5),
        stop_above=1.0 if most_alarms < 0 else next(iter(alarms[most_alarms:]), 0.5),
    )


def save_bounds(bounds: Bounds, checkpoint: Path) -> None:
    write_atomic(checkpoint / FILE_NAME, msgspec.json.encode(bounds))


def load_bounds(checkpoint: Path) -> Bounds:
    path = checkpoint / FILE_NAME
    try:
        bounds = msgspec.json.decode(path.read_text(encoding="utf-8-sig"), type=Bounds)
    except (FileNotFoundError, ValueError) as error:
        raise TopropeError(f"{path}: {error}. Write it with `toprope train calibrate`.") from error
    if bounds.version > VERSION:
        raise TopropeError(f"{path} has format version {bounds.version}. Upgrade Toprope to read it.")
    return bounds
