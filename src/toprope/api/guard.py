"""`Guard` and `Conversation`: what a hand-written agent loop calls."""

import asyncio
import inspect
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any
from uuid import uuid4

from toprope.api import messages as forms
from toprope.api.decisions import Decision
from toprope.api.judges import Judge, for_session
from toprope.api.replays import JudgedMessage, Replay, Replays, Setting
from toprope.core import decisions
from toprope.core.errors import TopropeError
from toprope.core.events import AgentMessage, Event, ToolCall, UserMessage
from toprope.core.runs import Recording, Run
from toprope.core.secrets import mask
from toprope.logs.chat import events_from_messages, to_chat
from toprope.runtime.loading import load_engine
from toprope.runtime.session import Session


class Guard:
    """A loaded harness. Make one for the process: threads and tasks can share it, and it writes nothing."""

    def __init__(
        self,
        harness: str | PathLike[str] | None = None,
        *,
        on_decision: Callable[[Decision, "Conversation"], object] | None = None,
        judge: Judge | None = None,
    ) -> None:
        """Raises `TopropeError` if the harness is missing or broken.

        Args:
            harness: Its folder. By default the one that the commands would use in the current folder.
            on_decision: Hears each decision, before it takes effect. An error in it reaches the caller.
            judge: Settles the records whose action is `judge`. Without one they ask.
        """
        if inspect.iscoroutinefunction(on_decision) or inspect.iscoroutinefunction(judge):
            raise TypeError("`on_decision` and `judge` must be plain functions. Async methods call them in a thread.")
        self._engine = load_engine(cwd=Path.cwd()) if harness is None else load_engine(Path(harness))
        self._replays = Replays(self._engine, judge and for_session(judge))
        self._on_decision = on_decision

    def watch(
        self,
        messages: Sequence[Any],
        *,
        tools: Sequence[Any] = (),
        system: str | Sequence[Any] | None = None,
        context: Mapping[str, Any] | None = None,
        cwd: str = "",
    ) -> "Conversation":
        """Follow a list of messages in OpenAI or Anthropic form. Keep appending to it; it is never changed.

        Args:
            system: The system prompt, for an API that takes it apart from the messages.
            context: Trusted values from the host, which records read as `context.<name>`.
            cwd: The folder in which the agent's commands run.
        """
        setting = Setting(forms.plain(list(tools)), forms.plain(context or {}), cwd)
        if system is None and any("input_schema" in tool for tool in setting.tools):
            system = ""
        return Conversation(self, messages, setting, system)

    def _briefed(self, system: Any, messages: Sequence[Any]) -> Any:
        """The system prompt, followed by the contract and the lessons that bear on the user's latest request."""
        said = (forms.plain(m) for m in reversed(messages) if isinstance(m, dict) and m.get("role") == "user")
        request = next((e.text for m in said for e in events_from_messages([m]) if isinstance(e, UserMessage)), "")
        return forms.with_note(system, Session(self._engine).briefing(request))


