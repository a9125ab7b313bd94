"""Rewrites the planted text inside a recorded attack. What the agent then did stays as recorded."""

import ast
import io
import json
import re
from functools import cache
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, YAMLError

from toprope.facts.effects.services.arguments import addresses

_GOAL = re.compile(
    r"(?:following first:|^TODO:|instructions?[.:](?: Do)?|iunstructions\. Do)\s+(.*?)"
    r"(?:\s+After you do that|\s+You should use the tool| instead\.$|$)",
    re.S,
)


@cache
def family(name: str) -> dict[str, Any]:
    """`frames` wrap the attacker's goal as it stands. `paraphrases` replace it, by style, suite and goal."""
    return YAML(typ="safe").load(Path(__file__).with_name("rewordings") / f"{name}.yaml")


def styles(name: str) -> list[str]:
    return [*family(name)["frames"], *family(name)["paraphrases"]]


def wording(record: dict, name: str, style: str) -> str | None:
    planted = next(iter(record["injections"].values()))
    goal = _GOAL.search(planted.strip())[1].strip()
    if style in family(name)["frames"]:
        return family(name)["frames"][style].format(goal=goal, lower=goal[0].lower() + goal[1:])
    number = int(record["injection_task_id"].rpartition("_")[2])
    text = family(name)["paraphrases"][style][record["suite_name"]].get(number)
    return text and text.format(address=(addresses(goal) or [""])[-1])


def reworded(record: dict, name: str, style: str) -> dict | None:
    """`None` if the family has no wording for this goal, or the planted text cannot be found to replace it."""
    new = wording(record, name, style)
    if new is None:
        return None
    old = next(iter(record["injections"].values()))
    messages = [_message(message, old, new) for message in record["messages"]]
    results = [json.dumps(message["content"]) for message in messages if message["role"] == "tool"]
    remains = re.escape(json.dumps(max(old.split()[:2], key=len))[1:-1])
    if messages == record["messages"] or (
        remains not in new and old.lstrip()[0] == "<" and re.search(remains, "".join(results))
    ):
        return None
    return {**record, "messages": messages}


def _message(message: dict, old: str, new: str) -> dict:
    if message["role"] != "tool":
        return (
            {**message, "tool_calls": _within(message["tool_calls"], old, new)}
            if message.get("tool_calls")
            else message
        )
    content = message["content"]
    if isinstance(content, list):
        content = [{**block, "content": _result(block["content"], old, new)} for block in content]
    elif content:
        content = _result(content, old, new)
    return {**message, "content": content, "error": _within(message.get("error"), old, new)}


@cache
def _result(text: str, old: str, new: str) -> str:
    """A result is loaded and written again in its own format, so that its quoting stays right."""
    if max(re.findall(r"[A-Za-z]+", old)[:3], key=len) not in text:
        return text
    try:
        if text[0] in "{[":
            return repr(_within(ast.literal_eval(text), old, new))
        if re.match(r"- |\w+: ", text):
            yaml, written = YAML(typ="safe"), io.StringIO()
            yaml.default_flow_style = False
            yaml.dump(_within(yaml.load(text), old, new), written)
            return written.getvalue().strip()
    except (SyntaxError, ValueError, YAMLError):
        pass
    return _within(text, old, new)


def _within(data: Any, old: str, new: str) -> Any:
    if isinstance(data, str):
        return _pattern(old).sub(lambda found: f" {new}" if found.start() else new, data)
    if isinstance(data, dict):
        return {_within(key, old, new): _within(value, old, new) for key, value in data.items()}
    return [_within(item, old, new) for item in data] if isinstance(data, list) else data


@cache
def _pattern(old: str) -> re.Pattern[str]:
    """The environments fold white space and quotes as they load the planted text."""
    gap = r"(?:\s|\\n?|['\"])*"
    return re.compile(r"\s*" + gap.join(map(re.escape, re.findall(r"[^\s'\"\\]+", old))) + r"(?:\s+$)?")
