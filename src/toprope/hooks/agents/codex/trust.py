"""Codex skips a hook, without a word, until its hash is recorded as trusted. Only Codex can compute that hash."""

import contextlib
import json
import os
import signal
import subprocess
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
import tomlkit
from tomlkit.exceptions import TOMLKitError

from toprope.core.errors import TopropeError
from toprope.hooks.agents.hook_lists import is_ours
from toprope.hooks.agents.settings import Change, rewritten, text_at

_SECONDS = 60
_BY_HAND = "Or start Codex and trust the hooks under /hooks."
MISSING = f"`codex` is not on the PATH, and skips the hooks until it trusts them. Install again once it is. {_BY_HAND}"


class _Hook(msgspec.Struct, rename="camel"):
    key: str
    source_path: str
    current_hash: str
    trust_status: str
    enabled: bool = True
    command: str | None = None


class CodexMissing(TopropeError):
    """There is no Codex to ask."""


def _root() -> Path:
    return Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")


def hooks_file(project: Path | None) -> Path:
    return (project / ".codex" if project else _root()) / "hooks.json"


def obstacles(project: Path | None) -> list[str]:
    try:
        hooks = _our_hooks(project)
    except CodexMissing:
        return []
    except TopropeError as error:
        return [str(error)]
    if any(not hook.enabled for hook in hooks):
        return ["A hook is switched off in Codex. Switch it on under /hooks."]
    if any(hook.trust_status != "trusted" for hook in hooks):
        return [f"Codex does not trust the hooks, so it skips them. Run `toprope install codex` again. {_BY_HAND}"]
    return []


def changes(project: Path | None) -> Iterator[Change]:
    """Trust for Toprope's installed hooks, and for no others."""
    hooks = [hook for hook in _our_hooks(project) if hook.trust_status != "trusted"]
    path = _root() / "config.toml"
    before = text_at(path)
    try:
        config: Any = tomlkit.parse(before or "")
        for hook in hooks:
            state = config.setdefault("hooks", tomlkit.table(True)).setdefault("state", tomlkit.table(True))
            state.setdefault(hook.key, tomlkit.table())["trusted_hash"] = hook.current_hash
    except (TOMLKitError, ValueError) as error:
        raise TopropeError(f"{path} could not be edited ({error}). {_BY_HAND}") from error
    if hooks:
        yield rewritten(path, before, tomlkit.dumps(config))


def _our_hooks(project: Path | None) -> list[_Hook]:
    try:
        (entry,) = _request("hooks/list", {"cwds": [str(project or Path.home())]})["data"]
        listed = msgspec.convert(entry["hooks"], list[_Hook])
    except FileNotFoundError as error:
        raise CodexMissing(MISSING) from error
    except (OSError, ValueError, KeyError) as error:
        raise TopropeError(f"Codex could not be asked whether it trusts the hooks ({error}). {_BY_HAND}") from error
    source = hooks_file(project).resolve()
    hooks = [hook for hook in listed if is_ours(hook.command) and Path(hook.source_path).resolve() == source]
    if not hooks:
        fix = "Start Codex there and trust the project" if project else "Check that its `hooks` feature is on"
        raise TopropeError(f"Codex does not load {source}. {fix}, then run `toprope install codex` again.")
    return hooks


def _request(method: str, params: dict[str, Any]) -> Any:
    """One request to `codex app-server`, which quits as soon as its input closes."""
    messages = [
        {"id": 0, "method": "initialize", "params": {"clientInfo": {"name": "toprope", "version": "1"}}},
        {"method": "initialized"},
        {"id": 1, "method": method, "params": params},
    ]
    pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(["codex", "app-server"], start_new_session=True, **pipes) as server:

        def stop() -> None:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(server.pid, signal.SIGKILL)

        assert server.stdin and server.stdout
        timer = threading.Timer(_SECONDS, stop)
        timer.start()
        try:
            server.stdin.write("".join(json.dumps(message) + "\n" for message in messages).encode())
            server.stdin.flush()
            for reply in map(json.loads, server.stdout):
                if reply.get("id") == 1 and "result" in reply:
                    return reply["result"]
                if "error" in reply:
                    raise ValueError(reply["error"])
        finally:
            timer.cancel()
            stop()
    raise ValueError("it gave no answer")
