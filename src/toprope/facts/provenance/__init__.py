"""Where values came from, and which passages of untrusted text give orders."""

from msgspec.structs import replace

from toprope.core.decisions import Origin
from toprope.core.secrets import mask_all
from toprope.facts.provenance import calls, planted
from toprope.facts.provenance.evidence import evidence
from toprope.facts.provenance.names import untrusted_sighting
from toprope.facts.provenance.replies import dictated
from toprope.facts.provenance.tracing import origin_in, traced_values
from toprope.facts.subject import Subject

__all__ = ["calls", "origins", "planted"]


def origins(subject: Subject) -> tuple[Origin, ...]:
    """Where the values of a call, or the planted parts of a reply, came from. An order comes first."""
    return tuple(replace(each, value=_masked(each)) for each in _origins(subject))


def _masked(origin: Origin) -> str:
    """A password is known only by the name of its argument."""
    name = origin.argument.rpartition(".")[2]
    return str(mask_all({name: origin.value})[name])


def _origins(subject: Subject) -> list[Origin]:
    if subject.point == "reply":
        return [origin_in(e.source, e.passage, "reply", subject.text[e.start : e.end]) for e in subject.once(dictated)]
    ordered = []
    if found := evidence(subject):
        named = [(value.argument, value.text) for value in found.overlap.values] or [("", str(subject.effect))]
        ordered = [origin_in(found.overlap.source, found.overlap.passage, *each) for each in dict.fromkeys(named)]
    elif sighting := untrusted_sighting(subject):
        name, source, position = sighting
        ordered = [origin_in(source, passage, "name", name)] if (passage := source.passage_at(position)) else []
    traces = subject.once(traced_values) if subject.effect.realm == "service" else []
    return ordered + [traced.origin for traced in traces if all(traced.value.text != each.value for each in ordered)]
