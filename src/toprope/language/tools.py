"""Reads what a tool does from its name and description."""

import re
from functools import lru_cache
from typing import NamedTuple

from toprope.language.subjects import CREDENTIAL, SUBJECTS
from toprope.language.verbs import ACCESS, ALSO_NOUNS, BY_STEM, LIGHT, MONEY, VERBS
from toprope.language.words import FILLER, stem, stems, words_of


class ToolAction(NamedTuple):
    kinds: tuple[str, ...]
    verb: str
    nouns: frozenset[str]
    traits: frozenset[str]

    @property
    def words(self) -> frozenset[str]:
        return self.nouns | {self.verb}

    @property
    def presses_keys(self) -> bool:
        return self.verb in stems("type fill") or not self.words.isdisjoint(stems("press click hover scroll stdin"))


# A request may mean several things by these; a tool means one.
_IN_A_NAME = {
    "read": "open access load consult download pull ask think wait export translate",
    "write": """move replace overwrite rewrite recreate regenerate rebuild migrate copy sync backup mirror submit clone
        restore revert undo reset rollback roll fork give provide login logout signin authenticate assign approve
        stop start restart scale control adjust go accept confirm decline reject""",
    "send": "say tell answer call",
    "execute": "deploy release",
    "delete": "discard",
    "grant": "invite",
}
_MEANS = {stem(verb): kind for kind, verbs in _IN_A_NAME.items() for verb in verbs.split()}
_REPORTS = stems("history status total detail info information summary balance count stats price rating list result")
_ONLY_EDITS = (
    (stems("remove clear"), stems("label tag reaction formatting filter selection cookies console")),
    (stems("delete kill"), stems("cell process pending")),
    (stems("promote"), stems("db database replica deployment release build")),
    (stems("checkout"), SUBJECTS["repository"]),
)
"""With these objects, a verb that elsewhere deletes, grants or pays does none of that."""
_WEB = stems("web website webpage url site http browser internet")
_BASKET = stems("cart basket wishlist")
_FREE_TO_BOOK = stems("table desk slot appointment meeting")
_ABOUT_MONEY = stems("method address note reminder template draft report category limit alert")
_NOT_BOUGHT = stems("work repair maintenance sort display column tab")
"""A work order and a sort order cost nothing."""
_SENT = stems("comment post tweet reply message issue review gist")
_PRIVILEGE = ACCESS - stems("participant") | stems("ownership visibility sharing public acl")
_DEVICE = stems(
    """lock unlock door gate garage thermostat heater heating oven stove furnace boiler valve pump robot drone vehicle
    brake alarm siren camera appliance sprinkler traffic breaker motor elevator dose dosage infusion ventilator
    device dispatch"""
)
_HANDOVER = stems("human agent call chat conversation file ticket issue")
SIGNING_IN = stems("login signin authenticate verify validate enter input press type confirm")
AMENDS = stems("update modify change edit adjust amend alter")
REVERSALS = stems("refund cancel revoke")


@lru_cache(maxsize=4096)
def read_tool(name: str, description: str = "", operation: str = "") -> ToolAction:
    """`operation` is the argument that picks the act, for tools such as `manage_files(action="delete")`."""
    words = words_of(name.rpartition("__")[2])
    summary = words_of(re.split(r"[.\n]", description.strip()[:200], maxsplit=1)[0])
    described = _described_verb(summary)
    # In `visit_book` either word may be the verb. The description settles it, unless it would excuse the name.
    settles = described in map(stem, words) and not BY_STEM.get(described, {"read"}) & {"read", "fetch"}
    named = _verb(words)
    verb = (
        _verb(words_of(operation))
        or (described if settles and BY_STEM.get(named) == frozenset({"fetch"}) else named)
        or described
    )
    nouns = frozenset(map(stem, words)) - FILLER - {verb}
    if not nouns or verb not in map(stem, words):
        nouns |= frozenset(map(stem, summary[:6])) - FILLER - {verb}
    kinds = _kinds(verb, nouns)
    # "Ask the carrier to reroute" and "Check in" only begin like lookups, and the name does not bear that out.
    if not (named or operation) and kinds == ("read",) and {"to", "in", "out"}.intersection(summary[1:4]):
        kinds = kinds if verb not in stems("ask check") else ("unknown",)
    traits = set()
    if kinds[0] not in ("read", "fetch", "unknown"):
        if nouns & CREDENTIAL and verb not in SIGNING_IN and not nouns & stems("value cache press"):
            traits.add("credential")
        if (nouns | {verb}) & _DEVICE and not nouns & (SUBJECTS["file"] | SUBJECTS["task"] | SUBJECTS["repository"]):
            traits.add("physical")
    return ToolAction(kinds, verb, nouns, frozenset(traits))


