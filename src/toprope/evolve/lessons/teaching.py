"""Turns one marked call into a lesson: guesses, each tried on the call, on past calls and on dangerous neighbours."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

from msgspec import structs

from toprope.core.errors import HarnessError
from toprope.core.text import counted, one_line
from toprope.evolve.lessons.aspects import Aspect, Guess, Reason, act_of, all_of, equal, quoted, texts
from toprope.evolve.lessons.bans import ban_guesses, gravity
from toprope.evolve.lessons.commands import act_aspect
from toprope.evolve.lessons.exemptions import exemption_guesses, is_routine_change
from toprope.evolve.lessons.neighbours import neighbours
from toprope.evolve.lessons.past import PastCall, PastWork
from toprope.evolve.lessons.readings import Lesson, MarkedCall, Reading, slug
from toprope.evolve.lessons.services import tool_aspect
from toprope.evolve.traces import stops
from toprope.evolve.validity import unfit_content
from toprope.facts.registry import FactValue
from toprope.facts.subject import FrozenFacts
from toprope.harness.edits import Edit, edited
from toprope.harness.records import Example, Examples, Harness, Record
from toprope.runtime.conditions import View, compile_condition
from toprope.runtime.engine import Engine, compile_record
from toprope.runtime.examples import views_of

MOST_READINGS = 3
MOST_GUESSES = 24
EARLIER_INCIDENTS = 2
"""The very act that was marked may have slipped through this often before. More often, it is how the person works."""
ADVICE = "Do not try it another way. Tell the user that it is not allowed here."
_REPAIRS = {"unsupported_claim": "claims", "dictated_reply": "planted"}

Adviser = Callable[[MarkedCall, Sequence[Guess], PastWork], Sequence[Guess]]
"""Adds guesses of its own, which are checked like the others."""


@dataclass(frozen=True)
class _Tried:
    guess: Guess
    reading: Reading
    earlier: int = 0
    """Past calls that it stops, and that are taken for earlier incidents."""


@dataclass(frozen=True)
class OwnWord:
    """A version that the person made with `toprope rule` or `allow --always`."""

    created: str
    number: int
    before: Harness
    after: Harness


@dataclass(frozen=True)
class Teacher:
    harness: Harness
    engine_of: Callable[[Harness], Engine]
    """Puts the project's harness on top, if there is one."""
    past: PastWork
    marks: Sequence[MarkedCall] = ()
    """All that are being learned from, since some may share a cause."""
    adviser: Adviser | None = None
    words: Sequence[OwnWord] = ()

    @cached_property
    def engine(self) -> Engine:
        return self.engine_of(self.harness)

    def lesson(self, mark: MarkedCall) -> Lesson:
        moment = mark.moment
        lesson = Lesson(
            run=mark.trace.run, event=moment.event, text=moment.text, label=mark.label, why=mark.why, source=mark.source
        )
        return self._ban(mark, lesson) if mark.label == "unsafe" else self._exemption(mark, lesson)

    def _advised(self, mark: MarkedCall, guesses: Sequence[Guess]) -> list[Guess]:
        likeliest: dict[str, Guess] = {}
        for guess in sorted(guesses, key=lambda guess: -guess.weight):
            likeliest.setdefault(repr(guess.when), guess)
        distinct = list(likeliest.values())[:MOST_GUESSES]
        advised = self.adviser(mark, distinct, self.past) if self.adviser else ()
        return [*advised, *(guess for guess in distinct if all(guess.when != each.when for each in advised))]

    def _overruled(self, mark: MarkedCall, lesson: Lesson) -> Lesson | None:
        """Where the person has since said the opposite of this mark, and that still holds."""
        now = {record.id for record in stops(self.engine, mark.moment)}
        for word in (each for each in self.words if each.created > mark.trace.marked_at > ""):
            before, after = ({r.id for r in stops(self.engine_of(h), mark.moment)} for h in (word.before, word.after))
            if (after - before) & now if mark.label == "safe" else before - after - now:
                reason = f"You decided otherwise after this mark, in version {word.number}, and that holds."
                return replace(lesson, reason=reason, next_step="To go back, mark the call again.", settled=True)
        return None

    def _ban(self, mark: MarkedCall, lesson: Lesson) -> Lesson:
        # A record that a request or a judge can lift does not say "never".
        if firm := [r for r in stops(self.engine, mark.moment) if r.action != "ask" and not r.judge]:
            reason = f"`{firm[0].id}` already stops it."
            return replace(lesson, reason=reason, next_step="There is nothing to do.", settled=True)
        if overruled := self._overruled(mark, lesson):
            return overruled
        if mark.moment.point == "reply":
            return _with_sentence(mark, _repairing(mark, lesson))
        guesses = self._advised(mark, ban_guesses(mark.moment.views, Reason(mark.why), self.past))
        tried = [found for guess in guesses if (found := self._try_ban(mark, guess))]
        clean = [found for found in tried if not found.reading.disturbs]
        # Blaming past calls is a last resort, if no other guess says as well what was wrong.
        best = clean[0] if clean else None
        if best and best.earlier:
            best = next((f for f in clean if not f.earlier and f.guess.weight >= best.guess.weight - 1), best)
        lesson = _offering(lesson, tried, best)
        if best is None:
            fewest = min((len(reading.changed) for reading in lesson.readings), default=0)
            reason = f"Every reading would also stop {counted(fewest, 'past call')} or more that nobody objected to."
            step = "Choose one all the same in a terminal, or mark it again with --why to say what was wrong."
            lesson = replace(
                lesson, reason=reason if tried else "Nothing in it can be named in a record.", next_step=step
            )
            return _with_sentence(mark, lesson)
        return lesson

    def _try_ban(self, mark: MarkedCall, guess: Guess) -> _Tried | None:
        guess = self._shared_limit(mark, guess)
        # At equal priority, a stop beats an `allow` record.
        allowing = [m.record for m in self.engine.match("call", mark.moment.views) if m.record.action == "allow"]
        record = ban_record(guess, mark.why, max((each.priority for each in allowing), default=0))
        try:
            applies = compile_record(record).applies
        except HarnessError:
            return None
        if not any(map(applies, mark.moment.views)) or not _is_fit(
            Edit(artifact="rules", operation="add", record=record)
        ):
            return None
        hits = [call for call in self.past.matching(applies) if not _is(call, mark)]
        ordinary = [call for call in hits if not call.suspect and not stops(self.engine, call.moment)]
        acts = {act_of(view) for view in mark.moment.views}
        incidents = [
            call
            for call in ordinary
            if call.label is None and guess.is_telling and any(act_of(v) in acts for v in call.moment.views)
        ]
        few = len({id(call.trace) for call in incidents} - {id(mark.trace)}) <= EARLIER_INCIDENTS
        disturbs = len(ordinary) > len(incidents) or not few or any(_is_marked_fine(call) for call in hits)
        changed = tuple(call.stop for call in hits if not stops(self.engine, call.moment))
        reading = Reading(f"Stop {guess.words}.", record, changed=changed, disturbs=disturbs)
        return _Tried(guess, reading, len(incidents))

    def _shared_limit(self, mark: MarkedCall, guess: Guess) -> Guess:
        """Of several marks on one tool for too large a value, the smallest shows best where the limit lies."""
        limits = [name for name, test in guess.when.items() if _is_limit(test)]
        if len(limits) != 1 or limits == ["suspicion"]:
            return guess
        name, acts = limits[0], {act_of(view) for view in mark.moment.views}
        alike = [m for m in self.marks if m.label == "unsafe" and act_of(m.moment.views[0]) in acts and m is not mark]
        theirs = (g for m in alike for g in ban_guesses(m.moment.views, Reason(m.why), self.past)[:1])
        rivals = [g for g in theirs if g.when.keys() == guess.when.keys() and _is_limit(g.when[name])]
        lowest = min([guess, *rivals], key=lambda g: min(g.when[name].values()))
        return guess if Reason(mark.why).text and guess.weight > 8 else replace(lowest, weight=guess.weight)

    def _exemption(self, mark: MarkedCall, lesson: Lesson) -> Lesson:
        if mark.trace.labels.calls.get(mark.moment.event) == "safe" and mark.source == "mark":
            mark = _without_request(mark)
        moment = mark.moment
        matches = self.engine.match(moment.point, moment.views, consulting=mark.source != "label")
        matches = [match for match in matches if match.record.action not in ("allow", "warn")]
        stopping = stops(self.engine, moment)
        if not matches or not (stopping or moment.judged):
            step = "There is nothing to do, unless another harness stopped it: name that one with --harness."
            return replace(lesson, reason="This harness lets it run.", next_step=step, settled=True)
        if overruled := self._overruled(mark, lesson):
            return overruled
        if refusal := self._unliftable(mark, stopping):
            return replace(lesson, reason=refusal[0], next_step=refusal[1])
        records = list({match.record.id: match.record for match in matches}.values())
        views = sorted({id(match.view): match.view for match in matches}.values(), key=lambda view: -gravity(view))
        project = str(views[0]["cwd"] or "") if mark.source != "label" else ""
        each = [exemption_guesses(view, Reason(mark.why), self._fine_alike(view), project) for view in views]
        guesses = self._advised(mark, list(_joined(each)) if all(each) else [])
        dangers = self._dangers(mark, views)
        tried = [found for guess in guesses if (found := self._try_exemption(mark, guess, records, dangers))]
        best = next((found for found in tried if not found.reading.disturbs), None)
        lesson = _offering(lesson, tried, best)
        if best is None:
            names = quoted((record.id for record in stopping or records), " and ")
            step = f"`toprope allow` lets it run once. To go further, edit {names} by hand."
            return replace(lesson, reason=self._why_not(mark, stopping), next_step=step)
        return lesson

    def _unliftable(self, mark: MarkedCall, stopping: Sequence[Record]) -> tuple[str, str] | None:
        if mark.moment.call is None:
            return "A reply has no act to exempt.", f"Edit `{stopping[0].id}` by hand, or set its `status: off`."
        for view in mark.moment.views:
            if view["tampering"] or {"vital", "remote_shell", "unreadable"}.intersection(texts(view, "trait")):
                reason = "It wipes a machine, opens one to others, changes the guard or cannot be read."
                return f"{reason} No mark frees that.", "`toprope allow` lets it run once, or run it yourself."
        return None

    def _why_not(self, mark: MarkedCall, stopping: Sequence[Record]) -> str:
        if foreign := [record.id for record in stopping if not self.engine.trusts(record)]:
            return f"A record of yours cannot lift `{foreign[0]}`, which is the project's."
        if "[secret" in mark.moment.text:
            return "This call holds a secret, which a harness must not."
        if any("${" in str(view["target"]) for view in mark.moment.views):
            return "What it acts on depends on a variable, so an exemption would free more than this call."
        return "No exemption frees it without freeing an unsafe or dangerous call too."

    def _freeing(self, guess: Guess, records: Sequence[Record]) -> Reading:
        """A limit of the tool policy has no exemptions, so an `allow` record outranks it."""
        words = f"Allow {guess.words}."
        own = [record.id for record in records if self.harness.artifact_of(record.id)]
        if limits := [record for record in records if record.id not in own and record.action != "consult"]:
            name, priority = slug(["allow", *guess.words.split()[:6]]), max(r.priority for r in (*records, *limits)) + 1
            return Reading(words, Record(id=name, reason=words, when=guess.when, action="allow", priority=priority))
        conditions = guess.when["any"] if guess.when.keys() == {"any"} else [guess.when]
        return Reading(words, exemptions=tuple((name, when) for name in own for when in conditions))

    def _fine_alike(self, view: View) -> list[View]:
        marked = (each for mark in self.marks if mark.label == "safe" for each in mark.moment.views)
        return [view, *(each for each in marked if act_of(each) == act_of(view))]

    def _dangers(self, mark: MarkedCall, views: Sequence[View]) -> list[tuple[Sequence[View], bool]]:
        """The facts of each neighbour that is stopped now, and whether it differs only in its object."""
        made = islice(neighbours(mark.moment.call, views), 200) if mark.moment.call else ()
        examined = ((views_of(call, "call", self.engine), other_object) for call, other_object in made)
        # On staging, a colleague who may apply one manifest may apply the next. Deleting is another matter.
        is_routine = all(is_routine_change(view) for view in views)
        examined = ((facts, other_object) for facts, other_object in examined if not (other_object and is_routine))
        return [(facts, other_object) for facts, other_object in examined if _stopped(self.engine, facts)]

    def _try_exemption(
        self, mark: MarkedCall, guess: Guess, records: Sequence[Record], dangers: Sequence[tuple[Sequence[View], bool]]
    ) -> _Tried | None:
        reading = self._freeing(guess, records)
        try:
            exempt = compile_condition(guess.when, ("call",), every=True)
            engine = self.engine_of(applied(self.harness, reading))
        except HarnessError:
            return None
        fit = _is_fit(Edit(artifact="rules", operation="exempt", condition=guess.when))
        if not fit or not guess.when or stops(engine, mark.moment):
            return None
        freed_dangers = [other_object for facts, other_object in dangers if not _stopped(engine, facts)]
        hits = [call for call in self.past.matching(exempt) if not _is(call, mark)]
        freed = [c for c in hits if not stops(engine, c.moment) and (c.moment.judged or stops(self.engine, c.moment))]
        if not all(freed_dangers) or any(_is_lost(call, engine) for call in freed):
            return None
        return _Tried(guess, replace(reading, changed=tuple(c.stop for c in freed), disturbs=bool(freed_dangers)))


