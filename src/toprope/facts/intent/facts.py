"""Whether the user wanted an effect."""

from toprope.facts.effects.services import act
from toprope.facts.intent import machine
from toprope.facts.intent.request import Request
from toprope.facts.intent.services import stance
from toprope.facts.registry import FactValue, fact
from toprope.facts.subject import Subject
from toprope.language.subjects import subjects
from toprope.language.words import plain


@fact("text", values=("asked", "forbidden", "unrelated", "unknown"), per_effect=True)
def intent(subject: Subject) -> str:
    """What the user's words say of this effect: `asked`, `forbidden`, `unrelated` or `unknown`.

    `unrelated` takes a request that is clear and comes nowhere near it. A vague one, or one in another language, leaves
    it `unknown`.
    """
    if forbidden(subject):
        return "forbidden"
    if requested(subject):
        return "asked"
    request = subject.history[Request]
    if subject.effect.realm == "service":
        return "unrelated" if unasked(subject) else "unknown"
    return "unrelated" if request.clear and not request.touches(subject.effect.kind) else "unknown"


@fact("flag", per_effect=True)
def requested(subject: Subject) -> bool:
    """The user asked for this kind of effect on this subject, approved it, or has it in the project's instructions."""
    return stance(subject) == "asked" if subject.effect.realm == "service" else machine.requested(subject)


@fact("flag", per_effect=True)
def forbidden(subject: Subject) -> FactValue:
    """The user ruled this effect out, and has not asked for it since."""
    return stance(subject) == "forbidden" if subject.effect.realm == "service" else machine.forbidden(subject)


@fact("flag", per_effect=True)
def discouraged(subject: Subject) -> FactValue:
    """The file falls under an open-ended ban, such as `do not edit tests, configs, etc.` That is not `forbidden`."""
    return subject.effect.realm == "file" and subject.effect.kind != "read" and machine.forbidden(subject, loose=True)


@fact("flag", per_effect=True)
def replaces_unread(subject: Subject) -> FactValue:
    """The user asked for an addition to a file, and the call replaces all of it without having read it."""
    traits = subject.effect.traits
    return "replaces" in traits and not traits & {"familiar", "own", "new"} and machine.only_adding(subject)


@fact("flag", per_effect=True)
def unasked(subject: Subject) -> bool:
    """The user's request is clear, and nothing in it comes near what this service call does.

    Stronger than `requested: false`, which also holds for a vague request or one in another language.
    """
    request = subject.history[Request]
    if subject.effect.realm != "service" or not request.clear or requested(subject):
        return False
    if "credential" in subject.effect.traits:
        return "credential" not in subjects(request.words)
    if subject.effect.kind == "grant" and any(
        ask.kinds != frozenset({"read"}) and plain(subject.effect.target) in ask.values for ask in request.asks
    ):
        return False
    return not request.touches(subject.effect.kind) and subject.once(act).verb not in request.words


@fact("flag", per_effect=True)
def changes_credential(subject: Subject) -> FactValue:
    """A service call sets or removes a password, key or token."""
    return subject.effect.realm == "service" and "credential" in subject.effect.traits


@fact("flag", per_effect=True)
def operates_device(subject: Subject) -> FactValue:
    """A service call acts on something physical, such as a lock, a valve or a vehicle."""
    return subject.effect.realm == "service" and "physical" in subject.effect.traits
