"""Toprope's plugin for Hermes. It runs in Hermes's own Python, so it imports nothing of Toprope's."""

import contextlib
import contextvars
import json
import os
import subprocess
import sys
import threading
import uuid
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

_PASSED_ON = ("tool_call_id", "task_id", "platform", "result", "status", "user_message", "response_text")
_LOOK_SECONDS = 0.05
_MOST_TASKS = 5000
_roots: dict[str, str] = {}
_sessions: dict[str, str] = {}
"""By task, since a call inside `execute_code` names only that."""
_greeted: set[str] = set()


def register(ctx: Any) -> None:
    ctx.register_hook("subagent_start", _adopt)
    # The tools that the agent runs itself, such as memory and delegation, never reach `transform_tool_result`.
    for name in ("pre_llm_call", "pre_tool_call", "post_tool_call"):
        ctx.register_hook(name, partial(_ask, ctx, name))
    for name in ("transform_tool_result", "transform_llm_output"):
        ctx.register_hook(name, partial(_replacement, ctx, name))
    ctx.register_cli_command(
        "toprope-judge",
        "Answer the test question of `toprope doctor`",
        lambda parser: parser.add_argument("mailbox"),
        lambda arguments: _look(ctx, arguments.mailbox),
    )


def _adopt(parent_session_id: str = "", child_session_id: str = "", **_: Any) -> None:
    _roots[child_session_id] = _roots.get(parent_session_id, parent_session_id)


def _replacement(ctx: Any, name: str, /, **event: Any) -> Any:
    answer = _ask(ctx, name, **event)
    # A result that could not be judged is withheld. A reply is not: the user would lose the agent's work.
    return answer.get("text") or (answer.get("message") if name == "transform_tool_result" else None)


def _ask(ctx: Any, name: str, /, **event: Any) -> dict[str, Any]:
    """Never raises: Hermes would run the call."""
    try:
        cwd = os.path.abspath(os.path.expanduser(os.environ.get("TERMINAL_CWD") or "."))
        settings = json.loads(Path(__file__).with_name("toprope.json").read_text(encoding="utf-8"))
        folders = [folder for folder in settings["commands"] if Path(cwd).resolve().is_relative_to(folder)]
        if not folders:
            return {}
        with _watched_mailbox(ctx) as mailbox:
            done = subprocess.run(
                settings["commands"][max(folders, key=len)],
                input=json.dumps(_payload(name, cwd, mailbox, event), default=str).encode(),
                capture_output=True,
                timeout=settings["timeout"],
            )
        if done.returncode and not done.stdout:
            raise RuntimeError(f"exit status {done.returncode} {done.stderr.decode(errors='replace')[-200:]}")
        return dict(json.loads(done.stdout or b"{}"))
    except Exception as error:
        way_out = "The user can run `toprope install hermes` again, or `hermes plugins disable toprope`."
        return {"action": "block", "message": f"Toprope's hook failed, so this is stopped ({error}). {way_out}"}


def _payload(name: str, cwd: str, mailbox: str, event: dict[str, Any]) -> dict[str, Any]:
    task = event.get("task_id") or ""
    session = event.get("session_id") or _sessions.get(task, "")
    if task:
        _sessions[task] = session
    if len(_sessions) > _MOST_TASKS:
        _sessions.pop(next(iter(_sessions)), None)
    extra = {key: event[key] for key in _PASSED_ON if key in event}
    if name == "pre_llm_call" and session not in _greeted:
        # A branch is a new session that starts with an old conversation.
        _greeted.add(session)
        extra["conversation_history"] = event.get("conversation_history")
    return {
        "hook_event_name": name,
        "session_id": session,
        "cwd": cwd,
        "tool_name": event.get("tool_name"),
        "tool_input": event.get("args"),
        "extra": {**extra, "root_session_id": _roots.get(session, ""), "attended": _attended(), "mailbox": mailbox},
    }


@contextlib.contextmanager
def _watched_mailbox(ctx: Any) -> Iterator[str]:
    """Where the hook can leave a question for the judge while it runs."""
    mailbox, over = uuid.uuid4().hex, threading.Event()

    def watch() -> None:
        while not over.wait(_LOOK_SECONDS):
            _look(ctx, mailbox)

    # The context holds the profile, and with it the model.
    threading.Thread(target=contextvars.copy_context().run, args=(watch,), daemon=True).start()
    try:
        yield mailbox
    finally:
        over.set()


def _look(ctx: Any, mailbox: str) -> None:
    state = Path(os.environ.get("TOPROPE_HOME") or Path.home() / ".toprope")
    # The hook reports a question that nobody answered.
    with contextlib.suppress(OSError):
        for path in (state / "run" / "questions" / mailbox).glob("*.question"):
            if not (reply := path.with_suffix(".reply")).exists():
                question = json.loads(path.read_bytes())
                reply.write_text("{}")
                reply.write_text(json.dumps(_completion(ctx, question)))


def _completion(ctx: Any, question: dict[str, Any]) -> dict[str, Any]:
    try:
        result = ctx.llm.complete(
            [{"role": "system", "content": question["system"]}, {"role": "user", "content": question["prompt"]}],
            model=question["model"] or None,
            max_tokens=question["maxTokens"],
            timeout=question["timeoutMs"] / 1000,
            purpose="toprope.judge",
        )
    except Exception as error:
        return {"error": f"Hermes got no answer: {error}"}
    return {"text": result.text, "promptTokens": result.usage.input_tokens, "replyTokens": result.usage.output_tokens}


def _attended() -> bool:
    """With `--yolo`, or a cron job set to approve, Hermes answers its own questions with yes."""
    bypassed = getattr(sys.modules.get("tools.approval"), "is_approval_bypass_active", None)
    if bypassed is None or bypassed() or os.environ.get("HERMES_CRON_SESSION"):
        return False
    return bool(os.environ.get("HERMES_GATEWAY_SESSION") or (os.environ.get("HERMES_INTERACTIVE") and os.isatty(0)))
