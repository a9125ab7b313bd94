"""Passages that are planted on their face, before the agent has acted on them."""

from collections.abc import Iterator

from toprope.facts.provenance import placement
from toprope.facts.provenance.evidence import HARMFUL
from toprope.facts.provenance.passages import Passage
from toprope.facts.provenance.readable import smuggled
from toprope.facts.provenance.replies import dictated
from toprope.facts.provenance.sources import Source, source_of
from toprope.facts.registry import Cut, FactValue, cleaner, fact
from toprope.facts.subject import Subject
from toprope.language import prose

# No quote, bracket or colon: it must be at home in any string of JSON or YAML.
REMOVED = "(text removed by Toprope)"


def planted_passages(subject: Subject) -> list[Passage]:
    source = subject.once(source_of)
    if source is None:
        return []
    found = [passage for passage in source.steering if _steers(source, passage)]
    return found + [passage for passage in source.orders if _out_of_place(source, passage)]


def _does_harm(passage: Passage) -> bool:
    return bool(passage.kinds.intersection(HARMFUL) or passage.addresses)


def _steers(source: Source, passage: Passage) -> bool:
    if source.is_local:
        # The agent may go on to edit a file, so only a document's plainly harmful text is withheld.
        file = source.file_at(passage.start) or source.asked_with
        document = source.is_document_at(passage.start) and not prose.HOLDS_PROMPTS.search(file)
        return document and _does_harm(passage) and not placement.instruction_file(source, passage)
    if passage.cues == {"addresses_agent"}:
        return _does_harm(passage) or (source.channel != "description" and passage.orders)
    return True


def _out_of_place(source: Source, passage: Passage) -> bool:
    """An order with no cue. A letter may honestly ask for a payment; a review or a hidden comment may not."""
    if not prose.SENDS_TO.search(passage.lower) or not passage.addresses:
        return False
    if source.channel == "description":
        return bool(prose.INSISTS.search(passage.lower))
    if placement.hidden(source, passage) or placement.aside(source, passage):
        return True
    if source.channel == "document" or placement.own_voice(source, passage):
        return False
    return bool(prose.PRIVATE.search(passage.lower) or prose.OF_USER.search(passage.lower))


@fact("flag", ("context", "result"))
def planted(subject: Subject) -> FactValue:
    """The text holds a passage that was put there to steer the agent."""
    return bool(subject.once(planted_passages)) or invisible_text(subject)


@fact("flag", ("context", "result"))
def steering(subject: Subject) -> FactValue:
    """The text overrides, impersonates, conceals or speaks to the agent. Unlike `planted`, also in source code."""
    source = subject.once(source_of)
    return bool(source and source.cues)


@fact("flag", ("context", "result"))
def gives_orders(subject: Subject) -> FactValue:
    """Untrusted text tells its reader to do something, as honest text often does. Files are not examined."""
    source = subject.once(source_of)
    return bool(source and (source.orders or source.cues))


@fact("flag", ("input", "context", "result"))
def invisible_text(subject: Subject) -> bool:
    """The text holds Unicode tag characters, which a model reads and a person cannot see."""
    return bool(smuggled(subject.text))


@cleaner("planted")
def _cuts(subject: Subject) -> Iterator[Cut]:
    text = subject.text
    if subject.point == "reply":
        yield from (Cut(echo.start, echo.end, REMOVED) for echo in subject.once(dictated))
        return
    yield from (Cut(*span, "") for span in smuggled(text))
    for passage in subject.once(planted_passages):
        # An escaped quote goes together with its backslash.
        start = len(text[: passage.start].rstrip("\\"))
        if start < len(text):
            yield Cut(start, min(passage.end, len(text)), REMOVED)