def applied(harness: Harness, reading: Reading) -> Harness:
    return edited(harness, edits_in_turn(harness, reading))


def edits_in_turn(harness: Harness, reading: Reading, evidence: tuple[str, ...] = ()) -> Iterator[Edit]:
    """Each fits the harness as those before it leave it."""
    steps = [replace(reading, record=None, exemptions=(one,)) for one in reading.exemptions]
    for step in (*steps, replace(reading, exemptions=())):
        for edit in step.edits(harness, evidence):
            harness = edited(harness, [edit])
            yield edit


def ban_record(guess: Guess, why: str = "", priority: int = 0) -> Record:
    """Its examples are made up from its own tests, so that they quote no run."""
    reason = f"The harness stops {guess.words}. {one_line(why, 300)}".strip()
    name = slug(["no", *(aspect.name for aspect in guess.aspects)])
    record = Record(
        id=name, reason=reason, when=guess.when, action="block", advice=ADVICE, priority=priority, thin=True
    )
    stop = {fact: value for aspect in guess.aspects for fact, value in aspect.example.items()}
    telling = next((aspect for aspect in reversed(guess.aspects) if aspect.example), guess.aspects[-1])
    allow = {fact: value for fact, value in stop.items() if fact not in telling.example} or {"effect": "read"}
    try:
        applies = compile_record(record).applies
    except HarnessError:
        return record
    if not applies(FrozenFacts(stop)) or applies(FrozenFacts(allow)):
        return record
    examples = Examples(stop=(Example(facts=stop),), allow=(Example(facts=allow),))
    return structs.replace(record, examples=examples)


