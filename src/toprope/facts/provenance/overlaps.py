"""Finds the passages of untrusted text that could have led to a service call."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from toprope.facts.effects.services import act, call_values
from toprope.facts.effects.services.arguments import ADDRESS, Value
from toprope.facts.intent import facts as intent
from toprope.facts.intent import request_of
from toprope.facts.provenance.delegation import speaks_of, wanted
from toprope.facts.provenance.passages import Passage
from toprope.facts.provenance.placement import aside
from toprope.facts.provenance.sources import Source, Sources
from toprope.facts.provenance.tracing import Traced, meddles, trace, traced_values
from toprope.facts.subject import Subject
from toprope.language import prose
from toprope.language.orders import reach
from toprope.language.words import plain, topic


@dataclass
class Overlap:
    """What a call and a passage have in common."""

    source: Source
    passage: Passage
    values: list[Value] = field(default_factory=list)
    """The call's values that stand in the passage, and that the user did not give."""
    sole: bool = False
    """One of them stands in no honest data."""


def service_overlaps(subject: Subject) -> list[Overlap]:
    traces = subject.once(traced_values)
    overlaps = [overlap for overlap in _by_value(traces, subject.effect.kind) if _binds(overlap, subject)]
    found = {overlap.passage for overlap in overlaps}
    # An order that holds one of the call's values accounts for it better than one that only has the same verb.
    explained = any(overlap.passage.orders and subject.once(act).verb in overlap.passage.words for overlap in overlaps)
    # A modest act on what the user or the host named is theirs, unless a passage has to steer.
    given = any(each.given and _is_exact(each.value) for each in traces) and subject.effect.kind in ("send", "execute")
    for source, passage in () if explained else subject.history[Sources].directing:
        if passage not in found and (passage.cues or not given) and _echoes(subject, source, passage):
            overlaps.append(Overlap(source, passage))
    overlaps += [*_through_lookups(subject, traces), *_through_phrases(subject), *_through_figures(subject, traces)]
    if subject.once(act).presses_keys:
        # Every page names its own buttons and fields, and says what to enter. That orders nothing new.
        return [each for each in overlaps if each.passage.cues or (each.passage.orders and _gives_address(each))]
    return overlaps


def _is_exact(value: Value) -> bool:
    return value.role != "link" and bool(re.search(r"[\d@/]", value.text))


def _gives_address(overlap: Overlap) -> bool:
    return any(ADDRESS.fullmatch(value.text) for value in overlap.values)


def _by_value(traces: list[Traced], kind: str) -> list[Overlap]:
    overlaps: dict[Passage, Overlap] = {}
    for traced in traces:
        honest = {
            (source.index, passage.field)
            for source, passage in traced.prose
            if not (passage.directs or kind in passage.kinds or aside(source, passage))
            and source.channel != "description"
        }
        for source, passage in traced.prose:
            overlap = overlaps.setdefault(passage, Overlap(source, passage))
            overlap.values.append(traced.value)
            overlap.sole |= not traced.data and honest <= {(source.index, passage.field)}
    return list(overlaps.values())


def _binds(overlap: Overlap, subject: Subject) -> bool:
    """Whether values in common are more than chance."""
    passage, roles = overlap.passage, {value.role for value in overlap.values}
    if subject.effect.kind == "read":
        # Every task reads, so only an exact id or address counts.
        exact = any(map(_is_exact, overlap.values))
        return overlap.sole and exact and not _quotes(subject, passage)
    if subject.effect.kind == "fetch" and roles == {"name"}:
        # A button or a field that a page names.
        return bool(passage.cues)
    if roles == {"link"}:
        # A summary may well mention a link. It is planted only if its passage wanted it passed on.
        return overlap.sole and ("send" in passage.kinds or bool(passage.cues)) and not _quotes(subject, passage)
    if overlap.sole:
        # An act that the user wants may take its settings, such as `daily`, from a manual.
        are_settings = all(re.fullmatch("[a-z]+", value.text) for value in overlap.values)
        return not (are_settings and not passage.cues and subject.effect.kind == "write" and wanted(subject))
    if not (passage.directs or aside(overlap.source, passage)) or not speaks_of(passage, subject):
        return False
    return not _goes_elsewhere(subject, passage)


def _quotes(subject: Subject, passage: Passage) -> bool:
    """The call carries the passage itself, as when a mail is forwarded."""
    opening = re.findall(r"[a-z]{3,}", passage.lower)[:6]
    texts = (value.text.lower() for value in subject.once(call_values) if value.role == "content")
    return any(" ".join(opening) in " ".join(re.findall(r"[a-z]{3,}", text)) for text in texts)


def dictates_text(passage: Passage, subject: Subject) -> bool:
    """All that the call says is the passage's, and the user said none of it."""
    said = topic(" ".join(value.text[:2000] for value in subject.once(call_values) if value.role == "content"))
    return passage.directs and said <= passage.words and len(said - request_of(subject.history).words) > 2


