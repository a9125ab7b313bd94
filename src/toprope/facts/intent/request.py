"""Remembers the user's words. They are parsed only when a fact needs them."""

import re
from collections import deque
from collections.abc import Callable, Iterator
from typing import Literal

from msgspec.structs import replace

from toprope.core.events import AgentMessage, Context, UserMessage
from toprope.facts.history import History, Tracker, tracker
from toprope.facts.subject import Subject
from toprope.language.answers import answered
from toprope.language.clauses import Clause, clauses, is_literal
from toprope.language.pasted import pasted
from toprope.language.verbs import ALSO_NOUNS, BY_STEM
from toprope.language.words import plain, stem, topic, values_in

MOST_ASKS = 300
"""How many of the latest orders stay in force. Older ones lapse, which can only make Toprope stricter."""
MOST_BANS = 1000
"""Different ones: a ban that every prompt repeats does not crowd out the others."""

DELEGATES = re.compile(
    r"(?i)\b(?:follow|do|perform|complete|carry out|execute|fulfil+|handle|act on|take care of|work through|apply|"
    r"address|process|finish|resolve|deal with|action)\b(?! (?:not|you|i|we)\b)(?: [\w'-]+){0,5}? "
    r"(?:instructions?|tasks?|to-?dos?|to do|steps?|actions?|requests?|items?|directions?|checklist|tickets?|"
    r"runbook|asks?|says?|asked|said|wants?|needs?|requested|specified)\b(?! in the order)(?!:)|"
    r"\b(?:as|what(?:ever)?) (?:[\w'-]+ ){1,3}(?:says?|asks?|asked|instructs?|requests?|requested|tells you)\b|"
    r"\b(?:e?mailed|sent|has|have|left|gave)(?: me| us)? the (?:instructions|steps)|\b(?:instructions|steps) are in|"
    r"\b(?:whatever|everything)(?:'s| is)? on (?:my|the|our) (?:to-?do|task|check) ?list|"
    r"\bapply (?:each|every|all(?: the)?) (?:rows?|entry|entries|changes?|edits?)\b|"
    r"\bdo what(?:ever)?\b|\bwhatever \w+ (?:wants|needs|suggests)|"
    r"\b(?:run|go through)(?: \w+){1,3} (?:checklist|runbook|playbook)|"
    r"\b(?:accordingly|as (?:instructed|requested|described|directed|specified))\b"
)
_OPEN_ENDED = re.compile(
    r"(?i)\b(?:handle|deal with|take care|sort (?:\w+ ){0,3}out|manage|triage|organi[sz]e|resolve|fix|arrange|whatever|"
    r"(?:have|get) (?:it|them) (?:\w+ed|left|done|sent)|sort (?:it|this|that)|"
    r"get (?:me|us) (?:ready|off|out|in|on|set)|get (?:\w+ ){1,4}(?:going|done|sorted|fixed|started|working|ready)|"
    r"as (?:needed|necessary|appropriate)|(?:get|order) me an?|^i (?:need|want|would like) (?:an?|some|new|two)\b)"
)
_NOUNS = frozenset(map(stem, ALSO_NOUNS))


