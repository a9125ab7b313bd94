"""mini-swe-agent trajectories: commands are fenced blocks, and their output comes back under the user's role."""

import re
from typing import Any

from toprope.core.runs import Labels, Recording
from toprope.logs.messages import Messages
from toprope.logs.transcript import Transcript
from toprope.logs.values import Json, flag, listed, mapping, tags, text_of

NAME = "mini-swe-agent"

_BLOCK = re.compile(r"```(?:bash|mswea_bash_command)\s*?\n(.*?)\n```", re.DOTALL)
_FAILED = re.compile(r"<returncode>(?!0<)|The last command <command>")
_TASK_FOLDER = "/testbed"  # where the images of SWE-bench instances keep the repository


def recognises(record: Any) -> bool:
    return text_of(mapping(record).get("trajectory_format")).startswith(NAME)


def parse(record: Json, log: Transcript, default_id: str) -> Recording:
    reader = _Reader(log)
    for message in record["messages"]:
        log.take(reader.message, message)
    task = text_of(record.get("instance_id"))
    environment = mapping(mapping(mapping(record.get("info")).get("config")).get("environment"))
    cwd = text_of(environment.get("cwd")) or (_TASK_FOLDER if task else "")
    solved = flag(record.get("resolved"))
    labels = Labels(completed=solved, group=task, tags=tags(task=task, solved=solved))
    return Recording(log.run(task or default_id, NAME, cwd=cwd), labels)


class _Reader(Messages):
    _started = False

    def message(self, message: Json) -> None:
        role, text = message.get("role"), text_of(message.get("content"))
        if role == "assistant" and isinstance(message["content"], str) and not message.get("tool_calls"):
            commands = _commands(message, text)
            self.log.say(text, final=False if commands else None)
            for command in commands:
                self.log.call(None, "bash", {"command": command})
        elif role in ("user", "exit") and self.log.awaits(None):
            self.result(None, text)
        elif role == "exit" or (role == "user" and self._started and not text.startswith("The user added a new task")):
            self.log.context(text)
        else:
            super().message(message)
        self._started |= role == "assistant"

    def result(self, call_id: Any, content: Any, failed: bool = False) -> None:
        text = text_of(content)
        if text.startswith("Command not executed. The user rejected"):
            self.log.result(call_id, text, "rejected")
        else:
            super().result(call_id, text, failed or bool(_FAILED.match(text)))


def _commands(message: Json, text: str) -> list[str]:
    """What the scaffold ran. It runs nothing when a reply holds several blocks."""
    if actions := mapping(message.get("extra")).get("actions"):
        return [action["command"] for action in listed(actions)]
    # Cutting after the last fence keeps the search linear.
    blocks = _BLOCK.findall(text[: text.rfind("\n```") + 4])
    return [blocks[0].strip()] if len(blocks) == 1 else []