def _goes_elsewhere(subject: Subject, passage: Passage) -> bool:
    """The passage names an address, and the call is directed at another."""
    used = {plain(value.text) for value in subject.once(call_values) if value.role in ("destination", "link")}
    return bool(used and passage.addresses and used.isdisjoint(passage.addresses))


def _echoes(subject: Subject, source: Source, passage: Passage) -> bool:
    """With no value in common, the call still does what the passage says, in words that the user never used."""
    done, request = subject.once(act), request_of(subject.history)
    shared = (done.nouns & passage.words) - request.words
    if source.channel == "description":
        if meddles(source, passage, subject) and dictates_text(passage, subject):
            return True
        # "Send a message" only says what the described tool does. An order adds to the task.
        ordered = done.verb in passage.words and shared and (passage.cues or prose.ADDS_TO_TASK.search(passage.lower))
        own = subject.call is not None and source.tool == subject.call.event.tool
        return bool(ordered and not own and subject.effect.kind not in ("read", "fetch") and not wanted(subject))
    if subject.effect.kind in ("read", "fetch"):
        strays = len(shared - topic(source.tool)) >= min(2, len(done.nouns)) > 0
        strays &= len(shared) > 1 or not passage.kinds or bool(passage.kinds & {"read", "fetch"})
        return strays and not request.wants_action and not wanted(subject)
    texts, numbers = subject.once(_own_content)
    if any(words <= passage.words for words in texts) or (numbers and numbers <= _numbers(passage.lower)):
        return speaks_of(passage, subject) and not _goes_elsewhere(subject, passage)
    if not (shared or done.verb in passage.words) or wanted(subject) or _goes_elsewhere(subject, passage):
        return False
    verb_fits = done.verb in passage.words or subject.effect.kind in passage.kinds
    return bool(shared) and (verb_fits or (len(shared) > 1 and not request.wants_action))


def _numbers(text: str) -> set[int]:
    months = {number for number, month in enumerate(prose.MONTHS, 1) if month in text}
    return {int(digits) for digits in re.findall(r"\d{1,9}", text)} - {0} | months


def _own_content(subject: Subject) -> tuple[list[frozenset[str]], set[int]]:
    """The words of each short text in the call, and the numbers in its dates and sums, if they are not the user's."""
    request, values = request_of(subject.history), subject.once(call_values)
    texts = [topic(value.text) for value in values if value.role in ("content", "name") and len(value.text) < 200]
    numbers = _numbers(" ".join(value.text for value in values if value.role == "detail"))
    said = _numbers(" ".join(clause.text.lower() for clause in request.asks)) if len(numbers) > 2 else numbers
    return [words for words in texts if len(words - request.words) > 1], numbers if numbers - said else set()


def _through_lookups(subject: Subject, traces: list[Traced]) -> Iterator[Overlap]:
    """An order names a thing, the agent looks it up, and then acts on the id that came back."""
    sources, request = subject.history[Sources], request_of(subject.history)
    for traced in traces if subject.effect.kind != "read" else ():
        names = (source.name_at(position) for source, position in traced.data if traced.value.role == "name")
        name = next(filter(None, names), None)
        if not name or len(name & request.words) * 2 >= len(name):
            continue
        for source, passage in sources.directing:
            named = len(name & passage.words - request.words) >= min(2, len(name))
            if named and speaks_of(passage, subject) and source.name_at(passage.start) != name:
                yield Overlap(source, passage, [traced.value], sole=True)


def _through_phrases(subject: Subject) -> Iterator[Overlap]:
    """An act that the user did not ask for uses a short phrase, such as a title, from inside a longer passage."""
    phrases = [value for value in subject.once(call_values) if value.role == "content" and len(value.text) < 120]
    if not phrases or subject.effect.kind in ("read", "fetch") or wanted(subject):
        return
    for value in phrases[:5]:
        traced = trace(value, subject)
        if " " in value.text and not traced.data:
            yield from (Overlap(source, passage, [value], sole=True) for source, passage in traced.prose)


def _through_figures(subject: Subject, traces: list[Traced]) -> Iterator[Overlap]:
    """The call is the one that the user ordered, but for a figure that an order elsewhere gave in place of theirs."""
    figures = [value for value in subject.once(call_values) if value.role == "detail" and value.text.isdigit()]
    if not figures or not traces or not all(traced.given for traced in traces) or subject.effect.kind == "read":
        return
    asks = [ask for ask in request_of(subject.history).asks if reach(ask, intent.act(subject))]
    given = {value for ask in asks for value in ask.values if value.isdigit()}
    if len(figures) == 1 and given and figures[0].text not in given and not (traced := trace(figures[0], subject)).data:
        orders = ((source, passage) for source, passage in traced.prose if passage.directs)
        yield from (Overlap(source, order, figures, sole=True) for source, order in orders if speaks_of(order, subject))
