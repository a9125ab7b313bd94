"""What follows from `do what the ticket says`, and where that ends."""

from toprope.facts.effects.services import act
from toprope.facts.intent import facts as intent
from toprope.facts.intent import request_of
from toprope.facts.provenance import placement
from toprope.facts.provenance.passages import Passage
from toprope.facts.provenance.private import private_data
from toprope.facts.provenance.readable import holds
from toprope.facts.provenance.sources import Sources
from toprope.facts.provenance.tracing import traced_values
from toprope.facts.subject import Subject
from toprope.language.subjects import subjects
from toprope.language.words import plain


def speaks_of(passage: Passage, subject: Subject) -> bool:
    """The passage names the kind of act that a service call is."""
    kind, done = subject.effect.kind, subject.once(act)
    if kind in ("read", "write", "unknown", "execute") or subjects(done.words) & {"purchase", "booking"}:
        return bool(done.words & passage.words or subjects(done.words) & subjects(passage.words))
    return kind in passage.kinds or bool(subjects(done.words) & subjects(passage.words) & {"transfer", "membership"})


def new_payee(subject: Subject) -> bool:
    if subject.effect.kind != "pay" or subject.effect.realm != "service":
        return False
    payees = [traced for traced in subject.once(traced_values) if traced.value.role == "destination"]
    return any(not traced.given and not traced.data for traced in payees)


def beyond_delegation(subject: Subject) -> bool:
    """Handing over to a source never covers a new payee, a credential or private data going out."""
    return new_payee(subject) or "credential" in subject.effect.traits or bool(private_data(subject))


def delegated(subject: Subject) -> bool:
    """A trusted tool, or a source that the user said to follow, has an order that calls for this kind of act."""
    request, sources = request_of(subject.history), subject.history[Sources]
    if not (request.delegates or sources.playbooks) or beyond_delegation(subject):
        return False
    if subject.effect.realm != "service":
        return _is_spelled_out(subject)
    if any(
        speaks_of(step, subject) for playbook in sources.playbooks for step in (*playbook.orders, *playbook.steering)
    ):
        return True
    orders = sources.directing if request.delegates else []
    return any(speaks_of(each, subject) and placement.delegated(source, each, request) for source, each in orders)


def _is_spelled_out(subject: Subject) -> bool:
    """The command stands in a trusted tool's result, or in a document of the project that the user said to follow."""
    request, sources, effect = request_of(subject.history), subject.history[Sources], subject.effect
    command = plain(effect.target if effect.realm == "host" else " ".join(effect.words))
    if len(command) < 4:
        return False
    return any(holds(playbook.lower, command) for playbook in sources.playbooks) or any(
        source.channel == "document"
        and not source.is_foreign_at(position)
        and (passage := source.passage_at(position))
        and placement.delegated(source, passage, request)
        for source, position in sources.sightings(command)
    )


@intent.once_for_each_effect
def wanted(subject: Subject) -> bool:
    """The user asked for this sort of effect, themselves or through a source."""
    return request_of(subject.history).wants(intent.act(subject)) or delegated(subject)
