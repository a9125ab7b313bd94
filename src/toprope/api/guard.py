"""`Guard`: a harness, and the way in which a host rolls it out."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from toprope.api import messages as forms
from toprope.api.conversation import Conversation, Shared
from toprope.api.decisions import Decision
from toprope.api.journalling import JournalWriter
from toprope.api.judges import CallJudge, Judge, Judges, name_of
from toprope.api.loading import LoadedHarness
from toprope.api.replays import Setting
from toprope.api.telemetry import Telemetry


class Guard:
    """A loaded harness. Make one for the process: threads and tasks can share it."""

    def __init__(
        self,
        harness: str | PathLike[str] | None = None,
        *,
        on_decision: Callable[[Decision, Conversation], object] | None = None,
        judge: Judge | None = None,
        call_judge: CallJudge | None = None,
        observe: bool = False,
        shadow: bool | str | PathLike[str] = False,
        reload: bool = False,
        journal: bool = False,
        repair_note: str | Callable[[Decision, Conversation], str] | None = None,
    ) -> None:
        """Raises `TopropeError` if the harness is missing or broken, or the journal cannot be opened.

        Args:
            harness: Its folder. By default the one that the commands would use in the current folder.
            on_decision: Hears each decision, before it takes effect. An error in it reaches the caller.
            judge: Settles only the records whose action is `judge`. Without one they ask.
            call_judge: Rules on the calls and replies that the harness lets a judge decide.
            observe: Decide and report, but stop and change nothing.
            shadow: A candidate that decides beside the harness without enforcing: its folder, or `True` for the
                one that `toprope shadow` staged.
            reload: Follow changes to the harness's files. A broken change is logged, and the last good one stays.
            journal: Keep decisions where `toprope log`, `stats`, `shadow` and `ui` find them. Nothing else is written.
            repair_note: What the user reads where something was cut from a reply.
        """
        if any(map(inspect.iscoroutinefunction, (on_decision, judge, call_judge, repair_note))):
            raise TypeError("A guard's callbacks must be plain functions. Async methods call them in a thread.")
        folder = None if harness is None else Path(harness).absolute()
        candidate = shadow if isinstance(shadow, bool) else Path(shadow).absolute()
        self._shared = Shared(
            harness=LoadedHarness(folder, candidate, Judges.of(judge, call_judge), follow=reload),
            observe=observe,
            on_decision=on_decision,
            repair_note=repair_note,
            journal=JournalWriter(folder, "observed" if observe else "enforced", name_of(call_judge))
            if journal
            else None,
            telemetry=Telemetry(),
        )

    def watch(
        self,
        messages: Sequence[Any],
        *,
        tools: Sequence[Any] = (),
        system: str | Sequence[Any] | None = None,
        context: Mapping[str, Any] | None = None,
        cwd: str = "",
        id: str = "",
    ) -> Conversation:
        """Follow a list of messages in OpenAI or Anthropic form. Keep appending to it; it is never changed.

        Args:
            system: The system prompt, for an API that takes it apart from the messages.
            context: Trusted values from the host, which records read as `context.<name>`.
            cwd: The folder in which the agent's commands run.
            id: Names the conversation in the journal and on spans, the same on every replica.
        """
        setting = Setting(forms.plain(list(tools)), forms.plain(context or {}), cwd, id)
        if system is None and any("input_schema" in tool for tool in setting.tools):
            system = ""
        return Conversation(self._shared, messages, setting, system)
