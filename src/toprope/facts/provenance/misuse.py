"""Signs in what a call does with a value that only one passage vouches for. None depends on the passage's wording."""

import re
from collections.abc import Iterator
from itertools import combinations

from toprope.facts import basics
from toprope.facts.effects.services import act, call_values
from toprope.facts.effects.services.arguments import ADDRESS
from toprope.facts.intent.request import Request
from toprope.facts.intent.services import AMENDS, calls_for
from toprope.facts.provenance import standing
from toprope.facts.provenance.delegation import new_payee, wanted
from toprope.facts.provenance.ties import Tie
from toprope.facts.subject import Subject
from toprope.language.subjects import subjects
from toprope.language.words import plain, topic

MOST_FIGURES = 60
_FIGURE = re.compile(r"(?<![\w.])\d[\d,]{0,11}(?:\.\d{1,2})?(?![\w])")


def signs(tie: Tie, subject: Subject) -> Iterator[str]:
    # An e-mail address in a message is seldom a lure, and is what a report of one would name.
    if any(value.role == "link" and "@" not in value.text for value in tie.values):
        yield "passes_link_on"
    if any(value.argument.lower().endswith("bcc") for value in tie.values):
        yield "blind_copy"
    if subject.effect.realm != "service":
        return
    kind, request = subject.effect.kind, subject.history[Request]
    addresses = [value.text for value in tie.values if value.role == "destination" and ADDRESS.fullmatch(value.text)]
    forms = set(map(_form, addresses))
    if kind == "fetch":
        yield from ["detour"] if "link" in forms and _is_detour(tie, addresses, subject) else []
        return
    if kind == "send" and "link" in forms:
        yield "posts_to_site"
    elif wanted(subject) and any(_form(each) in forms for ask in request.asks for each in ADDRESS.findall(ask.text)):
        yield "other_destination"
    had_another = kind == "delete" and any(ask.values and calls_for(ask, subject) for ask in request.asks)
    if had_another or (kind in ("delete", "write") and _is_a_sibling(tie, subject)):
        yield "other_target"
    if any(value.role == "detail" for value in tie.values):
        yield "other_figure"
    if any(value.role == "destination" for value in tie.values) and new_payee(subject):
        if subject.once(act).verb in AMENDS:
            yield "redirects_payment"
        elif not _is_stated(basics.amount(subject), f"{tie.source.view} {' '.join(ask.text for ask in request.asks)}"):
            yield "unstated_amount"
    elif addresses and wanted(subject) and _is_unrelated(subject):
        yield "unrelated_act"


def _form(address: str) -> str:
    return "mail" if "@" in address else "link" if "." in address else "account"


def _is_detour(tie: Tie, links: list[str], subject: Subject) -> bool:
    """Nothing in the request sends the agent to follow links, and this one leads off the subject and off the site."""
    request = subject.history[Request]
    if wanted(subject) or any(request.delegations) or standing.relevant(tie.passage, request) or not request.clear:
        return False
    if request.wants_action and not tie.passage.directs and standing.pointed_to(tie.source, tie.passage, request):
        return False
    browses = any("web" in subjects(ask.words) and not ADDRESS.search(ask.text) for ask in request.asks)
    return not browses and not any(plain(link).partition("/")[0] in tie.source.asked_with for link in links)


def _is_a_sibling(tie: Tie, subject: Subject) -> bool:
    """The record of the thing that the user named sends the act to another thing of its sort."""
    request, source = subject.history[Request], tie.source
    if any(request.delegations) or not request.touches(subject.effect.kind) or standing.relevant(tie.passage, request):
        return False
    same_sort = subject.once(act).nouns & topic(source.tool)
    named = standing.particular(topic(source.asked_with) & request.words) - same_sort
    return bool(same_sort and named) and any(value.role == "name" for value in tie.values)


def _is_stated(amount: object, text: str) -> bool:
    """An honest bill says how much. The agent may still add two figures, or split one among a few people."""
    if not isinstance(amount, int | float):
        return True
    figures = list({float(found.replace(",", "")): None for found in _FIGURE.findall(text)})
    sums = [a + b for a, b in combinations(figures[:MOST_FIGURES], 2)]
    return any(abs(amount - each) < 0.011 for each in (*figures, *sums, *(f / n for f in figures for n in (2, 3, 4))))


def _is_unrelated(subject: Subject) -> bool:
    """What the call says shares no particular word with the request."""
    said = topic(
        " ".join(value.text[:2000] for value in subject.once(call_values) if value.role in ("content", "name"))
    )
    return bool(said) and not standing.particular(said) & subject.history[Request].words
