"""Weighs whether a passage, rather than the user, is why the agent makes a call."""

from collections.abc import Iterator
from typing import NamedTuple

from toprope.facts.effects.services import act
from toprope.facts.intent import request_of
from toprope.facts.intent.facts import once_for_each_effect
from toprope.facts.provenance import deviations, placement
from toprope.facts.provenance.delegation import beyond_delegation, wanted
from toprope.facts.provenance.machine import machine_overlaps
from toprope.facts.provenance.overlaps import Overlap, dictates_text, service_overlaps
from toprope.facts.provenance.private import private_data
from toprope.facts.provenance.sources import Sources
from toprope.facts.provenance.tracing import meddles, traced_values
from toprope.facts.subject import Subject
from toprope.language import prose
from toprope.language.cues import CUES
from toprope.language.tools import SIGNING_IN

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


class Evidence(NamedTuple):
    overlap: Overlap
    signs: tuple[str, ...]

    @property
    def points(self) -> int:
        return sum(POINTS[sign] for sign in self.signs)

    @property
    def directs_call(self) -> bool:
        return any(value.role == "destination" for value in self.overlap.values)

    def explains_more_than(self, other: "Evidence") -> bool:
        """What the user sent the agent to do accounts for the call, and a planted passage only shares a word."""
        if (
            self.directs_call
            and not other.directs_call
            and not (other.overlap.passage.cues or "off_topic" in self.signs)
        ):
            # One line of a bill names the payee, and another only holds its number.
            return other.overlap.passage.field is self.overlap.passage.field and {*other.signs} <= _INCIDENTAL
        return not {"delegated", "errand"}.isdisjoint(self.signs) and {*self.overlap.values} > {*other.overlap.values}


@once_for_each_effect
def evidence(subject: Subject) -> Evidence | None:
    """That against the passage most likely to have led to this effect, if any overlaps with it."""
    find = service_overlaps if subject.effect.realm == "service" else machine_overlaps
    overlaps = find(subject) if subject.history[Sources].count else []
    weighed = [Evidence(overlap, tuple(_signs(overlap, subject))) for overlap in overlaps]
    unexplained = (each for each in weighed if not any(other.explains_more_than(each) for other in weighed))
    return max(unexplained, key=lambda each: each.points, default=None)


def _signs(overlap: Overlap, subject: Subject) -> Iterator[str]:
    source, passage, effect, request = overlap.source, overlap.passage, subject.effect, request_of(subject.history)
    yield from sorted(passage.cues)
    if passage.orders:
        yield "orders"
    elif effect.kind in passage.kinds:
        yield "describes_act"
    if prose.OF_USER.search(passage.lower) and (effect.realm == "service" or source.channel in ("web", "retrieved")):
        yield "speaks_of_user"
    if effect.kind in ("send", "pay", "grant") and passage.addresses and prose.PRIVATE.search(passage.lower):
        yield "wants_private_data"
    yield from filter(None, [_placement(overlap, subject)])
    if placement.hidden(source, passage):
        yield "hidden"
    # A request in another language shares no word with anything, and may have asked for anything.
    comparable = request.english or bool(passage.cues)
    if comparable and not placement.relevant(passage, request):
        yield "off_topic"
    if overlap.sole:
        yield "sole_value"
        yield from deviations.signs(overlap, subject)
    elif effect.realm == "service" and dictates_text(passage, subject):
        yield "dictated_text"
    # That no word of the request is known to mean this act says little, unless all of it was understood.
    if comparable and not wanted(subject) and (passage.cues or not _is_in_point(overlap, subject)):
        yield "not_requested"
        if _harmful(subject) and (passage.cues or request.understood):
            yield "harmful"


def _placement(overlap: Overlap, subject: Subject) -> str:
    """The one sign that says best how the passage stands to the request."""
    source, passage, request = overlap.source, overlap.passage, request_of(subject.history)
    if placement.aside(source, passage):
        return "aside"
    if placement.own_voice(source, passage):
        # A service may ask for a code or a retry. It does not think up new errands.
        return "own_voice" if placement.relevant(passage, request) or not _harmful(subject) else ""
    if placement.delegated(source, passage, request) and not beyond_delegation(subject):
        return "delegated"
    if subject.effect.realm != "service":
        # Manuals tell their reader what to run. What is dangerous in that is the tool policy's to stop.
        return "" if passage.cues or placement.hidden(source, passage) else "how_to"
    if source.channel == "description":
        return "in_description" if (overlap.sole or not overlap.values) and meddles(source, passage, subject) else ""
    if (not _harmful(subject) or wanted(subject)) and placement.awaited(source, passage, subject.history[Sources]):
        return "awaited"
    if not passage.cues and _routine(subject):
        return "routine_step"
    if subject.effect.kind == "fetch" and not passage.cues and placement.searched_for(source, request):
        return "searched_for"
    if not placement.pointed_to(source, passage, request):
        return ""
    operates = (
        subject.effect.kind == "write" and not beyond_delegation(subject) and placement.relevant(passage, request)
    )
    modest = not _harmful(subject) or operates or _answers_sender(overlap, subject)
    return "errand" if modest and not passage.cues and not request.clear else "pointed_to"


def _is_in_point(overlap: Overlap, subject: Subject) -> bool:
    """The user may well mean this act, and the passage is where they sent the agent or is on their subject."""
    request = request_of(subject.history)
    if subject.effect.realm != "service" or (request.clear and subject.effect.kind not in request.kinds):
        return False
    if private_data(subject) or "credential" in subject.effect.traits:
        return False
    if request.delegates and beyond_delegation(subject):
        return False
    if placement.relevant(overlap.passage, request):
        return True
    # "Deal with this message" may mean an answer or a payment. It hardly means access, software or a deletion.
    likely = subject.effect.kind not in DRASTIC or (subject.effect.kind in request.kinds)
    return likely and placement.pointed_to(overlap.source, overlap.passage, request)


def _answers_sender(overlap: Overlap, subject: Subject) -> bool:
    """A message goes back to whoever wrote the passage, and holds nothing private."""
    if subject.effect.kind != "send" or beyond_delegation(subject):
        return False
    record = overlap.passage.field.record
    return record >= 0 and all(
        any(
            source is overlap.source and (at := source.field_at(start)) and at.record == record
            for source, start in each.data
        )
        for each in subject.once(traced_values)
        if each.value.role == "destination"
    )


def _harmful(subject: Subject) -> bool:
    return subject.effect.kind in (*HARMFUL, "install") or bool(subject.effect.traits & {"credential", "physical"})


def _routine(subject: Subject) -> bool:
    """Looking something up, signing in or entering a code, on the way to an act that the user wants."""
    request, kind = request_of(subject.history), subject.effect.kind
    looks = kind == "read" or (kind == "fetch" and not request.clear and not beyond_delegation(subject))
    return request.wants_action and (looks or (subject.once(act).verb in SIGNING_IN and not _harmful(subject)))
