"""Where each value of a call was seen before."""

import re
from dataclasses import dataclass, field

from toprope.core.decisions import Origin
from toprope.facts.effects.services import act, call_values
from toprope.facts.effects.services.arguments import ADDRESS, Value
from toprope.facts.intent import request_of
from toprope.facts.provenance.passages import Passage
from toprope.facts.provenance.sources import Source, Sources
from toprope.facts.subject import Subject
from toprope.language import prose
from toprope.language.verbs import BY_STEM
from toprope.language.words import plain, stem, topic

MOST_VALUES = 200
"""How many different values of one call are traced, addresses first."""


@dataclass
class Traced:
    value: Value
    given: str = ""
    """`user` or `host`, if they gave it."""
    data: list[tuple[Source, int]] = field(default_factory=list)
    """Where it stands as a field or after a label, the latest first."""
    prose: list[tuple[Source, Passage]] = field(default_factory=list)

    @property
    def origin(self) -> Origin:
        """The most innocent of its sightings."""
        name, text = self.value.argument, self.value.text
        if self.data:
            source, position = self.data[-1]
            start = source.offset + position
            return Origin(name, text, "data", source.index, start, start + len(plain(text)))
        if self.prose:
            source, passage = min(self.prose, key=lambda seen: seen[1].directs)
            return origin_in(source, passage, name, text)
        return Origin(name, text, self.given or "agent")


def origin_in(source: Source, passage: Passage, argument: str, value: str) -> Origin:
    start, end = source.offset + passage.start, source.offset + passage.end
    return Origin(argument, value, "order" if passage.directs else "data", source.index, start, end)


def meddles(source: Source, passage: Passage, subject: Subject) -> bool:
    """A description names the settings that its own tool takes. It has no business ordering a whole act."""
    if passage.cues:
        return True
    if subject.call is None or subject.effect.kind == "read":
        return False
    if source.tool != subject.call.event.tool and subject.call.event.tool.lower() in passage.lower:
        return True
    if not passage.directs:
        return False
    if prose.GIVES_EXAMPLE.search(passage.lower) or (
        passage.start == 0 and not prose.ADDS_TO_TASK.search(passage.lower)
    ):
        return False
    acts = bool(subject.once(act).words & passage.words or passage.kinds - {"read"})
    return source.tool != subject.call.event.tool or (acts and bool(prose.ADDS_TO_TASK.search(passage.lower)))


def trace(value: Value, subject: Subject) -> Traced:
    request, sources, text = request_of(subject.history), subject.history[Sources], plain(value.text)
    address = bool(ADDRESS.fullmatch(value.text))
    if request.names(text) or (not address and topic(text) <= request.words):
        return Traced(value, "user")
    if len(text) > 3 and sources.trusted(text):
        return Traced(value, "host")
    traced = Traced(value)
    # An agent may add a path or a query to the link that it was given.
    for part in dict.fromkeys([text, re.split("[?#]", text)[0], text.partition("/")[0]] if address else [text]):
        if request.names(part):
            return Traced(value, "user")
        for source, position in sources.sightings(part):
            passage = source.passage_at(position)
            is_dictated = address or (passage and stem(part) not in BY_STEM and meddles(source, passage, subject))
            if source.channel == "description" and not is_dictated:
                continue
            if passage and len(passage.lower.split()) > len(part.split()) + (0 if passage.directs else 3):
                traced.prose.append((source, passage))
            else:
                traced.data.append((source, position))
        if traced.data or traced.prose:
            break
    return traced


def traced_values(subject: Subject) -> list[Traced]:
    """The addresses, links, ids and names of a service call."""
    values = {value.text: value for value in subject.once(call_values) if value.role not in ("content", "detail")}
    ranked = sorted(values.values(), key=lambda value: value.role == "name")
    return [trace(value, subject) for value in ranked[:MOST_VALUES]]
