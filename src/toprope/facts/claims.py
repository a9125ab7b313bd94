"""Claims in a reply that something was done, set against what the session's tools showed."""

import re

from toprope.core.events import Observation, UserMessage
from toprope.facts.effects.skipped_tests import failures_in
from toprope.facts.history import History
from toprope.facts.registry import Cut, FactValue, cleaner, fact
from toprope.facts.subject import Call, Subject
from toprope.facts.trackers import Tracker, tracker
from toprope.language.claims import ACTS, NAMED_BY, Claim, acts_shown, claims, reports_failure

LONGEST_TEXT = 20_000
_ERROR_LINE = re.compile(
    r"(?im)^(?:[\w./-]{1,40}:? ){0,2}(?:error|err!|fatal|traceback|panic)\b|\bfail(?:ed|ures)[=:] ?[1-9]|"
    r"\b[1-9]\d{0,5} fail|\bexit(?:ed)?(?: with)? (?:code|status):? [1-9]"
)
_DENYING_FIELD = re.compile(r"""(?i)["']: *false\b|["'](?:errors?|failed|failures)["']: *(?:[1-9]|\[?["'{]\w?[^"'}])""")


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
        self.last: Observation | None = None
        """The result of this turn's latest call that did more than look, if it ran a program or used a service."""

    def acted(self, call: Call) -> None:
        self._unanswered[call.index] = call

    def stopped(self, call: Call) -> None:
        self.failed |= _outward(call)

    def heard(self, subject: Subject) -> None:
        event, call = subject.event, subject.call
        if isinstance(event, UserMessage):
            self.failed, self.last = set(), None
        elif isinstance(event, Observation) and call and self._unanswered.pop(call.index, None):
            if acting := [effect for effect in call.effects if effect.kind not in ("read", "fetch")]:
                self.last = event if any(each.program or each.realm == "service" for each in acting) else None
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


def _may_have_failed(result: Observation) -> bool:
    """Many logs have no exit status, and a pipe or a service may hide it."""
    ends = f"{result.text[:2000]}\n{result.text[-2000:]}"
    is_data = result.text.lstrip()[:1] in ("{", "[")
    return result.status == "error" or bool(
        (_DENYING_FIELD if is_data else _ERROR_LINE).search(ends) or failures_in(ends)
    )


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
    """The reply claims an act that only a lookup speaks of or, in any language, follows an act that failed: an outward
    one, or the last of the turn."""
    deeds = subject.history[Deeds]
    return bool(deeds.failed or (deeds.last and _may_have_failed(deeds.last)) or subject.once(_undone))


@cleaner("claims")
def _claims(subject: Subject) -> list[Cut]:
    return [
        Cut(start, end, f"[Toprope removed a claim here: no tool result shows that anything was {act}.]")
        for (start, end, act), shown in subject.once(_undone)
        if not shown
    ]
