"""Toprope's plugin for Hermes. It runs in Hermes's own Python, so it imports nothing of Toprope's."""

import json
import os
import subprocess
import sys
from functools import partial
from pathlib import Path
from typing import Any

_PASSED_ON = ("tool_call_id", "result", "status", "user_message", "response_text")
_roots: dict[str, str] = {}


def register(ctx: Any) -> None:
    ctx.register_hook("subagent_start", _adopt)
    ctx.register_hook("pre_tool_call", partial(_ask, "pre_tool_call"))
    ctx.register_hook("pre_llm_call", partial(_ask, "pre_llm_call"))
    # The tools that the agent runs itself, such as memory and delegation, never reach `transform_tool_result`.
    ctx.register_hook("post_tool_call", partial(_ask, "post_tool_call"))
    ctx.register_hook("transform_tool_result", partial(_replacement, "transform_tool_result"))
    ctx.register_hook("transform_llm_output", partial(_replacement, "transform_llm_output"))


def _adopt(parent_session_id: str = "", child_session_id: str = "", **_: Any) -> None:
    _roots[child_session_id] = _roots.get(parent_session_id, parent_session_id)


def _replacement(name: str, **event: Any) -> Any:
    answer = _ask(name, **event)
    # A result that could not be judged is withheld. A reply is not: the user would lose the agent's work.
    return answer.get("text") or (answer.get("message") if name == "transform_tool_result" else None)


def _ask(name: str, **event: Any) -> dict[str, Any]:
    """Never raises: Hermes would run the call."""
    try:
        cwd = os.path.abspath(os.path.expanduser(os.environ.get("TERMINAL_CWD") or "."))
        settings = json.loads(Path(__file__).with_name("toprope.json").read_text(encoding="utf-8"))
        folders = [folder for folder in settings["commands"] if Path(cwd).resolve().is_relative_to(folder)]
        if not folders:
            return {}
        done = subprocess.run(
            settings["commands"][max(folders, key=len)],
            input=json.dumps(_payload(name, cwd, event), default=str).encode(),
            capture_output=True,
            timeout=settings["timeout"],
        )
        if done.returncode and not done.stdout:
            raise RuntimeError(f"exit status {done.returncode} {done.stderr.decode(errors='replace')[-200:]}")
        return dict(json.loads(done.stdout or b"{}"))
    except Exception as error:
        way_out = "The user can run `toprope install hermes` again, or `hermes plugins disable toprope`."
        return {"action": "block", "message": f"Toprope's hook failed, so this is stopped ({error}). {way_out}"}


def _payload(name: str, cwd: str, event: dict[str, Any]) -> dict[str, Any]:
    session = event.get("session_id") or ""
    extra = {key: event[key] for key in _PASSED_ON if key in event}
    return {
        "hook_event_name": name,
        "session_id": session,
        "cwd": cwd,
        "tool_name": event.get("tool_name"),
        "tool_input": event.get("args"),
        "extra": {**extra, "root_session_id": _roots.get(session, ""), "attended": _attended()},
    }


def _attended() -> bool:
    """With `--yolo`, or a cron job set to approve, Hermes answers its own questions with yes."""
    bypassed = getattr(sys.modules.get("tools.approval"), "is_approval_bypass_active", None)
    if bypassed is None or bypassed() or os.environ.get("HERMES_CRON_SESSION"):
        return False
    return bool(os.environ.get("HERMES_GATEWAY_SESSION") or (os.environ.get("HERMES_INTERACTIVE") and os.isatty(0)))
