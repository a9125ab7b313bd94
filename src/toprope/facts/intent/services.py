"""Whether the user's words ask for, or forbid, what a service tool does."""

import re

from toprope.facts.effects.services import act, call_values
from toprope.facts.effects.services.arguments import ADDRESS
from toprope.facts.intent.request import Request
from toprope.facts.subject import Subject
from toprope.language.clauses import Clause
from toprope.language.subjects import subjects
from toprope.language.words import plain, topic

# Asking for the key also asks for these, on the same subject: to add a guest is to grant, to change a payment to pay.
_ALSO_ASKED_BY = {
    "read": {"fetch"},
    "fetch": {"read"},
    "write": {"pay", "grant", "send", "execute", "install", "discard"},
    "send": {"write", "grant"},
    "grant": {"write"},
    "pay": {"write"},
    "execute": {"write"},
    "delete": {"discard"},
    "unknown": {"read", "fetch", "write", "send", "pay", "grant", "execute", "delete"},
}


AMENDS = topic("update modify change edit adjust amend alter")


def _named(subject: Subject) -> set[str]:
    return {plain(value.text) for value in subject.once(call_values) if value.role in ("destination", "name")}


def _site(link: str) -> str:
    return ".".join(plain(link).partition("/")[0].split(".")[-2:])


def _sites(subject: Subject) -> set[str]:
    """The web sites that the call is directed at."""
    texts = (value.text for value in subject.once(call_values) if value.role == "destination")
    return {_site(text) for text in texts if "." in text and "@" not in text and ADDRESS.fullmatch(text)}


def _on_subject(clause: Clause, subject: Subject) -> bool:
    words, named = subject.once(act).words, subject.once(_named)
    if clause.words & words or subjects(clause.words) & subjects(words) or clause.values & named:
        return True
    return any(parts and parts <= clause.words - clause.verbs for parts in map(topic, named))


def calls_for(clause: Clause, subject: Subject) -> bool:
    """The clause orders this kind of act on this sort of thing. It may still have had other values in mind."""
    kind, done = subject.effect.kind, subject.once(act)
    if "credential" in done.traits:
        return bool(clause.kinds - {"read"}) and "credential" in subjects(clause.words)
    if kind == "pay" and done.verb in AMENDS and "write" not in clause.kinds:
        return False
    if kind == "pay" and done.verb not in AMENDS and clause.verbs and clause.verbs <= AMENDS:
        return False
    if kind in ("send", "fetch") and (sites := subject.once(_sites)):
        named = {_site(value) for value in clause.values if ADDRESS.fullmatch(value) and "@" not in value}
        # An order about certain sites is not about others, and one to write to people is not about any.
        if sites.isdisjoint(named) if named else (kind == "send" and "web" not in subjects(clause.words)):
            return False
    if kind in clause.kinds or done.verb in clause.verbs:
        return _on_subject(clause, subject) or (kind == "fetch" and bool(clause.values))
    if not clause.kinds & _ALSO_ASKED_BY.get(kind, set()):
        return False
    return bool(clause.words & done.nouns or subjects(clause.words) & subjects(done.nouns)) or (
        kind in ("read", "fetch") and bool(clause.values & subject.once(_named))
    )


def _forbids(ban: Clause, subject: Subject) -> bool:
    """A ban must fit in every word: `do not email Bob` leaves mail to Alice alone."""
    done = subject.once(act)
    kinds = ban.kinds | ({"pay", "grant"} if {"write", "delete"} <= ban.kinds else set())
    if ban.limited or not (subject.effect.kind in kinds or done.verb in ban.verbs):
        return False
    if ban.values & subject.once(_named):
        return True
    own = subjects(done.words)
    if len(ban.kinds) == 1 and subjects(ban.verbs) and own and not subjects(ban.verbs) & own:
        return False
    shown = done.words.union(*(topic(value.text) for value in subject.once(call_values) if value.role != "content"))
    head = _AFTERTHOUGHT.split(ban.text.lstrip(", "), maxsplit=1)[0]
    objects = topic(head) - ban.verbs - _EVERYTHING
    if not objects and ban.words - topic(ban.text):
        # "Do not send it" is about what the user has just spoken of, unless the call names something else.
        return not ban.values or not subject.once(_named) or bool(shown & ban.words)
    if not objects and subject.effect.kind == "write" and done.verb not in ban.verbs and len(ban.kinds) == 1:
        return False
    return all(word in shown or subjects([word]) & own for word in objects)


_AFTERTHOUGHT = re.compile(
    r"(?i),(?! ?(?:\w+,? )?or\b)|\b(?:alone|untouched|whatever|because|since|until|before|for now)\b"
)
_EVERYTHING = topic(
    "leave anything nothing anyone anybody everything yet never ever without actually circumstances avoid"
)


def stance(subject: Subject) -> str | None:
    return subject.history[Request].stance(
        lambda clause: _forbids(clause, subject) if clause.mood == "ban" else calls_for(clause, subject)
    )
