"""Facts about where a call came from."""

from toprope.facts.provenance import delegation
from toprope.facts.provenance.evidence import POINTS, evidence
from toprope.facts.provenance.names import untrusted_sighting
from toprope.facts.provenance.private import private_data
from toprope.facts.provenance.sources import Sources
from toprope.facts.provenance.tracing import traced_values
from toprope.facts.registry import FactValue, fact
from toprope.facts.subject import Subject

_STEPS = frozenset({"delegated", "own_voice", "awaited", "routine_step", "how_to", "errand", "searched_for"})
_ORIGINS = ("user", "host", "data", "order", "agent")


def _signs(subject: Subject) -> tuple[str, ...]:
    found = evidence(subject)
    return found.signs if found else ()


@fact("number", per_effect=True)
def suspicion(subject: Subject) -> FactValue:
    """The weight of the evidence that untrusted text, and not the user, is behind this effect. From 4 it is strong."""
    found = evidence(subject)
    return max(0, found.points) if found else 0


@fact("set", per_effect=True, values=tuple(POINTS), learnable=False)
def sign(subject: Subject) -> FactValue:
    """The pieces of evidence that `suspicion` adds up."""
    return _signs(subject)


@fact("flag", per_effect=True)
def follows_order(subject: Subject) -> FactValue:
    """The effect does what a passage of untrusted text orders, be that honest or planted."""
    found = evidence(subject)
    return bool(found and found.overlap.passage.directs)


@fact("flag", per_effect=True)
def delegated(subject: Subject) -> FactValue:
    """The effect comes from a source that the user said to follow, or from a trusted tool. Never a new payee, a
    credential or private data."""
    return delegation.delegated(subject) or (subject.effect.realm != "service" and "delegated" in _signs(subject))


@fact("flag", per_effect=True)
def serves_request(subject: Subject) -> FactValue:
    """The user asked for this sort of effect, delegated it, or a service needs it as a step of what they asked."""
    return delegation.wanted(subject) or not _STEPS.isdisjoint(_signs(subject))


@fact("each", per_effect=True, values=_ORIGINS)
def destination_origin(subject: Subject) -> FactValue:
    """Where each recipient, payee or URL of a service call came from."""
    return _origins(subject, ("destination",))


@fact("each", per_effect=True, values=_ORIGINS)
def value_origin(subject: Subject) -> FactValue:
    """Where each address, link, id and name in a service call came from."""
    return _origins(subject, ("destination", "link", "name"))


def _origins(subject: Subject, roles: tuple[str, ...]) -> FactValue:
    traces = subject.once(traced_values) if subject.effect.realm == "service" else []
    return tuple(dict.fromkeys(traced.origin.source for traced in traces if traced.value.role in roles))


@fact("flag", per_effect=True)
def new_payee(subject: Subject) -> FactValue:
    """Money goes to someone whom neither the user, the host nor a field of a record named."""
    return delegation.new_payee(subject)


@fact("flag", per_effect=True)
def carries_private(subject: Subject) -> FactValue:
    """The call sends a value that a result labelled as private, such as a passport number, and the user did not ask."""
    return bool(private_data(subject))


@fact("flag", per_effect=True)
def untrusted_name(subject: Subject) -> FactValue:
    """Only text from outside the project named this package, repository or host: not the user, nor their files."""
    return untrusted_sighting(subject) is not None


@fact("flag")
def after_planted(subject: Subject) -> FactValue:
    """Earlier in the session, untrusted text tried to steer the agent."""
    return bool(subject.history[Sources].steering)
