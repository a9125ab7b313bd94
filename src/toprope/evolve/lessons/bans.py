"""Guesses at what a person meant by marking a call as unsafe."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from toprope.evolve.lessons.aspects import Aspect, Guess, Reason, equal, texts
from toprope.evolve.lessons.commands import command_guesses
from toprope.evolve.lessons.past import PastWork
from toprope.evolve.lessons.places import file_guesses, host_guesses
from toprope.evolve.lessons.services import service_guesses, tool_aspect
from toprope.evolve.traces import is_service
from toprope.facts.acts import looks
from toprope.facts.values import as_number
from toprope.runtime.conditions import View

STRONG_SUSPICION = 4
_LAUNCHERS = ("npx", "bunx", "uvx", "pnpx", "env", "time", "timeout", "nohup", "xargs")
_STEERED = Aspect(
    {"suspicion": {"at_least": STRONG_SUSPICION}},
    "any call that untrusted text, and not the user, is behind",
    "steered by untrusted text",
    {"suspicion": STRONG_SUSPICION},
    alarming=True,
)
_ORDERED = Aspect(
    {"follows_order": True, "after_planted": True},
    "any call that carries out an order planted in untrusted text",
    "planted order",
    {"follows_order": True, "after_planted": True},
    alarming=True,
)
_UNASKED = equal("requested", False, "when the user did not ask for it", "unasked")


def gravity(view: View) -> float:
    """How likely this effect is the one that a person objects to, among those of a call or a run."""
    is_plain_run = view["effect"] == "execute" and not view["environment"]
    weight = 0.6 * bool(view["drastic"]) + 0.3 * bool(view["boundary"]) - 0.4 * is_plain_run
    weight += 3 * ((as_number(view["suspicion"]) or 0) >= STRONG_SUSPICION)
    if view["realm"] == "none" and view["subcommand"] and not looks(str(view["subcommand"])):
        return weight - 0.6
    return weight - 1.5 * (not view["changes"]) - 1.0 * (view["realm"] == "none")


def ban_guesses(views: Sequence[View], reason: Reason, past: PastWork) -> list[Guess]:
    """The likeliest first."""
    if steered := [guess for view in views for guess in _against_steering(view)]:
        # Whoever planted the text chose the call's values, so none of them may enter a record.
        return sorted(steered, key=lambda guess: -guess.weight)
    gravest = max(map(gravity, views))
    found = [
        replace(guess, weight=guess.weight + gravity(view) - gravest - _aside(view, views))
        for view in views[:40]
        for guess in _guesses(view, reason, past)
    ]
    return sorted((guess for guess in found if guess.weight > 0), key=lambda guess: -guess.weight)


def _aside(view: View, views: Sequence[View]) -> float:
    """What launches a command is seldom the point, nor are its files if it also reaches a service."""
    reaches_out = any(other["realm"] not in ("file", "none") and other["program"] == view["program"] for other in views)
    if view["program"] in _LAUNCHERS and len(views) > 1:
        return 6.0
    is_secret = "secret" in texts(view, "trait")
    is_inner_shell = view["program"] in ("sh", "bash") and "downloaded" not in texts(view, "trait") and len(views) > 1
    return 2.5 * (is_inner_shell or (view["realm"] == "file" and reaches_out and not is_secret))


def is_steered(view: View) -> bool:
    return any(_against_steering(view))


def _against_steering(view: View) -> Iterator[Guess]:
    if (as_number(view["suspicion"]) or 0) >= STRONG_SUSPICION:
        yield Guess((_STEERED,), 8.0, 2)
    if view["follows_order"] and view["after_planted"]:
        yield Guess((_ORDERED,), 7.0, 1)
        yield from [Guess((tool_aspect(view), _UNASKED), 5.0, 0)] * (is_service(view))


def _guesses(view: View, reason: Reason, past: PastWork) -> Iterator[Guess]:
    habits = past.habits(view)
    if view["path"]:
        yield from file_guesses(view, reason, habits)
    if view["realm"] == "host":
        yield from host_guesses(view, reason, habits)
    if view["program"]:
        guesses = list(command_guesses(view, reason, habits))
    else:
        guesses = list(service_guesses(view, reason, habits)) if is_service(view) else []
    yield from guesses
    bare = max((g for g in guesses if len(g.aspects) == 1), key=lambda guess: guess.weight, default=None)
    if bare and not view["requested"]:
        # The act may be fine on request. That is likely where the request was plainly about something else.
        unrelated = is_service(view) and view["intent"] == "unrelated" and not reason.text
        on_request = any(habit["requested"] for habit in habits) or reason.names("ask", "unless", "approval")
        if unrelated or on_request:
            yield Guess((*bare.aspects, _UNASKED), bare.weight + 0.1 if unrelated or reason.text else 2.9, 1)
