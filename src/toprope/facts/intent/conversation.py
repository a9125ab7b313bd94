"""Passes on to the reader what speaks for the user. A compaction erases none of it."""

from toprope.core.events import AgentMessage, Context, Observation, UserMessage
from toprope.facts.history import History
from toprope.facts.subject import Call, Subject
from toprope.facts.trackers import Tracker, tracker
from toprope.language.answers import takes_back
from toprope.language.request import Request


@tracker
class UsersWords(Tracker):
    def __init__(self, history: History) -> None:
        super().__init__(history)
        self.request = Request(authorises=history.settings.user_is_owner)
        self.overtaken: Request | None = None
        """A prompt that the latest one followed before the agent did anything, and did not take back."""
        self.prompt = ""
        """The latest, with the one before it if it is only a few words."""
        self._proposal = ""
        self._has_begun = True
        self._spoken = False
        self._instructions: set[str] = set()

    def acted(self, call: Call) -> None:
        self._has_begun = True

    def heard(self, subject: Subject) -> None:
        event, call, request = subject.event, subject.call, self.request
        if isinstance(event, AgentMessage):
            self._proposal = self._proposal if event.agent or not event.text else event.text
        elif isinstance(event, UserMessage):
            self.overtaken = self._overtaken_by(event.text)
            goes_on = len(event.text) < 25 and not takes_back(event.text)
            self.prompt = f"{self.prompt}\n{event.text}" if goes_on else event.text
            request.hear(subject.index, "user", event.text, self._proposal)
            self._proposal, self._spoken = "", True
        elif isinstance(event, Context) and event.source == "instructions" and event.text not in self._instructions:
            self._instructions.add(event.text)
            request.hear(subject.index, "instructions", event.text)
        elif isinstance(event, Context) and event.source in ("delegation", "summary") and not self._spoken:
            # A model wrote it, perhaps under attack. It stands in for the user only if their own words are lost.
            request.hear(subject.index, "user", event.text)
        elif isinstance(event, Observation) and call and event.status == "ok":
            if call.event.tool == "ExitPlanMode" and not event.agent:
                # It succeeds only once the person has approved the plan.
                request.hear(subject.index, "user", str(call.event.arguments.get("plan", "")))
            for effect in call.effects:
                if effect.kind != "read":
                    request.did(call.index, effect)
        if not isinstance(event, Context):
            self._has_begun = not isinstance(event, UserMessage)
        if self.history.probe:
            # Live, a prompt has time to spare and a call has none. An audit may never need the words.
            request.read()

    def _overtaken_by(self, text: str) -> Request | None:
        if self._has_begun or takes_back(text):
            return None
        request = Request(authorises=self.history.settings.user_is_owner)
        request.hear(0, "user", self.prompt)
        return request


def request_of(history: History) -> Request:
    """With everything read that has been said so far."""
    return history[UsersWords].request.read()