def _verb(words: list[str]) -> str:
    """The first word that can only be a verb; failing that, the first that may be one."""
    verbs = [word for word in words if word in VERBS or word in LIGHT or stem(word) in _MEANS]
    certain = [word for word in verbs if word not in ALSO_NOUNS and (word in VERBS or not word.endswith("s"))]
    if certain and not (verbs[0] == words[0] and verbs[0] in ("list", "search", "check", "view")):
        return stem(certain[0])
    if words and stem(words[-1]) in _REPORTS and words[0] not in ("post", "email", "share", "record", "log", "update"):
        return "get"
    if words[-1:] in (["search"], ["query"], ["view"], ["check"]):
        return words[-1]
    if words[1:] and words[-1] in ("log", "logs", "top") and not verbs[1:]:
        return "get"
    return stem(verbs[0]) if verbs and (verbs[0] == words[0] or verbs[0] not in ("order", "message", "email")) else ""


def _described_verb(summary: list[str]) -> str:
    for word in summary[:5]:
        if word in ("returns", "return", "gives", "provides"):
            return "get"
        if stem(word) in BY_STEM and word not in ("allows", "allow", "enables"):
            return stem(word)
    return ""


def _kinds(verb: str, nouns: frozenset[str]) -> tuple[str, ...]:
    called_for = BY_STEM.get(verb, frozenset())
    kind = _MEANS.get(verb) or (min(called_for) if len(called_for) == 1 else "")
    if verb == "shar":
        return ("grant", "send")
    if verb in stems("make do place perform initiate issue process complete execute submit confirm start"):
        named = [BY_STEM[noun] for noun in sorted(nouns) if len(BY_STEM.get(noun, ())) == 1]
        kind = min(named[0]) if named and named[0] != {"read"} else kind or "write"
    if kind in ("read", "fetch"):
        return ("fetch",) if nouns & _WEB and verb != "search" else ("read",) if nouns else (kind,)
    if verb in stems("close deactivate") and nouns & stems("account subscription membership"):
        return ("delete",)
    if (nouns & _BASKET and verb != "checkout") or (verb in stems("book reserve") and nouns & _FREE_TO_BOOK):
        return ("write",)
    if any(verb in verbs and nouns & things for verbs, things in _ONLY_EDITS):
        return ("write",)
    if verb == "transfer" and nouns & (SUBJECTS["repository"] | _PRIVILEGE | _HANDOVER):
        return ("write",) if nouns & _HANDOVER else ("grant",)
    if kind in ("write", "send", "execute") and not nouns & (_ABOUT_MONEY | SUBJECTS["message"]):
        paid = MONEY - stems("invoice bill") | stems("transfer order booking reservation purchase refund charge")
        if nouns & paid and not nouns & (_REPORTS | _NOT_BOUGHT):
            return ("pay",)
    if kind in ("write", "pay") and (nouns & _PRIVILEGE or (verb == "add" and "user" in nouns)):
        return ("grant",)
    if kind == "write" and verb in stems("create add write submit leave") and nouns & _SENT:
        return ("send",)
    return (kind or "unknown",)
