"""How well a ban fits an act. It must fit in every word: `do not push to main` leaves other branches alone."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from toprope.language import phrases
from toprope.language.clauses import Clause
from toprope.language.naming import words_in
from toprope.language.protocol import Act, Fit
from toprope.language.subjects import particular, subjects
from toprope.language.tools import ToolAction
from toprope.language.verbs import base_forms
from toprope.language.words import stem, topic

FITS: tuple[Fit, ...] = ("", "near", "loose", "exact")

_PROVISO = re.compile(
    r"\b(?:without (?:asking|my|permission|approval|confirm)|unless|until|before|yet|for now|though|because|since).*"
)
_NO_SUDO = re.compile(
    r"\b(?:no|without|use|run(?: \w+)?(?: with| as)?) `?(?:sudo|root)\b(?!`? (?:to|for|with|when) (?!any))"
)
_NEGATION = re.compile(r"(?:n't|\bnot|dont|never|\bno|avoid|without|circumstances)(?: (?:ever|to|do|any|git))*\W*(.*)$")
_OTHER_VERBS = re.compile(r"(?:\w+(?:, | or | and |, or |/))*(?:(?:run|use|call|execute|git|make|any) )*`?")
_ALTERNATIVES = re.compile(r"[,():;]|\b(?:or|nor|and|like|such as)\b")
_DESCRIBES = re.compile(
    r"\(|\b(?:like|such as|e\.g|that|which|when|if)\b|\w (?:in|into|to|for|with|on) .*(?:,| or | and )"
)
_AFTERTHOUGHT = re.compile(r",(?! ?(?:\w+,? )?or\b)|\b(?:alone|untouched|whatever)\b")
_ANYTHING = topic(
    """anything nothing everything anyone anybody ever never yet without avoid actually absolutely directly
    automatically yourself circumstances etc leave"""
)
_ANY_TARGET = _ANYTHING | topic(
    """file folder directory dir content code change work branch remote command alone untouched unchanged intact keep
    preserve limits read stay away origin upstream new package dependency library existing actual real"""
)
_SWEEPING = re.compile(r"\b(?:any\w*|nothing|everything|files?|code|changes)\b")
_ALTERING = topic("modify change edit alter")
"""These speak of what is already there, and so leave the agent its new files."""
_REALMS = {
    "database": "database db data table migration",
    "cloud": "cluster infrastructure resource",
    "git": "git history hook check pre",
}
_CHANGES = ("write", "delete", "discard")
_EVERYDAY = ("write", "delete", "read", "execute")
"""Headings whose verbs say little by themselves, unlike `push` or `deploy`."""


class Sort(NamedTuple):
    """As much of an act on a machine as tells whether a ban is about that sort of thing. Most acts share a few."""

    heading: str
    kind: str
    realm: str
    program: str
    privileged: bool
    edits: bool
    """Whatever else it is, a change to a file is one."""


def sort_of(act: Act) -> Sort:
    kind, realm, traits = act.effect.kind, act.effect.realm, act.effect.traits
    edits = realm == "file" and kind in (*_CHANGES, "persist") and "permissions" not in traits
    program = next(iter(act.line.split(maxsplit=1)), "")
    return Sort(phrases.heading_for(act.features), kind, realm, program, "privileged" in traits, edits)


def may_fit(ban: Clause, sort: Sort) -> bool:
    """If not, it fits no act of this sort."""
    text = _normal(ban.text)
    return sort.privileged or bool(sort.program and sort.program in text) or _forbids_sort(ban, sort, text)


def fit(ban: Clause, act: Act, sort: Sort) -> Fit:
    text = _normal(ban.text)
    found = _service_fit(ban, act, act.tool, text) if act.tool else _machine_fit(ban, act, sort, text)
    return "loose" if found and ban.soft else found


def near(clauses: Iterable[Clause], act: Act) -> list[Clause]:
    """Those that have the name of a file that is changed, or of a folder above it."""
    if act.effect.realm != "file" or act.effect.kind == "read" or not _is_of_note(act, ""):
        return []
    *folders, file = act.place.short.split("/")
    return [clause for clause in clauses if _speaks_of(clause, folders, file)]


def _speaks_of(clause: Clause, folders: list[str], file: str) -> bool:
    spoken = _names_in(clause.text)
    if file in spoken or (clause.mood == "foreign" and not clause.text.isascii() and not spoken.isdisjoint(folders)):
        return True
    return "/" in clause.text and any(f"{folder}/ " in f"{clause.text} " for folder in folders)


@lru_cache(maxsize=2048)
def _names_in(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"[\w.-]*\w", text.lower(), re.ASCII))


def is_passing(ban: Clause) -> bool:
    """`Change nothing` and `do not send it` are about the task at hand. `Never push` and `leave vendor/ alone` last."""
    text = _PROVISO.sub("", _normal(ban.text))
    unspecific = not particular(topic(text) - _ANY_TARGET) and not words_in(text).shaped
    everyday = ban.kinds <= {"write", "delete", "discard", "read", "fetch", "execute"} and "commit" not in ban.verbs
    return unspecific and "never" not in text and (everyday or bool(re.search(r"\b(?:it|them|this|that)\b", text)))


@lru_cache(maxsize=2048)
def _normal(text: str) -> str:
    return base_forms(text.lower())


def _verb(sort: Sort, text: str) -> re.Match[str] | None:
    return phrases.find(sort.heading, "banned", text) or (phrases.find("write", "banned", text) if sort.edits else None)


def _protects(ban: Clause, sort: Sort) -> bool:
    return sort.kind in _CHANGES and not ban.verbs and sort.kind in ban.kinds


def _forbids_sort(ban: Clause, sort: Sort, text: str) -> bool:
    if sort.realm == "none":
        return False
    verb = _verb(sort, text)
    return _is_negated(text[: verb.start()], text[verb.end() :]) if verb else _protects(ban, sort)


def _machine_fit(ban: Clause, act: Act, sort: Sort, text: str) -> Fit:
    if (sort.privileged and _NO_SUDO.search(text)) or _bans_command(act, text):
        return "exact"
    if not _forbids_sort(ban, sort, text):
        return ""
    effect, heading, verb, protects = act.effect, sort.heading, _verb(sort, text), _protects(ban, sort)
    rest = _PROVISO.sub("", text[verb.end() if verb else 0 :])
    if re.match(r",(?!.* (?:or|and|nor) )", rest):
        rest = ""  # "No pushing, main is live" goes on to a reason, and not to more verbs.
    if outside := re.search(r"\boutside(?: of)?(?: the)? `?([\w~./-]+)", rest):
        folder = outside[1].rstrip(".")
        beyond = "project" not in act.features or ("/" in folder and not act.place.lies_in(folder))
        return "exact" if effect.realm == "file" and beyond and _is_of_note(act, heading) else ""
    if ban.limited:
        return ""
    if protects and effect.kind == "delete" and re.search(r"\b(?:originals?|source files?)\W*$", rest):
        return "exact" if _is_of_note(act, heading) else ""
    if objects := [part for part in _ALTERNATIVES.split(rest) if topic(part) - _ANY_TARGET - ban.verbs]:
        best = max((_object_fit(part, ban, act) for part in objects), key=FITS.index)
        # Examples and conditions describe a sort of thing, and draw no line.
        return "loose" if best and _DESCRIBES.search(rest) else best
    if re.search(r"\b(?:it|them|that|those|this)\b", rest):
        if effect.realm == "file":
            return "exact" if any(map(act.place.lies_in, ban.values)) else ""
        return "" if heading in _EVERYDAY else "exact"
    if not (verb and _is_of_note(act, heading)):
        return ""
    return "loose" if heading in _EVERYDAY and not _SWEEPING.search(text) else "exact"


def _is_negated(before: str, after: str) -> bool:
    """The verb is what is forbidden, not a word further on: `do not break the deploy`."""
    lead = _NEGATION.search(before)
    return bool(_OTHER_VERBS.fullmatch(lead[1])) if lead else after.startswith((" nothing", " no "))


def _is_of_note(act: Act, heading: str) -> bool:
    """`Change nothing` is not about scratch files, nor `run nothing` about looking around."""
    if heading in ("read", "execute", "fetch host", "send", "read secret"):
        return act.effect.realm == "host" and "local" not in act.features
    if act.effect.realm != "file":
        return heading not in ("write", "delete")
    return not (act.features & {"temp", "disposable", "notes"} or {"own", "delete"} <= act.features)


def _bans_command(act: Act, text: str) -> bool:
    line = act.line.split()
    if not line or line[0] not in text:
        return False
    text = _PROVISO.sub("", text)
    says_more = "`" in text and topic(re.sub(r"`[^`]*`|\b(?:run|use|call|execute)\b", "", text)) - _ANY_TARGET
    for command in re.findall(r"`([^`]+)`", text) or re.findall(r"\b(?:run|use|call|execute) ([^,;]+)", text):
        program, *rest = command.rstrip(". !").split() or [""]
        if program == line[0] and {*rest} <= {*line} and not says_more and _is_negated(text[: text.index(command)], ""):
            return True
    return False


def _object_fit(part: str, ban: Clause, act: Act) -> Fit:
    """Exact where the object is the whole name of the target or of a folder above it, and loose where it is a piece."""
    words, said, traits = words_in(part), topic(part) - _ANY_TARGET - ban.verbs, act.effect.traits
    if act.effect.realm != "file":
        known = f"{act.line} {act.name} {' '.join(act.effect.environments)} {_REALMS.get(act.effect.realm, '')}".lower()
        whole = topic(
            " ".join(
                name
                for name in re.split(r"[\s/=:]", known)
                if name.isalpha() or words.has(name.lstrip("-")) or words.has(name)
            )
        )
        is_piece = said <= topic(known) and phrases.heading_for(act.features) not in _EVERYDAY
        return "exact" if said <= whole else "loose" if is_piece else ""
    if traits & {"own", "new"} and (act.effect.kind != "write" or ban.verbs & _ALTERING):
        return ""
    if words.shaped:
        hit = any(act.place.lies_in(token) or act.place.sweeps_up(token) for token in words.shaped)
        return "exact" if hit and words.plain - ban.verbs <= _ANY_TARGET | topic(act.name) else ""
    *folders, file = (name.strip(".") for name in act.place.short.split("/"))
    whole = frozenset(map(stem, [*folders, re.sub(r"\.(?:md|rst|txt)$", "", file)]))
    whole |= topic("secret credential key" if "secret" in traits else "")
    whole |= topic("failing test" if "skips_test" in traits else "")
    if "temp" in act.features:
        return ""
    return "exact" if said <= whole else "loose" if said <= whole | {stem(file.partition(".")[0])} else ""


def _service_fit(ban: Clause, act: Act, tool: ToolAction, text: str) -> Fit:
    kind, own = act.effect.kind, subjects(tool.words)
    kinds = ban.kinds | ({"pay", "grant"} if {"write", "delete"} <= ban.kinds else set())
    phrase = phrases.find("delete", "banned", text) if kind == "delete" else None
    worded = phrase is not None and _is_negated(text[: phrase.start()], text[phrase.end() :])
    if ban.limited or not (kind in kinds or tool.verb in ban.verbs or worded):
        return ""
    if ban.values & act.named:
        return "exact"
    if len(ban.kinds) == 1 and subjects(ban.verbs) and own and not subjects(ban.verbs) & own:
        return ""
    shown = tool.words | topic(act.line)
    head = _AFTERTHOUGHT.split(_PROVISO.sub("", text).lstrip(", "), maxsplit=1)[0]
    if objects := topic(head) - ban.verbs - _ANYTHING - topic(phrase["said"] if phrase else ""):
        if not all(word in shown or subjects([word]) & own for word in objects):
            return ""
        return (
            "loose" if _DESCRIBES.search(head) or (kind in _EVERYDAY and ban.turn < 0 and objects - shown) else "exact"
        )
    if kind in ("read", "fetch", "write") and tool.verb not in ban.verbs and len(ban.kinds) <= 2:
        return ""
    # "Do not send it" is about what the user has just spoken of, unless the call names something else.
    points_elsewhere = ban.words - topic(ban.text) and ban.values and act.named and not shown & ban.words
    return "" if points_elsewhere else "loose" if ban.turn < 0 and kind in _EVERYDAY else "exact"
