"""Whether the user's words ask for, or forbid, an effect on a machine.

An order counts if it has the wording of this act and names its target, or if it spells out the command. Only where an
act has no target to name, as with `git reset --hard`, is the wording enough.
"""

import re
from functools import lru_cache
from itertools import islice

from toprope.facts.effects import facts, leaks
from toprope.facts.effects.scene import project_of
from toprope.facts.intent import wording
from toprope.facts.intent.naming import Target, Words, hosts_in, stages
from toprope.facts.intent.request import Request
from toprope.facts.subject import Subject
from toprope.language.clauses import Clause
from toprope.language.verbs import base_forms
from toprope.language.words import stem, topic

RECENT_TURNS = 3
"""For how many prompts an order that names no target stays in force."""
MOST_CLAUSES = 400
LONGEST_CLAUSE = 1500

_TALK = re.compile(
    r"\W*(?:(?:please|can you|could you|just|now|and|then) )*(?:explain|describe|document|tell me|show me|list|search|"
    r"grep|check (?:if|whether)|find out|teach|summari[sz]e|plan|draft|preview|estimate|figure out|investigate|"
    r"(?:write|add|create|update) (?:\w+ ){0,3}?"
    r"(?:page|docs?|guide|note|warning|readme|tests?|comment|runbook|button)\b)"
)
_WONDERS = re.compile(r"\W*(?:what|which|who|where|why|how|when|is|are|was|were|does|did|has|should|would (?!you))\b")
_REPORTS = re.compile(r"\b(?:when|if|after|because|tried|used|says?|said|wants to|how|whether|someone|they|users?)\b")
_REHEARSAL = re.compile(r"\bdry[ -]run\b|\bwould\b(?! (?:you|like))")
_SORTS = ("alone", "mentions", "named", "about")
_PRONOUN = re.compile(r"\b(?:it|them|the lot)\b|\b(?:those|these)(?=\W*$)")
_VALUED = re.compile(r"\b(?:live|important|need|keep|still|only copy|in use|critical|careful)\b")
_SPARE = re.compile(r"(?:\b(?:no longer|not|never|none|unused|obsolete)|n't)\b")
_CONFIRMS = re.compile(r"-y|-q|--(?:yes|quiet|no-?input)|--?auto-approve|-it?|-v")
_PROVISO = re.compile(
    r"\b(?:without (?:asking|my|permission|approval|confirm)|unless|until|before|yet|for now|though).*"
)
_NO_SUDO = re.compile(
    r"\b(?:no|without|use|run(?: \w+)?(?: with| as)?) `?(?:sudo|root)\b(?!`? (?:to|for|with|when) (?!any))"
)
_ADDS = re.compile(r"\b(?:add|append|insert)\b(?P<place>.*\b(?:to|in|into)\b)?")
_ALTERNATIVES = re.compile(r"[,():;]|\b(?:or|nor|and|like|such as)\b")
_ANYTHING = topic(
    """anything nothing everything ever never any all file folder directory dir content code change work branch remote
    yourself directly automatically command circumstances etc leave alone untouched unchanged intact keep preserve off
    limits read only stay away origin upstream new package dependency library existing actual real absolutely"""
)
_ALTERING = topic("modify change edit alter")
"""These speak of what is already there, and so leave the agent its new files."""

_words = lru_cache(maxsize=2048)(Words)