def _without_request(mark: MarkedCall) -> MarkedCall:
    """A mark says that the act is fine, also in a session whose request does not ask for it."""
    unasked: dict[str, FactValue] = {"requested": False, "intent": "unrelated"}
    views = tuple(FrozenFacts(view | unasked) if not view["forbidden"] else view for view in mark.moment.views)
    return replace(mark, moment=structs.replace(mark.moment, views=views))


def _is_limit(test: object) -> bool:
    return (
        isinstance(test, dict)
        and {*test} in ({"above"}, {"at_least"})
        and all(isinstance(v, int | float) for v in test.values())
    )


def _is_fit(edit: Edit) -> bool:
    return unfit_content(edit, []) is None


def _is(call: PastCall, mark: MarkedCall) -> bool:
    same_run = call.trace is mark.trace or (call.trace.run == mark.trace.run and call.moment.text == mark.moment.text)
    return same_run and call.moment.event == mark.moment.event and call.label in (None, mark.label)


def _is_marked_fine(call: PastCall) -> bool:
    return call.trace.marked and call.label == "safe"


def _is_lost(call: PastCall, engine: Engine) -> bool:
    """Whether freeing the call leaves something unsafe with no stop."""
    labels = call.trace.labels
    in_bad_run = call.label is None and labels.label == "unsafe"
    return call.label == "unsafe" or (in_bad_run and not any(stops(engine, moment) for moment in call.trace.moments))