class Conversation:
    """One conversation under a guard, from `Guard.watch`. All its state is in the messages."""

    def __init__(self, guard: Guard, messages: Sequence[Any], setting: Setting, system: Any) -> None:
        self._guard, self._messages, self._setting = guard, messages, setting
        self._system = [] if system is None else [{"role": "system", "content": forms.plain(system)}]
        self._settled: tuple[Replay | None, list[Any]] = None, []

    @property
    def context(self) -> Mapping[str, Any]:
        """The host's trusted values."""
        return self._setting.context

    def request(self) -> dict[str, Any]:
        """What to send to the model: `messages`, and `tools` and `system` where there are any.

        The contract is added, and descriptions, prompts and results are screened. Send this, but keep the original
        messages: later calls are traced to the passages that the model was spared.
        """
        request = self._screened()
        messages = request["messages"]
        if self._system:
            system = self._guard._briefed(request.pop("system"), messages)
            return request | ({"system": system} if system else {})
        first = forms.plain(messages[0]) if messages else {}
        has_prompt = first.get("role") in ("system", "developer")
        prompt = first if has_prompt else {"role": "system"}
        if content := self._guard._briefed(prompt.get("content"), messages):
            messages[:has_prompt] = [prompt | {"content": content}]
        return request

    def check(self, call_id: str) -> Decision:
        """The decision on a call in the model's latest message. The calls before it in that message count."""
        _, steps = self._replay()
        found = [(e, d) for e, d in _latest_turn(steps) if isinstance(e, ToolCall) and forms.has_id(e, call_id)]
        if not found:
            raise TopropeError(f"the model's latest message has no call {call_id!r}. Append it before checking.")
        call, decision = max(found, key=lambda pair: decisions.STRICTNESS[pair[1].action])
        return self._report(decision, call.tool, call_id)

    def reply(self) -> str:
        """The text of the model's latest message, repaired if the harness says so."""
        _, steps = self._replay()
        texts = []
        for event, decision in _latest_turn(steps):
            if isinstance(event, AgentMessage) and event.text:
                self._report(decision)
                texts.append(event.text if decision.text is None else decision.text)
        return "\n".join(texts)

    def record(self, id: str = "") -> str:
        """The conversation as one line of JSON, for `toprope audit` and `toprope learn`. Nothing in it is masked."""
        replay, steps = self._replay(afresh=True)
        events = (*replay.specs, *(event for step in steps for event in step.events))
        run = Run(id=id or uuid4().hex, events=events, cwd=self._setting.cwd, context=self._setting.context)
        return json.dumps(to_chat(Recording(run)), default=str)

    async def arequest(self) -> dict[str, Any]:
        """`request`, in a worker thread, so that a judge or a long replay does not hold up the event loop."""
        return await asyncio.to_thread(self.request)

    async def acheck(self, call_id: str) -> Decision:
        """`check`, in a worker thread."""
        return await asyncio.to_thread(self.check, call_id)

    async def areply(self) -> str:
        """`reply`, in a worker thread."""
        return await asyncio.to_thread(self.reply)

    def _replay(self, *, afresh: bool = False) -> tuple[Replay, list[JudgedMessage]]:
        messages = [*self._system, *self._messages]
        # Earlier turns that are still the same objects are not read again, so a check costs the same at any length.
        known, settled = self._settled
        count = len(settled) if not afresh and messages[: len(settled)] == settled else 0
        replay = self._guard._replays.of(self._setting, messages, known, count)
        steps = replay.steps[: len(messages)]
        self._settled = replay, messages[: _turn_of(steps).start]
        return replay, steps

    def _screened(self) -> dict[str, Any]:
        """The request without the contract. Messages that need no change are the caller's own objects."""
        replay, steps = self._replay(afresh=True)
        for tool, decision in replay.tool_findings:
            self._report(decision, tool)
        turn = _turn_of(steps)
        names = {e.call_id: e.tool for step in steps[turn] for e in step.events if isinstance(e, ToolCall)}
        for event, decision in _decided(steps[turn.stop :]):
            call_id = getattr(event, "call_id", "")
            self._report(decision, names.get(call_id, ""), call_id)
        originals = [*self._system, *self._messages]
        shown = [forms.copied(s.shown) if s.shown else original for s, original in zip(steps, originals, strict=True)]
        request = {"system": shown.pop(0)["content"]} if self._system else {}
        return request | {"messages": shown} | ({"tools": forms.copied(replay.tools)} if replay.tools else {})

    def _report(self, decision: decisions.Decision, tool: str = "", call_id: str = "") -> Decision:
        public = Decision(
            action=decision.action,
            point=decision.point,
            rule=decision.rule,
            message="" if decision.action == "allow" else mask(decision.message),
            tool=tool,
            call_id=call_id,
            harness=self._guard._engine.version,
        )
        if self._guard._on_decision:
            self._guard._on_decision(public, self)
        return public


def _turn_of(steps: list[JudgedMessage]) -> slice:
    """Where the model last spoke. In the Responses API, that takes several items."""
    stop = len(steps)
    while stop and not forms.from_model(steps[stop - 1].message):
        stop -= 1
    start = stop
    while start and forms.from_model(steps[start - 1].message):
        start -= 1
    return slice(start, stop)


def _decided(steps: list[JudgedMessage]) -> Iterator[tuple[Event, decisions.Decision]]:
    return (pair for step in steps for pair in zip(step.events, step.decisions, strict=True))


def _latest_turn(steps: list[JudgedMessage]) -> Iterator[tuple[Event, decisions.Decision]]:
    return _decided(steps[_turn_of(steps)])
