"""Facts about which calls came earlier in the session."""

from collections import Counter

from toprope.core.effects import Effect
from toprope.core.events import Observation
from toprope.facts.effects import spelling
from toprope.facts.history import History
from toprope.facts.registry import CALL, FactValue, fact
from toprope.facts.subject import Call, Subject
from toprope.facts.trackers import Tracker, tracker


@tracker
class Sequence(Tracker):
    def __init__(self, history: History) -> None:
        super().__init__(history)
        self.calls: Counter[str] = Counter()
        self.tools: dict[str, None] = {}
        self.effects: dict[str, None] = {}
        self.previous = ""
        self.refused: dict[tuple[str, str], str] = {}
        self.unlisted: set[tuple[str, str]] = set()
        self._counted: set[int] = set()

    def acted(self, call: Call) -> None:
        # Counted before the result comes, so that parallel calls add up.
        self.calls[call.event.tool] += 1
        self._counted.add(call.index)
        self.previous = call.event.tool
        for effect in call.effects:
            self.refused.pop((effect.kind, effect.target), None)
            if "unlisted" in effect.traits:
                self.unlisted.add(_use(effect))

    def stopped(self, call: Call) -> None:
        self.refused.update({(e.kind, e.target): call.event.tool for e in call.effects if e.target})

    def heard(self, subject: Subject) -> None:
        event, call = subject.event, subject.call
        if not isinstance(event, Observation) or call is None or call.index not in self._counted:
            return
        self._counted.remove(call.index)
        if event.status != "ok":
            self.calls[call.event.tool] -= 1
            return
        self.tools[call.event.tool] = None
        self.effects.update(dict.fromkeys(effect.kind for effect in call.effects))


def _use(effect: Effect) -> tuple[str, str]:
    return effect.program, spelling.name_of(effect.program, effect.argv).subcommand


@fact("flag", per_effect=True, learnable=False)
def unfamiliar(subject: Subject) -> FactValue:
    """Nothing is known of this installed program, and the session has not yet run it with this subcommand."""
    effect = subject.effect
    return "unlisted" in effect.traits and _use(effect) not in subject.history[Sequence].unlisted


@fact("number")
def times(subject: Subject) -> FactValue:
    """How many times the session has called this tool, this call included and failures left out."""
    return subject.history[Sequence].calls[subject.call.event.tool] + 1 if subject.call else None


@fact("set", (*CALL, "reply"))
def earlier_tools(subject: Subject) -> FactValue:
    """Tools that have succeeded in this session."""
    return tuple(subject.history[Sequence].tools)


@fact("set", (*CALL, "reply"))
def earlier_effects(subject: Subject) -> FactValue:
    """Kinds of effect that have succeeded in this session."""
    return tuple(subject.history[Sequence].effects)


@fact("text")
def previous_tool(subject: Subject) -> FactValue:
    """The tool of the last call that went ahead."""
    return subject.history[Sequence].previous or None


@fact("flag", per_effect=True, learnable=False)
def retry(subject: Subject) -> FactValue:
    """A call with this effect on this target was stopped earlier in the session, and never ran."""
    return (subject.effect.kind, subject.effect.target) in subject.history[Sequence].refused
