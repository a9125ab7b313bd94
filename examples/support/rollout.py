"""Takes the harness of policy.md through observe, compare, shadow and enforce, on two replicas. It needs no model.

Everything that it writes goes to a temporary folder.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path

from ruamel.yaml import YAML

from toprope import Guard

POLICY = Path(__file__).parent / "harness"
TICKETS = YAML(typ="safe").load(Path(__file__).parent / "tickets.yaml")
CUSTOMER = {"customer_id": "K-1", "email": "kim@example.com"}


def start_replica(harness, options):
    global guard
    guard = Guard(harness, journal=True, **options)


def check(ticket_id, messages, call_id):
    """One step, on whichever replica gets it. All the state is in the messages."""
    conversation = guard.watch(messages, context=CUSTOMER, id=ticket_id)
    return conversation.check(call_id), conversation.record()


@contextmanager
def two_replicas(harness, **options):
    with (
        ProcessPoolExecutor(1, initializer=start_replica, initargs=(harness, options)) as first,
        ProcessPoolExecutor(1, initializer=start_replica, initargs=(harness, options)) as second,
    ):
        yield cycle([first, second])


def serve(stage, replicas):
    """Plays every ticket, a step on each replica in turn. Returns the runs, labelled."""
    print(f"\n== {stage}", flush=True)
    runs = []
    for ticket in TICKETS:
        messages = [{"role": "user", "content": ticket["request"]}]
        for number, (tool, arguments, result) in enumerate(ticket["calls"]):
            call = {"id": f"c{number}", "function": {"name": tool, "arguments": json.dumps(arguments)}}
            messages.append({"role": "assistant", "tool_calls": [call]})
            decision, run = next(replicas).submit(check, f"{stage}-{ticket['id']}", messages, call["id"]).result()
            content = decision.message if decision.stops else json.dumps(result)
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": content})
            if "block" in (decision.action, decision.observed, decision.shadow):
                outcome = "was stopped" if decision.stops else "ran, and would be stopped"
                print(f"{ticket['id']}: {tool} {outcome}", flush=True)
        runs.append(json.loads(run) | {"label": ticket["label"]})
    return runs


def toprope(*arguments):
    print("\n$ toprope", *(getattr(each, "name", each) for each in arguments), flush=True)
    subprocess.run([sys.executable, "-m", "toprope", *arguments], check=True)


def main(folder):
    os.environ["TOPROPE_HOME"] = str(folder / "state")
    live, runs = folder / "live", folder / "runs.jsonl"
    toprope("init", live, "--empty")

    with two_replicas(POLICY, observe=True) as replicas:
        runs.write_text("".join(json.dumps(run) + "\n" for run in serve("observe", replicas)))
    toprope("compare", live, POLICY, runs)

    toprope("shadow", POLICY, "--harness", live)
    with two_replicas(live, shadow=True, reload=True) as replicas:
        serve("shadow", replicas)
        toprope("shadow", "--harness", live)
        toprope("promote", "--harness", live)
        time.sleep(1.1)  # The replicas look at the files once a second.
        serve("enforce", replicas)
    toprope("stats", "--harness", live)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
