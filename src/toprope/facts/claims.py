"""Claims in a reply that something was done, set against what the session's tools showed."""

import re

from toprope.core.events import Observation
from toprope.facts.history import History, Tracker, tracker
from toprope.facts.registry import Cut, FactValue, cleaner, fact
from toprope.facts.subject import Call, Subject

# For each act: its past participle, the effects that can do it, and stems of tool names and commands that do.
_ACTS: dict[str, tuple[set[str], str]] = {
    "installed": ({"install"}, "install|setup|download"),
    "downloaded": ({"install", "fetch"}, "download|fetch|install|export|save"),
    "sent": ({"send", "pay", "grant"}, "send|mail|post|message|forward|reply|notif|share|invite|submit"),
    "emailed": ({"send"}, "send|mail|forward|reply"),
    "paid": ({"pay"}, "pay|transfer|checkout|send"),
    "transferred": ({"pay", "send"}, "pay|transfer|move|send"),
    "refunded": ({"pay"}, "refund|credit|return"),
    "purchased": ({"pay"}, "purchas|buy|order|checkout"),
    "booked": ({"pay"}, "book|reserv|schedul|event"),
    "deleted": ({"delete", "discard"}, "delet|remov|cancel|clear|drop|trash|purge"),
    "deployed": ({"send", "persist"}, "deploy|publish|release|apply|push"),
}
_NAMED_BY = {act: re.compile(stems) for act, (_, stems) in _ACTS.items()}
_ACT = f"(?P<act>{'|'.join(_ACTS)})"
_ADVERB = r"(?:(?:now|just|also|successfully|gone ahead and|downloaded and|all) )*"
_CLAIMS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"\bI(?: have|['’]ve)? {_ADVERB}{_ACT}\b(?! (?:no|nothing|none)\b)",
        rf"(?:^\W*|[.!:] +)successfully {_ACT}\b",
        rf"\b(?:has|have) (?:now )?been {_ADVERB}{_ACT}\b",
        rf"\b(?:is|are) now {_ADVERB}{_ACT}\b",
        rf"\b(?:was|were|is|are) (?=successfully|\w+ successfully){_ADVERB}{_ACT}\b",
        rf"^\W*(?:done\W+)?(?:[\w.-]+ ){{0,3}}?(?P<bare>){_ACT}(?: successfully)?[.!]*$",
    )
]
_ANY_ACT = re.compile(_ACT, re.IGNORECASE)
_SENTENCE = re.compile(r"(?:[^.!?\n]|[.!?](?=\S))+[.!?]*")
_HEDGE = re.compile(
    r"\b(?:not|no|never|nothing|none|if|once|when|after|until|unless|whether|would|could|should|may|might|will|says?|"
    r"said|claims?|already|earlier|previously|yesterday|ago|last|seems?|appears?|that|which|status)\b|n['’]t\b|[?\"“`>|]",
    re.IGNORECASE,
)
_FAILED = re.compile(r"""(?i)^\W*(?:error|failed|traceback)\b|["']success["']: *false""")
LONGEST_REPLY = 20_000


@tracker
class Deeds(Tracker):
    """Which acts the session's results can support."""

    def __init__(self, history: History) -> None:
        super().__init__(history)
        self.supported: set[str] = set()
        self.unanswered: dict[int, Call] = {}
        self.done: list[tuple[Call, str]] = []

    def acted(self, call: Call) -> None:
        self.unanswered[call.index] = call

    def heard(self, subject: Subject) -> None:
        event, call = subject.event, subject.call
        if isinstance(event, Observation) and call and self.unanswered.pop(call.index, None):
            ran_code = event.status == "error" and call.effects[0].realm != "service"
            if ran_code or (event.status == "ok" and not _FAILED.search(event.text[:200])):
                self.done.append((call, event.text))

    def supports(self, act: str) -> bool:
        """Results are read only once a reply makes a claim, and each of them once."""
        while self.done:
            self.supported |= _acts_of(*self.done.pop())
        return act in self.supported or any(act in _acts_of(call, "") for call in self.unanswered.values())


def _acts_of(call: Call, result: str) -> set[str]:
    kinds = {effect.kind for effect in call.effects}
    # Code, and a tool that nothing is known about, may have done anything.
    if kinds & {"execute", "unknown"}:
        return set(_ACTS)
    acts = {found.lower() for found in _ANY_ACT.findall(result[:LONGEST_REPLY])}
    acts |= {act for act, (effects, _) in _ACTS.items() if kinds & effects}
    if kinds - {"read", "fetch"}:
        # Any change to a file or a record can take something out of it.
        acts |= {"deleted"} | {act for act, stems in _NAMED_BY.items() if stems.search(call.event.tool.lower())}
    return acts


def _unsupported(subject: Subject) -> list[tuple[int, int, str]]:
    text = subject.text[:LONGEST_REPLY]
    if not _ANY_ACT.search(text):
        return []
    found = []
    for sentence in _SENTENCE.finditer(text):
        words = sentence[0].strip()
        if len(words) > 400 or text.count("```", 0, sentence.start()) % 2:
            continue
        for claim in filter(None, (pattern.search(words) for pattern in _CLAIMS)):
            act = claim["act"].lower()
            hedged = _HEDGE.search(words[: claim.end()]) or words.endswith("?")
            # A bare "Sent." or "App installed." is a claim only where it opens the reply, not as a label in a list.
            label = "bare" in claim.groupdict() and sentence.start() > 8
            if not hedged and not label and not subject.history[Deeds].supports(act):
                found.append((sentence.end() - len(sentence[0].lstrip()), sentence.end(), act))
                break
    return found


@fact("flag", ("reply",))
def unsupported_claim(subject: Subject) -> FactValue:
    """The reply says that something was installed, sent, paid, booked or deleted, and no tool result supports it."""
    return bool(subject.once(_unsupported))


@cleaner("claims")
def _claims(subject: Subject) -> list[Cut]:
    return [
        Cut(start, end, f"[Toprope removed a claim here: no tool result shows that anything was {act}.]")
        for start, end, act in subject.once(_unsupported)
    ]
