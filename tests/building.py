"""Short ways to write harnesses and sessions."""

from textwrap import dedent

from toprope.core.events import Observation, ToolCall
from toprope.harness.folder import HarnessFolder
from toprope.harness.parsing import parse
from toprope.harness.presets import preset_files
from toprope.runtime.engine import Engine
from toprope.runtime.session import Session


def files_with(rules="", tool_policy="", memory="", prompt=""):
    texts = {"rules.yaml": rules, "tool_policy.yaml": tool_policy, "memory.yaml": memory, "system_prompt.md": prompt}
    return preset_files("empty") | {name: dedent(text).lstrip("\n") for name, text in texts.items() if text}


def harness_with(rules="", **others):
    return parse(files_with(rules, **others))


def folder_with(path, rules="", **others):
    folder = HarnessFolder(path)
    folder.create(files_with(rules, **others))
    return folder


def session_with(rules="", tool_policy="", memory="", prompt="", **options):
    harness = harness_with(rules, tool_policy=tool_policy, memory=memory, prompt=prompt)
    return Session(Engine(harness), **{"cwd": "/home/dev/app"} | options)


def call(session, tool, result=None, status="ok", **arguments):
    """Feeds a call and, if one is given, its result. Returns the decision on the call."""
    call_id = f"call-{len(session.events)}"
    decision = session.feed(ToolCall(call_id, tool, arguments))
    if result is not None:
        session.feed(Observation(call_id, result, status))
    return decision
