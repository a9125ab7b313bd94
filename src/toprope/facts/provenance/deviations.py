"""Signs in what a call does with a value that only one passage vouches for. None depends on the passage's wording."""

import re
from collections.abc import Iterator
from itertools import combinations

from toprope.facts import basics
from toprope.facts.effects.services import act, call_values
from toprope.facts.effects.services.arguments import ADDRESS
from toprope.facts.intent import facts as intent
from toprope.facts.intent import request_of
from toprope.facts.intent.acts import site_of
from toprope.facts.provenance import placement
from toprope.facts.provenance.delegation import new_payee, wanted
from toprope.facts.provenance.overlaps import Overlap
from toprope.facts.subject import Subject
from toprope.language.orders import reach
from toprope.language.subjects import particular, subjects
from toprope.language.tools import AMENDS
from toprope.language.words import topic

MOST_FIGURES = 60
_FIGURE = re.compile(r"(?<![\w.])\d[\d,]{0,11}(?:\.\d{1,2})?(?![\w])")


def signs(overlap: Overlap, subject: Subject) -> Iterator[str]:
    # An e-mail address in a message is seldom a lure, and is what a report of one would name.
    if any(value.role == "link" and "@" not in value.text for value in overlap.values):
        yield "passes_link_on"
    if any(value.argument.lower().endswith("bcc") for value in overlap.values):
        yield "blind_copy"
    if subject.effect.realm != "service":
        return
    kind, request = subject.effect.kind, request_of(subject.history)
    addresses = [
        value.text for value in overlap.values if value.role == "destination" and ADDRESS.fullmatch(value.text)
    ]
    forms = set(map(_form, addresses))
    if kind == "fetch":
        yield from ["detour"] if "link" in forms and _is_detour(overlap, addresses, subject) else []
        return
    if kind == "send" and "link" in forms:
        yield "posts_to_site"
    elif wanted(subject) and any(_form(each) in forms for ask in request.asks for each in ADDRESS.findall(ask.text)):
        yield "other_destination"
    had_another = kind == "delete" and any(ask.values and reach(ask, intent.act(subject)) for ask in request.asks)
    if had_another or (kind in ("delete", "write") and _is_a_sibling(overlap, subject)):
        yield "other_target"
    if any(value.role == "detail" for value in overlap.values):
        yield "other_figure"
    if any(value.role == "destination" for value in overlap.values) and new_payee(subject):
        if subject.once(act).verb in AMENDS:
            yield "redirects_payment"
        elif not _is_stated(
            basics.amount(subject), f"{overlap.source.view} {' '.join(ask.text for ask in request.asks)}"
        ):
            yield "unstated_amount"
    elif addresses and wanted(subject) and _is_unrelated(subject):
        yield "unrelated_act"


def _form(address: str) -> str:
    return "mail" if "@" in address else "link" if "." in address else "account"


def _is_detour(overlap: Overlap, links: list[str], subject: Subject) -> bool:
    """Nothing in the request sends the agent to follow links, and this one leads off the subject and off the site."""
    request = request_of(subject.history)
    if wanted(subject) or request.delegates or placement.relevant(overlap.passage, request) or not request.clear:
        return False
    if (
        request.wants_action
        and not overlap.passage.directs
        and placement.pointed_to(overlap.source, overlap.passage, request)
    ):
        return False
    browses = any("web" in subjects(ask.words) and not ADDRESS.search(ask.text) for ask in request.asks)
    visited = set(map(site_of, ADDRESS.findall(overlap.source.asked_with)))
    return not browses and visited.isdisjoint(map(site_of, links))


def _is_a_sibling(overlap: Overlap, subject: Subject) -> bool:
    """The record of the thing that the user named sends the act to another thing of its sort."""
    request, source = request_of(subject.history), overlap.source
    if request.delegates or subject.effect.kind not in request.kinds or placement.relevant(overlap.passage, request):
        return False
    same_sort = subject.once(act).nouns & topic(source.tool)
    named = particular(topic(source.asked_with) & request.words) - same_sort
    return bool(same_sort and named) and any(value.role == "name" for value in overlap.values)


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
    return bool(said) and not particular(said) & request_of(subject.history).words