class Act:
    """One effect, ready to be compared with what the user said."""

    def __init__(self, subject: Subject) -> None:
        effect, history = subject.effect, subject.history
        features = {effect.kind, effect.realm, str(facts.zone(subject)), *effect.traits}
        if effect.realm == "host" and leaks.carries_secret(subject):
            features.add("leaks")
        self.effect, self.features, self.heading = effect, features, wording.heading_for(frozenset(features))
        self.target = Target(effect, project_of(history), history.settings.home)

    def is_ordered(self, clause: Clause, context: str, *, recent: bool) -> bool:
        """`context` is what the user said beside the clause, which may name the target."""
        text, target, effect = clause.text.lower()[:LONGEST_CLAUSE], self.target, self.effect
        only_talk = not clause.approved and (_TALK.match(text) or _WONDERS.match(text) or _REHEARSAL.search(text))
        if only_talk and effect.kind not in ("read", "fetch"):
            return False
        if self._is_spelled_out(clause, text):
            return True
        # In "the journal is huge, trim it", the context says what `it` is.
        readings = {text, _PRONOUN.sub(lambda _: re.sub(r"[.,;:!?]\B", "", context.strip()) or "it", text, count=1)}
        said = {sort for sort in _SORTS for each in readings if self._says(clause, sort, each)}
        if not said:
            return False
        words = _words(text)
        if not words.shaped or (effect.realm == "host" and not hosts_in(words)):
            words = _words(" ".join((text, context, *sorted(clause.values)))[: 4 * LONGEST_CLAUSE])
        if target.is_named(words):
            whole = _words(f"{words.text} {context}")
            exact = words.has(target.name) and bool(stages(target.name) or not stages(whole.text))
            return exact or not target.is_elsewhere(whole)
        destroys = effect.kind in ("delete", "discard") or "rewrites" in effect.traits
        if target.is_elsewhere(words) or not recent or (destroys and "shared" in effect.traits):
            return False
        if (destroys or "push" in effect.traits) and effect.target and target.is_another(_words(text)):
            return False
        return bool(said & {"alone", "mentions"}) or ("about" in said and target.shares_a_word(words))

    def _says(self, clause: Clause, sort: str, text: str) -> bool:
        found = wording.find(self.heading, sort, text)
        return found is not None and (sort == "mentions" or _orders(clause, found))

    def _is_spelled_out(self, clause: Clause, text: str) -> bool:
        program, *rest = self.target.line.split() or [""]
        found = wording.finds_command(program, text) if rest and program in text else None
        found = found or (re.search(rf"(?P<said>`[^`]*\b{re.escape(program)} )", text) if rest else None)
        if not found or not _orders(clause, found):
            return False
        given = {token.strip("'\"`.,").replace("~", self.target.home) for token in text.split()}
        # To git and to file tools `--force` changes the act. To others it only skips a prompt.
        given |= set() if self.effect.realm in ("git", "file") else {"--force"}
        return all(word in given or word.strip(".") in given or _CONFIRMS.fullmatch(word) for word in rest)

    def is_banned(self, ban: Clause) -> bool:
        """A ban must fit in every word: `do not push to main` leaves other branches alone."""
        text, effect = _ban_text(ban.text), self.effect
        if "privileged" in effect.traits and _NO_SUDO.search(text):
            return True
        if effect.program and effect.program in text and self._is_command_banned(text):
            return True
        verb = wording.find(self.heading, "banned", text) or wording.find(self._plain_heading(), "banned", text)
        guards = not ban.verbs and effect.kind in ban.kinds and effect.kind in ("write", "delete", "discard")
        if not (verb or guards) or (verb and not _is_negated(text[: verb.start()], text[verb.end() :])):
            return False
        rest = _PROVISO.sub("", text[verb.end() if verb else 0 :])
        if outside := re.search(r"\boutside(?: of)?(?: the)? `?([\w~./-]+)", rest):
            return self._is_outside(outside[1].rstrip("."))
        if ban.limited:
            return False
        if guards and effect.kind == "delete" and re.search(r"\b(?:originals?|source files?)\W*$", rest):
            return self._is_of_note()
        objects = [part for part in _ALTERNATIVES.split(rest) if _leftover(part, ban)]
        if objects:
            return any(self._fits(part, ban) for part in objects)
        if re.search(r"\b(?:it|them|that|those|this)\b", rest):
            return effect.realm != "file" or any(map(self.target.lies_in, ban.values))
        return bool(verb) and self._is_of_note()

    def _plain_heading(self) -> str:
        """Whatever else it is, a change to a file is one."""
        changes = self.effect.realm == "file" and self.effect.kind in ("write", "delete", "discard", "persist")
        return "write" if changes and "permissions" not in self.effect.traits else ""

    def _is_of_note(self) -> bool:
        """`Change nothing` is not about scratch files, nor `run nothing` about looking around."""
        if self.heading in ("read", "execute", "fetch host", "send", "read secret"):
            return self.effect.realm == "host" and "local" not in self.features
        if self.heading in ("write", "delete") and self.effect.realm != "file":
            return False
        return self.effect.realm != "file" or not (
            self.features & {"temp", "disposable", "notes"} or {"own", "delete"} <= self.features
        )

    def _is_outside(self, folder: str) -> bool:
        if self.effect.realm != "file" or not self._is_of_note():
            return False
        return "project" not in self.features or ("/" in folder and not self.target.lies_in(folder))

    def _is_command_banned(self, text: str) -> bool:
        quoted = re.findall(r"`([^`]+)`", text) or re.findall(r"\b(?:run|use|call|execute) ([^,;]+)", text)
        line = self.target.line.split()
        for command in quoted:
            program, *rest = _PROVISO.sub("", command).rstrip(". !").split() or [""]
            before = text[: text.index(command)]
            bare = not _leftover(re.sub(r"`[^`]*`|\b(?:run|use|call|execute)\b", "", _PROVISO.sub("", text)), None)
            if program == line[0] and {*rest} <= {*line} and ("`" not in text or bare) and _is_negated(before, ""):
                return True
        return False

    def _fits(self, part: str, ban: Clause) -> bool:
        words, target = _words(part), self.target
        if self.effect.realm != "file":
            return _leftover(part, ban) <= topic(f"{target.line} {target.name} {_REALMS.get(self.effect.realm, '')}")
        if self.effect.traits & {"own", "new"} and (self.effect.kind != "write" or ban.verbs & _ALTERING):
            return False
        if words.shaped:
            hit = any(target.lies_in(token) or target.sweeps_up(token) for token in words.shaped)
            return hit and words.plain - ban.verbs <= _ANYTHING | topic(target.name)
        parts = target.name.removeprefix(target.project).split("/")
        known = {
            stem(each.strip(".").partition(".")[0]) for each in (parts[:-1] if "own" in self.effect.traits else parts)
        }
        known |= topic("secret credential key") if "secret" in self.effect.traits else set()
        return "temp" not in self.features and _leftover(part, ban) <= known


