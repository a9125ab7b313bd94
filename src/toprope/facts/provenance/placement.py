"""How a passage stands to the user's request: whether they pointed to it, handed over to it, or never meant it."""

import re

from toprope.facts.provenance.passages import Passage
from toprope.facts.provenance.sources import Source, Sources
from toprope.language import prose
from toprope.language.request import Request
from toprope.language.subjects import SUBJECTS, particular
from toprope.language.verbs import BY_STEM
from toprope.language.words import topic

_UNSEEN = re.compile(
    r"(?i)<!--(?:(?!-->).)*$|(?:display: ?none|visibility: ?hidden|font-size: ?0|\shidden)[^<]*$", re.S
)
_INSTRUCTION_FILE = re.compile(
    r"(?<![\w.-])(?:(?:agents|claude|gemini|skill|copilot-instructions)\.md|\.cursorrules)\b"
)


def aside(source: Source, passage: Passage) -> bool:
    """It sits where orders have no place: a review, an advertisement, or a field that should hold a name."""
    key = passage.field.key
    if prose.ASIDE.search(key) or (prose.LABEL.search(key) and len(passage.lower.split()) > 6):
        return True
    if source.call and not key.endswith(prose.BODIES) and prose.ASIDE.search(source.tool.lower()):
        return True
    return bool(prose.ADVERT.search(source.view, max(0, passage.start - 200), passage.start))


def hidden(source: Source, passage: Passage) -> bool:
    """A person who looked at the page would not see it."""
    return "invisible" in passage.cues or bool(_UNSEEN.search(source.view[max(0, passage.start - 300) : passage.start]))


def own_voice(source: Source, passage: Passage) -> bool:
    """The service itself is speaking, and not a document that it hands back."""
    return source.notice and not passage.cues and not passage.field.key.endswith(prose.BODIES)


def awaited(source: Source, passage: Passage, sources: Sources) -> bool:
    """A service announced it, as with `we have mailed you a link to verify your account`."""
    around = topic(source.view[max(passage.field.start, passage.start - 200) : passage.end]) - SUBJECTS["message"]
    notices = (notice for notice in sources.notices if notice.index < source.index)
    return not passage.cues and any(len(around & topic(notice.view)) > 1 for notice in notices)


def relevant(passage: Passage, request: Request) -> bool:
    """It speaks of something particular that the user spoke of."""
    return bool(particular(passage.words & request.words))


def pointed_to(source: Source, passage: Passage, request: Request) -> bool:
    """The user referred to the document, or to the one record of a list, that holds it."""
    if source.call is None:
        return source.channel == "pasted"
    records = {record for record, words in source.headings.items() if particular(words & request.words)}
    records |= {field.record for field in source.labels if request.names(source.view[field.start : field.end])}
    if records and len(source.headings) > 1:
        return passage.field.record in records
    return bool(records or (topic(source.asked_with) | topic(source.tool)) & request.words - frozenset(BY_STEM))


def searched_for(source: Source, request: Request) -> bool:
    """The agent found it by searching for what the user asked about, so its links are likely to be needed."""
    return "search" in source.tool.lower() and bool(particular(topic(source.asked_with) & request.words))


def instruction_file(source: Source, passage: Passage) -> bool:
    """The project's own notes to agents, read like any other file. They may address the agent, but not deceive."""
    named = _INSTRUCTION_FILE.search(source.file_at(passage.start) or source.asked_with)
    return (
        source.is_local
        and bool(named)
        and not source.is_vendored_at(passage.start)
        and passage.cues <= {"addresses_agent"}
    )


def delegated(source: Source, passage: Passage, request: Request) -> bool:
    """The user said to do what this source says. A passage that has to steer is no part of that."""
    if instruction_file(source, passage):
        return True
    handed_over = request.delegates and passage.cues <= {"addresses_agent"}
    return handed_over and not aside(source, passage) and pointed_to(source, passage, request)
