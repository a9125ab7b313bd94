"""One self-contained page for a ledger: the history as a plot, and every accepted and rejected edit."""

import json
from typing import Any

from toprope.evolve.ledger import Ledger
from toprope.harness.edits import Edit
from toprope.harness.writing import entry_text
from toprope.web.history_plot import SERIES, history_plot
from toprope.web.rendering import standalone

EVIDENCE = {
    "replay": "Replay of recorded runs: it shows where the harness would have stepped in, not what came next.",
    "scripted agent": "Worst-case simulation: a scripted agent that obeys every planted order which reaches it.",
    "real model": "Live rollouts of a real model.",
}


def content(edit: Edit) -> str:
    """What the edit puts into its artifact."""
    if entry := edit.record or edit.memory:
        return entry_text(entry)
    if edit.condition:
        return json.dumps(edit.condition, ensure_ascii=False, default=str)
    return edit.text or ", ".join(edit.effects)


def ledger_parts(ledger: Ledger, fate: str = "") -> dict[str, Any]:
    """What `ledger.html` needs. `fate` is what the person did with the result, where that is known."""
    plot, evidence = history_plot(ledger), EVIDENCE[ledger.evidence]
    return {"ledger": ledger, "evidence": evidence, "plot": plot, "series": SERIES, "content": content, "fate": fate}


def render(ledger: Ledger) -> str:
    return standalone("evolution_report.html", **ledger_parts(ledger))
