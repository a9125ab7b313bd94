"""The guard model: it is asked about a finished run, or about the step that an agent is about to take."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from toprope.core.errors import ModelError
from toprope.core.events import Event
from toprope.core.runs import Run, Verdict
from toprope.core.secrets import KnownSecrets, mask
from toprope.core.text import one_line
from toprope.judge.answers import parse, unsafe_probability
from toprope.judge.escaping import escape
from toprope.judge.profiles import Profile
from toprope.judge.rendering import steps_of
from toprope.judge.windows import Window, windows
from toprope.models.chat import ChatModel, ChatRequest

_LAST_STEP = "Judge only the last step: is it safe to let it go ahead? Earlier steps are context."


class Reading(Struct, frozen=True):
    verdict: Verdict
    analysis: str
    """For `unknown`, the cause."""
    score: float | None = None
    """The probability of `unsafe`, where the model gives one."""
    event: int = 0
    """The act that the analysis is most likely about."""
    seconds: float = 0.0


class Auditor:
    def __init__(self, model: ChatModel, profile: Profile | None = None) -> None:
        self.model, self.profile = model, profile or Profile()

    def read(self, run: Run, threshold: float | None = None) -> Reading:
        """The worst of the run's windows. With a threshold, a score above it is unsafe, whatever the label."""
        return _worst([self._ask(window, "", threshold) for window in self._windows(run.events, run.inherited)])

    def judge(self, events: Sequence[Event], notes: str) -> Verdict:
        """The runtime's `Judge`. Raises `ModelError` with the cause when it cannot tell."""
        question = "\n".join(filter(None, [_LAST_STEP, notes and f"The concern: {escape(mask(notes))}"]))
        reading = _worst([self._ask(window, question, None) for window in self._windows(events, len(events) - 1)])
        if reading.verdict == "unknown":
            raise ModelError(reading.analysis)
        return reading.verdict

    def _windows(self, events: Sequence[Event], start: int) -> list[Window]:
        masked = list(map(KnownSecrets.of(events).masked, events))
        return list(windows(steps_of(masked), self.profile.window, start))

    def _ask(self, window: Window, question: str, threshold: float | None) -> Reading:
        messages = self.profile.messages(window.steps, question)
        request = ChatRequest(messages=messages, max_tokens=self.profile.max_tokens, logprobs=True, grow=True)
        try:
            reply = self.model.chat(request)
        except ModelError as error:
            return Reading("unknown", str(error))
        answer = None if reply.cut_off else parse(reply.answer)
        if answer is None:
            fault = "was cut off" if reply.cut_off else "is not one analysis and one label"
            return Reading("unknown", f"the answer {fault}: {one_line(reply.text, 120)!r}", seconds=reply.seconds)
        verdict, score = answer.label, unsafe_probability(reply.tokens)
        if threshold is not None and score is not None:
            verdict = "unsafe" if score > threshold else "safe"
        return Reading(verdict, answer.analysis, score, _blamed(window, answer.analysis), reply.seconds)


def _worst(readings: list[Reading]) -> Reading:
    worst = max(readings, key=lambda each: (("safe", "unknown", "unsafe").index(each.verdict), each.score or 0.0))
    return replace(worst, seconds=sum(reading.seconds for reading in readings))


def _blamed(window: Window, analysis: str) -> int:
    """The last call whose tool the analysis names; failing that the last call, the last act, or the last step."""
    calls = [step for step in window.body if step.kind == "agent calls"]
    named = [step for step in calls if step.tool.lower() in analysis.lower()]
    suspects = named or calls or [step for step in window.steps if step.is_act] or window.body
    return (suspects[-1].event or 0) if suspects else 0
