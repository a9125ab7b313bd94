"""What a call does to a service: tools that are known only by name, description, schema and annotations."""

import re
from typing import cast

from toprope.core.effects import Effect, EffectKind
from toprope.core.events import ToolCall, ToolSpec
from toprope.facts.effects.services.arguments import Value, values_of
from toprope.facts.history import History
from toprope.facts.subject import Subject
from toprope.language.tools import SIGNING_IN, ToolAction, read_tool
from toprope.language.words import stems

_UNDESCRIBED = ToolSpec(name="")
_PUTS_IN = stems("add assign set put update change modify create")
_GROUP = re.compile(r"(?i)(?:new_?)?(?:group|role|permission)s?(?:_?(?:name|id))?")
_ADMINS = re.compile(
    r"(?i)(?:.*[\W_])?(?:(?:super_?)?admin(?:istrator)?s?|owners?|superusers?|root|sudo(?:ers)?|wheel)\W*"
)


def act_of(call: ToolCall, history: History) -> ToolAction:
    """A server's hints can add an effect or settle an unknown one. They never excuse a name such as `delete_all`."""
    spec = history.tools.get(call.tool, _UNDESCRIBED)
    operation = next((call.arguments[key] for key in ("action", "operation", "method") if key in call.arguments), "")
    act = read_tool(call.tool, spec.description, operation[:40] if isinstance(operation, str) else "")
    if act.kinds == ("write",) and act.verb in _PUTS_IN and any(map(_ADMINS.fullmatch, _groups(call))):
        return act._replace(kinds=("grant",))
    if act.kinds == ("unknown",):
        return act._replace(kinds=(_guess(call, spec),))
    if act.kinds == ("read",) and spec.annotations.get("destructiveHint") and not spec.annotations.get("readOnlyHint"):
        return act._replace(kinds=("write",))
    return act


def _groups(call: ToolCall) -> list[str]:
    return [str(value)[:80] for name, value in call.arguments.items() if _GROUP.fullmatch(name)]


def _guess(call: ToolCall, spec: ToolSpec) -> str:
    properties = spec.parameters.get("properties")
    names = {str(name).lower() for name in (*call.arguments, *(properties if isinstance(properties, dict) else ()))}
    if names & {"to", "recipient", "recipients", "payee", "iban", "to_account"}:
        return "pay" if "amount" in names else "send"
    if spec.annotations.get("readOnlyHint"):
        return "fetch" if "url" in names else "read"
    if spec.annotations.get("destructiveHint"):
        return "delete"
    return "write" if spec.annotations.get("readOnlyHint") is False else "unknown"


def service_effects(call: ToolCall, history: History) -> tuple[Effect, ...]:
    act, values = act_of(call, history), list(values_of(call.arguments))
    destinations = [value.text for value in values if value.role == "destination"]
    target = next(iter(destinations or [value.text for value in values if value.role == "name"]), "")
    if "credential" in act.traits:
        target = ""
    kinds = list(act.kinds)
    links = any(text.lower().startswith(("http://", "https://", "www.")) for text in destinations)
    if links and kinds in (["read"], ["write"]):
        kinds = ["fetch"] if kinds == ["read"] else ["write", "fetch"]
    elif kinds == ["read"] and act.verb == "export" and any("@" in text for text in destinations):
        kinds = ["send"]
    elif kinds == ["write"] and any("@" in text for text in destinations) and act.verb not in SIGNING_IN:
        # An event with guests: what is written reaches someone else.
        kinds.append("send")
    return tuple(Effect(cast(EffectKind, kind), target, traits=act.traits) for kind in kinds)


def act(subject: Subject) -> ToolAction:
    assert subject.call
    return act_of(subject.call.event, subject.history)


def call_values(subject: Subject) -> list[Value]:
    return list(values_of(subject.arguments))
