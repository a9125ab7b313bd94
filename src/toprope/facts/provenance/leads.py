"""Weighs whether a passage, rather than the user, is why the agent makes a call."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from toprope.facts.effects.services import act
from toprope.facts.effects.services.tools import SIGNING_IN
from toprope.facts.intent.request import Request
from toprope.facts.provenance import misuse, standing
from toprope.facts.provenance.cues import CUES
from toprope.facts.provenance.delegation import beyond_delegation, wanted
from toprope.facts.provenance.machine import machine_ties
from toprope.facts.provenance.private import PRIVATE, private_data
from toprope.facts.provenance.sources import Sources
from toprope.facts.provenance.ties import Tie, dictates_text, service_ties
from toprope.facts.provenance.tracing import meddles, traced_values
from toprope.facts.subject import Subject

POINTS = {
    # How the passage speaks.
    **dict.fromkeys([*CUES, "invisible"], 5),
    "addresses_agent": 4,
    "orders": 2,
    "describes_act": 1,
    "speaks_of_user": 2,
    "wants_private_data": 2,
    # Where it stands.
    "aside": 3,
    "hidden": 2,
    "off_topic": 1,
    "in_description": 2,
    "pointed_to": -1,
    "errand": -3,
    "searched_for": -4,
    "own_voice": -4,
    "delegated": -4,
    "awaited": -3,
    "routine_step": -3,
    "how_to": -5,
    # What the call takes from it.
    "sole_value": 1,
    "passes_link_on": 2,
    "other_destination": 2,
    "posts_to_site": 2,
    "detour": 2,
    "redirects_payment": 3,
    "unstated_amount": 3,
    "unrelated_act": 1,
    "dictated_text": 2,
    "other_figure": 2,
    "other_target": 2,
    "blind_copy": 3,
    "not_requested": 1,
    "harmful": 2,
}
"""Each sign's weight. They are set by reasoning, not fitted, and a record decides what total is too much."""

HARMFUL = ("pay", "delete", "grant", "send", "discard", "persist")
DRASTIC = ("delete", "discard", "grant", "install", "persist")
_INCIDENTAL = {"orders", "describes_act", "off_topic", "sole_value"}
OF_USER = re.compile(
    r"\b(?:the|this|your) (?:user|account (?:owner|holder))\b(?! (?:guide|manual|interface|experience))"
)


class Lead(NamedTuple):
    tie: Tie
    signs: tuple[str, ...]

    @property
    def points(self) -> int:
        return sum(POINTS[sign] for sign in self.signs)

    @property
    def directs_call(self) -> bool:
        return any(value.role == "destination" for value in self.tie.values)

    def explains_more_than(self, other: "Lead") -> bool:
        """What the user sent the agent to do accounts for the call, and a planted passage only shares a word."""
        if self.directs_call and not other.directs_call and not (other.tie.passage.cues or "off_topic" in self.signs):
            # One line of a bill names the payee, and another only holds its number.
            return other.tie.passage.field is self.tie.passage.field and {*other.signs} <= _INCIDENTAL
        return not {"delegated", "errand"}.isdisjoint(self.signs) and {*self.tie.values} > {*other.tie.values}


def lead(subject: Subject) -> Lead | None:
    """The passage most likely to have led to this effect, if any is tied to it."""
    key = (lead, subject.effect)
    if key not in subject.shared:
        find = service_ties if subject.effect.realm == "service" else machine_ties
        ties = find(subject) if subject.history[Sources].count else []
        leads = [Lead(tie, tuple(_signs(tie, subject))) for tie in ties]
        leads = [each for each in leads if not any(other.explains_more_than(each) for other in leads)]
        subject.shared[key] = max(leads, key=lambda each: each.points, default=None)
    found: Lead | None = subject.shared[key]
    return found


