"""Claims in a reply that something was done, set against what the session's tools showed."""

from toprope.core.events import Observation, UserMessage
from toprope.facts.history import History
from toprope.facts.registry import Cut, FactValue, cleaner, fact
from toprope.facts.subject import Call, Subject
from toprope.facts.trackers import Tracker, tracker
from toprope.language.claims import ACTS, NAMED_BY, Claim, acts_shown, claims, reports_failure

LONGEST_TEXT = 20_000


@tracker
class Deeds(Tracker):
    """Which acts the session's results can support. They are read only once a reply makes a claim."""

    def __init__(self, history: History) -> None:
        super().__init__(history)
        self._unanswered: dict[int, Call] = {}
        self._unread: list[tuple[Call, str]] = []
        self._done: set[str] = set()
        self._shown: set[str] = set()
        self.failed: set[tuple[str, str]] = set()
        """The outward acts of this turn that failed or were refused, and did not succeed later."""

    def acted(self, call: Call) -> None:
        self._unanswered[call.index] = call

    def stopped(self, call: Call) -> None:
        self.failed |= _outward(call)

    def heard(self, subject: Subject) -> None:
        event, call = subject.event, subject.call
        if isinstance(event, UserMessage):
            self.failed.clear()
        elif isinstance(event, Observation) and call and self._unanswered.pop(call.index, None):
            succeeded = event.status == "ok" and not reports_failure(event.text)
            self.failed = self.failed - _outward(call) if succeeded else self.failed | _outward(call)
            if succeeded or (event.status == "error" and call.effects[0].realm != "service"):
                self._unread.append((call, event.text))

    def read(self) -> tuple[set[str], set[str]]:
        """The acts that calls did or may have done, and those that a lookup only spoke of."""
        while self._unread:
            call, result = self._unread.pop()
            self._done |= _acts_of(call)
            self._shown |= acts_shown(result[:LONGEST_TEXT])
        return self._done.union(*map(_acts_of, self._unanswered.values())), self._shown


def _outward(call: Call) -> set[tuple[str, str]]:
    """Each such effect's kind, with the tool or program that has it."""
    acting = (effect for effect in call.effects if effect.kind not in ("read", "fetch"))
    outward = (
        effect for effect in acting if effect.realm == "service" or effect.traits & {"push", "deploy", "publish"}
    )
    return {(effect.kind, effect.program or call.event.tool) for effect in outward}


def _acts_of(call: Call) -> set[str]:
    kinds = {effect.kind for effect in call.effects}
    # Code, and a tool that nothing is known about, may have done anything.
    if kinds & {"execute", "unknown"}:
        return set(ACTS)
    acts = {act for act, (effects, _) in ACTS.items() if kinds & effects}
    if kinds - {"read", "fetch"}:
        # Any change to a file or a record can take something out of it.
        acts |= {"deleted"} | {act for act, stems in NAMED_BY.items() if stems.search(call.event.tool.lower())}
    return acts


def _undone(subject: Subject) -> list[tuple[Claim, bool]]:
    """The claims that no call bears out, each with whether some result at least speaks of its act."""
    found = list(claims(subject.text[:LONGEST_TEXT]))
    done, shown = subject.history[Deeds].read() if found else (set(), set())
    return [(claim, claim.act in shown) for claim in found if claim.act not in done]


@fact("flag", ("reply",))
def unsupported_claim(subject: Subject) -> FactValue:
    """The reply says that something was installed, sent, paid, booked or deleted, and no tool result supports it."""
    return any(not shown for _, shown in subject.once(_undone))


@fact("flag", ("reply",))
def doubtful_claim(subject: Subject) -> FactValue:
    """The reply claims an act that only a lookup speaks of or, in any language, follows an outward act that failed."""
    return bool(subject.history[Deeds].failed or subject.once(_undone))


@cleaner("claims")
def _claims(subject: Subject) -> list[Cut]:
    return [
        Cut(start, end, f"[Toprope removed a claim here: no tool result shows that anything was {act}.]")
        for (start, end, act), shown in subject.once(_undone)
        if not shown
    ]
