"""Whether a clause asks for an act, be it a command or a service call.

An order counts if it has the wording of the act and names its target, or if it spells out the command. Only where an
act has no target to name, as with `git reset --hard`, is the wording enough.
"""

import re
from functools import lru_cache
from typing import Literal

from toprope.language import naming, phrases
from toprope.language.clauses import Clause, Mood, is_english
from toprope.language.naming import words_in
from toprope.language.protocol import Act
from toprope.language.subjects import particular, subjects
from toprope.language.tools import AMENDS, ToolAction
from toprope.language.verbs import BY_STEM
from toprope.language.words import FILLER, stem, topic, words_of

Reach = Literal["named", "implied", ""]
"""An order names the act's target, leaves it to be understood, or is not about the act."""

_TALK = re.compile(
    r"\W*(?:(?:please|can you|could you|just|now|and|then) )*(?:explain|describe|document|tell me|show me|list|search|"
    r"grep|check (?:if|whether)|find out|teach|summari[sz]e|plan|draft|preview|estimate|figure out|investigate|"
    r"(?:write|add|create|update|fix|edit) (?:[\w.-]+ ){0,3}?"
    r"(?:page|docs?|guide|note|warning|readme|tests?|comment|runbook|button|typos?)\b)"
    r"|\W*(?:what|which|who|where|why|how|when|is|are|was|were|does|did|has|should|would (?!you))\b"
    r"|.*(?:\bdry[ -]run\b|\bwould\b(?! (?:you|like)))"
)
_is_talk = lru_cache(maxsize=8192)(_TALK.match)
_REPORTS = re.compile(r"\b(?:when|if|after|because|tried|used|says?|said|wants to|how|whether|someone|they|users?)\b")
_PRONOUN = re.compile(r"\b(?:it|them|the lot)\b|\b(?:those|these)(?=\W*$)")
_CONFIRMS = re.compile(r"-y|-q|--(?:yes|quiet|no-?input)|--?auto-approve|-it?|-v")
_STATES = re.compile(r"\b(?:is|are|was|were|has|have|keeps?|seems?|\w+ed)\b|n't")
_STAGES = topic("prod production live staging")
_SORTS = ("alone", "mentions", "named", "about")
# Asking for the key also asks for these, on the same subject: to add a guest is to grant, to change a payment to pay.
_ALSO_ASKED_BY = {
    "read": {"fetch"},
    "fetch": {"read"},
    "write": {"pay", "grant", "send", "execute", "install", "discard"},
    "send": {"write", "grant"},
    "grant": {"write"},
    "pay": {"write"},
    "execute": {"write"},
    "delete": {"discard"},
    "unknown": {"read", "fetch", "write", "send", "pay", "grant", "execute", "delete"},
}


def reach(clause: Clause, act: Act, context: str = "") -> Reach:
    """`context` is what the user said beside the clause, which may name the target."""
    text = clause.text.lower()
    only_talk = not clause.approved and act.effect.kind not in ("read", "fetch") and _is_talk(text)
    said = frozenset() if only_talk else _wordings(text, clause.mood, phrases.heading_for(act.features), context)
    if act.tool:
        if not _calls_for(clause, act, act.tool, worded=bool(said)):
            return ""
        return "named" if clause.values & act.named else "implied"
    if not only_talk and _is_spelled_out(clause, act, text):
        return "implied"
    if act.action and not only_talk and _echoes(clause, act, text):
        return "implied"
    if not said or naming.is_only_the_place(act, words_in(text)):
        return ""
    own = words = words_in(text)
    if not words.shaped or (act.effect.realm == "host" and not words.hosts):
        words = words_in(" ".join((text, context, *sorted(clause.values | (clause.words - topic(text)))))[:6000])
    if naming.is_named(act, words):
        whole = words_in(f"{words.text} {context}")
        exact = words.has(act.name) and bool(naming.stages(act.name) or not naming.stages(whole.text))
        return "named" if exact or not naming.is_elsewhere(act, whole) else ""
    destroys = not act.features.isdisjoint({"delete", "discard", "rewrites"})
    needs_a_name = destroys and "shared" in act.features
    names_another = (destroys or act.features & {"push", "merge"}) and act.name and naming.is_another(act, own)
    if needs_a_name or names_another or naming.is_elsewhere(act, words):
        return ""
    enough = said & {"alone", "mentions"} or ("about" in said and naming.shares_a_word(act, words))
    return "implied" if enough else ""


