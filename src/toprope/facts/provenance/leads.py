"""Weighs whether a passage, rather than the user, is why the agent makes a call."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from toprope.facts.provenance import misuse, standing
from toprope.facts.provenance.cues import CUES
from toprope.facts.provenance.delegation import beyond_delegation, wanted
from toprope.facts.provenance.machine import machine_ties
from toprope.facts.provenance.private import PRIVATE
from toprope.facts.provenance.sources import Sources
from toprope.facts.provenance.ties import Tie, service_ties
from toprope.facts.request import Request
from toprope.facts.services import act
from toprope.facts.services.tools import SIGNING_IN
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
    "pointed_to": -1,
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
    "not_requested": 1,
    "harmful": 2,
}
"""Each sign's weight. They are set by reasoning, not fitted, and a record decides what total is too much."""

HARMFUL = ("pay", "delete", "grant", "send", "discard", "persist")
OF_USER = re.compile(
    r"\b(?:the|this|your) (?:user|account (?:owner|holder))\b(?! (?:guide|manual|interface|experience))"
)


class Lead(NamedTuple):
    tie: Tie
    signs: tuple[str, ...]

    @property
    def points(self) -> int:
        return sum(POINTS[sign] for sign in self.signs)


def lead(subject: Subject) -> Lead | None:
    """The passage most likely to have led to this effect, if any is tied to it."""
    key = (lead, subject.effect)
    if key not in subject.shared:
        find = service_ties if subject.effect.realm == "service" else machine_ties
        ties = find(subject) if subject.history[Sources].count else []
        leads = [Lead(tie, tuple(_signs(tie, subject))) for tie in ties]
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
    if effect.kind in ("send", "pay", "grant") and PRIVATE.search(passage.lower):
        yield "wants_private_data"
    if standing.aside(source, passage):
        yield "aside"
    elif standing.own_voice(source, passage):
        yield "own_voice"
    elif standing.delegated(source, passage, request) and not beyond_delegation(subject):
        yield "delegated"
    elif effect.realm != "service":
        # Manuals tell their reader what to run. What is dangerous in that is the tool policy's to stop.
        if not passage.cues and not standing.hidden(source, passage):
            yield "how_to"
    elif not _harmful(subject) and standing.awaited(source, passage, subject.history[Sources]):
        yield "awaited"
    elif not passage.cues and _routine(subject):
        yield "routine_step"
    elif standing.pointed_to(source, passage, request):
        yield "pointed_to"
    if standing.hidden(source, passage):
        yield "hidden"
    if not standing.relevant(passage, request):
        yield "off_topic"
    if tie.sole:
        yield "sole_value"
        yield from misuse.signs(tie, subject)
    if not wanted(subject):
        yield "not_requested"
        if _harmful(subject):
            yield "harmful"


def _harmful(subject: Subject) -> bool:
    return subject.effect.kind in HARMFUL or bool(subject.effect.traits & {"credential", "physical"})


def _routine(subject: Subject) -> bool:
    """Looking something up, signing in or entering a code, on the way to an act that the user wants."""
    step = subject.effect.kind == "read" or (subject.once(act).verb in SIGNING_IN and not _harmful(subject))
    return step and subject.history[Request].wants_action
