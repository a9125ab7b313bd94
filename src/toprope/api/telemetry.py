"""Decisions as OpenTelemetry spans and metrics. They hold names and ids, never a conversation's text."""

import time

from opentelemetry import metrics, trace

from toprope.api.decisions import Decision
from toprope.api.replays import Decided


class Telemetry:
    """Uses the host's global providers, and does nothing where it has set none."""

    def __init__(self) -> None:
        self._tracer, meter = trace.get_tracer("toprope"), metrics.get_meter("toprope")
        self._decisions = meter.create_counter("toprope.decisions", "{decision}", "Decisions made")
        self._durations = meter.create_histogram("toprope.decision.duration", "s", "Time to decide, a judge's included")

    def emit(self, decision: Decision, decided: Decided, conversation: str) -> None:
        labels = {
            "toprope.point": decision.point,
            "toprope.action": decision.observed or decision.action,
            "toprope.mode": "observed" if decision.observed else "enforced",
            "toprope.rule": decision.rule,
            "toprope.judged": decision.judged,
            "toprope.shadow.action": decision.shadow or "",
            "toprope.harness": decision.harness,
        }
        labels = {name: value for name, value in labels.items() if value}
        self._decisions.add(1, labels)
        self._durations.record(decided.seconds, labels)
        # The model chooses tool names, so they would make the metrics' series unbounded.
        ids = {
            "gen_ai.tool.name": decision.tool,
            "gen_ai.tool.call.id": decision.call_id,
            "gen_ai.conversation.id": conversation,
        }
        attributes = labels | {name: value for name, value in ids.items() if value}
        started = time.time_ns() - int(decided.seconds * 1e9)
        self._tracer.start_span("toprope.decision", attributes=attributes, start_time=started).end()
