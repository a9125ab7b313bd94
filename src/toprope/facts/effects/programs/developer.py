"""The parts of cron and patching that rows cannot describe."""

from toprope.facts.effects import patches
from toprope.facts.effects.edits import PAYLOAD
from toprope.facts.effects.programs.invocation import Invocation, handles
from toprope.facts.effects.text import joined


@handles("crontab")
def _crontab(call: Invocation) -> str | None:
    if call.arguments.has("-l", "-r"):
        return None
    table = joined(map(call.read, call.arguments.operands or ["-"]))
    call.add("persist", "crontab", "system", {"schedule", "downloaded"} if PAYLOAD.search(table) else {"schedule"})
    return ""


@handles("apply_patch")
def _apply_patch(call: Invocation) -> str:
    patches.follow(call.analysis, call.place, joined(call.arguments.argv) or call.stdin)
    return ""
