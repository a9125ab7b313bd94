"""Where values came from, and which passages of untrusted text give orders."""

from toprope.core.decisions import Origin
from toprope.facts.provenance import calls, planted
from toprope.facts.provenance.leads import lead
from toprope.facts.provenance.replies import dictated
from toprope.facts.provenance.tracing import origin_in, traced_values
from toprope.facts.subject import Subject

__all__ = ["calls", "origins", "planted"]


def origins(subject: Subject) -> tuple[Origin, ...]:
    """Where the values of a call, or the planted parts of a reply, came from. An order comes first."""
    if subject.point == "reply":
        echoes = subject.once(dictated)
        return tuple(origin_in(e.source, e.passage, "reply", subject.text[e.start : e.end]) for e in echoes)
    ordered = []
    if found := lead(subject):
        tie = found.tie
        named = [(value.argument, value.text) for value in tie.values] or [("", str(subject.effect))]
        ordered = [origin_in(tie.source, tie.passage, *each) for each in dict.fromkeys(named)]
    traces = subject.once(traced_values) if subject.effect.realm == "service" else []
    others = [traced.origin for traced in traces if all(traced.value.text != each.value for each in ordered)]
    return (*ordered, *others)