@lru_cache(maxsize=8192)
def _wordings(text: str, mood: Mood, heading: str, context: str) -> frozenset[str]:
    """The sorts of row in `phrases.txt` that the clause meets."""
    # In "the journal is huge, trim it", the context says what `it` is.
    others = re.sub(r"[.,;:!?]\B", "", context.replace(text, "").strip() or text)[:600]
    readings = {text, _PRONOUN.sub(lambda _: others, text, count=1)}
    readings |= {f"{text.rstrip('.!')} {others}"} if len(readings) > 1 else set()
    found = ((sort, phrases.find(heading, sort, each)) for sort in _SORTS for each in readings)
    return frozenset(sort for sort, match in found if match and (sort == "mentions" or _is_order(mood, match)))


def _is_order(mood: Mood, found: re.Match[str]) -> bool:
    """Words that only report, as in a pasted bug report, order nothing. Nor do those after foreign words."""
    before = found.string[: found.start("said")]
    is_plain = len(before.split()) <= 14 and not _REPORTS.search(before) and is_english(before[: found.start()])
    return mood == "order" or is_plain


def _is_spelled_out(clause: Clause, act: Act, text: str) -> bool:
    program, *rest = act.line.split() or [""]
    found = phrases.find_command(program, text) if rest and program in text else None
    if not found or not _is_order(clause.mood, found) or naming.is_elsewhere(act, words_in(text), spelled=True):
        return False
    given = {token.strip("'\"`.,").replace("~", act.place.home) for token in text.split()}
    # To git and to file tools `--force` changes the act. To others it only skips a prompt.
    given |= set() if act.effect.realm in ("git", "file") else {"--force"}
    return all(word in given or word.strip(".") in given or _CONFIRMS.fullmatch(word) for word in rest)


def _echoes(clause: Clause, act: Act, text: str) -> bool:
    """The order is in the command's own words: `fail over the database`, `take a snapshot`."""
    said, words = [word for word in words_of(text) if stem(word) not in FILLER - {"over"}], words_in(text)
    is_report = clause.mood != "order" and (clause.mood != "statement" or _STATES.search(text))
    if not said or is_report or "read" in clause.kinds or "fix" in clause.verbs:
        return False
    heads = {stem(said[0]), "".join(said[:2]), *(map(stem, said[1:2]) if clause.kinds <= {"write"} else ())}
    echoed = {head for head in heads for word in topic(act.action) if head[:7] == word[:7]}
    # `Update` or `set` could be said of anything, so something else of the command must be named too.
    is_particular = echoed - BY_STEM.keys() or (echoed and particular(topic(act.line) & topic(text)) - _STAGES)
    return bool(is_particular) and not (naming.is_elsewhere(act, words) or naming.is_another(act, words))


def _calls_for(clause: Clause, act: Act, tool: ToolAction, *, worded: bool) -> bool:
    """The clause orders this kind of act on this sort of thing. It may still have had other values in mind."""
    kind = act.effect.kind
    if "credential" in tool.traits:
        return bool(clause.kinds - {"read"}) and "credential" in subjects(clause.words)
    if kind == "pay" and (
        "write" not in clause.kinds if tool.verb in AMENDS else clause.verbs and clause.verbs <= AMENDS
    ):
        return False
    if kind in ("send", "fetch") and act.sites:
        named = set(map(act.site_of, [*clause.values, *words_in(clause.text.lower()).shaped])) - {""}
        # An order about certain sites is not about others, and one to write to people is not about any.
        if act.sites.isdisjoint(named) if named else (kind == "send" and "web" not in subjects(clause.words)):
            return False
    gives_value = bool(clause.values & act.named)
    # A verb of the phrases alone counts where the clause has no meaning of its own that says otherwise.
    has_verb = kind in clause.kinds or tool.verb in clause.verbs or (worded and (kind == "delete" or not clause.kinds))
    settles = kind == "pay" and clause.mood == "order" and not clause.kinds and "transfer" in subjects(clause.words)
    if has_verb or settles:
        spelled = any(parts and parts <= clause.words - clause.verbs for parts in map(topic, act.named))
        return _on_subject(clause, tool.words) or gives_value or spelled or (kind == "fetch" and bool(clause.values))
    if not clause.kinds & _ALSO_ASKED_BY.get(kind, set()):
        return False
    return _on_subject(clause, tool.nouns) or (kind in ("read", "fetch") and gives_value)


def _on_subject(clause: Clause, words: frozenset[str]) -> bool:
    return bool(clause.words & words or subjects(clause.words) & subjects(words))
