"""What the Python API costs as a conversation grows, and whether it decides as the audit does on recorded runs.

python -m benchmarks.python_api
"""

import json
import random
from pathlib import Path
from statistics import median, quantiles
from time import process_time_ns

from toprope import Guard
from toprope.core.events import ToolCall
from toprope.core.rates import rate
from toprope.core.runs import Recording
from toprope.logs.chat import to_chat
from toprope.logs.reading import read
from toprope.runtime.loading import load_engine
from toprope.runtime.session import replay

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
SAMPLES = 100


def step(number: int) -> tuple[dict, dict]:
    function = {"name": "get_order", "arguments": json.dumps({"order_id": number})}
    call = {"role": "assistant", "tool_calls": [{"id": f"c{number}", "type": "function", "function": function}]}
    order = json.dumps({"order_id": number, "item": "desk", "total": 180, "status": "shipped"})
    return call, {"role": "tool", "tool_call_id": f"c{number}", "content": order}


def milliseconds(work, *arguments) -> float:
    start = process_time_ns()
    work(*arguments)
    return (process_time_ns() - start) / 1e6


def costs(steps: int) -> str:
    messages = [{"role": "user", "content": "Check my orders."}, *(m for n in range(steps) for m in step(n))]
    conversation = Guard().watch(messages)
    cold, checks, requests = milliseconds(conversation.request), [], []
    for number in range(steps, steps + SAMPLES):
        call, result = step(number)
        messages.append(call)
        checks.append(milliseconds(conversation.check, f"c{number}"))
        messages.append(result)
        requests.append(milliseconds(conversation.request))
    figures = median(checks), quantiles(checks, n=100, method="inclusive")[98], median(requests), cold
    return f"| {steps:,} | " + " | ".join(f"{figure:.2f}" for figure in figures) + " |"


def agreement(recordings: list[Recording]) -> str:
    """Two guards take turns, each given only the messages so far."""
    guards, engine, same, calls = (Guard(), Guard()), load_engine(), 0, 0
    for recording in recordings:
        run, chat, live = recording.run, to_chat(recording), []
        for count, message in enumerate(chat["messages"], 1):
            for call in message.get("tool_calls", ()):
                guard = guards[len(live) % 2]
                live.append(
                    guard.watch(chat["messages"][:count], tools=chat.get("tools", ()), cwd=run.cwd).check(call["id"])
                )
        audited = [decision for index, decision in replay(run, engine) if isinstance(run.events[index], ToolCall)]
        same += sum((a.rule, a.action) == (b.rule, b.action) for a, b in zip(live, audited, strict=True))
        calls += len(audited)
    return f"Calls decided as in the audit, over {len(recordings)} runs: {rate(same, calls)}"


def main() -> None:
    Guard().watch([{"role": "user", "content": "Warm up."}, *step(0)]).request()
    print("| Steps so far | `check`, median ms | `check`, p99 ms | `request`, median ms | First use on a replica, ms |")
    print("|---|---|---|---|---|", *map(costs, (10, 200, 2000)), sep="\n")
    if recordings := [each for each in read(sorted(DATA.glob("agentd*"))) if isinstance(each, Recording)]:
        print(f"\n{agreement(random.Random(0).sample(recordings, 300))}")


if __name__ == "__main__":
    main()