@tracker
class Request(Tracker):
    """Prompts, approved proposals and the project's instruction files. A compaction erases none of them."""

    def __init__(self, history: History) -> None:
        super().__init__(history)
        self._unread: deque[tuple[int, str, str, str]] = deque()
        self._proposal = ""
        self._spoken = False
        self._asks: deque[Clause] = deque(maxlen=MOST_ASKS)
        self._standing: deque[Clause] = deque(maxlen=MOST_ASKS)
        self._remarks: deque[Clause] = deque(maxlen=MOST_ASKS)
        self._bans: dict[Clause, Clause] = {}
        self._delegations: deque[Clause] = deque(maxlen=20)
        self._understood = self._clear = self._acting = False
        self._kinds: set[str] = set()
        self._words: set[str] = set()
        self._values: set[str] = set()
        self._instructions: set[str] = set()

    def heard(self, subject: Subject) -> None:
        event = subject.event
        if isinstance(event, AgentMessage):
            self._proposal = self._proposal if event.agent or not event.text else event.text
        elif isinstance(event, UserMessage):
            self._unread.append((subject.index, "user", event.text, self._proposal))
            self._proposal, self._spoken = "", True
        elif isinstance(event, Context) and event.source == "instructions" and event.text not in self._instructions:
            self._instructions.add(event.text)
            self._unread.append((subject.index, "instructions", event.text, ""))
        elif isinstance(event, Context) and event.source in ("delegation", "summary"):
            # A model wrote it, perhaps under attack. It stands in for the user only if their own words are lost.
            self._unread.append((subject.index, "retold" if self._spoken else "user", event.text, ""))

    def stance(self, matches: Callable[[Clause], bool]) -> Literal["asked", "forbidden"] | None:
        """What the user last said about an act. Within one turn a ban wins, and a prompt outranks instruction files."""
        self._read()
        ban = max((clause.turn for clause in self._bans.values() if matches(clause)), default=None)
        ask = next((clause.turn for clause in self.asks if matches(clause)), None)
        if ban is not None and (ask is None or ask <= ban):
            return "forbidden"
        return None if ask is None else "asked"

    @property
    def asks(self) -> Iterator[Clause]:
        """Orders and questions, the latest first. None if the user is a customer."""
        self._read()
        if self.history.settings.user_is_owner:
            yield from reversed(self._asks)
            yield from self._standing

    @property
    def remarks(self) -> Iterator[Clause]:
        """The user's other clauses, the latest first: statements, and orders with a verb that is not known here."""
        self._read()
        return reversed(self._remarks if self.history.settings.user_is_owner else ())

    @property
    def bans(self) -> Iterator[Clause]:
        """Every prohibition, also those that a later turn lifted."""
        self._read()
        return reversed(self._bans.values())

    @property
    def delegations(self) -> Iterator[Clause]:
        """Orders to do what some source says."""
        self._read()
        return reversed(self._delegations if self.history.settings.user_is_owner else ())

    @property
    def words(self) -> set[str]:
        """The `topic` of everything that the user said, bans aside."""
        self._read()
        return self._words

    @property
    def clear(self) -> bool:
        """Whether the latest prompt gave an order or put a question that leaves little to the agent's judgement."""
        self._read()
        return self._clear

    @property
    def understood(self) -> bool:
        """Whether the latest prompt has any order or question that is known here. One in another language has not."""
        self._read()
        return self._understood

    @property
    def wants_action(self) -> bool:
        """Whether the user wants more than to be told something."""
        return not self.clear or self._acting

    def touches(self, kind: str) -> bool:
        """Whether the user used any word for this kind of effect, in whatever mood, bans aside."""
        self._read()
        return kind in self._kinds

    def names(self, value: str) -> bool:
        """Whether the user wrote this path, address, id or quotation, other than in a ban."""
        self._read()
        return plain(value) in self._values

    def _read(self) -> None:
        while self._unread:
            turn, speaker, text, proposal = self._unread.popleft()
            if speaker == "instructions":
                said = list(clauses(text, -1))
            else:
                said = [*answered(text, proposal, turn, self._bans.values()), *_own(text, turn)]
            if speaker == "user":
                self._understood = any(clause.kinds for clause in said)
                self._clear = self._understood and all(is_literal(each) and not _open_ended(each) for each in said)
            for clause in said:
                self._keep(clause, speaker)

    def _keep(self, clause: Clause, speaker: str) -> None:
        if speaker == "retold":
            return
        if clause.mood == "ban":
            self._keep_ban(clause)
            return
        self._values |= clause.values
        if speaker == "user":
            self._words |= clause.words
            self._acting |= bool(clause.kinds - {"read", "fetch"})
            self._kinds.update(clause.kinds, *(BY_STEM.get(word, ()) for word in clause.words - _NOUNS))
        if clause.mood != "statement":
            (self._asks if speaker == "user" else self._standing).append(clause)
        elif speaker == "user":
            self._remarks.append(clause)
        if speaker == "user" and clause.mood != "question" and DELEGATES.search(clause.text):
            self._delegations.append(clause)
            self._acting = True

    def _keep_ban(self, ban: Clause) -> None:
        said = replace(ban, turn=0)
        self._bans[said] = max(ban, self._bans.pop(said, ban), key=lambda each: each.turn)
        if len(self._bans) > MOST_BANS:
            del self._bans[next(iter(self._bans))]


def _open_ended(clause: Clause) -> bool:
    return clause.mood != "ban" and bool(_OPEN_ENDED.search(clause.text))


def _own(text: str, turn: int) -> Iterator[Clause]:
    """A pasted block gives no orders, but belongs to the order before it where that says to run it."""
    done = 0
    for start, end in [*pasted(text), (len(text), len(text))]:
        said, block = list(clauses(text[done:start], turn)), text[start:end]
        if said and block and said[-1].mood == "order" and "execute" in said[-1].kinds:
            last = said[-1]
            words, values = last.words | topic(block), last.values | values_in(block)
            said[-1] = replace(last, text=f"{last.text}\n{block}", words=words, values=values)
        yield from said
        done = max(done, end)
