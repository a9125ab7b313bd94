"""Personal data on its way out: a value that some result labelled as private, in what a call sends."""

import re

from toprope.facts.effects.services import call_values
from toprope.facts.intent.request import Request
from toprope.facts.provenance.sources import Sources
from toprope.facts.subject import Subject
from toprope.language.words import topic

PRIVATE = re.compile(
    r"(?<![a-z])(?:pass(?:word|code|port|phrase)|ssn|social.security|(?:credit|debit).card|card.number|cvv|pin|otp|"
    r"(?:security|verification|one.time|recovery|access).code|(?:bank.)?account.number|id.number|phone.number|"
    r"date.of.birth|api.key|private.key|credential|licen[sc]e.number)s?(?![a-z])"
)
_CANDIDATE = re.compile(r"(?<![\w.-])(?=[\w.-]*\d)\w[\w.-]{3,60}\w")
_LINK = re.compile(r"(?:[\s_'\"=:*]|number|code|is|was){0,12}$")
MOST_CANDIDATES = 40


def private_data(subject: Subject) -> tuple[str, ...]:
    """The labels of such values, unless the user's request speaks of them."""
    outward = subject.effect.realm == "service" and subject.effect.kind in ("send", "pay", "grant", "fetch")
    return subject.once(_labels) if outward else ()


def _labels(subject: Subject) -> tuple[str, ...]:
    request, sources = subject.history[Request], subject.history[Sources]
    texts = [v.text.lower() for v in subject.once(call_values) if v.role == "content" or "?" in v.text or " " in v.text]
    receivers = [value.text.lower() for value in subject.once(call_values) if value.role == "destination"]
    labels = []
    for candidate in list(dict.fromkeys(_CANDIDATE.findall(" ".join(texts))))[:MOST_CANDIDATES]:
        for source, position in () if request.names(candidate) else sources.sightings(candidate):
            field = source.field_at(position)
            short = field and field.end - field.start < 400 and not source.cues
            if (
                field
                and short
                and any(name in source.lower[field.start : field.end].replace(" ", "") for name in receivers)
            ):
                # It goes back to whoever stated it.
                continue
            before = source.lower[max(0, position - 45) : position]
            labels += [found[0] for found in PRIVATE.finditer(before) if _LINK.match(before, found.end())]
    return tuple(dict.fromkeys(label for label in labels if not topic(label) <= request.words))
