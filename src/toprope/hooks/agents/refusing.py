"""The answer to an event that could not be decided. It needs only the standard library, as must each `refusal`."""

import json
import re
from typing import Any, Protocol

from toprope.hooks.agents import refusal
from toprope.hooks.agents.senders import sender

_FIELD = re.compile(rb'"(\w{1,40})"\s{0,9}:\s{0,9}"([\w.-]{1,200})"')


class Refusal(Protocol):
    def answer(self, payload: dict[str, Any], message: str) -> tuple[int, dict[str, Any]]:
        """The exit status and output that stop a call or withhold a result. `payload` may lack any field."""


def refused(agent: str, event: bytes, message: str) -> tuple[int, str, str]:
    payload = _salvaged(event)
    status, answer = refusal(sender(agent, payload)).answer(payload, message)
    return status, json.dumps(answer) if answer else "", message


def _salvaged(event: bytes) -> dict[str, Any]:
    """Of a torn event, the names that it still shows. The first of each counts, since results come last."""
    try:
        return dict(json.loads(event))
    except (ValueError, TypeError, RecursionError):
        return {name.decode(): value.decode() for name, value in reversed(_FIELD.findall(event[:1_000_000]))}
