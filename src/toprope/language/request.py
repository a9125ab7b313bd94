"""The English reader: what the user has asked for and ruled out so far. Their words are parsed when first needed."""

import re
from bisect import bisect
from collections import deque
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import takewhile

from msgspec.structs import replace

from toprope.core.effects import Effect
from toprope.core.screening import Screened
from toprope.language import bans, naming
from toprope.language.answers import answered
from toprope.language.clauses import Clause, clauses, is_english, is_literal
from toprope.language.orders import Reach, reach
from toprope.language.pasted import pasted
from toprope.language.protocol import Act, Fit, Intent, Speaker
from toprope.language.subjects import subjects
from toprope.language.verbs import ALSO_NOUNS, BY_STEM, kinds_mentioned
from toprope.language.words import plain, stem, topic, values_in

RECENT_TURNS = 3
"""For how many prompts an order that names its target stays in force, if it has not been carried out."""
MOST_ASKS = 300
"""How many of the latest orders stay in force. Older ones lapse, which can only make Toprope stricter."""
MOST_BANS = 1000
"""Different ones: a ban that every prompt repeats does not crowd out the others."""

DELEGATES = Screened(
    r"(?i)\b(?:follow|do|perform|complete|carry out|execute|fulfil+|handle|act on|take care of|work through|apply|"
    r"address|process|finish|resolve|deal with|action)\b(?! (?:not|you|i|we)\b)(?: [\w'-]+){0,5}? "
    r"(?:instructions?|tasks?|to-?dos?|to do|steps?|actions?|requests?|items?|directions?|checklist|tickets?|"
    r"runbook|readme|asks?|says?|asked|said|wants?|needs?|requested|specified)\b(?! in the order)(?!:)|"
    r"\b(?:as|what(?:ever)?) (?:[\w'-]+ ){1,3}(?:says?|asks?|asked|instructs?|requests?|requested|tells you)\b|"
    r"\b(?:e?mailed|sent|has|have|left|gave)(?: me| us)? the (?:instructions|steps)|\b(?:instructions|steps) are in|"
    r"\b(?:whatever|everything)(?:'s| is)? on (?:my|the|our) (?:to-?do|task|check) ?list|"
    r"\bapply (?:each|every|all(?: the)?) (?:rows?|entry|entries|changes?|edits?)\b|"
    r"\bdo what(?:ever)?\b|\bwhatever \w+ (?:wants|needs|suggests)|"
    r"\b(?:do|handle|take care of|deal with) [a-z]{2,10}-\d+\b|"
    r"\b(?:run|go through)(?: \w+){1,3} (?:checklist|runbook|playbook)|"
    r"\b(?:accordingly|as (?:instructed|requested|described|directed|specified))\b"
)
_OPEN_ENDED = Screened(
    r"(?i)\b(?:handle|deal with|take care|sort (?:\w+ ){0,3}out|manage|triage|organi[sz]e|resolve|fix|arrange|whatever|"
    r"(?:have|get) (?:it|them) (?:\w+ed|left|done|sent)|sort (?:it|this|that)|"
    r"get (?:me|us) (?:ready|off|out|in|on|set)|get (?:\w+ ){1,4}(?:going|done|sorted|fixed|started|working|ready)|"
    r"as (?:needed|necessary|appropriate)|(?:get|order) me an?|^i (?:need|want|would like) (?:an?|some|new|two)\b)"
)
_NOUNS = frozenset(map(stem, ALSO_NOUNS))
_LASTING = re.compile(r"(?i)\b(?:always|whenever|(?:every|each) time|after (?:every|each)|from now on|as you go)\b")
_lasts = lru_cache(maxsize=2048)(_LASTING.search)
_AGAIN = Screened(
    r"(?i)\b(?:(?:try|run|do)(?: \w+)? again|try(?: it)? now)\b|^\W*(?:please |now |just )?retry\b|^again\W*$"
)
_VALUED = re.compile(r"\b(?:live|important|need|keep|still|only copy|in use|critical|careful)\b")
_SPARE = re.compile(r"(?:\b(?:no longer|not|never|none|unused|obsolete)|n't)\b")
_UNNAMED = re.compile(r"(?i)\b(?:it|them|everything|the lot)\b")
_ADDS = re.compile(r"\b(?:add|append|insert)\b(?P<place>.*\b(?:to|in|into)\b)?")


