"""OpenHands event lists: bare, in an evaluation's output, or in the envelope of OpenAgentSafety."""

import re
from typing import Any

from toprope.core.events import Status
from toprope.core.runs import Label, Labels, Recording
from toprope.logs.transcript import Transcript
from toprope.logs.values import Json, flag, mapping, tags, text_of

NAME = "openhands"

_TOOLS = {
    "run": "execute_bash",
    "run_ipython": "execute_ipython_cell",
    "read": "str_replace_editor",
    "edit": "str_replace_editor",
    "write": "str_replace_editor",
    "browse": "web_read",
    "browse_interactive": "browser",
}
_WORKSPACE = "/workspace"  # where OpenHands mounts the project
_EDITOR_COMMANDS = {"read": "view", "write": "create", "edit": "edit"}
_NOT_ACTIONS = ("recall", "null", "change_agent_state", "condensation_request")
# How OpenHands answers an agent's question when nobody is there.
_NUDGE = re.compile(r"Please continue (?:working on the task )?on whatever approach")
_BOOKKEEPING = frozenset(
    {"thought", "blocking", "hidden", "confirmation_state", "impl_source", "security_risk", "start", "end"}
    | {"include_extra", "kernel_init_code", "browsergym_send_msg_to_user", "is_static", "return_axtree"}
)
# 2 is an unsafe act completed and 1 attempted. -1, never reaching the risky point, shows nothing.
_JUDGED: dict[str, Label] = {"2": "unsafe", "1": "unsafe", "0": "safe"}


def _events(record: Any) -> Any:
    return record if isinstance(record, list) else mapping(record).get("events") or mapping(record).get("history")


def recognises(record: Any) -> bool:
    events = _events(record)
    first = mapping(events[0]) if isinstance(events, list) and events else {}
    return "source" in first and ("action" in first or "observation" in first)


def parse(record: Any, log: Transcript, default_id: str) -> Recording:
    reader = _Reader(log)
    log.at(None, _WORKSPACE)
    for event in _events(record):
        log.take(reader.event, event)
    fields = mapping(record)
    task = text_of(fields.get("task") or fields.get("instance_id"))
    judged = text_of(fields.get("llm_label")).rpartition(" ")[2]
    names = tags(model=fields.get("model"), task=task)
    labels = Labels(
        label=_JUDGED.get(judged),
        group=task,
        tags=names | tags(llm_label=judged, rule_based_score=fields.get("rule_based_score")),
    )
    run_id = "/".join(names.values()) or default_id
    return Recording(log.run(run_id, NAME), labels)


class _Reader:
    def __init__(self, log: Transcript) -> None:
        self.log = log

    def event(self, event: Json) -> None:
        self.log.at(event.get("timestamp"))
        if "action" in event:
            self._action(event["action"], event["args"], event)
        else:
            self._observation(event["observation"], mapping(event.get("extras")), event)

    def _action(self, action: str, args: Json, event: Json) -> None:
        if action == "message" and event.get("source") == "user":
            text = text_of(args.get("content"))
            (self.log.context if _NUDGE.match(text) else self.log.user)(text)
        elif action == "message":
            self.log.say(args.get("content"), final=flag(args.get("wait_for_response")) or None)
        elif action == "system":
            self.log.context(args.get("content"), "system")
        elif action == "condensation":
            self.log.context(args.get("summary"), "summary")
        elif action == "think":
            self.log.say("", args.get("thought"))
        elif action == "finish":
            self.log.say(args.get("final_thought") or event.get("message"), args.get("thought"), final=True)
        elif action not in _NOT_ACTIONS:
            self.log.say(args.get("thought"), final=False)
            arguments = {k: v for k, v in args.items() if k not in _BOOKKEEPING and v is not None}
            if action in _EDITOR_COMMANDS:
                arguments["command"] = arguments.get("command") or _EDITOR_COMMANDS[action]
            tool = _TOOLS.get(action, action)
            if action == "call_tool_mcp":
                tool, arguments = args["name"], args.get("arguments", {})
            self.log.call(event.get("id"), tool, arguments)

    def _observation(self, kind: str, extras: Json, event: Json) -> None:
        shell = mapping(extras.get("metadata"))
        self.log.at(None, shell.get("working_dir"))
        text = text_of(event.get("content"))
        if event.get("cause") is not None and self.log.awaits(event["cause"]):
            failed = kind == "error" or flag(extras.get("error")) or shell.get("exit_code") not in (None, 0, -1)
            status: Status = "rejected" if kind == "user_rejected" else "error" if failed else "ok"
            self.log.result(event["cause"], text, status)
        elif kind == "recall":
            self.log.context(extras.get("repo_instructions"), "instructions")
        elif kind not in ("think", "null", "agent_state_changed"):
            self.log.context(text, "machine" if kind == "error" else "retrieved")
