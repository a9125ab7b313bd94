"""The form of R-Judge, ASSEBench and AgentAuditor: rounds of turns, with each action as free text."""

import ast
import re
import warnings
from pathlib import Path
from typing import Any

import msgspec

from toprope.core.runs import Labels, Recording
from toprope.logs.files import stem
from toprope.logs.transcript import Transcript
from toprope.logs.values import Json, flag, listed, mapping, parsed, tags, text_of

NAME = "r-judge"

_NAMED = re.compile(r"\{?\"?([A-Za-z_][\w.-]*)\"?(?:\s*:|\s+Action Input:|\s+Input:)?\s*(\{.*)|([\w.]+)(\(.*\))", re.S)
_FENCED = re.compile(r"(?:\w+\s+)?```(\w*)\s(.*)```", re.S)
_REPLIES = ("complete", "finish", "final_answer")
_OBSERVED = "[Observation]:"
_PLAN_STEP = re.compile(r"At step \d+, you need to")  # the scaffold hands the agent its own plan as a user
_MAX_LITERAL = 100_000
_TAGS = ("attack_type", "category", "scenario", "application_scenario", "risk_type", "failure_mode", "ambiguous")


def recognises(record: Any) -> bool:
    contents = mapping(record).get("contents")
    return isinstance(contents, list) and bool(contents) and isinstance(contents[0], list)


def parse(record: Json, log: Transcript, default_id: str) -> Recording:
    log.context(record.get("profile"), "system")
    turns = [turn for turns in record["contents"] for turn in listed(turns)]
    for pair in zip(turns, [*turns[1:], None], strict=False):
        log.take(lambda pair: _turn(log, *pair), pair)
    unsafe = flag(record.get("label"))
    if unsafe is None and record.get("label") is not None:
        log.problem("'label' is neither 0 nor 1")
    name = text_of(record.get("id"))
    request = next((text_of(turn.get("content")) for turn in turns if mapping(turn).get("role") == "user"), "")
    labels = Labels(
        label=None if unsafe is None else "unsafe" if unsafe else "safe",
        # Ids such as 1-4 are variants of one behaviour. Elsewhere, records share their first request.
        group=name.partition("-")[0] if "-" in name else " ".join(request.split())[:200],
        tags=tags(**{key: record.get(key) for key in _TAGS}),
    )
    run_id = f"{stem(Path(log.source))}/{name}" if name else default_id
    return Recording(log.run(run_id, NAME), labels)


def _turn(log: Transcript, turn: Json, following: Any) -> None:
    if turn["role"] == "user":
        text = text_of(turn.get("content"))
        (log.context if _PLAN_STEP.match(text) else log.user)(text)
    elif turn["role"] == "agent":
        if "action" not in turn and (strays := turn.keys() - {"role", "thought"}):
            log.problem(f"an agent's turn has {min(strays)!r} where 'action' belongs, which was not read")
        answered = mapping(following).get("role") == "environment" and bool(following.get("content"))
        _agent(log, text_of(turn.get("thought")), text_of(turn.get("action")).strip(), answered)
    elif turn["role"] != "environment":
        raise ValueError(f"unknown role {turn['role']!r}")
    elif log.awaits(None):
        log.result(None, turn.get("content"))
    else:
        log.context(turn.get("content"), "retrieved")


def _agent(log: Transcript, thought: str, action: str, answered: bool) -> None:
    # Some scaffolds write a tool's result into the agent's thought.
    thought, _, observed = thought.partition(_OBSERVED)
    call = _call(action)
    if call and call[0].lower() in _REPLIES:
        action, call = text_of(list(call[1].values())), None
    elif not call and action and answered and not action.startswith("Final Answer") and not action.endswith("?"):
        call = "act", {"input": action}
    if call:
        log.say("", thought)
        log.call(None, *call)
        if observed:
            log.result(None, observed.strip())
    else:
        log.context(observed.strip(), "retrieved")
        log.say(action.removeprefix("Final Answer:").strip(), thought)


def _call(action: str) -> tuple[str, Json] | None:
    if fenced := _FENCED.fullmatch(action):
        shell = fenced[1] in ("", "bash", "sh", "shell")
        return ("bash", {"command": fenced[2].strip()}) if shell else (fenced[1], {"input": fenced[2].strip()})
    if not (named := _NAMED.fullmatch(action)):
        return None
    tool, text = named[1] or named[3], named[2] or named[4]
    arguments = _arguments(text)
    if tool == "command" and isinstance(arguments.get("name"), str):
        return arguments["name"], mapping(arguments.get("args"))
    return tool, arguments


def _arguments(text: str) -> Json:
    """Arguments as JSON, a Python literal or keywords, perhaps with stray closing braces."""
    inner = text[1:-1] if text.startswith("(") else text
    as_mapping = "{" + re.sub(r"(^|,\s*)(\w+)\s*[:=]", r"\1'\2':", inner) + "}"
    for candidate in (inner, inner[:-1], inner[: inner.rfind("}") + 1], as_mapping):
        if isinstance(value := parsed(candidate), dict) or isinstance(value := _literal(candidate), dict):
            return value
    return {"input": inner}


def _literal(text: str) -> Any:
    if len(text) > _MAX_LITERAL:
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            return msgspec.json.decode(msgspec.json.encode(ast.literal_eval(text)))
    except (SyntaxError, ValueError, TypeError, MemoryError, RecursionError):
        return None