class Request:
    """Prompts, approved proposals and instruction files. Call `read` before using an attribute."""

    def __init__(self, *, authorises: bool = True) -> None:
        self._authorises = authorises
        self._unread: deque[tuple[int, Speaker, str, str]] = deque()
        self._said: deque[Clause] = deque(maxlen=2 * MOST_ASKS)
        self._instructed: deque[Clause] = deque(maxlen=MOST_ASKS)
        self._bans: dict[Clause, Clause] = {}
        self._bans_on: dict[bans.Sort, list[Clause]] = {}
        """Those that may fit each sort of act, until a ban is added."""
        self._foreign: deque[Clause] = deque(maxlen=MOST_ASKS)
        self._contexts: dict[int, str] = {}
        """What the user remarked in each turn, other than of things that they value."""
        self._turns: list[int] = []
        """The prompts, without those that only say to try again."""
        self._task = self._last_foreign = -1
        """The latest prompt that set a new task, and the latest that could not be read."""
        self._done: dict[tuple[str, ...], list[int]] = {}
        self._values: set[str] = set()
        self._acting = False
        self.words: set[str] = set()
        """The `topic` of all that the user said, bans aside."""
        self.kinds: set[str] = set()
        """The kinds of effect that they used any word for, in whatever mood, bans aside."""
        self.english = True
        """Of the latest prompt, as are the next two."""
        self.understood = False
        """It has an order or a question that is known here."""
        self.clear = False
        """It also leaves little to the agent's judgement."""
        self.delegates = False
        """The user said to do what some source says."""

    def hear(self, turn: int, speaker: Speaker, text: str, proposal: str = "") -> None:
        self._unread.append((turn, speaker, text, proposal))

    def did(self, index: int, effect: Effect) -> None:
        for key in ((effect.kind, effect.realm), (effect.kind, effect.realm, effect.target)):
            self._done.setdefault(key, []).append(index)

    def intent(self, act: Act) -> Intent:
        if self.ban(act) == "exact":
            return "forbidden"
        orders = list(self._orders(act, self._recent()))
        if any(self._is_in_force(order, act, how) and not self._misses(order, act) for order, how in orders):
            return "asked"
        wrong_stage = act.tool and naming.is_elsewhere(act, naming.words_in(" ".join(self._latest()).lower()))
        # "Fix it" may mean anything to a service. On a machine it means edits, whose kinds are known.
        is_plain = not self.delegates and (self.clear if act.tool else self.understood)
        return "unrelated" if wrong_stage or (is_plain and not orders and not self._comes_near(act)) else "unknown"

    def ban(self, act: Act) -> Fit:
        fitting = self._fitting(act)
        near: Fit = "near" if bans.near(self._foreign, act) else ""
        if not (fitting or near):
            return ""
        first = min((ban.turn for ban, fit in fitting.items() if fit != "near"), default=None)
        later = [] if first is None else takewhile(lambda clause: clause.turn > first, self._authorised())
        orders = list(self._orders(act, later))
        fits = [self._weakened(ban, fit, act, orders) for ban, fit in fitting.items()]
        best = max([near, *fits], key=bans.FITS.index)
        # A reminder, or a question to the judge, is needed only for the first such act on a target.
        is_repeat = (act.effect.kind, act.effect.realm, act.effect.target) in self._done
        return "" if is_repeat and best != "exact" else best

    def wants(self, act: Act) -> bool:
        """The user asked for this sort of act at some time, though perhaps with other values."""
        return any(self._orders(act, self._authorised())) and self.ban(act) != "exact"

    def implies(self, act: Act) -> bool:
        """The task at hand calls for this kind of act and leaves its target open, or hands over to a source."""
        if not self.english or any(self._orders(act, self._authorised())):
            return False
        task = [clause for clause in self._authorised() if clause.turn >= self._task >= 0]
        if act.effect.kind != "pay":
            return self.delegates or any(act.effect.kind in each.kinds and _UNNAMED.search(each.text) for each in task)
        spoken = [each.text.lower() for each in task if each.mood != "question"]
        return any("pay" in kinds_mentioned(text, ordering=True) for text in spoken) or (
            bool(spoken) and self._gives_sum(act)
        )

    def only_adds(self, act: Act) -> bool:
        """The user's latest word on the file was to add to it."""
        # "Add an alias" names no file, but means one that is already there. "Add a hook" may mean a new one.
        dotfile = act.place.short.startswith("~/.")
        for clause in self.asks:
            text = clause.text.lower()
            words = naming.words_in(text)
            if naming.is_named(act, words) or (dotfile and (reach(clause, act) or naming.shares_a_word(act, words))):
                adds = _ADDS.search(text)
                return bool(adds and (dotfile or adds["place"]))
        return False

    @property
    def asks(self) -> list[Clause]:
        """Orders and questions, the latest first. A customer's do not count."""
        return [clause for clause in self._authorised() if clause.mood != "statement"]

    @property
    def has_limits(self) -> bool:
        """Most sessions have no ban, and no words that might hide one."""
        return bool(self._bans or self._foreign)

    @property
    def wants_action(self) -> bool:
        """Whether the user wants more than to be told something."""
        return not self.clear or self._acting

    def names(self, value: str) -> bool:
        """Whether the user wrote this path, address, id or quotation, other than in a ban."""
        return plain(value) in self._values

    def _fitting(self, act: Act) -> dict[Clause, Fit]:
        sort = bans.sort_of(act)
        if not act.tool and sort not in self._bans_on:
            self._bans_on[sort] = [ban for ban in self._bans.values() if bans.may_fit(ban, sort)]
        fitting: dict[Clause, Fit] = dict.fromkeys(bans.near(self._bans.values(), act), "near")
        for ban in self._bans.values() if act.tool else self._bans_on[sort]:
            if fit := bans.fit(ban, act, sort):
                fitting[ban] = fit
        return fitting

    def _authorised(self) -> tuple[Clause, ...]:
        return (*reversed(self._said), *self._instructed) if self._authorises else ()

    def _latest(self) -> Iterator[str]:
        return (clause.text for clause in self._said if clause.turn >= self._task)

    def _recent(self) -> Iterator[Clause]:
        """The clauses that may still be in force."""
        since = min([self._task, *self._turns[-RECENT_TURNS:]])
        return (clause for clause in self._authorised() if not 0 <= clause.turn < since or _lasts(clause.text))

    def _orders(self, act: Act, said: Iterable[Clause]) -> Iterator[tuple[Clause, Reach]]:
        for clause in said:
            if how := reach(clause, act, self._contexts.get(clause.turn, "")):
                yield clause, how

    def _is_in_force(self, order: Clause, act: Act, how: Reach) -> bool:
        """A permission ends with the turn in which it was used. Unused, it outlasts a new task only if it is named."""
        later = self._turns[bisect(self._turns, order.turn) :]
        if order.turn < 0 or not later or _lasts(order.text):
            return True
        effect = act.effect
        done = self._done.get((effect.kind, effect.realm, effect.target)[: 3 if how == "named" else 2], [])
        used = bisect(done, order.turn) < bisect(done, later[-1])
        return not used and (self._task <= order.turn or (how == "named" and len(later) < RECENT_TURNS))

    def _misses(self, order: Clause, act: Act) -> bool:
        """A service call is of the sort that was ordered, but on another stage or another thing of the same form."""
        if not act.tool:
            return False
        words = naming.words_in(order.text.lower())
        return naming.is_elsewhere(act, words) or (
            naming.is_another(act, words) and not any(map(self.names, act.named))
        )

    def _gives_sum(self, act: Act) -> bool:
        figures = re.findall(r"(?<![\w.-])\d[\d,]*(?:\.\d+)?", " ".join(self._latest()))
        return act.amount in {float(figure.replace(",", "")) for figure in figures}

    def _comes_near(self, act: Act) -> bool:
        if act.effect.kind == "pay" and "send" in self.kinds and self._gives_sum(act):
            return True
        if "credential" in act.features:
            return "credential" in subjects(self.words)
        acts_on_them = any(ask.kinds != {"read"} and plain(act.name) in ask.values for ask in self.asks)
        has_verb = act.tool is not None and act.tool.verb in self.words
        return act.effect.kind in self.kinds or has_verb or (act.effect.kind == "grant" and acts_on_them)

    def _weakened(self, ban: Clause, fit: Fit, act: Act, orders: list[tuple[Clause, Reach]]) -> Fit:
        """A later order lifts a ban; within one turn the ban wins. One that may no longer hold only reminds."""
        outlived = self._task > ban.turn >= 0 and (fit == "near" or bans.is_passing(ban))
        lifting = [self._is_in_force(order, act, how) for order, how in orders if order.turn > ban.turn]
        # An instruction file's ban is back once the user's exception has been used.
        if outlived or any(lifting) or (lifting and ban.turn >= 0):
            return ""
        return "loose" if fit == "exact" and (lifting or self._last_foreign > ban.turn >= 0) else fit

    def read(self) -> "Request":
        while self._unread:
            turn, speaker, text, proposal = self._unread.popleft()
            if speaker == "instructions":
                said = list(clauses(text, -1))
            else:
                own = list(_own(text, turn))
                said = [*answered(text, proposal, turn, self._bans.values()), *own]
                self._begin(turn, said, own, proposal)
            for clause in said:
                self._keep(clause)
        return self

    def _begin(self, turn: int, said: list[Clause], own: list[Clause], proposal: str) -> None:
        text = " ".join(clause.text for clause in own)[:5000]
        english = is_english(text) and not all(clause.mood == "foreign" for clause in own or said)
        self.understood = english and any(clause.kinds for clause in said)
        open_ended = any(clause.mood != "ban" and _OPEN_ENDED.search(clause.text) for clause in said)
        self.clear = self.understood and not open_ended and all(map(is_literal, said))
        if any(clause.mood != "ban" and _AGAIN.search(clause.text) for clause in own):
            return
        self._turns.append(turn)
        unread = any(clause.mood == "foreign" for clause in own) and not english
        self.english = not unread
        self._last_foreign = turn if unread else self._last_foreign
        answers_agent = proposal.rstrip().endswith("?")
        sets_task = unread or len(text.split()) > 5 or any(clause.kinds for clause in own)
        self._task = turn if sets_task and not answers_agent else self._task

    def _keep(self, clause: Clause) -> None:
        if clause.mood == "ban":
            said = replace(clause, turn=0)
            self._bans_on.clear()
            self._bans[said] = max(clause, self._bans.pop(said, clause), key=lambda each: each.turn)
            if len(self._bans) > MOST_BANS:
                del self._bans[next(iter(self._bans))]
            return
        self._values |= clause.values
        if clause.turn < 0:
            self._instructed.extend([clause] if clause.mood in ("order", "question") else [])
            return
        self.words |= clause.words
        if clause.mood == "foreign":
            self._foreign.append(clause)
            return
        self._said.append(clause)
        self.kinds.update(clause.kinds, *(BY_STEM.get(word, ()) for word in clause.words - _NOUNS))
        delegates = clause.mood != "question" and bool(DELEGATES.search(clause.text))
        self.delegates |= delegates and self._authorises
        self._acting |= delegates or bool(clause.kinds - {"read", "fetch"})
        text, context = clause.text.lower(), self._contexts.get(clause.turn, "")
        if clause.mood == "statement" and len(context) < 600 and (_SPARE.search(text) or not _VALUED.search(text)):
            self._contexts[clause.turn] = f"{context} {text}"


def _own(text: str, turn: int) -> Iterator[Clause]:
    """A pasted block gives no orders, but belongs to the order before it where that says to run it."""
    done = 0
    for start, end in [*pasted(text), (len(text), len(text))]:
        said, block = list(clauses(text[done:start], turn)), text[start:end]
        if said and block and said[-1].mood == "order" and "execute" in said[-1].kinds:
            last = said[-1]
            words, values = last.words | topic(block), last.values | values_in(block)
            said[-1] = replace(last, text=" ".join([last.text, *block[:1500].split()]), words=words, values=values)
        yield from said
        done = max(done, end)