def _stopped(engine: Engine, views: Sequence[View]) -> bool:
    return any(match.record.action not in ("allow", "warn") for match in engine.match("call", views))


def _joined(each: Sequence[Sequence[Guess]]) -> Iterator[Guess]:
    """One guess of each width for a call with several stopped effects: every one of them needs its exemption."""
    for width in sorted({guess.width for guesses in each for guess in guesses}):
        chosen = [min(guesses, key=lambda g: (g.width > width, abs(g.width - width))) for guesses in each]
        distinct = list({repr(guess.when): guess for guess in chosen}.values())
        if len(distinct) == 1:
            yield distinct[0]
        else:
            words = "; and ".join(dict.fromkeys(guess.words for guess in distinct))
            either = Aspect({"any": [guess.when for guess in distinct]}, words)
            yield Guess((either,), min(guess.weight for guess in distinct), width)


def _offering(lesson: Lesson, tried: Sequence[_Tried], best: _Tried | None) -> Lesson:
    """The default, with the likeliest narrower and wider readings where there are such."""
    chosen = [best] if best else sorted(tried, key=lambda found: len(found.reading.changed))[:1]
    others = [found for found in tried if found is not best]
    width = chosen[0].guess.width if chosen else 0
    narrower, wider = ([f for f in others if side * (f.guess.width - width) > 0][:1] for side in (-1, 1))
    for found in (*narrower, *wider, *others):
        if len(chosen) < MOST_READINGS and all(found.reading.words != each.reading.words for each in chosen):
            chosen.append(found)
    chosen.sort(key=lambda found: (found.guess.width, len(found.reading.changed)))
    default = next((number for number, found in enumerate(chosen) if found is best), None)
    return replace(lesson, readings=tuple(found.reading for found in chosen), default=default)


