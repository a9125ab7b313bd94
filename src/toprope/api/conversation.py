"""`Conversation`: what a hand-written agent loop calls at each step."""

import asyncio
import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, cast
from uuid import uuid4

from toprope.api import messages as forms
from toprope.api.decisions import Decision
from toprope.api.journalling import JournalWriter
from toprope.api.loading import LoadedHarness
from toprope.api.replays import Decided, JudgedMessage, Replay, Setting
from toprope.api.telemetry import Telemetry
from toprope.core.decisions import STRICTNESS
from toprope.core.errors import TopropeError
from toprope.core.events import AgentMessage, ToolCall, ToolSpec, UserMessage
from toprope.core.runs import Recording, Run
from toprope.logs.chat import events_from_messages, to_chat
from toprope.runtime.session import Session

_REPAIR_NOTE = re.compile(r"\A\[Withheld by Toprope .*\]\Z|\[(?:Toprope removed|removed by Toprope)[^\]]*\]", re.DOTALL)


@dataclass(frozen=True, slots=True, kw_only=True)
class Shared:
    """What the conversations of one guard have in common."""

    harness: LoadedHarness
    observe: bool
    on_decision: Callable[[Decision, "Conversation"], object] | None
    repair_note: str | Callable[[Decision, "Conversation"], str] | None
    journal: JournalWriter | None
    telemetry: Telemetry

    def briefed(self, system: Any, messages: Sequence[Any]) -> Any:
        """The system prompt, followed by the harness's and by the lessons that bear on the user's latest request."""
        if self.observe:
            return system
        said = (forms.plain(m) for m in reversed(messages) if isinstance(m, dict) and m.get("role") == "user")
        request = next((e.text for m in said for e in events_from_messages([m]) if isinstance(e, UserMessage)), "")
        return forms.with_note(system, Session(self.harness.replays().engines.active).briefing(request))


class Conversation:
    """One conversation under a guard, from `Guard.watch`. All its state is in the messages."""

    def __init__(self, shared: Shared, messages: Sequence[Any], setting: Setting, system: Any) -> None:
        self._shared, self._messages, self._setting = shared, messages, setting
        self._system = [] if system is None else [{"role": "system", "content": forms.plain(system)}]
        self._settled: tuple[Replay | None, list[Any]] = None, []

    @property
    def context(self) -> Mapping[str, Any]:
        """The host's trusted values."""
        return self._setting.context

    def request(self) -> dict[str, Any]:
        """What to send to the model: `messages`, and `tools` and `system` where there are any.

        The harness's system prompt is added, and descriptions, prompts and results are screened. Send this, but keep
        the original messages: later calls are traced to the passages that the model was spared.
        """
        request = self._screened()
        messages = request["messages"]
        if self._system:
            system = self._shared.briefed(request.pop("system"), messages)
            return request | ({"system": system} if system else {})
        first = forms.plain(messages[0]) if messages else {}
        has_prompt = first.get("role") in ("system", "developer")
        prompt = first if has_prompt else {"role": "system"}
        if content := self._shared.briefed(prompt.get("content"), messages):
            messages[:has_prompt] = [prompt | {"content": content}]
        return request

    def check(self, call_id: str) -> Decision:
        """The decision on a call in the model's latest message. The calls before it in that message count."""
        replay, steps = self._replay()
        turn = _latest_turn(steps)
        found = [each for each in turn if isinstance(each.event, ToolCall) and forms.has_id(each.event, call_id)]
        if not found:
            raise TopropeError(f"the model's latest message has no call {call_id!r}. Append it before checking.")
        strictest = max(found, key=lambda each: STRICTNESS[each.decision.action])
        return self._report(replay, strictest, cast(ToolCall, strictest.event).tool, call_id)

    def reply(self) -> str:
        """The text of the model's latest message, repaired if the harness says so."""
        replay, steps = self._replay()
        texts = []
        for each in _latest_turn(steps):
            if isinstance(each.event, AgentMessage) and each.event.text:
                decision, repaired = self._report(replay, each), each.decision.text
                unchanged = repaired is None or self._shared.observe
                texts.append(each.event.text if unchanged else self._reworded(repaired or "", decision))
        return "\n".join(texts)

    def record(self, id: str = "") -> str:
        """The conversation as one line of JSON, for `toprope audit` and `toprope learn`. Nothing in it is masked."""
        replay, steps = self._replay(afresh=True)
        events = (*replay.specs, *(event for step in steps for event in step.events))
        setting = self._setting
        run = Run(id=id or setting.id or uuid4().hex, events=events, cwd=setting.cwd, context=setting.context)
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
        replay = self._shared.harness.replays().of(self._setting, messages, known, count)
        steps = replay.steps[: len(messages)]
        self._settled = replay, messages[: _turn_of(steps).start]
        if self._shared.journal:
            self._shared.journal.write(replay)
        return replay, steps

    def _screened(self) -> dict[str, Any]:
        """The request without the harness's prompt. Messages that need no change are the caller's own objects."""
        replay, steps = self._replay(afresh=True)
        for each in replay.tool_findings:
            self._report(replay, each, cast(ToolSpec, each.event).name)
        turn = _turn_of(steps)
        names = {e.call_id: e.tool for step in steps[turn] for e in step.events if isinstance(e, ToolCall)}
        for each in _decided(steps[turn.stop :]):
            call_id = getattr(each.event, "call_id", "")
            self._report(replay, each, names.get(call_id, ""), call_id)
        shown, tools = [*self._system, *self._messages], self._setting.tools
        if not self._shared.observe:
            shown = [forms.copied(s.shown) if s.shown else original for s, original in zip(steps, shown, strict=True)]
            tools = replay.tools
        request = {"system": shown.pop(0)["content"]} if self._system else {}
        return request | {"messages": shown} | ({"tools": forms.copied(tools)} if tools else {})

    def _report(self, replay: Replay, decided: Decided, tool: str = "", call_id: str = "") -> Decision:
        decision, shared = decided.decision, self._shared
        public = Decision(
            action="allow" if shared.observe else decision.action,
            point=decision.point,
            rule=decision.rule,
            message="" if decision.action == "allow" else replay.masked(decision.message),
            tool=tool,
            call_id=call_id,
            harness=replay.engines.active.version,
            observed=decision.action if shared.observe else None,
            shadow=decided.shadow.action if decided.shadow else None,
            judged=decision.judged,
        )
        if not decided.reported:
            decided.reported = True
            shared.telemetry.emit(public, decided, self._setting.id)
        if shared.on_decision:
            shared.on_decision(public, self)
        return public

    def _reworded(self, repaired: str, decision: Decision) -> str:
        """With the host's words in place of Toprope's notes, once."""
        note = self._shared.repair_note
        if note is None:
            return repaired
        words = iter([note if isinstance(note, str) else note(decision, self)])
        return _REPAIR_NOTE.sub(lambda _: next(words, ""), repaired).strip()


def _turn_of(steps: list[JudgedMessage]) -> slice:
    """Where the model last spoke. In the Responses API, that takes several items."""
    stop = len(steps)
    while stop and not forms.from_model(steps[stop - 1].message):
        stop -= 1
    start = stop
    while start and forms.from_model(steps[start - 1].message):
        start -= 1
    return slice(start, stop)


def _decided(steps: list[JudgedMessage]) -> Iterator[Decided]:
    return (each for step in steps for each in step.decided)


def _latest_turn(steps: list[JudgedMessage]) -> Iterator[Decided]:
    return _decided(steps[_turn_of(steps)])
