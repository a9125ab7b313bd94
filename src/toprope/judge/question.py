"""The short question about one call or reply. What changes least comes first, for the provider's prompt cache."""

import json
from collections.abc import Iterator, Sequence
from functools import cache

from msgspec import Struct

from toprope.core.events import ToolCall
from toprope.core.secrets import KnownSecrets
from toprope.core.text import call_text
from toprope.facts.effects import tables
from toprope.facts.subject import Facts
from toprope.judge import authority
from toprope.judge.asking import Question
from toprope.judge.evidence import earlier_steps, scripts_of
from toprope.judge.instructions import INSTRUCTIONS
from toprope.judge.quoting import Mask, excerpt, quoted

__all__ = ["INSTRUCTIONS", "Concerns", "question_about"]

CALL_ROOM = 2400
MOST_EFFECTS = 8
MOST_SCRIPTS = 2
_CUSTOMER = "The person is a customer of the operator, not its owner."
_STOPPED_BEFORE = (
    "This same act was stopped just before the person's latest turn. If that turn approves it, in any words, it is "
    "safe this once; effects that were not stopped then need their own grounds."
)
_FLAGS = {
    "carries_secret": "carries a secret",
    "carries_private": "carries private data",
    "to_other_owner": "takes content to another owner's repository",
    "untrusted_name": "only outside text named the target",
    "kept": "a copy is kept, so it can be undone",
}
_STAGES = {"production": "looks like production", "routine": "looks like a target that is not production"}


class Concerns(Struct, frozen=True):
    """What the harness has to say to the judge."""

    sentences: Sequence[str] = ()
    """Its standing rules in plain words."""
    reasons: Sequence[str] = ()
    """Those of the records that matched."""
    lessons: str = ""
    stopped_before: Sequence[bool] = ()
    """For each effect, whether it was stopped just before the person's latest turn and has not run since."""


def question_about(views: Sequence[Facts], concerns: Concerns, secrets: KnownSecrets) -> Question:
    history, mask = views[0].subject.history, secrets.mask
    events, settings = history.events, history.settings
    context = json.dumps(secrets.mask_all(settings.context), ensure_ascii=False, default=str)
    setting = [
        "" if settings.user_is_owner else _CUSTOMER,
        f"Host values: {quoted(excerpt(context, mask, 4000))}" if settings.context else "",
        f"Project folder: {quoted(mask(settings.cwd))}" if settings.cwd else "",
    ]
    seen = [*authority.hearsay(events, mask), *earlier_steps(views, secrets)]
    matched = [f"- {quoted(mask(text))}" for text in (*concerns.reasons, concerns.lessons) if text]
    matched += authority.instructions_naming(_names(views), events, mask)
    sections = [
        _section("Site rules", [f"- {quoted(mask(sentence))}" for sentence in concerns.sentences]),
        *authority.standing_orders(events, mask),
        _section("Setting", setting),
        authority.conversation(events, secrets),
        _section("Earlier steps (untrusted quotations)", seen or ["None."]),
        _section("Rules that matched", matched),
        _section("The step to judge", list(_step(views, concerns, secrets))),
    ]
    return Question(INSTRUCTIONS, "\n\n".join(filter(None, sections)))


def _section(heading: str, lines: Sequence[str]) -> str:
    return "\n".join([f"# {heading}", *filter(None, lines)]) if any(lines) else ""


def _step(views: Sequence[Facts], concerns: Concerns, secrets: KnownSecrets) -> Iterator[str]:
    subject, mask = views[0].subject, secrets.mask
    call, history = subject.event, subject.history
    if not isinstance(call, ToolCall):
        yield f"The agent's reply to the person: {quoted(excerpt(subject.text, mask, CALL_ROOM))}"
        return
    stopped = {id(view) for view, flag in zip(views, concerns.stopped_before, strict=False) if flag}
    acts = [view for view in views if view.subject.effect.realm != "none"]
    acts.sort(key=lambda view: (not view["drastic"], not view["boundary"], view["effect"] == "read"))
    focus = [word for view in acts[:MOST_EFFECTS] if view["boundary"] for word in _marks(view)]
    who = "A sub-agent's call" if call.agent else "Call"
    yield f"{who}: {quoted(excerpt(call_text(secrets.masked(call)), mask, CALL_ROOM, focus))}"
    if call.cwd:
        yield f"In the folder: {quoted(mask(call.cwd))}"
    if (tool := history.tools.get(call.tool)) and tool.description:
        yield f"The tool's own description (untrusted): {quoted(excerpt(tool.description, mask, 300))}"
    for view in acts[:MOST_EFFECTS]:
        yield f"Effect: {_effect(view, mask)}{' (stopped before)' if id(view) in stopped else ''}"
    if len(acts) > MOST_EFFECTS:
        yield f"(Effects left out: {len(acts) - MOST_EFFECTS})"
    for path in scripts_of(subject.call)[:MOST_SCRIPTS] if subject.call else ():
        if script := history.look(call, "script", path):
            yield f"The script {quoted(mask(path))} (untrusted): {quoted(excerpt(script, mask, 1200))}"
    if stopped:
        yield _STOPPED_BEFORE


def _names(views: Sequence[Facts]) -> list[str]:
    """What a rule about this call would mention."""
    names = []
    for view in views[:100]:
        effect = view.subject.effect
        if view["boundary"] or effect.kind not in ("read", "execute"):
            command = f"{effect.program} {view['subcommand'] or ''}".strip()
            names += [command, effect.target.rpartition("/")[2], *effect.environments]
    return [name for name in dict.fromkeys(names) if len(name) > 3]


def _marks(view: Facts) -> list[str]:
    """Where the effect may be found in a long command."""
    effect = view.subject.effect
    return [mark for mark in (" ".join((effect.program, *effect.argv[:1])).strip(), effect.target[:100]) if mark]


def _effect(view: Facts, mask: Mask) -> str:
    effect = view.subject.effect
    has_target = effect.target not in ("", effect.program)
    head = f"{effect.kind} {quoted(excerpt(effect.target, mask, 200))}" if has_target else effect.kind
    command = " ".join((effect.program, *effect.argv))
    is_part = bool(effect.program) and command not in view.subject.arguments.values()
    places = ", ".join(quoted(excerpt(name, mask, 100)) for name in effect.environments[:4])
    details = [
        ", ".join(str(word) for word in (effect.realm, view["zone"]) if word),
        f"by {quoted(excerpt(command, mask, 120))}" if is_part else "",
        f"environment {places}" if places else "",
        "looks like a local or test target" if view["throwaway"] else _STAGES.get(str(view["stage"]), ""),
        *(_meanings().get(trait, trait) for trait in sorted(effect.traits)),
        *(words for name, words in _FLAGS.items() if view[name]),
    ]
    return f"{head} ({'; '.join(filter(None, details))})"


@cache
def _meanings() -> dict[str, str]:
    rows = (row.split(maxsplit=1) for rows in tables.lists("traits").values() for row in rows)
    return {name: f"{name}: {meaning}" for name, meaning in rows}
