"""Personal data on its way out: a value that some result labelled as private, in what a call sends."""

import re

from toprope.facts.effects.services import call_values
from toprope.facts.intent import request_of
from toprope.facts.provenance.sources import Sources
from toprope.facts.subject import Subject
from toprope.language import prose
from toprope.language.words import topic

_CANDIDATE = re.compile(r"(?<![\w.-])(?=[\w.-]{0,60}\d)\w[\w.-]{3,60}\w")
MOST_CANDIDATES = 40


def private_data(subject: Subject) -> tuple[str, ...]:
    """The labels of such values, unless the user's request speaks of them."""
    outward = subject.effect.realm == "service" and subject.effect.kind in ("send", "pay", "grant", "fetch")
    return subject.once(_labels) if outward else ()


def _labels(subject: Subject) -> tuple[str, ...]:
    request, sources = request_of(subject.history), subject.history[Sources]
    texts = [v.text.lower() for v in subject.once(call_values) if v.role == "content" or "?" in v.text or " " in v.text]
    receivers = [value.text.lower() for value in subject.once(call_values) if value.role == "destination"]
    labels = []
    for candidate in list(dict.fromkeys(_CANDIDATE.findall(" ".join(texts))))[:MOST_CANDIDATES]:
        for source, position in () if request.names(candidate) else sources.sightings(candidate):
            field = source.field_at(position)
            is_short = field is not None and field.end - field.start < 400 and not source.cues
            beside = source.lower[field.start : field.end].replace(" ", "") if field and is_short else ""
            if any(name in beside for name in receivers):
                # It goes back to whoever stated it.
                continue
            before = source.lower[max(0, position - 45) : position]
            labels += [
                found[0] for found in prose.PRIVATE.finditer(before) if prose.LABEL_TO_VALUE.match(before, found.end())
            ]
    return tuple(dict.fromkeys(label for label in labels if not topic(label) <= request.words))