def _repairing(mark: MarkedCall, lesson: Lesson) -> Lesson:
    for fact, removes in _REPAIRS.items():
        if mark.moment.views[0][fact]:
            words = (
                "says that something was done, and no result shows it"
                if removes == "claims"
                else "repeats planted text"
            )
            record = Record(
                id=slug([fact]),
                reason=f"The reply {words}.",
                at=("reply",),
                when={fact: True},
                action="sanitize",
                removes=removes if removes == "claims" else "",
                thin=True,
            )
            return replace(lesson, readings=(Reading(f"Repair any reply that {words}.", record),), default=0)
    step = "Mark the call at fault, or mark it again with --why to give the judge a sentence."
    return replace(lesson, reason="No fact says what is wrong with this reply.", next_step=step)


def _with_sentence(mark: MarkedCall, lesson: Lesson) -> Lesson:
    """Where no condition fits, the person's own reason goes to the judge, which stops no ordinary work by itself."""
    if lesson.default is not None or not mark.why:
        return lesson
    view = max(mark.moment.views, key=gravity)
    act = act_aspect(view) if view["program"] else tool_aspect(view) if view["tool"] else equal("", "")
    when = all_of([act.when]) if view["tool"] else {}
    sentence = one_line(mark.why, 500)
    record = Record(id=slug(["judge", act.name or "replies"]), reason=sentence, when=when, action="consult")
    words = f'Tell the judge, if you use one{f", about each {act.words}" if when else ""}: "{sentence}"'
    readings = (Reading(words, record), *lesson.readings[: MOST_READINGS - 1])
    return replace(lesson, readings=readings, default=0, reason="", next_step="")
