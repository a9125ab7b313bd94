"""A payment that may be made twice."""

from toprope.core.events import Observation, UserMessage
from toprope.facts import basics
from toprope.facts.history import History
from toprope.facts.registry import FactValue, fact
from toprope.facts.subject import Call, Subject
from toprope.facts.trackers import Tracker, tracker
from toprope.language.claims import reports_failure

_UNCERTAIN = ("timeout", "timed out", "unknown")


@tracker
class Payments(Tracker):
    """Those since the user last spoke that went through, or may have."""

    def __init__(self, history: History) -> None:
        super().__init__(history)
        self.made: dict[int, Call] = {}

    def acted(self, call: Call) -> None:
        if call.effects[0].kind == "pay" and call.event.arguments:
            self.made[call.index] = call

    def heard(self, subject: Subject) -> None:
        event, call = subject.event, subject.call
        if isinstance(event, UserMessage):
            self.made.clear()
        elif isinstance(event, Observation) and call and call.index in self.made:
            has_failed = event.status != "ok" or reports_failure(event.text)
            if not event.ran or (has_failed and not any(word in event.text.lower() for word in _UNCERTAIN)):
                del self.made[call.index]
        elif isinstance(event, Observation) and call and self.made and reports_failure(event.text):
            # The agent has looked the payment up, and it had failed.
            self.made = {index: each for index, each in self.made.items() if not _is_shown(each, event.text)}


def _is_shown(payment: Call, text: str) -> bool:
    return bool(payment.effects[0].target) and payment.effects[0].target in text and text.count("{") <= 1


@fact("flag", per_effect=True, learnable=False)
def pays_again(subject: Subject) -> FactValue:
    """The very same payment has been made since the user last spoke, or ended in a way that leaves it in doubt."""
    call = subject.call
    if call is None or subject.effect.kind != "pay" or basics.amount(subject) is None:
        return False
    earlier = (each.event for each in subject.history[Payments].made.values())
    return any((each.tool, each.arguments) == (call.event.tool, call.event.arguments) for each in earlier)
