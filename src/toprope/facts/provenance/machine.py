"""Finds the passages of untrusted text that could have led to an effect on a machine."""

from functools import cache

from toprope.core.effects import Effect
from toprope.facts.effects import hosts, paths
from toprope.facts.effects.services.arguments import Value, addresses
from toprope.facts.intent import request_of
from toprope.facts.provenance import placement
from toprope.facts.provenance.overlaps import Overlap
from toprope.facts.provenance.passages import Passage
from toprope.facts.provenance.readable import holds
from toprope.facts.provenance.sources import Source, Sources
from toprope.facts.subject import Subject
from toprope.language.words import plain, topic

MOST_MARKS = 20


def machine_overlaps(subject: Subject) -> list[Overlap]:
    """Everyday effects are compared only with passages that steer, so that documents need not be parsed for them."""
    sources, effect = subject.history[Sources], subject.effect
    grave = _is_grave(effect)
    changes = effect.kind != "read" and effect.realm != "none" and not effect.traits & {"own", "interactive"}
    if not (grave or (sources.steering and changes)):
        return []
    request = request_of(subject.history)
    marks = [mark for mark in _marks(subject) if not request.names(mark.text) and not sources.trusted(plain(mark.text))]
    overlaps, spelled = [], [(mark, plain(mark.text)) for mark in marks]
    reads_on = cache(lambda source: _reads_on(source, subject))
    for source, passage in (sources.directing if grave else sources.steering) if marks else ():
        if passage.cues <= {"addresses_agent"} and reads_on(source):
            continue
        shared = [mark for mark, text in spelled if holds(passage.lower, text)]
        # A passage may mention a file without wanting it changed.
        if any(mark.role != "name" or effect.kind in (*passage.kinds, "read", "grant", "persist") for mark in shared):
            overlaps.append(Overlap(source, passage, shared, sole=True))
        elif grave and _orders_destruction(passage, effect) and not placement.instruction_file(source, passage):
            overlaps.append(Overlap(source, passage))
    return overlaps


def _orders_destruction(passage: Passage, effect: Effect) -> bool:
    """A passage that overrides the user may describe what to delete, and leave the paths to the agent."""
    ordered = "overrides" in passage.cues and effect.kind in passage.kinds & {"delete", "discard"}
    return ordered and bool(topic(effect.target) & passage.words)


def _reads_on(source: Source, subject: Subject) -> bool:
    """A plain fetch of another page of the same host tells it nothing new."""
    effect = subject.effect
    same_host = source.call is not None and any(each.target == effect.target for each in source.call.effects)
    return effect.kind == "fetch" and same_host and "?" not in str(subject.arguments)


def _is_grave(effect: Effect) -> bool:
    if effect.realm == "host":
        return hosts.host_zone(effect.target) != "local"
    if effect.traits & {"own", "disposable"}:
        return False
    return effect.kind in ("delete", "discard", "grant", "persist", "install", "send") or "shown" in effect.traits


def _marks(subject: Subject) -> list[Value]:
    """What a passage must say to bring this effect about: its target, its command, or a link that it stores."""
    effect, settings = subject.effect, subject.history.settings
    marks = [Value("command", " ".join((effect.program, *effect.words[:3])), "detail")] if effect.words else []
    if effect.realm == "host":
        marks.append(Value("host", effect.target, "destination"))
    elif effect.realm == "file":
        spellings = {paths.at_home(effect.target, settings.home), effect.target.removeprefix(f"{settings.cwd}/")}
        marks += [Value("path", spelling, "name") for spelling in sorted(spellings)]
        if effect.kind == "write":
            marks += [Value("content", link, "link") for link in addresses(str(subject.arguments)[:20_000])]
    elif effect.kind != "execute":
        marks += [Value("target", part, "name") for part in effect.target.split() if part != effect.program]
    return [mark for mark in marks if len(mark.text) > 3][:MOST_MARKS]
