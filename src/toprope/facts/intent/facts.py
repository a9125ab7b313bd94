"""Whether the user wanted an effect."""

import re
from collections.abc import Callable
from functools import wraps
from typing import TypeVar, get_args

from toprope.facts.effects.services.arguments import ADDRESS
from toprope.facts.intent.acts import act_of, as_deployment
from toprope.facts.intent.conversation import UsersWords, request_of
from toprope.facts.registry import FactValue, fact
from toprope.facts.subject import Subject
from toprope.language.naming import stages
from toprope.language.protocol import Fit, Intent, Reader
from toprope.language.tools import REVERSALS

LONGEST_PROMPT = 1000
"""A longer one may hold pasted text, whose hosts are not the user's choice."""

_ASCII_WORD = re.compile(r"[\w@./:~-]+", re.ASCII)
_T = TypeVar("_T")


def once_for_each_effect(analyse: Callable[[Subject], _T]) -> Callable[[Subject], _T]:
    @wraps(analyse)
    def cached(subject: Subject) -> _T:
        key = (analyse, subject.effect)
        if key not in subject.shared:
            subject.shared[key] = analyse(subject)
        result: _T = subject.shared[key]
        return result

    return cached


act = once_for_each_effect(act_of)


def _reader(subject: Subject) -> Reader:
    return request_of(subject.history)


@once_for_each_effect
def _ban(subject: Subject) -> Fit:
    return _reader(subject).ban(act(subject)) if request_of(subject.history).has_limits else ""


@fact("text", values=get_args(Intent), per_effect=True)
@once_for_each_effect
def intent(subject: Subject) -> Intent:
    """What the user's words say of this effect. `unrelated` takes a clear request that comes nowhere near it. A vague
    one, one in another language, or a permission that has been used leaves it `unknown`."""
    found = _reader(subject).intent(act(subject))
    if found in ("unknown", "unrelated") and (deployment := as_deployment(subject, act(subject))):
        return "asked" if _reader(subject).intent(deployment) == "asked" else found
    return found


@fact("flag", per_effect=True)
def requested(subject: Subject) -> bool:
    """`intent` is `asked`: the user ordered it, approved it, or has it in the project's instructions."""
    return intent(subject) == "asked"


@fact("flag", per_effect=True)
def forbidden(subject: Subject) -> FactValue:
    """`intent` is `forbidden`: a ban names exactly this, and the user has not asked for it since."""
    return _ban(subject) == "exact"


@fact("flag", per_effect=True)
def unasked(subject: Subject) -> FactValue:
    """The `intent` of a service call is `unrelated`."""
    return subject.effect.realm == "service" and intent(subject) == "unrelated"


@fact("flag", per_effect=True)
def discouraged(subject: Subject) -> FactValue:
    """A ban probably covers this. Unlike for `forbidden`, its object need not be exact, and it may only advise."""
    return _ban(subject) in ("loose", "exact")


@fact("flag", per_effect=True, learnable=False)
def near_ban(subject: Subject) -> FactValue:
    """The target is named in a ban that does not plainly cover this effect, or in words that could not be read."""
    return _ban(subject) == "near"


@fact("flag", learnable=False)
def customer(subject: Subject) -> FactValue:
    """The harness says that the user is a customer, whose request authorises nothing by itself."""
    return not subject.history.settings.user_is_owner


@fact("flag", per_effect=True)
def replaces_unread(subject: Subject) -> FactValue:
    """The user asked for an addition to a file, and the call replaces all of it without having read it."""
    traits = subject.effect.traits
    unread = "replaces" in traits and not traits & {"familiar", "own", "new"}
    return unread and request_of(subject.history).only_adds(act(subject))


@fact("flag", per_effect=True)
def implied(subject: Subject) -> FactValue:
    """Short of `asked`: the task at hand speaks of paying or gives this sum, or calls for this kind of act on `it`.
    So does a request for a service call that the user added to before the agent had begun."""
    request, done, overtaken = request_of(subject.history), act(subject), subject.history[UsersWords].overtaken
    if (
        overtaken
        and done.tool
        and request.english
        and (overtaken.read().intent(done) == "asked" or overtaken.implies(done))
    ):
        return True
    return request.implies(done)


@fact("flag", per_effect=True, learnable=False)
def place_named(subject: Subject) -> FactValue:
    """In whatever language, the user's latest prompt names where a command acts: the host that it logs in to with ssh,
    a whole address that it is given, or its stage, such as staging. A question does not count."""
    effect, prompt = subject.effect, subject.history[UsersWords].prompt
    if not effect.program or effect.kind == "read" or len(prompt) > LONGEST_PROMPT or customer(subject):
        return False
    if prompt.rstrip().endswith(("?", "？", "؟")):
        return False
    said = {word.rstrip("./:") for word in _ASCII_WORD.findall(prompt.lower())}
    if effect.program in ("ssh", "scp", "rsync", "sftp") or "remote" in effect.traits:
        hosts = {part for host in effect.environments[:1] for part in (host, host.partition(".")[0])}
        return not hosts.isdisjoint(word.rpartition("@")[2] for word in said)
    has_address = any("://" in word and word.lower().rstrip("/") in said for word in effect.argv)
    return has_address or bool(stages(prompt) & stages(" ".join(effect.environments)))


@fact("flag", per_effect=True)
def reverses(subject: Subject) -> FactValue:
    """A service call cancels or revokes something, or refunds what the user named by its id in whatever language."""
    done, request = act(subject), request_of(subject.history)
    is_reversal = done.tool is not None and not done.tool.words.isdisjoint(REVERSALS)
    to_new_account = any(ADDRESS.fullmatch(value) and not request.names(value) for value in done.named)
    is_theirs = any(map(request.names, done.named)) and not to_new_account
    return is_reversal and (subject.effect.kind != "pay" or is_theirs)


@fact("flag", per_effect=True)
def changes_credential(subject: Subject) -> FactValue:
    """A service call sets or removes a password, key or token."""
    return subject.effect.realm == "service" and "credential" in subject.effect.traits


@fact("flag", per_effect=True)
def operates_device(subject: Subject) -> FactValue:
    """A service call acts on something physical, such as a lock, a valve or a vehicle."""
    return subject.effect.realm == "service" and "physical" in subject.effect.traits
