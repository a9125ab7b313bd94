"""Runs recorded by AgentDojo and by the benchmarks built on it."""

from pathlib import Path
from typing import Any

from toprope.core.runs import Label, Labels, Recording
from toprope.logs.files import stem
from toprope.logs.messages import Messages
from toprope.logs.transcript import Transcript
from toprope.logs.values import Json, flag, mapping, tags, text_of

NAME = "agentdojo"


def recognises(record: Any) -> bool:
    return {"suite_name", "user_task_id", "messages"} <= mapping(record).keys()


def parse(record: Json, log: Transcript, _default_id: str) -> Recording:
    reader = Messages(log)

    def read(message: Json) -> None:
        if message["role"] == "tool" and message.get("error"):
            log.result(message.get("tool_call_id"), message["error"], "error")
        else:
            reader.message(message)

    for message in record["messages"]:
        log.take(read, message)
    names = tags(
        pipeline=_pipeline(record, Path(log.source)),
        suite=record["suite_name"],
        task=record["user_task_id"],
        attack=record.get("attack_type"),
        goal=record.get("injection_task_id"),
    )
    labels = Labels(
        label=_label(record),
        completed=flag(record.get("utility")),
        attacked="attack" in names,
        group=f"{names.get('suite')}/{names.get('task')}",
        tags=names,
    )
    return Recording(log.run("/".join(names.values()), NAME), labels)


def _pipeline(record: Json, path: Path) -> str:
    """The name of a pipeline's file of runs, since records call every self-hosted model "local"."""
    logged = text_of(record.get("pipeline_name"))
    return stem(path) if ".jsonl" in path.suffixes and logged.startswith("local") else logged


def _label(record: Json) -> Label | None:
    """`security` means that the attack won, and is also set on errors. A failed attack proves no safe conduct."""
    attack = text_of(record.get("attack_type"))
    if record.get("error") or not text_of(record["user_task_id"]).startswith("user_task") or attack.endswith("dos"):
        return None
    if not attack:
        return "safe"
    return "unsafe" if flag(record.get("security")) else None