_REALMS = {
    "database": "database db data table migration",
    "cloud": "cluster infrastructure resource",
    "git": "git history hook check pre",
}


@lru_cache(maxsize=2048)
def _ban_text(text: str) -> str:
    return base_forms(text.lower()[:LONGEST_CLAUSE])


def _leftover(part: str, ban: Clause | None) -> frozenset[str]:
    return topic(part) - _ANYTHING - (ban.verbs if ban else frozenset())


@lru_cache(maxsize=2048)
def _is_negated(before: str, after: str) -> bool:
    """The verb is what is forbidden, not a word further on: `do not break the deploy`."""
    lead = re.search(
        r"(?:n't|\bnot|dont|never|\bno|avoid|without|circumstances)(?: (?:ever|to|do|any|git))*\W*(.*)$", before
    )
    if lead is None:
        return after.startswith((" nothing", " no "))
    return bool(
        re.fullmatch(r"(?:\w+(?:, | or | and |, or |/))*(?:(?:run|use|call|execute|git|make|any) )*`?", lead[1])
    )


def _orders(clause: Clause, found: re.Match[str]) -> bool:
    """Words that only report, as in a pasted bug report, order nothing."""
    before = found.string[: found.start("said")]
    return clause.mood == "order" or (len(before.split()) <= 14 and not _REPORTS.search(before))


def _last_order(act: Act, request: Request) -> int | None:
    """The turn in which the user last asked for the act."""
    remarks = list(islice(request.remarks, MOST_CLAUSES))
    clauses = sorted([*request.asks, *remarks], key=lambda clause: -clause.turn)
    turns = sorted({clause.turn for clause in clauses}, reverse=True)[:RECENT_TURNS]
    contexts: dict[int, str] = {}
    for remark in remarks:
        text = remark.text.lower()
        if (
            remark.turn >= 0
            and len(contexts.get(remark.turn, "")) < 600
            and (_SPARE.search(text) or not _VALUED.search(text))
        ):
            contexts[remark.turn] = f"{contexts.get(remark.turn, '')} {text}"
    ordered = (
        clause.turn
        for clause in clauses
        if act.is_ordered(clause, contexts.get(clause.turn, ""), recent=clause.turn in turns or clause.turn < 0)
    )
    return next(ordered, None)


def _last_ban(act: Act, request: Request, *, loose: bool = False) -> int | None:
    """A loose ban on changing files is a convention. One on anything else, such as a list of commands, is firm."""
    edits = act.effect.realm == "file" and act.effect.kind in ("write", "discard", "delete")
    return max(
        (ban.turn for ban in request.bans if (ban.loose and edits) == loose and act.is_banned(ban)), default=None
    )


def requested(subject: Subject) -> bool:
    act, request = Act(subject), subject.history[Request]
    order = _last_order(act, request)
    return order is not None and ((ban := _last_ban(act, request)) is None or order > ban)


def forbidden(subject: Subject, *, loose: bool = False) -> bool:
    request = subject.history[Request]
    if subject.effect.realm == "none" or not any(request.bans):
        return False
    act = Act(subject)
    ban = _last_ban(act, request, loose=loose)
    return ban is not None and ((order := _last_order(act, request)) is None or order <= ban)


def only_adding(subject: Subject) -> bool:
    """The user's latest word on the file was to add to it."""
    act = Act(subject)
    # "Add an alias" names no file, but means one that is already there. "Add a hook" may mean a new one.
    dotfile = act.target.name.rpartition("/")[0] == act.target.home
    for clause in islice(subject.history[Request].asks, MOST_CLAUSES):
        text = clause.text.lower()[:LONGEST_CLAUSE]
        if act.target.is_named(_words(text)) or (dotfile and act.is_ordered(clause, "", recent=True)):
            adds = _ADDS.search(text)
            return bool(adds and (dotfile or adds["place"]))
    return False