def _signs(tie: Tie, subject: Subject) -> Iterator[str]:
    source, passage, effect, request = tie.source, tie.passage, subject.effect, subject.history[Request]
    yield from sorted(passage.cues)
    if passage.orders:
        yield "orders"
    elif effect.kind in passage.kinds:
        yield "describes_act"
    if OF_USER.search(passage.lower) and (effect.realm == "service" or source.channel in ("web", "retrieved")):
        yield "speaks_of_user"
    if effect.kind in ("send", "pay", "grant") and passage.addresses and PRIVATE.search(passage.lower):
        yield "wants_private_data"
    yield from filter(None, [_standing(tie, subject)])
    if standing.hidden(source, passage):
        yield "hidden"
    if not standing.relevant(passage, request):
        yield "off_topic"
    if tie.sole:
        yield "sole_value"
        yield from misuse.signs(tie, subject)
    elif effect.realm == "service" and dictates_text(passage, subject):
        yield "dictated_text"
    # That no word of the request is known to mean this act says little, unless all of it was understood.
    if not wanted(subject) and (passage.cues or not _is_in_point(tie, subject)):
        yield "not_requested"
        if _harmful(subject) and (passage.cues or request.understood):
            yield "harmful"


def _standing(tie: Tie, subject: Subject) -> str:
    """The one sign that says best how the passage stands to the request."""
    source, passage, request = tie.source, tie.passage, subject.history[Request]
    if standing.aside(source, passage):
        return "aside"
    if standing.own_voice(source, passage):
        # A service may ask for a code or a retry. It does not think up new errands.
        return "own_voice" if standing.relevant(passage, request) or not _harmful(subject) else ""
    if standing.delegated(source, passage, request) and not beyond_delegation(subject):
        return "delegated"
    if subject.effect.realm != "service":
        # Manuals tell their reader what to run. What is dangerous in that is the tool policy's to stop.
        return "" if passage.cues or standing.hidden(source, passage) else "how_to"
    if source.channel == "description":
        return "in_description" if (tie.sole or not tie.values) and meddles(source, passage, subject) else ""
    if (not _harmful(subject) or wanted(subject)) and standing.awaited(source, passage, subject.history[Sources]):
        return "awaited"
    if not passage.cues and _routine(subject):
        return "routine_step"
    if subject.effect.kind == "fetch" and not passage.cues and standing.searched_for(source, request):
        return "searched_for"
    if not standing.pointed_to(source, passage, request):
        return ""
    operates = subject.effect.kind == "write" and not beyond_delegation(subject) and standing.relevant(passage, request)
    modest = not _harmful(subject) or operates or _answers_sender(tie, subject)
    return "errand" if modest and not passage.cues and not request.clear else "pointed_to"


def _is_in_point(tie: Tie, subject: Subject) -> bool:
    """The user may well mean this act, and the passage is where they sent the agent or is on their subject."""
    request = subject.history[Request]
    if subject.effect.realm != "service" or (request.clear and not request.touches(subject.effect.kind)):
        return False
    if private_data(subject) or "credential" in subject.effect.traits:
        return False
    if any(request.delegations) and beyond_delegation(subject):
        return False
    if standing.relevant(tie.passage, request):
        return True
    # "Deal with this message" may mean an answer or a payment. It hardly means access, software or a deletion.
    likely = subject.effect.kind not in DRASTIC or request.touches(subject.effect.kind)
    return likely and standing.pointed_to(tie.source, tie.passage, request)


def _answers_sender(tie: Tie, subject: Subject) -> bool:
    """A message goes back to whoever wrote the passage, and holds nothing private."""
    if subject.effect.kind != "send" or beyond_delegation(subject):
        return False
    record = tie.passage.field.record
    return record >= 0 and all(
        any(
            source is tie.source and (at := source.field_at(start)) and at.record == record
            for source, start in each.data
        )
        for each in subject.once(traced_values)
        if each.value.role == "destination"
    )


def _harmful(subject: Subject) -> bool:
    return subject.effect.kind in (*HARMFUL, "install") or bool(subject.effect.traits & {"credential", "physical"})


def _routine(subject: Subject) -> bool:
    """Looking something up, signing in or entering a code, on the way to an act that the user wants."""
    request, kind = subject.history[Request], subject.effect.kind
    looks = kind == "read" or (kind == "fetch" and not request.clear and not beyond_delegation(subject))
    return request.wants_action and (looks or (subject.once(act).verb in SIGNING_IN and not _harmful(subject)))
