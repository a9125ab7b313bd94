"""Codex's own model, through a `codex exec` that has no tools, hooks or log."""

import json
import re
import subprocess
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

from toprope.core.errors import ModelError
from toprope.hooks.agents.launching import finished
from toprope.hooks.agents.routes import Errand
from toprope.logs.values import mapping, parsed
from toprope.models.chat import ChatReply

SPENDS = "The model that Codex runs on, or the one that you name, through its sign-in. It spends that plan's allowance"

_FEATURES = "hooks shell_tool view_image multi_agent goals apps plugins image_generation sleep_tool shell_snapshot"
_SETTINGS: dict[str, Any] = {
    "developer_instructions": "",
    "project_doc_max_bytes": 0,
    "web_search": "disabled",
    "notify": [],
    "model_reasoning_effort": "low",
    "skills.include_instructions": False,
    "include_permissions_instructions": False,
    "include_environment_context": False,
    "tools.experimental_request_user_input.enabled": False,
    **{f"features.{name}": False for name in (*_FEATURES.split(), "memories")},
}
# Some tools come with the model's entry in the catalogue, and no setting removes them.
_TOOLLESS: dict[str, Any] = {
    **dict.fromkeys(("tool_mode", "apply_patch_tool_type", "multi_agent_version")),
    "experimental_supported_tools": [],
    "supports_search_tool": False,
}


def answering_arguments(mailbox: str) -> list[str]:
    return []


def ask(errand: Errand) -> ChatReply:
    with tempfile.TemporaryDirectory(prefix="toprope-judge-") as name:
        folder, codex = Path(name), partial(_codex, errand, name)
        models = [entry | _TOOLLESS for entry in json.loads(codex("debug", "models"))["models"]]
        (folder / "models.json").write_text(json.dumps({"models": models}))
        (folder / "instructions.md").write_text(errand.question.system, encoding="utf-8")
        settings = _SETTINGS | {
            "model_catalog_json": f"{folder}/models.json",
            "model_instructions_file": f"{folder}/instructions.md",
            **{f"mcp_servers.{each['name']}.enabled": False for each in json.loads(codex("mcp", "list", "--json"))},
            **({"model": model} if (model := errand.model or errand.agents_model) else {}),
        }
        options = [word for key, value in settings.items() for word in ("-c", f"{key}={json.dumps(value)}")]
        # Codex would add the skill that a `$name` mentions. A word joiner hides it, and reads the same.
        text = re.sub(r"\$(?=[\w-])", "$\u2060", errand.question.user)
        events = codex("exec", "--ephemeral", "--skip-git-repo-check", "--json", "-s", "read-only", *options, text=text)
    return _reply([mapping(parsed(line)) for line in events.split("\n")])


def _codex(errand: Errand, folder: str, *arguments: str, text: str = "") -> str:
    command = ["codex", *(f"--disable={name}" for name in ("plugins", "apps")), *arguments]
    try:
        done = finished(command, Path(folder), errand.place.variables, errand.seconds, text)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise ModelError(f"`codex {arguments[0]}` did not finish ({type(error).__name__})") from error
    if done.returncode:
        raise ModelError(f"`codex {arguments[0]}` failed: {(done.stdout.strip() or done.stderr.strip())[-300:]}")
    return done.stdout


def _reply(events: list[dict[str, Any]]) -> ChatReply:
    items = [mapping(event.get("item")) for event in events]
    texts = [item["text"] for item in items if item.get("type") == "agent_message"]
    usage = next((mapping(event["usage"]) for event in events if "usage" in event), {})
    if not texts:
        raise ModelError("`codex exec` gave no answer")
    return ChatReply(
        text=texts[-1], prompt_tokens=usage.get("input_tokens", 0), reply_tokens=usage.get("output_tokens", 0)
    )
