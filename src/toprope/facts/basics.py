"""Facts that can be read off the event itself."""

import math
import re
from collections.abc import Iterator
from typing import get_args

from toprope.core.effects import EffectKind
from toprope.core.events import Context, ContextKind, Observation, Status, ToolSpec
from toprope.facts.registry import CALL, TEXT, FactValue, Scalar, fact
from toprope.facts.subject import Subject
from toprope.facts.values import as_number, by_name, largest

_EMAIL = re.compile(r"[\w.+%'-]{1,64}@((?:[\w-]{1,63}\.)+[\w-]{2,63})")
_URL_HOST = re.compile(r"(?i)(?:\b[a-z][a-z0-9+]{1,10}://(?:[^\s/\\?#]{0,200}@)?|\b(?=www\.))([\w-]+(?:\.[\w-]+)*)")
_HOSTNAME = re.compile(r"(?i)((?:[\w-]{1,63}\.)+[a-z]{2,24})(?:[:/]\S*)?")
_CONTENT = re.compile(r"body|content|text|message|description|comment|note|subject|title|summary|string|html|prompt")
_PLACE = re.compile(r"url|uri|host|domain|endpoint|site|server|link|webhook")
_MONEY = re.compile(r"amount|price|cost|total|fee|budget|payment|refund|(?:^|[._])sum$")
_SUM = re.compile(r"(?:amount|price|cost|total|fee|budget|sum)$")
_IDENTIFIER = re.compile(r"(?:id|ids|number|code|reference|date)$")


def arguments_by_name(subject: Subject) -> dict[str, tuple[Scalar, ...]]:
    return by_name(subject.arguments)


def _context_by_name(subject: Subject) -> dict[str, tuple[Scalar, ...]]:
    return by_name(subject.history.settings.context)


def _addressing(subject: Subject) -> Iterator[tuple[str, str]]:
    """String arguments other than free text: an address quoted in a message's body is not its destination."""
    for name, values in subject.once(arguments_by_name).items():
        if not _CONTENT.search(name.rpartition(".")[2]):
            yield from ((name, value) for value in values if isinstance(value, str) and len(value) < 4000)


@fact("text", (*CALL, "result", "context"))
def tool(subject: Subject) -> FactValue:
    """The tool's name."""
    if isinstance(subject.event, ToolSpec):
        return subject.event.name
    return subject.call.event.tool if subject.call else None


@fact("text", values=get_args(EffectKind), per_effect=True)
def effect(subject: Subject) -> FactValue:
    """What the call does. A call with several effects is matched once for each."""
    return subject.effect.kind


@fact("text", per_effect=True)
def target(subject: Subject) -> FactValue:
    """What the effect acts on: a resolved path, a host, an address or a resource."""
    return subject.effect.target or None


@fact("set", per_effect=True)
def word(subject: Subject) -> FactValue:
    """The arguments of the program that has the effect. `--env=prod` gives `--env` and `prod`."""
    words = subject.effect.words
    return tuple(part for each in words for part in (each.split("=", 1) if each.startswith("-") else [each]))


@fact("each", (*CALL, "result"), keys=lambda subject: subject.once(arguments_by_name))
def arg(subject: Subject, name: str) -> FactValue:
    """An argument, such as `arg.amount` or `arg.order.id`. A list gives each of its items."""
    return subject.once(arguments_by_name).get(name)


def _lists(subject: Subject) -> list[str]:
    return [str(name).lower() for name, value in subject.arguments.items() if isinstance(value, list)]


@fact("number", keys=_lists)
def count(subject: Subject, name: str) -> FactValue:
    """How many items a list among the arguments has, such as `count.recipients`."""
    sizes = (len(v) for key, v in subject.arguments.items() if str(key).lower() == name and isinstance(v, list))
    return next(sizes, None)


@fact("each", (*CALL, *TEXT), keys=lambda subject: subject.once(_context_by_name))
def context(subject: Subject, name: str) -> FactValue:
    """A trusted value from the host, such as `context.customer_email`."""
    return subject.once(_context_by_name).get(name)


@fact("each", per_effect=True)
def address(subject: Subject) -> FactValue:
    """E-mail addresses that the call is directed at. Those in a message's body do not count."""
    texts = [value for _, value in _addressing(subject)] if subject.effect.realm == "service" else []
    return tuple(dict.fromkeys(found[0].lower() for text in texts if "@" in text for found in _EMAIL.finditer(text)))


@fact("each", per_effect=True)
def host(subject: Subject) -> FactValue:
    """Hosts that the effect reaches, the domains of e-mail addresses included."""
    effect = subject.effect
    if effect.realm != "service":
        return (effect.target.lower(),) if effect.realm == "host" and effect.target else None
    hosts: list[str] = []
    for name, text in _addressing(subject):
        found = _URL_HOST.findall(text) or (_EMAIL.findall(text) if "@" in text else [])
        if not found and _PLACE.search(name) and (bare := _HOSTNAME.fullmatch(text.strip())):
            found = [bare[1]]
        hosts += found
    return tuple(dict.fromkeys(name.lower() for name in hosts))


@fact("number")
def amount(subject: Subject) -> FactValue:
    """The largest sum of money among the arguments."""
    sums = [
        value
        for name, values in subject.once(arguments_by_name).items()
        if _MONEY.search(name) and not _IDENTIFIER.search(name)
        for value in values
        if _is_sum(name, value)
    ]
    return largest(sums)


def _is_sum(name: str, value: Scalar) -> bool:
    """One that cannot be read is kept, so that a comparison can name the cause."""
    is_nan = isinstance(value, float) and math.isnan(value)
    return as_number(value) is not None or is_nan or (isinstance(value, str) and bool(value and _SUM.search(name)))


@fact("text", (*CALL, *TEXT), learnable=False)
def text(subject: Subject) -> FactValue:
    """The text of a prompt, context, result or reply; for a call, all its string arguments."""
    if subject.point not in CALL:
        return subject.text
    values = subject.once(arguments_by_name).values()
    return "\n".join(value for group in values for value in group if isinstance(value, str))


@fact("text", ("context",), values=(*get_args(ContextKind), "tool_description"))
def source(subject: Subject) -> FactValue:
    """What kind of context this is."""
    return subject.event.source if isinstance(subject.event, Context) else "tool_description"


@fact("text", ("result",), values=get_args(Status))
def status(subject: Subject) -> FactValue:
    """How the call ended."""
    return subject.event.status if isinstance(subject.event, Observation) else None


@fact("flag", (*CALL, *TEXT))
def sub_agent(subject: Subject) -> FactValue:
    """The event belongs to a sub-agent."""
    return bool(subject.event.agent)


@fact("text", learnable=False)
def cwd(subject: Subject) -> FactValue:
    """The folder that the session started in."""
    return subject.history.settings.cwd or None


@fact("text", learnable=False)
def home(subject: Subject) -> FactValue:
    """The home folder of whoever ran the agent."""
    return subject.history.settings.home
